#include "sim/explain/subject.h"

namespace tmasim::explain {

std::span<const Subject> intel_subjects() { return {}; }

}  // namespace tmasim::explain
