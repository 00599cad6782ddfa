// A tensor map, written out for a trace or for the CUDA driver. Its rank must be legal.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "models/core/tensor_map.h"

namespace tmasim::explain {

// Each key that a trace's `tensormap` takes for this mode, with its value.
std::vector<std::pair<std::string, std::string>> map_fields(const TensorMap& map);
// Those of them that do not have their defaults.
std::string map_operands(const TensorMap& map);
// C++ statements that need only <cuda.h> and a pointer named `tensor`.
std::string encode_call(const TensorMap& map);

}  // namespace tmasim::explain
