#include "sim/check/lattice.h"

namespace tmasim::check {
namespace {

// `rows` runs of `width` bytes, `pitch` apart, that each end before the next begins or continue it.
void append_wrapped(std::int64_t offset, Bytes width, std::int64_t rows, Bytes pitch, std::vector<Rect>& rects) {
  std::int64_t top = offset / pitch;
  const std::int64_t left = offset % pitch;
  if (left != 0) {
    const Bytes head = std::min(width, pitch - left);
    rects.push_back({top, left, top + rows, left + head});
    width -= head;
    ++top;
  }
  if (width >= pitch) {
    rects.push_back({top, 0, top + width / pitch + rows - 1, pitch});
    top += width / pitch;
    width %= pitch;
  }
  if (width > 0) rects.push_back({top, 0, top + rows, width});
}

std::int64_t floor_div(std::int64_t value, std::int64_t divisor) { return -ceil_div(-value, divisor); }

// Narrows [lowest, highest] to the i for which least <= i * step <= most.
void narrow(std::int64_t step, std::int64_t least, std::int64_t most, std::int64_t& lowest, std::int64_t& highest) {
  if (step == 0) return;
  if (step < 0) return narrow(-step, -most, -least, lowest, highest);
  if (highest * step > most) highest = floor_div(most, step);
  // Most queries fall between two parts, or on one.
  if ((highest - 1) * step < least) {
    lowest = std::max(lowest, highest * step < least ? highest + 1 : highest);
  } else {
    lowest = std::max(lowest, ceil_div(least, step));
  }
}

}  // namespace

void append_rects(const GlobalBox& box, Bytes pitch, std::vector<Rect>& rects) {
  if (box.rows == 1 || box.stride <= box.row_bytes)
    return append_wrapped(box.address, box.end() - box.address, 1, pitch, rects);
  if (box.stride == pitch) return append_wrapped(box.address, box.row_bytes, box.rows, pitch, rects);
  for (std::int64_t row = 0; row < box.rows; ++row)
    append_wrapped(box.address + row * box.stride, box.row_bytes, 1, pitch, rects);
}

std::int64_t Lattice::members() const {
  std::int64_t members = 1;
  for (const Level& level : levels_) members *= level.count;
  return members;
}

Point Lattice::last() const {
  Point point = first_;
  for (const Level& level : levels_) point = point.plus(level.step, level.count - 1);
  return point;
}

bool Lattice::extend(const Lattice& next) {
  return std::equal(next.levels_.begin(), next.levels_.end(), levels_.begin()) && extend_to(next.first_, next.bounds_);
}

bool Lattice::extend_to(const Point& first, const Rect& bounds) {
  Level& outer = levels_.back();
  if (outer.count == 1) outer.step = first.plus(first_, -1);
  if (first != first_.plus(outer.step, outer.count)) return false;
  ++outer.count;
  bounds_ = bounds_.hull(bounds);
  return true;
}

template <class Unwanted>
bool Lattice::drop_levels(Unwanted&& unwanted) {
  const std::size_t before = levels_.size();
  levels_.erase(std::remove_if(levels_.begin(), levels_.end(), unwanted), levels_.end());
  return levels_.size() < before;
}

void Lattice::trim() {
  drop_levels([](const Level& level) { return level.count == 1; });
}

Lattice Lattice::coalesced() const {
  Lattice merged = *this;
  const auto absorbs = [&](const Level& level) {
    const auto [down, across, tags] = level.step;
    if (level.count > 1 && (down != 0 || std::abs(across) > merged.width_) &&
        (across != 0 || std::abs(down) > merged.height_)) {
      return false;
    }
    merged.first_.row += std::min<std::int64_t>(down, 0) * (level.count - 1);
    merged.first_.column += std::min<std::int64_t>(across, 0) * (level.count - 1);
    merged.height_ += std::abs(down) * (level.count - 1);
    merged.width_ += std::abs(across) * (level.count - 1);
    return true;
  };
  while (merged.drop_levels(absorbs)) {
  }
  return merged;
}

std::optional<Point> Lattice::newest_member(const Rect& query) const {
  std::optional<Point> newest;
  any_member(query, [&](const Point& member) {
    newest = member;
    return true;
  });
  return newest;
}

// `bounds` overlaps the query, so an axis along which the level does not move needs no test.
Lattice::Parts Lattice::parts_of(const Level& level, const Rect& bounds, const Rect& query) {
  const std::int64_t last = level.count - 1;
  const std::int64_t down = level.step.row * last;
  const std::int64_t across = level.step.column * last;
  if (down == 0 && across == 0) return {last, last, bounds};
  Parts parts{0, last, bounds};
  Rect& first = parts.first_bounds;
  (down < 0 ? first.top : first.bottom) -= down;
  (across < 0 ? first.left : first.right) -= across;
  narrow(level.step.row, query.top - first.bottom + 1, query.bottom - first.top - 1, parts.lowest, parts.highest);
  narrow(level.step.column, query.left - first.right + 1, query.right - first.left - 1, parts.lowest, parts.highest);
  return parts;
}

}  // namespace tmasim::check
