// The recordings were made on an H100 SXM (driver 580, CUDA 13.0) by programs from `tmasim export cuda`.
#include <gmock/gmock.h>

#include "sim/replay/comparison.h"
#include "tests/support/files.h"
#include "tests/support/run.h"

namespace tmasim::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

void expect_same_bytes(const std::string& file, const testing::Matcher<std::vector<std::string>>& errors = IsEmpty()) {
  for (const auto& recording : replay::read_recordings(source_path("tests/hardware/recordings/" + file))) {
    const replay::Comparison comparison = replay::compare(recording, recording.request());
    SCOPED_TRACE(replay::render_comparison(recording, comparison));
    EXPECT_FALSE(comparison.checksums.empty());
    EXPECT_TRUE(comparison.bytes_match());
    EXPECT_THAT(rules_of(comparison.report), errors);
  }
}

TEST(H100, BulkCopiesMoveTheRecordedBytes) { expect_same_bytes("bulk.jsonl"); }
TEST(H100, EveryReductionGivesTheRecordedBits) { expect_same_bytes("reductions.jsonl"); }
TEST(H100, MulticastAndCopiesBetweenCtasMoveTheRecordedBytes) { expect_same_bytes("clusters.jsonl"); }
TEST(H100, MapsEditedOnTheDeviceMoveTheRecordedBytes) { expect_same_bytes("edited_maps.jsonl"); }
TEST(H100, Im2colAndInterleaveMoveTheRecordedBytes) { expect_same_bytes("layouts.jsonl"); }
TEST(H100, LanesBarriersFlagsAndArithmeticLeaveTheRecordedBytes) { expect_same_bytes("warps.jsonl"); }

TEST(H100, AnEditWithoutAnAcquireIsNotSeenAndIsReported) { expect_same_bytes("stale_map.jsonl", testing::SizeIs(1)); }

// Each of these ended in an illegal instruction.
TEST(H100, AnIm2colStoreFaultsIfItsWindowLeavesTheTensor) {
  for (const std::string corners : {"lower=[0, 0] upper=[1, 2]", "lower=[-1, -1] upper=[0, 0]"}) {
    EXPECT_THAT(rules_of(run_trace(R"(
global A size=256KiB
tensormap m base=A dtype=u32 dims=[8, 5, 4, 9] strides=[32, 160, 640] channels=8 pixels=70 )" +
                                   corners + R"(
shared tile size=64KiB fill=iota
warp main {
  tma.store m coords=[0, 1, 1, 0] src=tile
})")),
                ElementsAre("illegal-operand"));
  }
}

TEST(H100, AnInterleavedIm2colLoadFaultsIfItsFirstCoordinateIsOutsideTheWindow) {
  EXPECT_THAT(rules_of(run_trace(R"(
global A size=256KiB
tensormap m base=A dtype=f16 dims=[4, 8, 3] strides=[256, 2048] channels=8 pixels=8 lower=[0] upper=[0] interleave=16B
shared tile size=64KiB
mbarrier full count=1
warp main {
  tma.load m coords=[5, 1, 1] dst=tile mbar=full
})")),
              ElementsAre("illegal-coordinate"));
}

}  // namespace
}  // namespace tmasim::test
