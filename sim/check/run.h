// Executions of one statement by one warp, at places in global memory that form a lattice.
#pragma once

#include "sim/check/access.h"
#include "sim/check/finding_log.h"
#include "sim/check/lattice.h"

namespace tmasim::check {

// The tags of its members are the epoch and the loop values.
struct Run {
  Lattice lattice;
  Access access;
  bool unchanged = false;  // each wrote known values which were already there
  RemoteKnowledge remote;
  FindingLog::Moment began = 0;
  FindingLog::Moment ended = 0;

  static std::array<std::uint32_t, 4> tags_of(const Access& access) {
    const auto [inner, middle, outer] = access.origin.loops;
    return {access.stamp.epoch, static_cast<std::uint32_t>(inner), static_cast<std::uint32_t>(middle),
            static_cast<std::uint32_t>(outer)};
  }
  [[nodiscard]] Access access_at(const Point& member) const {
    Access result = access;
    result.stamp.epoch = member.tags[0];
    std::copy(member.tags.begin() + 1, member.tags.end(), result.origin.loops.begin());
    return result;
  }
};

// A run that has ended. Most differ from an earlier one only in where, when and by which CTA, so they share the rest.
struct ClosedRun {
  const Run* model;  // whose first member is Point{}
  Point first;
  std::int32_t cta;
  std::int32_t cluster;
  FindingLog::Moment began;
  FindingLog::Moment ended;

  [[nodiscard]] Rect bounds() const { return model->lattice.bounds().moved(first.row, first.column); }
  [[nodiscard]] Rect rect_at(const Point& member) const { return model->lattice.rect_at(member); }
  [[nodiscard]] std::optional<Point> newest_member(const Rect& query) const {
    const std::optional<Point> member = model->lattice.newest_member(query.moved(-first.row, -first.column));
    return member ? std::optional(member->plus(first, 1)) : std::nullopt;
  }
  [[nodiscard]] Access access_at(const Point& member) const {
    Access result = model->access_at(member);
    result.origin.cta = cta;
    return result;
  }
  // Calls visit(rect) for the members of `lattice`, which holds the model's bytes, that overlap the query.
  template <class Visit>
  void for_each_rect(const Lattice& lattice, const Rect& query, Visit&& visit) const {
    lattice.any_member(query.moved(-first.row, -first.column), [&](const Point& member) {
      visit(lattice.rect_at(member).moved(first.row, first.column));
      return false;
    });
  }
};

}  // namespace tmasim::check
