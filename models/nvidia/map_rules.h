// What the CUDA driver's tensor-map encoders accept.
#pragma once

#include <vector>

#include "models/core/tensor_map.h"
#include "models/nvidia/features.h"

namespace tmasim::nvidia {

// Every rule that the map breaks, without labels; empty if the driver would encode it.
std::vector<Finding> check_map(const TensorMap& map, const Features& features);

// One finding that gives all of their messages and fixes. There must be at least one.
Finding merge_findings(const std::vector<Finding>& findings);

}  // namespace tmasim::nvidia
