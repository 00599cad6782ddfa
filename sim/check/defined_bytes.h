// The bytes of one CTA's shared memory that hold something: written, or filled as the user stated.
#pragma once

#include "models/core/kernel.h"
#include "sim/check/access.h"
#include "sim/check/lane_bytes.h"

namespace tmasim::check {

class DefinedBytes {
 public:
  explicit DefinedBytes(const Kernel& kernel);

  void add(const TileBytes& bytes);
  void add(const LaneBytes& bytes);

  // Quick, but false says nothing.
  [[nodiscard]] bool covers(ByteRange range) const {
    const auto holder = range_after(range.begin);
    return holder != ranges_.end() && holder->begin <= range.begin && range.end <= holder->end;
  }
  // What it finds to be whole becomes a range, for covers() to see.
  template <class Shape>
  [[nodiscard, gnu::noinline]] std::optional<std::int64_t> first_missing(const Shape& shape) {
    if (const std::optional<ByteRange> blocks = scattered_.full_blocks(shape.bounds)) {
      add_range(*blocks);
      return std::nullopt;
    }
    return shape.find([&](Word word) {
      const std::uint64_t missing = word.bits & ~scattered_.bits_at(word.index);
      return missing == 0 ? 0 : missing & ~bits_in_ranges(word.index);
    });
  }

 private:
  using Ranges = Few<ByteRange, 2>;

  void add_range(ByteRange range);
  // The first range that ends after `address`.
  [[nodiscard]] Ranges::const_iterator range_after(std::int64_t address) const {
    return std::ranges::upper_bound(ranges_, address, {}, &ByteRange::end);
  }
  [[nodiscard]] std::uint64_t bits_in_ranges(std::int64_t index) const;

  Ranges ranges_;  // in order, with gaps between them
  ByteSet scattered_;
};

}  // namespace tmasim::check
