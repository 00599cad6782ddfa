// Equal rectangles at nested, evenly spaced places: what a loop nest touches, in space that does not grow with it.
// A buffer is seen as rows of one pitch, so that tiles which lie side by side have disjoint bounds.
#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <optional>
#include <vector>

#include "models/core/footprint.h"

namespace tmasim::check {

// Rows and byte columns; `bottom` and `right` are excluded.
struct Rect {
  std::int64_t top = 0;
  std::int64_t left = 0;
  std::int64_t bottom = 0;
  std::int64_t right = 0;

  [[nodiscard]] bool overlaps(const Rect& other) const {
    return top < other.bottom && other.top < bottom && left < other.right && other.left < right;
  }
  [[nodiscard]] Rect hull(const Rect& other) const {
    return {std::min(top, other.top), std::min(left, other.left), std::max(bottom, other.bottom),
            std::max(right, other.right)};
  }
  [[nodiscard]] Rect moved(std::int64_t down, std::int64_t across) const {
    return {top + down, left + across, bottom + down, right + across};
  }
  [[nodiscard]] Rect common(const Rect& other) const {
    return {std::max(top, other.top), std::max(left, other.left), std::min(bottom, other.bottom),
            std::min(right, other.right)};
  }
};

// Appends rectangles that hold exactly the bytes of `box`, whose address is an offset into the buffer.
void append_rects(const GlobalBox& box, Bytes pitch, std::vector<Rect>& rects);

// A member's corner, with figures that ride along and wrap around; or the step between two members.
struct Point {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::array<std::uint32_t, 4> tags{};

  bool operator==(const Point&) const = default;
  [[nodiscard]] Point plus(const Point& step, std::int64_t times) const {
    Point sum{row + step.row * times, column + step.column * times, tags};
    for (std::size_t tag = 0; tag < tags.size(); ++tag)
      sum.tags[tag] += step.tags[tag] * static_cast<std::uint32_t>(times);
    return sum;
  }
};

class Lattice {
 public:
  static constexpr std::size_t kMostLevels = 5;

  Lattice(const Rect& first, const std::array<std::uint32_t, 4>& tags)
      : first_{first.top, first.left, tags},
        height_(first.bottom - first.top),
        width_(first.right - first.left),
        bounds_(first) {}

  [[nodiscard]] const Rect& bounds() const { return bounds_; }
  [[nodiscard]] std::int64_t members() const;
  [[nodiscard]] const Point& first() const { return first_; }
  [[nodiscard]] Point last() const;
  // Whether they differ only in their first members.
  [[nodiscard]] bool has_shape_of(const Lattice& other) const {
    return height_ == other.height_ && width_ == other.width_ && levels_ == other.levels_;
  }
  [[nodiscard]] Rect rect_at(const Point& member) const {
    return {member.row, member.column, member.row + height_, member.column + width_};
  }

  // Adds an outer level, at which extend() takes more lattices like this one.
  void nest() { levels_.push_back({{}, 1}); }
  // Returns whether `next`, which has the same rectangle and one level fewer, continues the outer level.
  bool extend(const Lattice& next);
  // The same for a single member, if this lattice has one level.
  bool extend(const Rect& next, const std::array<std::uint32_t, 4>& tags) {
    return extend_to({next.top, next.left, tags}, next);
  }
  // Drops the levels that never repeated.
  void trim();
  // Makes Point{} the first member.
  void move_to_origin() {
    bounds_ = bounds_.moved(-first_.row, -first_.column);
    first_ = {};
  }
  // The same bytes in as few members as merging whole levels allows. The tags lose their meaning.
  [[nodiscard]] Lattice coalesced() const;

  // Calls visit(point) for the members that overlap `query`, newest first, until it returns true; returns whether it
  // did. Of the members that a level puts in one place, only the newest is visited.
  template <class Visit>
  bool any_member(const Rect& query, Visit&& visit) const {
    return bounds_.overlaps(query) && descend(levels_.size(), first_, bounds_, query, visit);
  }
  [[nodiscard]] std::optional<Point> newest_member(const Rect& query) const;

 private:
  struct Level {
    Point step;
    std::int64_t count;
    bool operator==(const Level&) const = default;
  };
  // The parts of a level that overlap a query, and the bounds of its first part.
  struct Parts {
    std::int64_t lowest;
    std::int64_t highest;
    Rect first_bounds;
  };

  bool extend_to(const Point& first, const Rect& bounds);
  // Returns whether it dropped any.
  template <class Unwanted>
  bool drop_levels(Unwanted&& unwanted);
  static Parts parts_of(const Level& level, const Rect& bounds, const Rect& query);

  template <class Visit>
  bool descend(std::size_t depth, const Point& first, const Rect& bounds, const Rect& query, Visit& visit) const {
    if (depth == 0) return visit(first);
    const Level& level = levels_[depth - 1];
    const auto [lowest, highest, inner] = parts_of(level, bounds, query);
    for (std::int64_t index = highest; index >= lowest; --index) {
      const Rect part = inner.moved(index * level.step.row, index * level.step.column);
      if (descend(depth - 1, first.plus(level.step, index), part, query, visit)) return true;
    }
    return false;
  }

  Point first_;
  std::int64_t height_;
  std::int64_t width_;
  Rect bounds_;
  boost::container::small_vector<Level, 1> levels_;  // innermost first
};

}  // namespace tmasim::check
