// Repairs an illegal tensor map.
#pragma once

#include <vector>

#include "models/core/tensor_map.h"
#include "models/nvidia/features.h"

namespace tmasim::explain {

// The legal maps that differ least from `wanted`: one that keeps its swizzle and, if that is another, one that keeps
// its box. None if the rank is the trouble.
std::vector<TensorMap> nearest_legal_maps(const TensorMap& wanted, const nvidia::Features& features);

}  // namespace tmasim::explain
