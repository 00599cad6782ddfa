// Ordinary loads and stores of any elements, as the per-lane accesses that a compiler would make of them.
#pragma once

#include "sim/mlir/thread.h"

namespace tmasim::mlir {

// The elements that one lane moves, and their bytes in the same order.
struct ElementList {
  static constexpr std::int64_t kSkipped = INT64_MIN;  // masked, or outside its memref

  boost::container::small_vector<std::int64_t, 8> addresses;
  ByteBlock bytes;
};

struct ElementAccess {
  Space space = Space::kGlobal;
  AccessKind kind = AccessKind::kRead;
  Bytes element_bytes = 1;
  LaneMask lanes = 0;
  std::vector<ElementList> lists{};  // one for each of `lanes`, in order
  Reduction reduction{};
  Cycles ready = 0;  // set by the access
};

// One instruction of the access, but for its lanes.
op::LaneAccess instruction_of(const ElementAccess& access, Bytes lane_bytes, LaneIntegers& addresses, LaneData& data);

// Neighbouring elements move together, up to 16 bytes a lane.
Task access_elements(Thread& thread, const Op& op, ElementAccess& access);

// Sets the op's first result from each lane's bytes.
void define_result(Thread& thread, const Op& op, ElementAccess& access);

}  // namespace tmasim::mlir
