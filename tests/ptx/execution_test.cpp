#include <boost/crc.hpp>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sstream>

#include "sim/files.h"
#include "sim/ptx/matrix_descriptor.h"
#include "tests/ptx/small_kernel.h"

namespace tmasim::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::uint32_t> by_thread(int threads, const std::function<int(int)>& value) {
  std::vector<std::uint32_t> words(threads);
  for (int thread = 0; thread < threads; ++thread) words[thread] = value(thread);
  return words;
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

const std::string kOneBarrier = "setp.eq.u32 %p9, %t, 0; @%p9 mbarrier.init.shared.b64 [%smem], 1; bar.sync 0;";
const std::string kSpin = "{ W: mbarrier.try_wait.parity.shared.b64 %p8, [%smem], 0; @!%p8 bra W; }";
const std::string kProduct =
    "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r4, %r5, %r6, %r7}, 64, 64, 1, 1, 1, 0, 0;";
const std::string kAwaitProducts = "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;";

TEST(Instructions, GiveTheBitsThatAnH100Gave) {
  const ScratchFolder folder;
  const std::string harness = read_file(source_path("tests/ptx/data/harness.ptx"));
  std::istringstream table(read_file(source_path("tests/ptx/data/instructions.txt")));
  int count = 0;
  for (std::string crc, instruction; table >> crc && std::getline(table, instruction); ++count) {
    folder.write("k.ptx", replaced(harness, "INSTRUCTION;", instruction + ';'));
    const std::string bytes = final_bytes(
        {{folder.path("k.yaml"), "{ptx: k.ptx, grid: 4, block: 1024, buffers: {out: {size: 64 KiB}}, args: [out]}"}},
        "out");
    boost::crc_32_type sum;
    sum.process_bytes(bytes.data(), bytes.size());
    EXPECT_EQ(fmt::format("{:08x}", sum.checksum()), crc) << instruction;
  }
  EXPECT_GT(count, 300);
}

TEST(Divergence, EachLaneMakesItsOwnNumberOfTurns) {
  const SmallKernel kernel{"L: add.u32 %r0, %r0, %r1; add.u32 %r1, %r1, 1; setp.le.u32 %p0, %r1, %t; @%p0 bra L;", 40};
  EXPECT_EQ(kernel.results(), by_thread(40, [](int t) { return t * (t + 1) / 2; }));
}

TEST(Divergence, LanesMeetAfterALoopEvenIfItsExitIsWrittenFirst) {
  const SmallKernel kernel{R"(bra L;
    AFTER: activemask.b32 %r0; bra END;
    L: setp.eq.u32 %p0, %r1, %t; @!%p0 bra ON; bra AFTER;
    ON: add.u32 %r1, %r1, 1; bra L;
    END:)"};
  EXPECT_THAT(kernel.results(), Each(kAllLanes));
}

TEST(Divergence, AnIndexedBranchSendsEachLaneToItsTarget) {
  const SmallKernel kernel{R"(and.b32 %r1, %t, 1; T: .branchtargets A, B; brx.idx %r1, T;
    A: mov.u32 %r0, 7; bra END; B: mov.u32 %r0, 9; END:)",
                           4};
  EXPECT_THAT(kernel.results(), ElementsAre(7, 9, 7, 9));
}

TEST(Divergence, AWaitingLaneLetsAnotherOfItsWarpArrive) {
  const std::string arrive = "mbarrier.arrive.shared.b64 _, [%smem]; mov.u32 %r0, 2;";
  const std::string wait = kSpin + "mov.u32 %r0, 1;";
  EXPECT_THAT((SmallKernel{kOneBarrier + "@!%p9 bra B;" + wait + "bra END; B:" + arrive + "END:", 2}.results()),
              ElementsAre(1, 2));
  EXPECT_THAT((SmallKernel{kOneBarrier + "@!%p9 bra B;" + arrive + "bra END; B:" + wait + "END:", 2}.results()),
              ElementsAre(2, 1));
  EXPECT_THAT((SmallKernel{kOneBarrier + "@!%p9 bra B;" + wait + "B: @!%p9 " + arrive, 2}.results()),
              ElementsAre(2, 2));
}

TEST(Divergence, LanesOfOneWarpTakeASpinLockInTurn) {
  const SmallKernel kernel{R"(L: atom.acquire.shared.cas.b32 %r1, [%smem], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra L;
    ld.shared.u32 %r2, [%smem+4]; add.u32 %r2, %r2, 1; st.shared.u32 [%smem+4], %r2;
    atom.release.shared.exch.b32 %r1, [%smem], 0; bar.warp.sync -1; ld.shared.u32 %r0, [%smem+4];)"};
  EXPECT_THAT(kernel.results(), Each(32));
}

TEST(Divergence, BarriersMeetAcrossTheArmsOfABranch) {
  const SmallKernel kernel{
      "setp.lt.u32 %p0, %lane, 5; @%p0 bra A; barrier.sync 0; bra END; A: barrier.sync 0; END: mov.u32 %r0, 3;", 64};
  EXPECT_THAT(kernel.results(), Each(3));
}

TEST(Divergence, LanesThatWaitForEachOtherAtDifferentInstructionsDeadlock) {
  const Report report =
      SmallKernel{"setp.lt.u32 %p0, %lane, 5; @%p0 bra A;\nbarrier.sync 0; bra END;\nA: bar.warp.sync -1; END:"}.run();
  ASSERT_THAT(rules_of(report), ElementsAre("deadlock"));
  EXPECT_THAT(report.findings[0].lines, testing::UnorderedElementsAre(2, 3));
}

TEST(Waits, ALoopWithABackOffOrATimeOutStillDeadlocks) {
  const SmallKernel kernel{kOneBarrier + R"(
    W: mbarrier.try_wait.parity.shared.b64 %p0, [%smem], 0; selp.u32 %r1, 1, 0, %p0; setp.ne.u32 %p1, %r1, 0; @%p1 bra END;
    add.u32 %r2, %r2, 1; setp.gt.u32 %p2, %r2, 1000000; @%p2 trap; nanosleep.u32 %r2; bra W; END:)"};
  EXPECT_THAT(rules_of(kernel.run()), ElementsAre("deadlock"));
}

TEST(Waits, APollThatMayGiveUpDoesNotBlock) {
  const SmallKernel kernel{kOneBarrier + R"(
    W: mbarrier.test_wait.parity.shared.b64 %p0, [%smem], 0; @%p0 bra END;
    add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, 5; @%p1 bra W; END:)"};
  EXPECT_THAT(kernel.results(), Each(5));
}

TEST(Waits, AnEndlessLoopOfArithmeticMeetsTheStepBudget) {
  const ScratchFolder folder;
  RunRequest request = SmallKernel{"L: bra L;"}.request(folder);
  request.limits.max_steps = 1'000'000;
  EXPECT_THAT(rules_of(run(request).report), ElementsAre("step-budget"));
}

TEST(Memory, OneGenericLoadReachesGlobalSharedAndLocalMemory) {
  const SmallKernel kernel{R"(.local .align 4 .b32 own; st.local.u32 [own], 70; st.shared.u32 [%smem], 80;
    cvta.local.u64 %d0, own; cvta.shared.u64 %d1, tile; add.u64 %d2, %in, 360;
    setp.eq.u32 %p1, %t, 1; setp.eq.u32 %p2, %t, 2; @%p1 mov.u64 %d0, %d1; @%p2 mov.u64 %d0, %d2; ld.u32 %r0, [%d0];)",
                           3};
  EXPECT_THAT(kernel.results(), ElementsAre(70, 80, 90));
}

TEST(Memory, AnIndexPastALocalArrayIsAFault) {
  const SmallKernel kernel{
      ".local .b32 own[4]; mov.u64 %d0, own; mad.wide.u32 %d0, %t, 4, %d0; st.local.u32 [%d0], 1;"};
  EXPECT_THAT(rules_of(kernel.run()), ElementsAre("out-of-bounds"));
}

TEST(Memory, AnAsynchronousStoreReachesAPeerAndCreditsItsBarrier) {
  const std::string sync = "barrier.cluster.arrive; barrier.cluster.wait;";
  const SmallKernel kernel{kOneBarrier + "mbarrier.arrive.expect_tx.shared.b64 _, [%smem], 4;" + sync +
                               "mov.u32 %r1, %cluster_ctarank; xor.b32 %r2, %r1, 1; mapa.shared::cluster.u32 %r3, "
                               "%smem, %r2; add.u32 %r2, %r1, 40;"
                               "st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%r3+16], %r2, [%r3];" +
                               kSpin + "ld.shared.u32 %r0, [%smem+16];" + sync + "setp.ne.u32 %p0, %r1, 0; @%p0 exit;",
                           1, "grid: 2\ncluster: 2"};
  EXPECT_THAT(kernel.results(), ElementsAre(41));
}

TEST(Memory, CpAsyncFillsWhatItDoesNotReadWithZeros) {
  const SmallKernel kernel{R"(mad.lo.u32 %r1, %t, 16, %smem; st.shared.u32 [%r1+4], -1; shl.b32 %r2, %t, 3;
    cp.async.cg.shared.global [%r1], [%in+16], 16, %r2; cp.async.wait_all; ld.shared.u32 %r0, [%r1+4];)",
                           2};
  EXPECT_THAT(kernel.results(), ElementsAre(0, 5));
}

TEST(Memory, LanesThatRepeatAStoreGetOneButEachReductionCounts) {
  const auto copies = [](const std::string& copy) {
    return SmallKernel{copy + " [%in], [%smem], 16; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"}
        .run()
        .tma_copies;
  };
  EXPECT_EQ(copies("cp.async.bulk.global.shared::cta.bulk_group"), 1);
  EXPECT_EQ(copies("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32"), 32);
}

TEST(Calls, AGuardedCallRunsOnlyInItsLanes) {
  const SmallKernel kernel{
      .body = R"(setp.ne.u32 %p0, %t, 1; { .param .b32 x; .param .b32 y; st.param.b32 [x], %t; st.param.b32 [y], 99;
        @%p0 call (y), twice, (x); ld.param.b32 %r0, [y]; })",
      .threads = 3,
      .functions =
          ".func (.param .b32 r) twice(.param .b32 a) { .reg .b32 v; ld.param.b32 v, [a]; add.u32 v, v, v; "
          "st.param.b32 [r], v; ret; }"};
  EXPECT_THAT(kernel.results(), ElementsAre(0, 99, 4));
}

const std::string kTwoFunctions = R"(
  .func (.param .b32 r) twice(.param .b32 x) { .reg .b32 %v; ld.param.b32 %v, [x]; add.u32 %v, %v, %v; st.param.b32 [r], %v; }
  .func (.param .b32 r) seven(.param .b32 x) { st.param.b32 [r], 7; }
  .global .u64 table[3] = {twice, seven, 0};)";
const std::string kCallThroughTable = R"(mov.u64 %d0, table; mad.wide.u32 %d0, %r1, 8, %d0; ld.global.u64 %d0, [%d0];
  { .param .b32 a; .param .b32 b; st.param.b32 [a], %t; st.param.b32 [b], 99;
    P: .callprototype (.param .b32 _) _ (.param .b32 _); @!%p0 call (b), %d0, (a), P; ld.param.b32 %r0, [b]; })";

TEST(Calls, EachLaneCallsTheFunctionThatItsPointerHolds) {
  const SmallKernel kernel{"and.b32 %r1, %t, 1; setp.eq.u32 %p0, %t, 4;" + kCallThroughTable, 5, "grid: 1",
                           kTwoFunctions};
  EXPECT_THAT(kernel.results(), ElementsAre(0, 7, 4, 7, 99));
}

TEST(Calls, APointerToNoFunctionIsRefused) {
  EXPECT_THAT((SmallKernel{"mov.u32 %r1, %t;" + kCallThroughTable, 3, "grid: 1", kTwoFunctions}.error()),
              HasSubstr("lane 2 calls through a pointer"));
}

TEST(Calls, ALibraryFunctionIsBlamedOnTheUsersCall) {
  const SmallKernel kernel{.body = ".loc 1 10 1 call f, ();",
                           .functions = R"(.file 1 "/me/k.cu" .file 2 "/cuda/f.h" .func f() { .loc 2 99 1 trap; })"};
  EXPECT_EQ(to_string(kernel.run().findings.at(0).labels.at(0).user_place), "/me/k.cu:10");
}

TEST(Memory, CooperativeGroupsHaveScratchSpaceThatTakesNoSharedMemory) {
  const SmallKernel kernel{
      R"(mov.u32 %r1, %reserved_smem_offset_1; st.shared.u32 [%r1+280], 5; st.shared.u32 [%smem], 6;
    ld.shared.u32 %r0, [%r1+280];)",
      1};
  EXPECT_THAT(kernel.results(), ElementsAre(5));
  EXPECT_EQ(kernel.run().shared_bytes, 4096);
}

TEST(Instructions, FnsCountsSetBitsFromItsBase) {
  const SmallKernel kernel{"sub.s32 %r1, %t, 3; fns.b32 %r0, 0x8000002A, 3, %r1;", 8};
  EXPECT_THAT(kernel.results(), ElementsAre(~0U, 1, 3, 3, 3, 5, 31, ~0U));
}

TEST(Calls, ATrapIsAFaultAtItsLine) {
  const Report report = SmallKernel{"setp.eq.u32 %p0, %t, 9;\n@%p0 trap;"}.run();
  ASSERT_THAT(rules_of(report), ElementsAre("trap"));
  EXPECT_THAT(report.findings[0].message, HasSubstr("lane 9"));
  EXPECT_THAT(report.findings[0].lines, ElementsAre(2));
}

TEST(UnknownValues, AProductThatSteersIsRefusedWithItsOrigin) {
  const std::string start = "\n" + kProduct + kAwaitProducts + "\nadd.u32 %r1, %r4, %smem; setp.eq.u32 %p0, %r1, 0;\n";
  EXPECT_THAT((SmallKernel{start + "@%p0 bra END; END:", 128}.error()),
              AllOf(HasSubstr("k.ptx:4"), HasSubstr("the branch"), HasSubstr("line 2")));
  EXPECT_THAT((SmallKernel{start + "st.shared.u32 [%r1], 0;", 128}.error()),
              AllOf(HasSubstr("the address"), HasSubstr("line 2")));
}

TEST(UnknownValues, AProductCannotBeDumpedUnlessASelectionDropsIt) {
  const std::string start = kProduct + kAwaitProducts + "setp.eq.u32 %p0, %t, 1000;";
  EXPECT_THROW(static_cast<void>(SmallKernel{start + "selp.b32 %r0, 5, %r4, %p0;", 128}.results()), InputError);
  EXPECT_THAT((SmallKernel{start + "selp.b32 %r0, %r4, 5, %p0;", 128}.results()), Each(5));
}

TEST(UnknownValues, ALoadIsNoProductWhateverItsVariableIsCalled) {
  const SmallKernel kernel{R"(.shared .align 16 .b8 gamma[16];
    cp.async.ca.shared.global [gamma], [%in+16], 16; cp.async.wait_all;
    ld.shared.u32 %r1, [gamma]; setp.eq.u32 %p0, %r1, 4; @!%p0 trap;)",
                           1};
  EXPECT_THAT(rules_of(kernel.run()), IsEmpty());
}

TEST(UnknownValues, CopiedBytesThatSteerAreMovedAfterAll) {
  const SmallKernel kernel{
      kOneBarrier +
          "mbarrier.arrive.expect_tx.shared.b64 _, [%smem], 16;"
          "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%smem+16], [%in+48], 16, [%smem];" +
          kSpin + "ld.shared.u32 %r1, [%smem+16]; setp.ne.u32 %p0, %r1, 12; @%p0 trap;",
      1};
  EXPECT_THAT(rules_of(kernel.run()), IsEmpty());
}

TEST(Timing, SkippedArithmeticTakesTheSameTimeAsComputedArithmetic) {
  const ScratchFolder folder;
  RunRequest request =
      SmallKernel{"ld.global.u32 %r0, [%in];" + repeated("fma.rn.f32 %r0, %r0, %r0, %r0;", 100)}.request(folder);
  const std::int64_t skipped = run(request).report.cycles;
  request.observed.insert("out");
  EXPECT_EQ(run(request).report.cycles, skipped);
  EXPECT_NEAR(skipped - SmallKernel{"ld.global.u32 %r0, [%in];"}.run().cycles, 430, 40);
}

TEST(Timing, WarpsOfOneSchedulerShareItsSpecialPipe) {
  const std::string body = repeated("ex2.approx.ftz.f32 %r1, %r2;", 1000);
  EXPECT_NEAR((SmallKernel{body, 128}.run().cycles), (SmallKernel{body, 32}.run().cycles), 50);
  EXPECT_NEAR((SmallKernel{body, 256}.run().cycles - SmallKernel{body, 128}.run().cycles), 8000, 100);
}

TEST(Timing, IndependentLoadsOverlapAndDependentOnesDoNot) {
  const auto cycles = [](const std::string& step) {
    return SmallKernel{"mov.u64 %d0, %in;" + repeated(step, 8)}.run().cycles;
  };
  const std::string load = "{ .reg .b32 v; ld.global.u32 v, [%d0+4096]; add.u32 %r0, %r0, v;";
  EXPECT_GT(cycles(load + "mad.wide.u32 %d0, v, 4, %in; }"), 3 * cycles(load + "add.u64 %d0, %d0, 4096; }"));
}

TEST(Timing, ProductsAreSerialWhenAPathThatSkipsThemSetsTheAccumulators) {
  const auto cycles = [](const std::string& skipped) {
    return SmallKernel{"setp.eq.u64 %p0, %in, 0; @%p0 bra SKIP;" + repeated(kProduct, 20) +
                           "wgmma.commit_group.sync.aligned; bra END; SKIP:" + skipped +
                           "END: wgmma.wait_group.sync.aligned 0;",
                       128}
        .run()
        .cycles;
  };
  EXPECT_GT(cycles("mov.b32 %r4, 0;"), cycles("mov.b32 %r3, 0;") + 19 * 30);
}

TEST(Timing, RegistersLimitHowManyCtasShareAnSm) {
  const auto cycles = [](int registers) {
    return SmallKernel{"nanosleep.u32 10000; exit;", 256, fmt::format("grid: 264\nregisters: {}", registers)}
        .run()
        .cycles;
  };
  EXPECT_NEAR(static_cast<double>(cycles(136)) / static_cast<double>(cycles(128)), 2, 0.1);
}

std::vector<SharedTile> tiles_of(ptx::Word leading, ptx::Word stride, ptx::Word swizzle, const ptx::MatrixRows& rows) {
  std::vector<SharedTile> tiles;
  ptx::add_matrix_tiles(2048 >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | swizzle << 62, rows, tiles);
  return tiles;
}

TEST(MatrixDescriptors, FollowTheManualsLayouts) {
  EXPECT_THAT(tiles_of(16, 1024, 1, {16, 16}), ElementsAre(SharedTile{4096, 32, 16, 128, Swizzle::k128B}));
  EXPECT_THAT(tiles_of(16, 1024, 2, {0, 16}),
              ElementsAre(SharedTile{2048, 32, 8, 64, Swizzle::k64B}, SharedTile{3072, 32, 8, 64, Swizzle::k64B}));
  EXPECT_THAT(tiles_of(128, 256, 0, {0, 64}),
              ElementsAre(SharedTile{2048, 128, 8, 256}, SharedTile{2176, 128, 8, 256}));
  EXPECT_THAT(tiles_of(8192, 1024, 1, {0, 128, true}), ElementsAre(SharedTile{2048, 128, 16, 128, Swizzle::k128B},
                                                                   SharedTile{10240, 128, 16, 128, Swizzle::k128B}));
  EXPECT_THAT(tiles_of(8192, 1024, 1, {48, 16, true}), ElementsAre(SharedTile{2144, 32, 16, 128, Swizzle::k128B}));
}

}  // namespace
}  // namespace tmasim::test
