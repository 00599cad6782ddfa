// Everything that a tensor map implies for one load through it.
#pragma once

#include "sim/explain/explain.h"

namespace tmasim::explain {

// Without coordinates, the load starts at the tensor's first corner. Throws InputError.
Explanation explain_map(const TensorMap& map, const op::TensorCopy& copy, const Chip& chip, const Question& question);

}  // namespace tmasim::explain
