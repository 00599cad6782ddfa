#include <cstring>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "sim/npy.h"
#include "tests/support/files.h"
#include "tests/support/run.h"

namespace tmasim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// The value that `body` leaves in the variable x.
std::int64_t result_of(std::string_view body, std::string_view declarations = "", const Settings& settings = {}) {
  const std::string trace = fmt::format(
      "{}\nshared S size=8\nwarp main {{\nvar x = 0\n{}\nst.shared addr=S bytes=8 value=x\n}}", declarations, body);
  std::int64_t value = 0;
  std::memcpy(&value, final_bytes(trace_request(trace, "h100", settings), "S").data(), sizeof value);
  return value;
}

TEST(Expressions, TheyFollowCWhetherConstantOrNot) {
  const std::vector<std::pair<std::string, std::int64_t>> cases{{"1 + n*3", 22},
                                                                {"n - 2 - 3", 2},
                                                                {"-n/2", -3},
                                                                {"-n%2", -1},
                                                                {"1 << n - 5 | 1", 5},
                                                                {"n & 3 == 3", 1},
                                                                {"!n + ~n", -8},
                                                                {"n > 9 ? 1 : n > 5 ? 2 : 3", 2},
                                                                {"n == 7 || 1/0", 1},
                                                                {"n != 7 && 1/0", 0},
                                                                {"0x10 + n*1KiB + 1 MiB", 1055760},
                                                                {"cdiv(n, 2) + cdiv(-n, 2)", 1},
                                                                {"min(9, n, 8) + max(n, 2)", 14},
                                                                {"[4, 5, n][n - 5]", 7},
                                                                {"n*sizeof(bf16)", 14},
                                                                {"swizzle(128B, n*128)", 1008}};
  for (const auto& [expression, value] : cases) {
    EXPECT_EQ(result_of("let n = 7\nx = " + expression), value) << expression;
    EXPECT_EQ(result_of("var n = 7\nx = " + expression), value) << expression;
  }
}

TEST(Blocks, LoopsAndBranchesRunAsWritten) {
  EXPECT_EQ(result_of("for i in 1..8 step 3 {\nx = x*10 + i\n}"), 147);
  EXPECT_EQ(result_of("for i in 3..0 step -1 { x = x*10 + i }"), 321);
  EXPECT_EQ(result_of("for i in 3..3 {\nx = 1\n}"), 0);
  EXPECT_EQ(
      result_of("for i in 0..4 {\nif i == 0 {\nx = 1\n} else if i == 1 {\nx = x*10 + 2\n} else {\nx = x*10 + 3\n}\n}"),
      1233);
  EXPECT_EQ(result_of("x = 5\nlet before = x\nx = 6\nx = x*before"), 30);
}

TEST(Blocks, ALetMayDependOnTheLane) {
  EXPECT_EQ(final_bytes("shared S size=4\nwarp w {\nlet back = 3 - lane\nst.shared addr=S + back bytes=1 value=97 + "
                        "lane if=back >= 0\n}",
                        "S"),
            "dcba");
}

TEST(Blocks, ALaneThatIsLeftOutComputesNothing) {
  EXPECT_EQ(final_bytes("shared S size=2\nwarp w {\nst.shared addr=S + lane - 1 bytes=1 value=120/lane if=lane == 1 || "
                        "lane == 2\n}",
                        "S"),
            "x<");
}

TEST(Expressions, ANamedListMayBeIndexedInSeveralWays) {
  EXPECT_EQ(
      result_of("for i in 0..2 {\nlet inner = [i, 7]\nx = x*100 + table[i]*10 + inner[1 - i]\n}", "let table = [3, 4]"),
      3741);
}

TEST(Params, SetTakesNumbersListsAndNames) {
  const std::string params = "param n = 1\nparam list = [1]\nparam type = u8";
  EXPECT_EQ(result_of("x = n + list[1] + sizeof(type)", params, {{"n", "4 KiB"}, {"list", "[1, 20]"}, {"type", "F32"}}),
            4120);
  EXPECT_THAT(input_error(trace_request(params, "h100", {{"lists", "1"}})), HasSubstr("did you mean 'list'?"));
  EXPECT_THAT(input_error(trace_request(params, "h100", {{"n", "1 +"}})), StartsWith("--set n:1:6: expected a value"));
}

TEST(Errors, EachHasItsPlaceItsCauseAndTheNearestName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"global A sise=4", "1:10: global has no key 'sise'; did you mean 'size'?"},
      {"global A size=4 size=8", "1:17: duplicate key 'size'"},
      {"global A", "1:1: global needs size="},
      {"global A size=4KB", "1:15: '4KB' is not a number; sizes may use KiB"},
      {"global A size=1.5MiB", "1:15: '1.5MiB' is not a whole number"},
      {"global A size=[4]", "1:15: expected a number, but found a list"},
      {"global A size=(4", "1:17: expected ')', but found the end of the line"},
      {"global A size=4\nglobal A size=4", "2:8: 'A' is already declared"},
      {"global A size=4 fill=file(\"absent.npy\")", "1:22: cannot read 'absent.npy'"},
      {"global A size=257GiB", "1:15: size is 275951648768, but must be from 1 to"},
      {"globl A size=4", "1:1: unknown declaration 'globl'; did you mean 'global'?"},
      {"let stages = 2\nlet n = stage", ""},
      {"let stages = 2\nlet n = stage + 1", "2:9: unknown name 'stage'; did you mean 'stages'?"},
      {"let n = 1/0", "1:9: division of 1 by zero"},
      {"let n = ctas\ngrid ctas=2", "2:1: the grid must be declared before 'ctas' is used"},
      {"global G size=16\ntensormap m base=G dtype=bf17 dims=[8] box=[8]",
       "2:26: unknown dtype 'bf17'; did you mean 'bf16'?"},
      {"global G size=16\ntensormap m base=G dtype=u8 dims=[16, 2] strides=[1, 16] box=[16, 1]",
       "2:50: strides has 2 values, but this map of rank 2 needs 1"},
      {"warp w {\nbulk.comit\n}", "2:1: unknown instruction 'bulk.comit'; did you mean 'bulk.commit'?"},
      {"warp w {\ndelay cycles=lane\n}", "2:14: this value depends on 'lane'"},
      {"warp w {\nfor i in 0..2 {\n}", "1:1: this block is never closed"},
      {"warp w {\nfor i in 0..2 {\ni = 1\n}\n}", "3:1: 'i' cannot be assigned"},
      {"warp w {\nfor i in 0..2 {\n  delay cycles=1/(1 - i)\n}\n}", "3:3: division of 1 by zero"},
      {"warp w {\nvar x = 1 << 62\nx = x*2\n}", "3:1: overflow"},
      {"warp w {\nfor i in 0..2 step 0 {\n}\n}", "2:1: the loop's step is zero"},
      {"delay cycles=1", "1:1: this statement belongs inside a block"},
      {"let n = " + std::string(100000, '('), "1:210: the expression is nested more than 200 deep"},
  };
  for (const auto& [trace, error] : cases) {
    const std::string actual = input_error(trace_request(trace));
    EXPECT_THAT(actual, StartsWith(error.empty() ? "" : "test.trace:" + error));
    EXPECT_EQ(actual.empty(), error.empty()) << actual;
  }
}

TEST(Files, OneAsPeopleSaveItReadsLikeACleanOne) {
  const auto bytes_and_cycles = [](const std::string& trace) {
    return std::pair(final_bytes(trace, "S"), run_trace(trace).cycles);
  };
  const std::string clean =
      "global G size=4096 fill=iota\ntensormap m base=G dtype=bf16 dims=[64, 8] strides=[128] box=[64, 8] "
      "swizzle=128B\n"
      "shared S size=1024\nmbarrier b count=1\nwarp w {\nmbarrier.arrive b expect_tx=1024\ntma.load m coords=[0, 0] "
      "dst=S mbar=b\nmbarrier.wait b parity=0\n}\n";
  const std::string saved =
      "\xEF\xBB\xBF# größe\r\nglobal\tG size = 4 KiB fill=IOTA \r\n\r\ntensormap m base=G dtype=BF16 dims=[ 64 , 8, ] "
      "strides=[128] box=[64,8], swizzle=128b,\r\n"
      "shared S size=1kib\r\nmbarrier b count=1\r\nwarp w{ # 主\r\n\tmbarrier.arrive b expect_tx=0x400\r\n\ttma.load m "
      "coords=[0, 0] dst=S mbar=b\r\n\tmbarrier.wait b parity=0\r\n}";
  EXPECT_EQ(bytes_and_cycles(saved), bytes_and_cycles(clean));
  std::string carriage_returns = "# a comment\n" + clean;
  std::ranges::replace(carriage_returns, '\n', '\r');
  EXPECT_EQ(bytes_and_cycles(carriage_returns), bytes_and_cycles(clean));
  EXPECT_EQ(input_error(trace_request("")), "test.trace: the file is empty");
}

TEST(Files, ANumPyDumpFillsABufferAgain) {
  const ScratchFolder folder;
  RunRequest request = trace_request("global G size=4000 fill=random(3)");
  request.observed = {"G"};
  const RunResult result = run(request);
  result.buffers->dump(result.buffers->find("G"), folder.path("g.npy"));
  EXPECT_EQ(final_bytes(RunRequest{{folder.write("again.trace", "global G size=4000 fill=file(\"g.npy\")")}}, "G"),
            final_bytes(request, "G"));
  EXPECT_THAT(input_error({{folder.write("small.trace", "global G size=16 fill=file(\"g.npy\")")}}),
              HasSubstr("holds 4000 bytes, but the buffer has only 16"));
  EXPECT_THAT(read_npy(folder.path("g.npy"), {}).shape, ElementsAre(4000));
  EXPECT_EQ(read_data_file(folder.write("CAPITALS.NPY", npy_header(ElementType::kU8, 4) + "data"), {}), "data");
  folder.write("cut.npy", npy_header(ElementType::kF32, 64) + "short");
  EXPECT_THAT(input_error({{folder.write("cut.trace", "global G size=64 fill=file(\"cut.npy\")")}}),
              HasSubstr("promises 64 bytes, but it has 5"));
}

TEST(Expect, ItComparesZlibsCrc) {
  EXPECT_THAT(rules_of(run_trace("global G size=4\nexpect G crc32=0x2144DF1C")), ElementsAre());
  EXPECT_THAT(rules_of(run_trace("global G size=8\nexpect G crc32=0x2144DF1C")), ElementsAre("expect-failed"));
}

TEST(DataFlow, BytesThatReachABufferByAnOverlongOffsetAreStillMoved) {
  const std::string bytes = final_bytes(R"(global G size=16 fill=iota
global Out size=16
shared first size=1KiB
shared second size=16
mbarrier b count=1
warp w {
  mbarrier.arrive b expect_tx=16
  bulk.load src=G dst=second size=16 mbar=b
  mbarrier.wait b parity=0
  bulk.store src=first + 1KiB dst=Out size=16
  bulk.commit
  bulk.wait pending=0
})",
                                        "Out");
  EXPECT_EQ(bytes[12], 3);
}

TEST(Budget, AnEndlessLoopEndsAndSaysWhere) {
  RunRequest request = trace_request("warp w {\nvar x = 0\nfor i in 0..1 << 62 {\nx = i\n}\n}");
  request.limits.max_steps = 1'000'000;
  const Report report = run(request).report;
  ASSERT_THAT(rules_of(report), ElementsAre("step-budget"));
  EXPECT_THAT(report.findings[0].lines, ElementsAre(3));
}

RC_GTEST_PROP(Parser, ADamagedTraceIsRunOrRefusedWithAPlace, ()) {
  std::string text =
      "param n = 2\nglobal G size=4KiB\ntensormap m base=G dtype=u8 dims=[64, 8] strides=[64] box=[64, n]\nshared S "
      "size=1KiB\nmbarrier b[n] count=1\n"
      "warp w count=2 {\nfor k in 0..n {\nif warp == 0 {\nmbarrier.arrive b[k] expect_tx=bytes(m)\ntma.load m "
      "coords=[0, k] dst=S + k*128 mbar=b[k]\n}\n"
      "mbarrier.wait b[k] parity=0\nld.shared addr=S + lane*4 bytes=4\n}\n}\n";
  for (int edits = *rc::gen::inRange(1, 4); edits > 0; --edits) {
    text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
        *rc::gen::elementOf(std::string("019-[](){}=,. \n\"kS\xff"));
  }
  const std::string error = input_error(trace_request(text));
  RC_ASSERT(error.empty() || error.starts_with("test.trace:"));
}

}  // namespace
}  // namespace tmasim::test
