// For each byte of a span of shared memory, the access that touched it first in the latest epoch that did.
// Its size follows the span, however many epochs and patterns there are.
#pragma once

#include "sim/check/access.h"
#include "sim/check/lane_bytes.h"

namespace tmasim::check {

class TouchTable {
 public:
  struct Touch {
    Epoch epoch;
    SiteId site;
    LoopValues loops;
  };

  // Epochs must not decrease. Returns whether any of the bytes is new to this one.
  bool add(const Touch& touch, const LaneBytes& bytes);

  // The first of the shape's addresses that was touched after epoch `known`.
  template <class Shape>
  [[nodiscard]] std::optional<std::int64_t> first_after(Epoch known, const Shape& shape) const {
    const Number first = first_number_after(known);
    return shape.find([&](Word word) { return bits_from(first, word); });
  }
  [[nodiscard]] const Touch& at(std::int64_t address) const { return touches_[numbers_[cell_of(address)]]; }

 private:
  using Number = std::uint32_t;  // of a touch

  [[nodiscard]] std::size_t cell_of(std::int64_t address) const { return (address - span_.begin) >> cell_shift_; }
  [[nodiscard]] Number first_number_after(Epoch known) const;
  // Includes those bytes of the word whose touches have at least that number.
  [[nodiscard]] std::uint64_t bits_from(Number first, Word word) const;
  void lay_out(ByteRange span, int cell_shift);
  void drop_unused_touches();

  ByteRange span_ = ByteRange::none();
  int cell_shift_ = std::countr_zero<std::uint64_t>(Word::kBytes);  // a cell is as wide as the narrowest lane
  std::vector<Number> numbers_;                                     // by cell
  std::vector<Touch> touches_{Touch{}};                             // oldest first, after one that stands for none
  Number first_of_epoch_ = 1;
  std::size_t touches_kept_ = 0;  // when the unused ones were last dropped
};

}  // namespace tmasim::check
