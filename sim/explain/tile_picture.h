// Draws shared memory as a load leaves it: a row for each 128-byte line, so that a column is a group of banks.
#pragma once

#include <set>

#include "models/nvidia/box_walk.h"
#include "sim/explain/explain.h"

namespace tmasim::explain {

// `marked` holds shared addresses. Throws InputError for a cell size that cannot be drawn.
Picture draw_tile(const TensorMap& map, const nvidia::CopyLayout& layout, const std::set<std::int64_t>& marked,
                  const Question& question);

}  // namespace tmasim::explain
