// What makes a copy instruction fault, apart from the bounds of its buffers.
#pragma once

#include "models/core/operation.h"
#include "models/nvidia/features.h"

namespace tmasim::nvidia {

// Both throw Fault. The map must be legal.
void check_tensor_copy(const TensorMap& map, const op::TensorCopy& copy, const Features& features);
void check_bulk_copy(const op::BulkCopy& copy, const Features& features);

// What the copy's result depends on that no measurement or specification settles; empty if nothing.
std::string_view assumption_behind(const TensorMap& map, const op::TensorCopy& copy);

}  // namespace tmasim::nvidia
