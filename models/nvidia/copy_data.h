// Moves the bytes of a copy: swizzle, fill, tf32 rounding, padding, masks and reductions.
#pragma once

#include "models/memory/global_memory.h"
#include "models/nvidia/box_walk.h"

namespace tmasim::nvidia {

struct CopyFormat {
  ElementType type = ElementType::kU8;
  OobFill fill = OobFill::kZero;
  std::optional<ReduceOp> reduce{};
  std::uint16_t byte_mask = UINT16_MAX;
};

// The layout must lie inside `buffer` and the shared block. `buffer` may be null if no row is inside the tensor.
class CopyMover {
 public:
  explicit CopyMover(GlobalMemory& memory) : memory_(memory) {}

  void load(const CopyLayout& layout, const CopyFormat& format, const Buffer* buffer, ByteBlock& shared);
  void store(const CopyLayout& layout, const CopyFormat& format, const Buffer& buffer, const ByteBlock& shared);

 private:
  void reserve(Bytes row_bytes);
  void prefetch(const Buffer& buffer, const RowRun& run, std::int64_t index);

  GlobalMemory& memory_;
  ByteBlock row_;     // one row, as global memory has it
  ByteBlock stored_;  // what a reduction or a masked store finds there
};

}  // namespace tmasim::nvidia
