#include <fmt/core.h>
#include <gmock/gmock.h>

#include "models/nvidia/gpu.h"
#include "models/nvidia/placement.h"
#include "sim/report/report_json.h"
#include "tests/support/files.h"
#include "tests/support/run.h"

namespace tmasim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

const nvidia::GpuConfig& h100() {
  static const Config config = load_config({});
  return static_cast<const nvidia::Gpu&>(*config.chip).config;
}

std::vector<std::string> errors_of(std::string_view declarations, std::string_view body) {
  return rules_of(run_trace(
      fmt::format("global G size=1KiB\nshared S size=1KiB fill=zero\n{}\nwarp main {{\n{}\n}}", declarations, body)));
}

TEST(Mbarrier, APhaseNeedsEveryArrivalAndEveryByte) {
  const std::string wait = "\nmbarrier.wait b parity=0";
  EXPECT_THAT(errors_of("mbarrier b count=2", "mbarrier.arrive b count=2" + wait), IsEmpty());
  EXPECT_THAT(errors_of("mbarrier b count=2", "mbarrier.arrive b" + wait), ElementsAre("deadlock"));
  EXPECT_THAT(errors_of("mbarrier b count=2", "mbarrier.arrive b count=3" + wait), ElementsAre("arrival-excess"));
  EXPECT_THAT(errors_of("mbarrier b count=1", "mbarrier.arrive b expect_tx=16\nmbarrier.complete_tx b bytes=16" + wait),
              IsEmpty());
  EXPECT_THAT(errors_of("mbarrier b count=1", "mbarrier.arrive b expect_tx=32\nmbarrier.complete_tx b bytes=16" + wait),
              ElementsAre("deadlock"));
  EXPECT_THAT(errors_of("mbarrier b count=1", "mbarrier.arrive b expect_tx=16\nmbarrier.complete_tx b bytes=32" + wait),
              ElementsAre("tx-count-excess"));
}

TEST(Mbarrier, ADroppedArrivalIsNotNeededAgain) {
  const auto second_phase = [](std::string_view first) {
    return errors_of(
        "mbarrier b count=2",
        fmt::format("{} b\nmbarrier.arrive b\nmbarrier.wait b parity=0\nmbarrier.arrive b\nmbarrier.wait b parity=1",
                    first));
  };
  EXPECT_THAT(second_phase("mbarrier.arrive_drop"), IsEmpty());
  EXPECT_THAT(second_phase("mbarrier.arrive"), ElementsAre("deadlock"));
}

TEST(Mbarrier, ItExistsFromItsInitialisationToItsInvalidation) {
  EXPECT_THAT(errors_of("mbarrier b", "mbarrier.arrive b"), ElementsAre("barrier-uninitialised"));
  EXPECT_THAT(errors_of("", "mbarrier.init S + 8 count=1\nmbarrier.arrive S + 8\nmbarrier.init S + 8 count=2"),
              IsEmpty());
  EXPECT_THAT(errors_of("mbarrier b count=1", "mbarrier.inval b\nmbarrier.arrive b"),
              ElementsAre("barrier-uninitialised"));
  EXPECT_THAT(errors_of("mbarrier b count=2", "mbarrier.arrive b\nmbarrier.init b count=1"),
              ElementsAre("barrier-busy"));
  EXPECT_THAT(errors_of("mbarrier b count=1 << 20", ""), ElementsAre("count-out-of-range"));
  EXPECT_THAT(errors_of("mbarrier b[2] count=1", "mbarrier.arrive b[2]"), ElementsAre("out-of-bounds"));
}

TEST(Mbarrier, ATestAnswersWithoutWaiting) {
  const std::string bytes = final_bytes(R"(shared S size=2
mbarrier b count=1
warp main {
  var passed = 7
  for turn in 0..2 {
    mbarrier.test_wait b parity=0 into=passed
    st.shared addr=S + turn bytes=1 value=passed + 48
    if turn == 0 { mbarrier.arrive b }
  }
})",
                                        "S");
  EXPECT_EQ(bytes, "01");
}

TEST(Deadlock, ItNamesEveryBlockedWaitAndWhatIsOwed) {
  const Report report = run_trace(R"(global G size=1KiB
shared S size=1KiB
mbarrier full count=1
warp loader {
  mbarrier.arrive full expect_tx=1024
  bulk.load src=G dst=S size=512 mbar=full
  sync.cta
}
warp reader {
  mbarrier.wait full parity=0
})");
  ASSERT_THAT(rules_of(report), ElementsAre("deadlock"));
  EXPECT_FALSE(report.completed);
  EXPECT_THAT(report.findings[0].message, HasSubstr("1024 bytes expected and 512 delivered"));
  EXPECT_THAT(report.findings[0].lines, IsSupersetOf({6, 7, 10}));
}

TEST(Meetings, WarpsThatHaveEndedDoNotCount) {
  const Report report = run_trace(
      "grid ctas=2 cluster=2\nwarp early {\ndelay cycles=5000\n}\nwarp late count=2 {\nsync.cta\nsync.cluster\n}");
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_GT(report.cycles, 5000);
}

TEST(Meetings, ANamedBarrierHoldsOnlyItsWaiters) {
  const Report report = run_trace(R"(warp first {
  region arriving { bar.arrive id=1 warps=2 }
  delay cycles=100
}
warp second {
  delay cycles=3000
  bar.sync id=1 warps=2
})");
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_LT(report.regions.at("arriving"), 100);
}

TEST(Grid, CtasShareAnSmAsFarAsSharedMemoryAllows) {
  const auto waves = [](int ctas, std::string_view shared) {
    return run_trace(fmt::format("grid ctas={}\nshared S size={}\nwarp main {{\ndelay cycles=100000\n}}", ctas, shared))
               .cycles /
           100000;
  };
  EXPECT_EQ(waves(132, "227KiB"), 1);
  EXPECT_EQ(waves(133, "227KiB"), 2);
  EXPECT_EQ(waves(264, "113KiB"), 1);
  EXPECT_EQ(waves(264, "114KiB"), 2);
  EXPECT_EQ(waves(132 * 32 + 1, "16"), 2);
  EXPECT_THAT(rules_of(run_trace("shared S size=227KiB + 1\nwarp main {\n}")), ElementsAre("launch-limit"));
  EXPECT_THAT(rules_of(run_trace("grid ctas=3 cluster=2\nwarp main {\n}")), ElementsAre("launch-limit"));
}

// The letters are GPCs, as %smid showed them on an H100.
TEST(Placement, TheFirstWaveLandsAsOnTheHardware) {
  const auto gpcs = [](int ctas, int cluster) {
    nvidia::Placement placement(h100().grid, cluster, 1);
    std::string letters;
    for (const int sm : placement.place_first_wave(ctas)) letters += static_cast<char>('a' + placement.gpc_of(sm));
    return letters;
  };
  EXPECT_EQ(gpcs(32, 1), "aaaaaaaaggghhhaaabbbcccdddeeefff");
  EXPECT_EQ(gpcs(50, 1), "aaaaaaaaggggghhhhhaaaabbbbbbccccccddddddeeeeefffff");
  EXPECT_EQ(gpcs(66, 1), "aaaaaaaaggggggghhhhhhhaaaabbbbbbbbccccccccddddddddeeeeeeeeffffffff");
  EXPECT_EQ(gpcs(16, 4), "aaaabbbbccccdddd");
  EXPECT_EQ(gpcs(132, 4).size(), 120U);
}

std::string stream(int ctas, std::string_view state, int passes = 1, int tiles = 16) {
  return fmt::format(R"(grid ctas={}
let tiles = {}
global A size=ctas*tiles*16KiB l2={}
shared S size=64KiB
mbarrier full[4] count=1
warp main {{
  for k in 0..{}*tiles + 4 {{
    if k >= 4 {{ mbarrier.wait full[k%4] parity=(k/4 + 1)%2 }}
    if k < {}*tiles {{
      mbarrier.arrive full[k%4] expect_tx=16KiB
      bulk.load src=A + (cta*tiles + k%tiles)*16KiB dst=S + k%4*16KiB size=16KiB mbar=full[k%4]
    }}
  }}
}})",
                     ctas, tiles, state, passes, passes);
}

TEST(Memory, ColdLinesComeFromDramOnceAndWarmOnesNever) {
  const Report cold = run_trace(stream(8, "cold", 2));
  EXPECT_EQ(cold.memory.dram_read_bytes, 2 * kMiB);
  EXPECT_EQ(cold.l2_hit_rate(), 0.5);
  EXPECT_EQ(run_trace(stream(8, "warm")).l2_hit_rate(), 1);
}

TEST(Memory, AFootprintFarAboveTheL2MissesAgainEvenIfWarm) {
  EXPECT_LT(*run_trace(stream(132, "warm", 1, 64)).l2_hit_rate(), 0.1);
  EXPECT_EQ(run_trace(stream(132, "warm", 1, 12)).l2_hit_rate(), 1);
}

TEST(Memory, TheReportNamesWhatLimitsTheRun) {
  EXPECT_EQ(run_trace(stream(132, "cold", 1, 32)).bottleneck(), "DRAM");
  EXPECT_EQ(run_trace(stream(132, "warm", 8, 4)).bottleneck(), "GPC read link");
  EXPECT_EQ(run_trace(stream(1, "cold")).bottleneck(), "latency");
}

TEST(Memory, LinesMarkedToGoFirstSpareTheOthers) {
  const auto dram_mib = [](std::string_view hint) {
    return run_trace(fmt::format(R"(global Hot size=1MiB
global Stream size=100MiB
warp main {{
  bulk.prefetch src=Hot size=1MiB
  bulk.prefetch src=Stream size=60MiB evict={}
  bulk.prefetch src=Hot size=1MiB
}})",
                                 hint))
               .memory.dram_read_bytes /
           static_cast<double>(kMiB);
  };
  EXPECT_GT(dram_mib("normal"), 61.9);
  EXPECT_LT(dram_mib("first"), 61.1);
}

TEST(Memory, BatchingStaysWithinOnePercentOfOneRequestAnEvent) {
  double drift = 0;
  const std::vector traces{stream(1, "warm"), stream(8, "cold"), stream(66, "warm", 4, 4), stream(132, "cold")};
  for (const std::string& trace : traces) {
    drift += std::abs(static_cast<double>(run_trace(trace).cycles) /
                          static_cast<double>(run_trace(trace, "h100", {{"tma.batch", "1"}}).cycles) -
                      1);
  }
  EXPECT_LT(drift / static_cast<double>(traces.size()), 0.01);
}

// Each CTA streams tiles that `sharers` consecutive CTAs have in common.
double cycles_when_shared_by(int sharers) {
  std::string trace = stream(132, "warm", 8, 4);
  trace.replace(trace.find("cta*tiles"), 3, fmt::format("cta/{}", sharers));
  return static_cast<double>(run_trace(trace).cycles);
}

TEST(Memory, NeighboursThatReadTheSameTilesShareTheLink) {
  const double alone = cycles_when_shared_by(1);
  EXPECT_LT(cycles_when_shared_by(2), 0.7 * alone);
  EXPECT_GT(cycles_when_shared_by(2), 0.5 * alone);
  EXPECT_LT(cycles_when_shared_by(8), cycles_when_shared_by(2));
}

TEST(Memory, TheLinksKeepTheirRateWhenTheSmsSlowDown) {
  const std::string trace = stream(132, "warm", 8, 4);
  EXPECT_NEAR(run_trace(trace, "h100", {{"clock_mhz", "1500"}}).microseconds() / run_trace(trace).microseconds(), 1,
              0.03);
}

TEST(Memory, AMulticastFillsEachTargetAtItsOwnRate) {
  const Report report = run_trace(R"(grid ctas=8 cluster=8
global A size=192KiB l2=warm
shared S size=192KiB
mbarrier full count=1
warp main {
  mbarrier.arrive full expect_tx=192KiB
  bulk.load src=A + cta*24KiB dst=S + cta*24KiB size=24KiB mbar=full multicast=255
  mbarrier.wait full parity=0
})");
  constexpr Bytes kFillBytesPerCycle = 107;
  EXPECT_GT(report.cycles, 192 * kKiB / kFillBytesPerCycle);
}

TEST(Fences, AWarpThatComesLateWaitsForTheNextRoundTrip) {
  const auto cycles = [](int late) {
    return run_trace(fmt::format("warp w count=2 {{\ndelay cycles=1 + warp*{}\nfence.proxy.async\n}}", late)).cycles;
  };
  EXPECT_LT(cycles(8), 600);
  EXPECT_GT(cycles(100), 1040);
}

TEST(Run, ItEndsBeforeItsTimeOverflows) {
  for (const std::string machine : {"h100", "pvc"}) {
    EXPECT_EQ(rules_of(run_trace("warp w { for i in 0..100000 { delay cycles=1<<39 } }", machine)),
              std::vector<std::string>{"step-budget"});
    EXPECT_EQ(rules_of(run_trace("warp w { delay cycles=1<<62 }", machine)),
              std::vector<std::string>{"illegal-operand"});
  }
}

TEST(Run, MovingBytesChangesNothingInTheReport) {
  RunRequest request{{source_path("traces/transpose.trace")}};
  const std::string skipped = render_json(run(request).report);
  request.observed = {"Out"};
  EXPECT_EQ(render_json(run(request).report), skipped);
}

TEST(Run, AFlagOrdersCtas) {
  const std::string bytes = final_bytes(R"(grid ctas=2
global Flag size=4
global Out size=4
warp main {
  if cta == 0 {
    flag.wait addr=Flag value=1
  } else {
    delay cycles=5000
  }
  st.global addr=Out bytes=4 value=65 + cta if=lane == 0
  flag.add addr=Flag
})",
                                        "Out");
  EXPECT_EQ(bytes[0], 'A');
}

}  // namespace
}  // namespace tmasim::test
