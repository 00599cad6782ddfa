// Which way of loading a box costs its readers and writers the fewest bank conflicts.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "models/nvidia/box_walk.h"
#include "models/nvidia/features.h"

namespace tmasim::explain {

// One warp's access, by place in the box, so that it holds under any swizzle.
struct BoxAccess {
  op::LaneAccess shape;  // without its addresses
  LaneIntegers rows{};
  LaneIntegers columns{};  // in bytes
};

// Reads such as "ld.shared bytes=4 row=lane col=0", where `col` counts elements. Throws InputError.
BoxAccess read_access(const std::string& text, const TensorMap& map, const SharedTile& tile);

std::set<std::int64_t> addresses_of(const BoxAccess& access, const SharedTile& tile);

struct LayoutChoice {
  TensorMap map;
  std::int64_t copies = 1;  // a box that is wider than the swizzle is loaded as panels, one after another
  std::int64_t wavefronts = 0;
  std::int64_t conflicts = 0;
  Bytes shared_bytes = 0;
  std::int64_t requests = 0;
};

// Every swizzle that the chip allows, and an unswizzled box that is 16 bytes wider; the best first.
std::vector<LayoutChoice> rank_layouts(const TensorMap& map, const op::TensorCopy& copy,
                                       std::span<const BoxAccess> accesses, const nvidia::Features& features);

}  // namespace tmasim::explain
