// What orders accesses, and what does not. Each trace is clean, and each edit of it breaks the named rule.
#include <gmock/gmock.h>

#include "sim/report/finding_text.h"
#include "tests/check/checked_run.h"

namespace tmasim::test {
namespace {

struct Edit {
  std::string_view from;
  std::string_view to;
  std::string_view rule;  // empty: it stays clean
};

void expect_verdicts(const std::string& statements, std::vector<Edit> edits) {
  const std::string trace = R"(
global A size=1MiB
global flags size=64KiB
tensormap m base=A dtype=u8 dims=[1024, 1024] strides=[1024] box=[128, 8]
shared buf size=64KiB fill=zero
mbarrier full count=1
)" + statements;
  edits.emplace_back();
  for (const auto& [from, to, rule] : edits) {
    const auto findings = run_trace(replaced(trace, from, to)).findings;
    SCOPED_TRACE(testing::Message() << from << " -> " << to << '\n' << render_findings(findings, false));
    if (rule.empty()) {
      EXPECT_THAT(rules_broken(findings), testing::IsEmpty());
    } else {
      EXPECT_THAT(rules_broken(findings), testing::Contains(rule));
    }
  }
}

TEST(Order, AWgmmaWaitSpeaksForTheWholeWarpgroup) {
  expect_verdicts(R"(mbarrier empty count=1
warp consumer count=4 {
  for k in 0..3 {
    mbarrier.wait full parity=k%2
    wgmma shape=[64, 8, 16] dtype=f16 b=buf swizzle=128B
    wgmma.commit
    wgmma.wait pending=0
    if warp == 0 {
      mbarrier.arrive empty
    }
  }
}
warp producer {
  for k in 0..3 {
    mbarrier.wait empty parity=(k + 1)%2
    mbarrier.arrive full expect_tx=1024
    tma.load m coords=[0, 0] dst=buf mbar=full
  }
})",
                  {{"pending=0", "pending=1", "shared-race"}, {"pending=0", "pending=1", "exit-race"}});
}

TEST(Order, AWgmmaMustWaitAgainForATileThatIsRefilled) {
  expect_verdicts(R"(warp main count=4 {
  for k in 0..2 {
    if warp == 0 {
      mbarrier.arrive full expect_tx=1024
      tma.load m coords=[0, 0] dst=buf mbar=full
    }
    sync.cta
    if k < 2 { mbarrier.wait full parity=k }
    wgmma shape=[64, 8, 16] dtype=f16 b=buf swizzle=128B
    wgmma.commit
    wgmma.wait pending=0
    sync.cta
  }
})",
                  {{"k < 2", "k < 1", "shared-race"}});
}

TEST(Order, AWgmmaNeedsAFenceAndABarrierAfterOtherWarpsStores) {
  expect_verdicts(R"(warp main count=4 {
  st.shared addr=buf + warp*256 + lane*8 bytes=8
  fence.proxy.async
  sync.cta
  wgmma shape=[64, 8, 16] dtype=f16 b=buf swizzle=128B
  wgmma.commit
  wgmma.wait pending=0
})",
                  {{"fence.proxy.async", "", "missing-proxy-fence"}, {"sync.cta", "", "shared-race"}});
}

TEST(Order, ACpAsyncWaitCoversOnlyItsOwnWarpsCommittedGroups) {
  expect_verdicts(R"(warp main count=2 {
  for k in 0..2 {
    cp.async src=A + lane*16 dst=buf + (k*2 + warp)*512 + lane*16 bytes=16
    cp.async.commit
  }
  cp.async.wait pending=1
  sync.cta
  ld.shared addr=buf + lane*32 bytes=4
})",
                  {{"pending=1", "pending=2", "shared-race"},
                   {"cp.async.commit", "", "shared-race"},
                   {"sync.cta", "", "shared-race"}});
}

TEST(Order, ACpAsyncArrivalCoversOnlyTheCopiesBeforeIt) {
  expect_verdicts(
      R"(warp producer {
  cp.async src=A + lane*16 dst=buf + lane*16 bytes=16
  cp.async.arrive full
  cp.async src=A + lane*16 dst=buf + 512 + lane*16 bytes=16
}
warp consumer {
  mbarrier.wait full parity=0
  ld.shared addr=buf + lane*4 bytes=4
})",
      {{"cp.async.arrive", "mbarrier.arrive", "shared-race"}, {"buf + lane*4", "buf + 512", "shared-race"}});
}

TEST(Order, ANamedBarrierOrdersOnlyTheWarpsThatWaitAtIt) {
  expect_verdicts(
      R"(warp writer {
  st.shared addr=buf bytes=4
  bar.arrive id=1 warps=2
  delay cycles=1000 # later
}
warp reader {
  bar.sync id=1 warps=2
  ld.shared addr=buf bytes=4
})",
      {{"bar.sync", "bar.arrive", "shared-race"}, {"# later", "\nst.shared addr=buf bytes=4", "shared-race"}});
}

TEST(Order, StoresOfOneKnownValueDoNotRace) {
  expect_verdicts(R"(grid ctas=2
warp main count=2 {
  st.shared addr=buf + lane*4 bytes=4 value=lane + 1
  st.global addr=A + lane*4 bytes=4 value=7
})",
                  {{"lane + 1", "warp", "shared-race"},
                   {"value=7", "value=warp + 1", "global-race"},
                   {"value=7", "value=cta", "global-race"}});
}

TEST(Order, AStoreOfTheValueThatIsThereStillRacesWithOtherCtasReadsAndChanges) {
  expect_verdicts(R"(grid ctas=3
warp main {
  st.global addr=A bytes=4 value=0
  delay cycles=1000 # later
})",
                  {{"# later", "\nld.global addr=A bytes=4", "global-race"},
                   {"# later", "\nst.global addr=A bytes=4 value=1 if=cta == 0", "global-race"}});
}

TEST(Order, AWriteLongAgoIsRememberedPastHundredsOfEpochs) {
  expect_verdicts(R"(mbarrier unused count=1
warp writer {
  for k in 0..1000 {
    st.shared addr=buf + k*8 bytes=4
    mbarrier.arrive unused
  }
}
warp reader {
  delay cycles=1000000
  ld.shared addr=buf + 4 bytes=4
})",
                  {{"buf + 4 ", "buf + 24 ", "shared-race"}, {"buf + 4 ", "buf + 4000 ", "shared-race"}});
}

TEST(Order, FlagsOrderAChainOfCtas) {
  expect_verdicts(R"(grid ctas=40
warp main {
  if cta > 0 {
    flag.wait addr=flags + (cta - 1)*4 value=1
  }
  ld.global addr=A + lane*4 bytes=4
  st.global addr=A + lane*4 bytes=4 value=cta + 1
  flag.add addr=flags + cta*4
})",
                  {{"(cta - 1)*4", "(cta - 1)/2*8", "global-race"},
                   {"flags + cta*4", "flags + cta*4\nld.global addr=A bytes=4", "global-race"}});
}

TEST(Order, AnotherCtasLoadOfOrdinaryWritesNeedsAFenceOnEitherSideOfTheFlag) {
  const std::string trace = R"(grid ctas=2
warp main {
  if cta == 0 {
    st.global addr=A + lane*4 bytes=4
    # writer
    flag.add addr=flags
  } else {
    flag.wait addr=flags value=1
    # reader
    mbarrier.arrive full expect_tx=1024
    tma.load m coords=[0, 0] dst=buf mbar=full
    mbarrier.wait full parity=0
  }
})";
  for (const std::string_view side : {"# writer", "# reader"}) {
    expect_verdicts(replaced(trace, side, "fence.proxy.async"), {{"fence.proxy.async", "", "missing-proxy-fence"}});
  }
}

TEST(Order, AFlagCoversAStoreOnlyAfterAFullWait) {
  expect_verdicts(R"(grid ctas=2
warp main {
  flag.wait addr=flags value=cta
  tma.store m coords=[0, 0] src=buf
  bulk.commit
  bulk.wait pending=0
  flag.add addr=flags
})",
                  {{"bulk.wait", "bulk.wait.read", "global-race"}});
}

TEST(Order, ReductionsRaceWithReadsAndStoresButNotWithEachOther) {
  expect_verdicts(R"(grid ctas=8
warp main {
  bulk.reduce op=add dtype=u32 src=buf dst=A size=1024
  bulk.commit
  bulk.wait pending=0
  ld.global addr=A + 1024 bytes=4
})",
                  {{"A + 1024", "A + 1020", "global-race"}, {"reduce op=add dtype=u32", "store", "global-race"}});
}

TEST(Order, InterleavedLoopsOfAWholeGridAreToldApart) {
  expect_verdicts(R"(grid ctas=8
warp main {
  for k in 0..4000 {
    bulk.store src=buf dst=A + (k*ctas + cta)*32 size=16
    bulk.commit
  }
  bulk.wait pending=0
})",
                  {{"size=16", "size=32", ""}, {"size=16", "size=16 + (k == 3000 && cta == 5)*32", "global-race"}});
}

TEST(Order, AnyBarrierOfAMulticastShowsThatItsSourceWasRead) {
  expect_verdicts(R"(grid ctas=2 cluster=2
warp main {
  mbarrier.arrive full expect_tx=1024
  if cluster_rank == 0 {
    tma.load m coords=[0, 0] dst=buf mbar=full multicast=3
  }
  # early
  mbarrier.wait full parity=0
  st.global addr=A + cluster_rank*4 bytes=4 value=1
})",
                  {{"# early", "st.global addr=A + cluster_rank*4 bytes=4", "global-race"}});
}

TEST(Order, ACopyToAPeerHoldsItsSourceUntilThePeerHasWaited) {
  expect_verdicts(R"(grid ctas=2 cluster=2
warp main {
  mbarrier.arrive full expect_tx=1024
  bulk.copy src=buf dst=buf + 1024 size=1024 mbar=full cta=1 - cluster_rank
  mbarrier.wait full parity=0
  sync.cluster
  st.shared addr=buf bytes=4
})",
                  {{"sync.cluster", "", "shared-race"}, {"sync.cluster", "", "exit-race"}});
}

TEST(Order, AReadOfAPeerMustPrecedeItsExitWhicheverComesFirst) {
  const std::string trace = R"(grid ctas=2 cluster=2
warp main {
  delay cycles=cluster_rank*5000
  if cluster_rank == READER {
    ld.shared addr=buf bytes=4 cta=1 - cluster_rank
  }
  sync.cluster
})";
  for (const std::string_view reader : {"0", "1"})
    expect_verdicts(replaced(trace, "READER", reader), {{"sync.cluster", "", "exit-race"}});
}

TEST(Order, AnEditedMapNeedsAReleaseAndThenAnAcquire) {
  expect_verdicts(R"(warp editor {
  tensormap.replace m field=dims index=1 value=16
  tensormap.release
  bar.arrive id=1 warps=2
}
warp user {
  delay cycles=1000
  bar.sync id=1 warps=2
  tensormap.acquire m
  mbarrier.arrive full expect_tx=1024
  tma.load m coords=[0, 0] dst=buf mbar=full
  mbarrier.wait full parity=0
})",
                  {{"tensormap.release", "", "missing-tensormap-fence"},
                   {"tensormap.acquire m", "", "missing-tensormap-fence"},
                   {"bar.sync id=1 warps=2\n  tensormap.acquire m", "tensormap.acquire m\nbar.sync id=1 warps=2",
                    "missing-tensormap-fence"},
                   {"bar.sync", "bar.arrive", "tensormap-race"}});
}

TEST(Layout, PlanesOfOneStoreMayInterleaveButNotOverlap) {
  expect_verdicts(R"(tensormap planes base=A dtype=u8 dims=[64, 4, 2] strides=[256, 64] box=[64, 4, 2]
warp main {
  tma.store planes coords=[0, 0, 0] src=buf
  bulk.commit
  bulk.wait pending=0
})",
                  {{"[256, 64]", "[256, 48]", "overlapping-rows"},
                   {"[256, 64]", "[256, 512]", "overlapping-rows"},
                   {"[256, 64]", "[0, 64]", "overlapping-rows"}});
}

TEST(Phases, AWaitMayNotSkipAPhase) {
  expect_verdicts(R"(mbarrier ready count=1
warp producer {
  mbarrier.arrive ready
  mbarrier.arrive full
  mbarrier.arrive ready
}
warp consumer {
  delay cycles=1000
  mbarrier.wait full parity=0
  mbarrier.wait ready parity=1
})",
                  {{"mbarrier.wait full parity=0", "", "stale-parity"}});
}

TEST(Phases, AWaitThatRepeatsItsParityIsNamedAsTheCauseOfACopyLeftBehind) {
  expect_verdicts(R"(warp main {
  for k in 0..2 {
    mbarrier.arrive full expect_tx=1024
    bulk.load src=A dst=buf + k*1024 size=1024 mbar=full
    mbarrier.wait full parity=k
  }
  mbarrier.wait full parity=1 # again
})",
                  {{"parity=k\n  }\n  mbarrier.wait full parity=1", "parity=0\n}", "stale-parity"}});
}

TEST(Phases, AnExpectationMayFollowTheLastArrivalWhileBytesStillHoldThePhaseOpen) {
  const std::string_view expectation = "mbarrier.expect_tx full bytes=512\nbulk.load src=A dst=buf size=1024 mbar=full";
  expect_verdicts("warp main {\nmbarrier.arrive full expect_tx=1024\n" + std::string(expectation) + R"(
  bulk.load src=A dst=buf + 1024 size=512 mbar=full
  mbarrier.wait full parity=0
})",
                  {{expectation, "bulk.load src=A dst=buf size=1024 mbar=full\nmbarrier.expect_tx full bytes=512",
                    "late-expect-tx"}});
}

TEST(Phases, ABarriersBytesMayBeReusedOnlyOnceItIsDone) {
  expect_verdicts(R"(warp main {
  for k in 0..2 {
    mbarrier.init buf + 8 count=1
    st.shared addr=buf + lane*16 bytes=8
    mbarrier.arrive buf + 8
    st.shared addr=buf + lane*8 bytes=8
  }
})",
                  {{"lane*16", "lane*8", "overwritten-barrier"}});
}

TEST(Phases, AnIdleBarrierMayBeInitialisedAgainOnceItsWaitersHavePassed) {
  expect_verdicts(R"(mbarrier ready
warp main count=2 {
  for k in 0..3 {
    delay cycles=(1 - warp)*1000
    mbarrier.init ready count=2
    sync.cta
    mbarrier.arrive ready
    mbarrier.wait ready parity=0
    delay cycles=1000
    sync.cta # passed
  }
})",
                  {{"sync.cta # passed", "", "unordered-init"}});
}

}  // namespace
}  // namespace tmasim::test
