// What the checker does to be quick, such as checking late and sharing sets, must not show in its findings.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/check/packed_tile.h"
#include "tests/check/checked_run.h"

namespace tmasim::test {
namespace {

// The last CTA is the first to race, and the last whose events are checked.
TEST(Scale, AFindingShowsItsEarliestOccurrenceAndCountsAll) {
  const auto findings = run_trace(R"(grid ctas=4
global G size=1KiB

shared buf size=1KiB fill=zero
warp main count=2 {
  sync.cta
  delay cycles=(3 - cta)*500
  ld.global addr=G bytes=4
  for k in 0..3000 {
    st.shared addr=buf bytes=4 if=lane == 0 value=k*2 + warp + 1
    sync.cta
  }
}
)")
                            .findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rule, "shared-race");
  EXPECT_EQ(findings[0].count, 4 * 3000);
  EXPECT_EQ(findings[0].labels[0].cta, 3);
  EXPECT_EQ(findings[0].labels[0].loops.at(0).second, 0);
}

// Each store makes a new set of many KiB. The catalog is full before the last few hundred.
TEST(Scale, ARaceIsFoundAndPlacedAmongMoreSetsThanAreShared) {
  const auto trace = [](int probe) {
    return fmt::format(R"(shared buf size=224KiB fill=zero
warp writer {{
  for k in 0..1750 {{
    st.shared addr=buf + k*128 + lane%16*4 bytes=4 value=1
  }}
}}
warp reader {{
  delay cycles=900000
  ld.shared addr=buf + {} bytes=4
}})",
                       probe);
  };
  EXPECT_EQ(rules_broken(trace(990 * 128 + 64)), RuleNames{});
  EXPECT_EQ(rules_broken(trace(1740 * 128 + 64)), RuleNames{});
  for (const int turn : {5, 990, 1740}) {
    const auto findings = run_trace(trace(turn * 128 + 60)).findings;
    ASSERT_EQ(rules_broken(findings), RuleNames{"shared-race"});
    EXPECT_EQ(findings[0].labels[1].loops.at(0).second, turn);
  }
}

// The reader knows the writer's first three turns, which are followed by hundreds of synchronisations.
TEST(Scale, OldSharedAccessesKeepTheirExactOrder) {
  const auto trace = [](int turn) {
    return fmt::format(R"(shared buf size=2KiB fill=zero
mbarrier early count=1
mbarrier unused count=1000
warp writer {{
  for k in 0..400 {{
    st.shared addr=buf + k*4 bytes=4 if=lane == 0 value=1
    if k == 2 {{ mbarrier.arrive early }} else {{ mbarrier.arrive unused }}
  }}
}}
warp reader {{
  mbarrier.wait early parity=0
  delay cycles=900000
  ld.shared addr=buf + {}*4 bytes=4
}})",
                       turn);
  };
  EXPECT_EQ(rules_broken(trace(2)), RuleNames{});
  const auto findings = run_trace(trace(3)).findings;
  ASSERT_EQ(rules_broken(findings), RuleNames{"shared-race"});
  EXPECT_EQ(findings[0].labels[1].loops.at(0).second, 3);
}

// The CTAs' runs all have one shape, which is kept once. Only CTA 37 starts too high.
TEST(Scale, ARaceBetweenLikeCtasIsPlacedInTheirOwnTurns) {
  const auto findings = run_trace(R"(grid ctas=50
global C size=1MiB
shared buf size=1KiB fill=zero
warp main {
  for k in cta..cta + 8 {
    bulk.store src=buf dst=C + (cta*8 + k - cta + (cta == 37))*1KiB size=1KiB
  }
  bulk.commit
  bulk.wait pending=0
})")
                            .findings;
  ASSERT_EQ(rules_broken(findings), RuleNames{"global-race"});
  std::set<std::pair<std::int32_t, std::int64_t>> sides;
  for (const ReportedLabel& label : findings[0].labels) sides.emplace(label.cta, label.loops.at(0).second);
  EXPECT_THAT(sides, testing::ElementsAre(std::pair(37, 44), std::pair(38, 38)));
}

// The second store changes only the lanes from 16 on.
TEST(Scale, OnlyTheLanesThatChangeAValueRaceWithOtherStores) {
  const auto trace = [](int first_lanes) {
    return fmt::format(R"(shared buf size=1KiB fill=zero
warp first {{ st.shared addr=buf + lane*4 bytes=4 value=1 if=lane < {} }}
warp second {{
  delay cycles=1000
  st.shared addr=buf + lane*4 bytes=4 value=1 + lane/16
}})",
                       first_lanes);
  };
  EXPECT_EQ(rules_broken(trace(16)), RuleNames{});
  EXPECT_EQ(rules_broken(trace(17)), RuleNames{"shared-race"});
}

TEST(Scale, APackedTileKeepsItsShape) {
  for (const SharedTile& tile : {SharedTile{1056, 32, 64, 128, Swizzle::k128B}, SharedTile{2048, 16, 5, 48},
                                 SharedTile{1152, 16, 3, 64, Swizzle::k64B}, SharedTile{1024, 8 * kMiB - 1024, 1, 0}}) {
    EXPECT_EQ(check::PackedTile(tile).bytes().tile, tile);
  }
}

}  // namespace
}  // namespace tmasim::test
