#include "sim/check/lattice.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <set>

#include "sim/check/clock.h"

namespace tmasim::check {
namespace {

using Cells = std::set<std::pair<std::int64_t, std::int64_t>>;

std::int64_t between(std::int64_t least, std::int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

void paint(const Rect& rect, Cells& cells) {
  for (auto row = rect.top; row < rect.bottom; ++row) {
    for (auto column = rect.left; column < rect.right; ++column) cells.emplace(row, column);
  }
}

// A lattice and its members in the order made. The first tag is a member's place in that order.
struct Nest {
  Lattice lattice;
  std::vector<Rect> members;
};

struct Loop {
  std::int64_t down;
  std::int64_t across;
  std::int64_t count;
};

Lattice build(Rect first, std::span<const Loop> loops, std::vector<Rect>& members) {
  if (loops.empty()) {
    members.push_back(first);
    return {first, {static_cast<std::uint32_t>(members.size() - 1)}};
  }
  const auto [down, across, count] = loops[0];
  Lattice lattice = build(first, loops.subspan(1), members);
  lattice.nest();
  for (std::int64_t turn = 1; turn < count; ++turn) {
    first = {first.top + down, first.left + across, first.bottom + down, first.right + across};
    RC_ASSERT(lattice.extend(build(first, loops.subspan(1), members)));
  }
  return lattice;
}

Nest any_nest() {
  std::vector<Loop> loops(between(0, 3));
  for (Loop& loop : loops) loop = {between(0, 1) * between(-4, 4), between(0, 1) * between(-4, 4), between(1, 4)};
  std::vector<Rect> members;
  Lattice lattice = build({0, 0, between(1, 3), between(1, 3)}, loops, members);
  return {std::move(lattice), std::move(members)};
}

RC_GTEST_PROP(Lattice, FindsTheNewestMemberThatOverlapsAQuery, ()) {
  const auto [lattice, members] = any_nest();
  for (int trial = 0; trial < 20; ++trial) {
    const std::int64_t top = between(-8, 8);
    const std::int64_t left = between(-8, 8);
    const Rect query{top, left, top + between(1, 4), left + between(1, 4)};
    std::int64_t expected = std::ssize(members) - 1;
    while (expected >= 0 && !members[expected].overlaps(query)) --expected;
    const std::optional<Point> found = lattice.newest_member(query);
    RC_ASSERT((found ? std::int64_t{found->tags[0]} : -1) == expected);
  }
}

RC_GTEST_PROP(Lattice, CoalescingKeepsExactlyTheSameBytes, ()) {
  const auto [lattice, members] = any_nest();
  Cells expected;
  for (const Rect& member : members) paint(member, expected);
  const Lattice merged = lattice.coalesced();
  Cells cells;
  merged.any_member(merged.bounds(), [&](const Point& member) {
    paint(merged.rect_at(member), cells);
    return false;
  });
  RC_ASSERT(cells == expected);
}

RC_GTEST_PROP(Lattice, RectanglesHoldExactlyTheBytesOfABoxAtAnyPitch, ()) {
  const Bytes pitch = between(1, 12);
  const GlobalBox box{between(0, 30), between(1, 30), between(1, 4), between(0, 1) == 0 ? pitch : between(0, 40)};
  Cells expected;
  for (std::int64_t byte = 0; byte < box.rows * box.row_bytes; ++byte) {
    const std::int64_t offset = box.address + byte / box.row_bytes * box.stride + byte % box.row_bytes;
    expected.emplace(offset / pitch, offset % pitch);
  }
  std::vector<Rect> rects;
  append_rects(box, pitch, rects);
  Cells cells;
  for (const Rect& rect : rects) paint(rect, cells);
  RC_ASSERT(cells == expected);
}

RC_GTEST_PROP(RemoteClocks, AJoinKeepsTheNewestEpochOfEachClusterAndLeavesCopiesAlone, ()) {
  std::map<std::int32_t, Epoch> newest;
  RemoteClocks all;
  for (int turn = 0; turn < 30; ++turn) {
    const auto cluster = static_cast<std::int32_t>(between(0, 70));
    const auto epoch = static_cast<Epoch>(between(1, 9));
    LocalClock clock;
    clock.learn({2, epoch});
    const RemoteClocks before = all;
    all.join({cluster, clock});
    RC_ASSERT(before.of(cluster).at(2) == newest[cluster]);
    newest[cluster] = std::max(newest[cluster], epoch);
  }
  for (std::int32_t cluster = 0; cluster <= 70; ++cluster) RC_ASSERT(all.of(cluster).at(2) == newest[cluster]);
}

}  // namespace
}  // namespace tmasim::check
