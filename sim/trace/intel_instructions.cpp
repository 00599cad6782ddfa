#include "sim/trace/instructions.h"

namespace tmasim::trace {

std::span<const Instruction> intel_instructions() { return {}; }

}  // namespace tmasim::trace
