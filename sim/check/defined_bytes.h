// The bytes of one CTA's shared memory that hold something: written, or filled as the user stated.
#pragma once

#include "models/core/kernel.h"
#include "sim/check/lane_bytes.h"

namespace tmasim::check {

class DefinedBytes {
 public:
  explicit DefinedBytes(const Kernel& kernel);

  void add(const TileBytes& bytes);
  void add(const LaneBytes& bytes) {
    if (covers(bytes.bounds) || scattered_.add(bytes)) return;
    // Bytes that are written again are likely to be written often, and a range is quicker to ask.
    if (scattered_.covers(bytes.bounds)) add_range(bytes.bounds);
  }

  template <class Shape>
  [[nodiscard]] std::optional<std::int64_t> first_missing(const Shape& shape) const {
    if (covers(shape.bounds)) return std::nullopt;
    return shape.find([&](Word word) {
      const std::uint64_t missing = word.bits & ~scattered_.bits_at(word.index);
      return missing == 0 ? 0 : missing & ~bits_in_ranges(word.index);
    });
  }

 private:
  void add_range(ByteRange range);
  // The first range that ends after `address`.
  [[nodiscard]] std::vector<ByteRange>::const_iterator range_after(std::int64_t address) const;
  [[nodiscard]] bool covers(ByteRange range) const;
  [[nodiscard]] std::uint64_t bits_in_ranges(std::int64_t index) const;

  std::vector<ByteRange> ranges_;  // in order, with gaps between them
  ByteSet scattered_;
};

}  // namespace tmasim::check
