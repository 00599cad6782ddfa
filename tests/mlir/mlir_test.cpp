#include <fmt/core.h>
#include <gmock/gmock.h>
#include <numeric>

#include "sim/npy.h"
#include "tests/support/files.h"
#include "tests/support/run.h"

namespace tmasim::test {
namespace {

using testing::HasSubstr;

#if !TMASIM_HAS_MLIR

TEST(Mlir, ABuildWithoutItSaysHowToGetIt) {
  EXPECT_THAT(input_error({{"test.mlir", "func.func @main() { return }"}}), HasSubstr("libmlir-22-dev"));
}

#else

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using Words = std::vector<std::int32_t>;

RunRequest file_request(const std::string& name, std::string entry, std::string config, Settings arguments = {}) {
  return {{source_path(name), std::nullopt, {}, std::move(entry), std::move(arguments)}, {std::move(config)}};
}

// A function of tests/mlir/DIALECT.mlir, whose first argument counts up from 0.
RunRequest request(const std::string& dialect, std::string entry, Settings arguments = {}) {
  const std::map<std::string, std::string> chips{
      {"core", "h100"}, {"branches", "h100"}, {"nvgpu", "h100"}, {"xegpu", "pvc"}, {"amx", "sapphire-rapids"}};
  arguments.insert(arguments.begin(), {"0", "iota"});
  return file_request("tests/mlir/" + dialect + ".mlir", std::move(entry), chips.at(dialect), std::move(arguments));
}

Words result(const RunRequest& of, std::size_t first, std::size_t count) {
  const std::string bytes = final_bytes(of, "arg1").substr(4 * first, 4 * count);
  Words words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

Words counting(std::size_t count, std::int32_t first = 0) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

RunRequest text_request(std::string text, std::string config = "h100") {
  return {{"test.mlir", std::move(text)}, {std::move(config)}};
}

TEST(Examples, OneTileCopyGivesTheSameBytesOnAllThreeDevicesFromTracesAndFromMlir) {
  const std::string expected = final_bytes(file_request("traces/one_tile/tma.trace", "", "h100"), "C");
  for (const auto& [entry, chip] :
       Settings{{"nvgpu", "h100"}, {"xegpu", "pvc"}, {"xegpu", "bmg"}, {"amx", "sapphire-rapids"}}) {
    const RunRequest copy = file_request("traces/one_tile/copy.mlir", entry, chip, {{"1", "zero"}});
    EXPECT_EQ(final_bytes(copy, "arg1"), expected) << chip;
    EXPECT_THAT(run(copy).report.findings, IsEmpty()) << chip;
  }
}

TEST(Files, TheEntryIsMainOrTheOnlyFunctionOrNamed) {
  EXPECT_EQ(input_error(text_request("func.func @only() { return }")), "");
  EXPECT_EQ(input_error(text_request("func.func @a() { return }\nfunc.func @main() { return }")), "");
  EXPECT_THAT(input_error(text_request("func.func @a() { return }\nfunc.func @b() { return }")), HasSubstr("--entry"));
  EXPECT_THAT(input_error(request("core", "arithmetik")), HasSubstr("did you mean 'arithmetic'"));
}

TEST(Files, ModulesBetweenDashesStandAloneAndKeepTheirLines) {
  RunRequest split = text_request(
      "func.func @a() { broken }\r\n// -----\r\nfunc.func @b() {\r\n  \"my.op\"() : () -> ()\r\n  return\r\n}");
  split.input.entry = "b";
  EXPECT_THAT(input_error(split), HasSubstr("test.mlir:4:3: the op 'my.op' is not modelled"));
  split.input.entry = "a";
  EXPECT_THAT(input_error(split), HasSubstr("test.mlir:1:18: MLIR refuses this"));
}

TEST(Files, DeepNestingIsRefusedBeforeTheParserRecurses) {
  EXPECT_THAT(input_error(text_request("#a = " + std::string(100'000, '['))), HasSubstr("brackets nest"));
  std::string tuples = "!a = ";
  std::string sum = "#a = affine_map<(x) -> (x";
  for (int count = 0; count < 100'000; ++count) {
    tuples += "tuple<";
    sum += " + x";
  }
  EXPECT_THAT(input_error(text_request(tuples)), HasSubstr("brackets nest"));
  EXPECT_THAT(input_error(text_request(sum + ")>")), HasSubstr("more than 2048 operators"));
}

TEST(Files, ManyPartsAreRefusedQuickly) {
  std::string parts;
  for (int count = 0; count < 100'000; ++count) parts += "// -----\n";
  EXPECT_THAT(input_error(text_request(parts)), HasSubstr("more than 4096 parts"));
}

TEST(Findings, CarryTheOpsPlaceItsOwnLocationAndItsLoops) {
  const Report report = run(request("core", "overrun")).report;
  ASSERT_THAT(rules_of(report), ElementsAre("out-of-bounds"));
  const ReportedLabel& label = report.findings.front().labels.front();
  EXPECT_THAT(label.source, HasSubstr("memref.load %in[%row]"));
  EXPECT_EQ(label.user_place.file, "kernel.py");
  EXPECT_EQ(label.user_place.line, 42);
  EXPECT_THAT(label.loops, ElementsAre(std::pair<std::string, std::int64_t>("%row", 8)));
}

TEST(Findings, SayWhoseRuleItIs) {
  EXPECT_THAT(input_error(request("nvgpu", "narrower_than_swizzle")),
              AllOf(HasSubstr("rule of MLIR's verifier"), HasSubstr("hardware takes")));
  const Report report = run(request("xegpu", "transposed_halves")).report;
  ASSERT_THAT(rules_of(report), ElementsAre("illegal-message"));
  EXPECT_THAT(report.findings.front().help, HasSubstr("the hardware's: MLIR's verifier does not check it"));
}

TEST(Arguments, DynamicShapesAndIndicesComeFromTheCommandLine) {
  EXPECT_THAT(input_error(request("xegpu", "dynamic")), HasSubstr("as in --arg 0=64x64"));
  EXPECT_THAT(input_error(request("xegpu", "dynamic", {{"0", "4x32"}})), HasSubstr("as in --arg 2=16"));
  EXPECT_THAT(input_error(request("xegpu", "dynamic", {{"0", "4x32x2"}})), HasSubstr("does not have its shape"));
  EXPECT_THAT(input_error(request("xegpu", "dynamic", {{"7", "1"}})), HasSubstr("has 3 arguments"));
  EXPECT_THAT(result(request("xegpu", "dynamic", {{"0", "4x32,iota"}, {"2", "30"}}), 16, 3), ElementsAre(62, 63, 0));
}

TEST(Arguments, ANumpyFileGivesAShapeAndContents) {
  const ScratchFolder folder;
  const Words data{5, 6, 7};
  const std::string path = folder.write(
      "in.npy", npy_header(ElementType::kS32, 12) + std::string(reinterpret_cast<const char*>(data.data()), 12));
  EXPECT_THAT(result(request("core", "sum", {{"0", path}}), 0, 1), ElementsAre(18));
}

TEST(Arguments, AnArrayOfNarrowerElementsIsNotPaddedWithZeros) {
  const ScratchFolder folder;
  const std::string path = folder.write("in.npy", npy_header(ElementType::kU16, 6) + std::string(6, '\1'));
  EXPECT_THAT(input_error(request("core", "sum", {{"0", path}})), HasSubstr("narrower than 4 bytes"));
}

TEST(Arguments, AShapeMayBeAListButMayNotBeGivenTwice) {
  EXPECT_THAT(result(request("xegpu", "dynamic", {{"0", "[4, 32], iota"}, {"2", "30"}}), 16, 1), ElementsAre(62));
  EXPECT_THAT(input_error(request("core", "sum", {{"0", "4,32"}})), HasSubstr("write a shape as 128x64"));
}

TEST(Arguments, BuffersHaveATracesLimit) {
  const auto error = [](std::string_view elements) {
    return input_error(
        text_request(fmt::format("func.func @f(%a: memref<{0}xf32>, %b: memref<{0}xf32>) {{ return }}", elements)));
  };
  EXPECT_EQ(error("30000000000"), "");
  EXPECT_THAT(error("40000000000"), HasSubstr("more than 256 GiB"));
  EXPECT_THAT(error("4000000000x4000000000"), HasSubstr("more than 256 GiB"));
}

TEST(Arguments, DescriptorsAndPointersGetTensorsOfTheirOwn) {
  EXPECT_THAT(result(request("xegpu", "described", {{"0", "16x64,iota"}}), 15, 2), ElementsAre(31, 80));
  EXPECT_THAT(rules_of(run(request("xegpu", "pointer", {{"0", "buffer(512)"}})).report), IsEmpty());
  EXPECT_THAT(rules_of(run(request("xegpu", "pointer", {{"0", "buffer(500)"}})).report), ElementsAre("out-of-bounds"));
  EXPECT_THAT(result(request("nvgpu", "described", {{"0", "16x64,iota"}}), 3, 2), ElementsAre(135, 196));
}

TEST(Values, IntegersWrapAndRoundAsArithSays) {
  EXPECT_THAT(result(request("core", "arithmetic"), 0, 8), ElementsAre(-3, -4, -1, 124, -128, 3, 2050, 5));
}

TEST(Values, VectorsAreRearrangedElementByElement) {
  EXPECT_THAT(result(request("core", "vectors"), 0, 8), ElementsAre(1, 5, 2, 6, 6, 22, 7, -1));
}

TEST(Values, ViewsComposeTheirOffsetsAndStrides) {
  EXPECT_THAT(result(request("core", "views"), 0, 4), ElementsAre(19, 35, 51, 11));
}

TEST(Control, LanesPartInBranchesLoopsAndCallsAndMeetAgain) {
  // Thread t sums 0..t-1 if it is even, and otherwise counts the steps of its Collatz sequence.
  EXPECT_THAT(result(request("core", "diverge"), 0, 8), ElementsAre(0, 0, 1, 7, 6, 5, 15, 16));
  EXPECT_THAT(result(request("core", "diverge"), 32, 2), ElementsAre(496, 26));
}

TEST(Control, BranchesBetweenBlocksGiveWhatTheStructuredOpsGive) {
  EXPECT_EQ(result(request("branches", "diverge"), 0, 40), result(request("core", "diverge"), 0, 40));
}

TEST(Control, LanesThatLeaveALoopEarlyKeepItsValuesAndMeetAtTheBarrierAfterIt) {
  // Thread t finds the least square that is at least t, and then takes its neighbour's.
  EXPECT_THAT(result(request("branches", "squares"), 0, 6), ElementsAre(1, 0, 4, 4, 9, 4));
  EXPECT_THAT(result(request("branches", "squares"), 48, 4), ElementsAre(49, 49, 64, 64));
}

TEST(Control, ASwitchPassesEachCaseItsOwnOperandsAndAFunctionMayReturnInSeveralPlaces) {
  for (const auto& [flag, answer] : Settings{{"-1", "10"}, {"5", "30"}, {"6", "6"}})
    EXPECT_THAT(result(request("branches", "choose", {{"2", flag}}), 0, 1), ElementsAre(std::stoi(answer)));
}

TEST(Control, ALoopOfBranchesCostsWhatAStructuredOneDoes) {
  const auto cycles = [](const std::string& dialect) {
    RunRequest endless = request(dialect, dialect == "core" ? "endless" : "tested_at_the_top");
    endless.limits.max_steps = 1'000'000;
    return static_cast<double>(run(endless).report.cycles);
  };
  EXPECT_NEAR(cycles("branches") / cycles("core"), 1, 0.05);
}

TEST(Control, AnEndlessBranchEndsAtTheStepBudget) {
  RunRequest endless = request("branches", "endless");
  endless.limits.max_steps = 100'000;
  EXPECT_THAT(rules_of(run(endless).report), ElementsAre("step-budget"));
}

TEST(Values, MaskedElementsKeepTheirDefaultsAndTouchNoMemory) {
  EXPECT_THAT(result(request("core", "masks"), 0, 12), ElementsAre(6, 5, 7, 1, 9, 9, 9, 9, 9, 9, 7, 6));
}

TEST(Values, BytesCanBeViewedAsWords) { EXPECT_THAT(result(request("core", "bytes"), 0, 2), ElementsAre(7, 8)); }

TEST(Control, OpsAcrossLanesSeeOnlyTheActiveOnes) {
  const RunRequest across = request("core", "across_lanes", {{"1", "zero"}});
  EXPECT_THAT(result(across, 1, 3), ElementsAre(494, 494, 2));
  EXPECT_THAT(result(across, 32, 1), ElementsAre(32));
}

TEST(Control, AnEndlessLoopEndsAtTheStepBudget) {
  RunRequest endless = request("core", "endless");
  endless.limits.max_steps = 100'000;
  EXPECT_THAT(rules_of(run(endless).report), ElementsAre("step-budget"));
}

TEST(Host, CodeAroundALaunchPreparesAndReadsItsBuffers) {
  EXPECT_THAT(result(request("core", "staged"), 0, 4), ElementsAre(200, 2, 4, 6));
}

TEST(Host, SeesTheBytesThatTheCallerSupplies) {
  RunRequest staged = request("core", "staged");
  staged.contents["arg0"] = std::make_shared<const std::string>(std::string("\1\0\0\0\7", 5));
  EXPECT_THAT(result(staged, 0, 3), ElementsAre(200, 14, 0));
}

TEST(Host, ItsCodeObeysTheStepBudgetAndCanBeInterrupted) {
  RunRequest endless = request("branches", "never_launches");
  endless.limits.max_steps = 1'000'000;
  EXPECT_THAT(input_error(endless), AllOf(HasSubstr("budget of 1000000 steps"), HasSubstr("--max-steps")));
  endless.limits.on_progress = [](const Progress&) { throw std::domain_error("interrupted"); };
  EXPECT_THROW(run(endless), std::domain_error);
}

TEST(Host, ASecondLaunchIsRefusedByName) {
  EXPECT_THAT(input_error(request("core", "twice")), HasSubstr("a run has one launch"));
}

TEST(Nvgpu, MulticastLandsInEveryBlockOfTheMask) {
  const Words both = result(request("nvgpu", "multicast"), 0, 512);
  EXPECT_EQ(Words(both.begin(), both.begin() + 256), counting(256));
  EXPECT_EQ(Words(both.begin() + 256, both.end()), counting(256));
}

TEST(Nvgpu, LdmatrixGivesEachLaneItsFragment) {
  EXPECT_EQ(result(request("nvgpu", "fragments"), 0, 32), counting(32));
  // Transposed, lane 1 holds halves 16 and 24: the low halves of words 8 and 12.
  EXPECT_THAT(result(request("nvgpu", "fragments"), 33, 1), ElementsAre(8 + (12 << 16)));
}

TEST(Nvgpu, AStoreAfterOrdinaryWritesNeedsAProxyFence) {
  EXPECT_THAT(rules_of(run(request("nvgpu", "fenced", {{"2", "true"}})).report), IsEmpty());
  EXPECT_THAT(rules_of(run(request("nvgpu", "fenced", {{"2", "false"}})).report), ElementsAre("missing-proxy-fence"));
}

TEST(Nvgpu, APartialAsyncCopyFillsWithZerosAndATokenCanBePolled) {
  EXPECT_THAT(result(request("nvgpu", "polled"), 0, 4), ElementsAre(0, 1, 2, 0));
}

TEST(Nvgpu, AWarpgroupMultiplyTakesTimeAndItsResultIsUnknown) {
  RunRequest multiply = request("nvgpu", "multiply");
  const Report report = run(multiply).report;
  EXPECT_THAT(rules_of(report), IsEmpty());
  EXPECT_GT(report.cycles, 4 * 32);
  multiply.observed = {"arg2"};
  EXPECT_THAT(input_error(multiply), HasSubstr("not computed"));
}

TEST(Xegpu, TransposedPackedAndArrayLoadsHaveTheDialectsShapes) {
  EXPECT_THAT(result(request("xegpu", "transposed"), 15, 3), ElementsAre(15 * 32, 1, 33));
  EXPECT_THAT(result(request("xegpu", "packed"), 0, 3), ElementsAre(16 << 16, 0, 1 + (17 << 16)));
  EXPECT_THAT(result(request("xegpu", "array"), 63, 2), ElementsAre(7 * 32 + 7, 8));
}

TEST(Xegpu, AtLaneLevelEachLaneHoldsAColumn) {
  // Each lane adds 1000 times its number.
  EXPECT_THAT(result(request("xegpu", "by_lane"), 15, 3), ElementsAre(15015, 32, 1033));
}

TEST(Xegpu, AWorkgroupLayoutSharesATileAmongSubgroupsWithoutARace) {
  EXPECT_EQ(result(request("xegpu", "workgroup"), 0, 32 * 64), counting(32 * 64));
  EXPECT_EQ(run(request("xegpu", "workgroup")).report.tma_bytes, 2 * 32 * 64 * 4);
}

TEST(Xegpu, ARank3DescriptorPadsAnOuterIndexThatIsOutOfRange) {
  EXPECT_EQ(result(request("xegpu", "rank3", {{"2", "1"}}), 0, 128), counting(128, 128));
  EXPECT_THAT(result(request("xegpu", "rank3", {{"2", "2"}}), 0, 128), Each(0));
}

TEST(Xegpu, GathersTakeChunksAndMasks) {
  EXPECT_THAT(result(request("xegpu", "gather"), 26, 6), ElementsAre(52, 53, 56, 57, 0, 0));
}

TEST(Xegpu, AtomicsOfAllSubgroupsAddUp) {
  EXPECT_THAT(result(request("xegpu", "atomics", {{"1", "zero"}}), 0, 16), Each(6));
}

TEST(Xegpu, AColumnMajorMatrixInSharedLocalMemoryTransposesWithBankConflicts) {
  EXPECT_THAT(result(request("xegpu", "local"), 0, 3), ElementsAre(0, 16, 32));
  EXPECT_EQ(run(request("xegpu", "local")).report.bank_conflicts, 16 * 15);
}

TEST(Xegpu, ABlockedMatrixKeepsEachBlockTogether) {
  EXPECT_THAT(result(request("xegpu", "blocked"), 4 * 16 + 7, 2), ElementsAre(64 + 7, 96));
}

TEST(Xegpu, ANamedBarrierHandsAPaddedRowToAnotherSubgroup) {
  EXPECT_THAT(result(request("xegpu", "handed_over"), 0, 3), ElementsAre(18, 19, 0));
}

TEST(Xegpu, SubgroupsThatShareASliceOfALayoutStoreItOnce) {
  EXPECT_EQ(result(request("xegpu", "sliced"), 0, 32), counting(32));
  EXPECT_EQ(run(request("xegpu", "sliced")).report.memory.requests, 2 + 2);  // lines read, and written
}

TEST(Xegpu, ASurfaceThatIsTooNarrowIsAnErrorButTheRunGoesOn) {
  const Report report = run(request("xegpu", "narrow")).report;
  EXPECT_THAT(rules_of(report), ElementsAre("illegal-surface"));
  EXPECT_TRUE(report.completed);
}

TEST(Amx, AnExplicitStrideCountsElementsOfTheMemref) {
  EXPECT_THAT(result(request("amx", "strided", {{"2", "-10"}}), 0, 6), ElementsAre(100, 101, 90, 91, 80, 81));
}

TEST(Amx, AccumulatingMultipliesIssueEverySixteenCycles) {
  const auto cycles = [](const char* turns) { return run(request("amx", "multiply", {{"2", turns}})).report.cycles; };
  EXPECT_NEAR(cycles("200") - cycles("100"), 1600, 1);
}

#endif

}  // namespace
}  // namespace tmasim::test
