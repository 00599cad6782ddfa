// Where a 2D block's elements lie in registers (vISA's LSC_UNTYPED), and which lane sees each (SPV_INTEL_2d_block_io).
#pragma once

#include "models/xe/instruction.h"

namespace tmasim::xe {

struct BlockElement {
  std::int64_t block = 0;
  std::int64_t y = 0;
  std::int64_t x = 0;
};

struct LanePlace {
  std::int64_t lane = 0;
  std::int64_t item = 0;  // among the lane's units: elements, or for VNNI 4-byte words
  Bytes byte = 0;         // within that unit
  bool operator==(const LanePlace&) const = default;
};

// The shape must be legal.
class RegisterImage {
 public:
  explicit RegisterImage(const BlockShape& shape);

  [[nodiscard]] Bytes offset_of(const BlockElement& element) const {
    return element.block * block_stride() + index_of(element.y, element.x) * shape_.element_bytes;
  }
  [[nodiscard]] LanePlace lane_of(const BlockElement& element, std::int64_t lanes = kSubgroupLanes) const;

  // With the padding of its rows, but not that of its last register.
  [[nodiscard]] Bytes block_bytes() const { return block_bytes_; }
  [[nodiscard]] Bytes block_stride() const { return round_up(block_bytes_, kRegisterBytes); }
  [[nodiscard]] Bytes bytes() const { return shape_.count * block_stride(); }

 private:
  [[nodiscard]] std::int64_t index_of(std::int64_t y, std::int64_t x) const {
    if (shape_.mode == BlockMode::kPlain) return y * pitch_ + x;
    if (shape_.mode == BlockMode::kTranspose) return x * pitch_ + y;
    return (y / packed_rows_ * pitch_ + x) * packed_rows_ + y % packed_rows_;
  }

  BlockShape shape_;
  std::int64_t pitch_;
  std::int64_t packed_rows_;  // that share a unit
  Bytes block_bytes_;
};

// How many rows VNNI packs into a 4-byte word; 1 in the other modes.
constexpr std::int64_t packed_rows(const BlockShape& shape) {
  return shape.mode == BlockMode::kVnni ? 4 / shape.element_bytes : 1;
}

}  // namespace tmasim::xe
