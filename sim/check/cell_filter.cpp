#include "sim/check/cell_filter.h"

#include <utility>

#include "models/memory/address_hash.h"

namespace tmasim::check {
namespace {

constexpr std::int64_t kMostCellsAcross = 8;
constexpr std::int64_t kMostCells = 128;
constexpr std::size_t kFirstPlaces = 256;

int shift_for(std::int64_t begin, std::int64_t end) {
  const auto least_side = static_cast<std::uint64_t>(ceil_div(end - begin, kMostCellsAcross));
  return std::max(std::countr_zero(static_cast<std::uint64_t>(begin | end)),
                  std::countr_zero(std::bit_ceil(least_side)));
}

}  // namespace

CellFilter::CellFilter(const Rect& typical)
    : row_shift_(shift_for(typical.top, typical.bottom)),
      column_shift_(shift_for(typical.left, typical.right)),
      keys_(kFirstPlaces) {}

template <class Test>
bool CellFilter::any_cell(const Rect& rect, Test&& test) const {
  const Rect cells{rect.top >> row_shift_, rect.left >> column_shift_, ((rect.bottom - 1) >> row_shift_) + 1,
                   ((rect.right - 1) >> column_shift_) + 1};
  if ((cells.bottom - cells.top) * (cells.right - cells.left) > kMostCells) return true;
  for (std::int64_t row = cells.top; row < cells.bottom; ++row) {
    for (std::int64_t column = cells.left; column < cells.right; ++column) {
      if (test(static_cast<std::uint32_t>(scatter((row << 32) + column) >> 32) | 1U << 31)) return true;
    }
  }
  return false;
}

std::size_t CellFilter::place_of(std::uint32_t key) const {
  const std::size_t last = keys_.size() - 1;
  std::size_t place = key & last;
  while (keys_[place] != 0 && keys_[place] != key) place = (place + 1) & last;
  return place;
}

void CellFilter::insert(std::uint32_t key) {
  count_ += std::exchange(keys_[place_of(key)], key) == 0 ? 1 : 0;
  if (count_ < keys_.size() / 4) return;
  for (const std::uint32_t old : std::exchange(keys_, std::vector<std::uint32_t>(2 * keys_.size()))) {
    if (old != 0) keys_[place_of(old)] = old;
  }
}

bool CellFilter::add(const Rect& rect) {
  return !any_cell(rect, [&](std::uint32_t key) {
    insert(key);
    return false;
  });
}

bool CellFilter::may_meet(const Rect& rect) const {
  return any_cell(rect, [&](std::uint32_t key) { return keys_[place_of(key)] != 0; });
}

}  // namespace tmasim::check
