#include "models/memory/lane_patterns.h"

#include <gtest/gtest.h>
#include <map>

#include "models/nvidia/wavefronts.h"
#include "tests/support/dice.h"

namespace tmasim::nvidia {
namespace {

// Few enough shapes for many to return, at other places, and enough for the table to start afresh several times.
TEST(LanePatterns, GiveTheCostOfCountingAfreshAndOneSerialToOneShape) {
  constexpr int kAccesses = 40'000;
  test::Dice dice;
  LanePatterns patterns;
  std::map<std::uint64_t, LanePattern::Shape> shapes;
  for (int turn = 0; turn < kAccesses; ++turn) {
    LaneIntegers addresses{};
    const op::LaneAccess access{.kind = dice.below(2) == 0 ? AccessKind::kRead : AccessKind::kWrite,
                                .bytes = 4 << dice.below(3),
                                .matrix = dice.below(2) == 0,
                                .mask = dice.below(2) == 0 ? kAllLanes : 0x00FF00FF,
                                .addresses = &addresses};
    const std::int64_t base = dice.below(1000) * access.bytes;
    const std::int64_t stride = dice.below(17) * access.bytes;
    const int sharing = 1 << dice.below(2);
    for (int lane = 0; lane < kLanes; ++lane) addresses[lane] = base + lane / sharing * stride;
    const LanePattern& pattern = patterns.of(access, base, count_wavefronts);
    ASSERT_EQ(pattern.cost.wavefronts, count_wavefronts(access).wavefronts) << turn;
    ASSERT_EQ(pattern.cost.conflicts, count_wavefronts(access).conflicts) << turn;
    ASSERT_EQ(base / LanePattern::kPeriod * LanePattern::kPeriod + pattern.shape.offsets[7], addresses[7]);
    ASSERT_EQ(shapes.try_emplace(pattern.serial, pattern.shape).first->second.offsets, pattern.shape.offsets);
  }
  EXPECT_GT(shapes.size(), 2 * LanePatterns::kMost);
  EXPECT_LT(shapes.size(), kAccesses * 3 / 4);
}

}  // namespace
}  // namespace tmasim::nvidia
