#include "sim/check/touch_table.h"

namespace tmasim::check {
namespace {

constexpr Bytes kSpanGrain = 2 * kKiB;  // so that a span which creeps along seldom grows
constexpr std::size_t kCellsPerSpareTouch = 16;

}  // namespace

bool TouchTable::add(const Touch& touch, const LaneBytes& bytes) {
  const LanePattern::Shape& shape = bytes.lanes->shape;
  const int lane_shift = std::countr_zero(shape.bytes);
  if (bytes.bounds.begin < span_.begin || bytes.bounds.end > span_.end || lane_shift < cell_shift_) {
    lay_out(span_.hull({bytes.bounds.begin & -kSpanGrain, round_up(bytes.bounds.end, kSpanGrain)}),
            std::min(cell_shift_, lane_shift));
  }
  if (touches_.size() > 2 * touches_kept_ + numbers_.size() / kCellsPerSpareTouch) drop_unused_touches();
  const auto number = static_cast<Number>(touches_.size());
  if (touch.epoch != touches_.back().epoch) first_of_epoch_ = number;
  const std::int64_t base = bytes.bounds.begin & -LanePattern::kPeriod;
  bool added = false;
  for_each_bit(shape.lanes, [&](int lane) {
    for (Number& cell : std::span(&numbers_[cell_of(base + shape.offsets[lane])], shape.bytes >> cell_shift_)) {
      added |= cell < first_of_epoch_;
      cell = cell < first_of_epoch_ ? number : cell;
    }
  });
  if (added) touches_.push_back(touch);
  return added;
}

TouchTable::Number TouchTable::first_number_after(Epoch known) const {
  return static_cast<Number>(std::ranges::upper_bound(touches_, known, {}, &Touch::epoch) - touches_.begin());
}

std::uint64_t TouchTable::bits_from(Number first, Word word) const {
  if (span_.bits_at(word.index) == 0) return 0;
  const std::uint64_t first_cell = ByteRange{0, std::int64_t{1} << cell_shift_}.bits_at(0);
  const Number* const numbers = &numbers_[cell_of(word.index * Word::kBytes)];
  std::uint64_t bits = 0;
  while (word.bits != 0) {
    const int cell = std::countr_zero(word.bits) >> cell_shift_;
    const std::uint64_t cell_bits = first_cell << (cell << cell_shift_);
    bits |= numbers[cell] >= first ? cell_bits : 0;
    word.bits &= ~cell_bits;
  }
  return bits;
}

void TouchTable::lay_out(ByteRange span, int cell_shift) {
  std::vector<Number> numbers((span.end - span.begin) >> cell_shift);
  for (std::int64_t address = span_.begin; address < span_.end; address += std::int64_t{1} << cell_shift)
    numbers[(address - span.begin) >> cell_shift] = numbers_[cell_of(address)];
  numbers_ = std::move(numbers);
  span_ = span;
  cell_shift_ = cell_shift;
}

void TouchTable::drop_unused_touches() {
  std::vector<Number> renumbered(touches_.size());
  for (const Number number : numbers_) renumbered[number] = 1;
  renumbered[0] = 0;
  Number kept = 1;
  for (std::size_t number = 1; number < touches_.size(); ++number) {
    if (renumbered[number] == 0) continue;
    renumbered[number] = kept;
    touches_[kept++] = touches_[number];
  }
  touches_.resize(kept);
  touches_kept_ = kept;
  // Nothing replaces a touch of the latest epoch, so its first is still there.
  first_of_epoch_ = renumbered[first_of_epoch_];
  for (Number& number : numbers_) number = renumbered[number];
}

}  // namespace tmasim::check
