#include <fmt/core.h>
#include <gmock/gmock.h>
#include <iostream>
#include <numeric>
#include <rapidcheck/gtest.h>
#include <sstream>

#include "sim/explain/explain.h"
#include "sim/files.h"
#include "tests/support/files.h"
#include "tests/support/run.h"

namespace tmasim::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kChip = "sapphire-rapids";

std::string program(const std::string& body) {
  return "global A size=1MiB fill=random(1)\nglobal C size=16KiB\nwarp main {\n" + body + "\n}\n";
}
Report run_body(const std::string& body) { return run_trace(program(body), kChip); }
std::string bytes_after(const std::string& body, const std::string& buffer = "C") {
  return final_bytes(program(body), buffer, kChip);
}

std::string first_error(const std::string& body) {
  const Report report = run_body(body);
  return report.has(Severity::kError) ? report.findings.front().rule + ": " + report.findings.front().message : "";
}

RC_GTEST_PROP(Tiles, RowsMoveInOrderFromStartRowAtAnyStride, ()) {
  static const std::string source = bytes_after("", "A");
  const int rows = *rc::gen::inRange(1, 17);
  const int bytes = 4 * *rc::gen::inRange(1, 17);
  const int start = *rc::gen::inRange(0, rows);
  const int from = *rc::gen::inRange(-200, 200);
  const int to = *rc::gen::inRange(-200, 200);
  std::string expected(16 * kKiB, '\0');
  for (int row = 0; row < rows; ++row) {
    expected.replace(8000 + row * to, bytes,
                     row < start ? std::string(bytes, '\0') : source.substr(4001 + row * from, bytes));
  }
  RC_ASSERT(expected ==
            bytes_after(fmt::format("amx.config rows=[{}] bytes=[{}] start_row={}\n"
                                    "amx.load tile=0 src=A+4001 stride={}\namx.store tile=0 dst=C+8000 stride={}",
                                    rows, bytes, start, from, to)));
}

TEST(Tiles, ConfiguringAndZeroingBothClearATile) {
  const std::string config = "amx.config rows=[16] bytes=[64]\n";
  const std::string load = config + "amx.load tile=0 src=A stride=64\n";
  const std::string store = "amx.store tile=0 dst=C stride=64";
  const std::string zeros(16 * kKiB, '\0');
  EXPECT_NE(bytes_after(load + store), zeros);
  EXPECT_EQ(bytes_after(load + config + store), zeros);
  EXPECT_EQ(bytes_after(load + "amx.zero tile=0\n" + store), zeros);
}

TEST(Tiles, TheConfigurationsImageHasTheManualsLayout) {
  std::string image(64, '\0');
  image[0] = 1;
  image[1] = 2;
  image[16] = 64;
  image[18] = 8;
  image[48] = 16;
  image[49] = 3;
  const std::string saved = "amx.config rows=[16, 3] bytes=[64, 8] start_row=2\namx.store_config dst=C\namx.release\n";
  EXPECT_EQ(bytes_after(saved + "amx.store_config dst=C+64\namx.load_config src=C\namx.store_config dst=C+128")
                .substr(0, 192),
            image + std::string(64, '\0') + image);
  EXPECT_THAT(first_error(saved + "st.global addr=C+40 bytes=1 value=7 if=lane==0\namx.load_config src=C"),
              HasSubstr("illegal-tile-config: reserved byte 40 of the configuration is 7"));
}

TEST(Tiles, BadConfigurationsRaiseGeneralProtection) {
  for (const char* operands : {"rows=[17] bytes=[64]", "rows=[16] bytes=[65]", "rows=[0] bytes=[4]",
                               "rows=[1] bytes=[0]", "rows=[1] bytes=[4] palette=2"}) {
    EXPECT_THAT(first_error(std::string("amx.config ") + operands),
                AllOf(HasSubstr("illegal-tile-config"), HasSubstr("#GP")))
        << operands;
  }
  EXPECT_EQ(first_error("amx.config rows=[99] bytes=[99] palette=0"), "");
}

TEST(Tiles, OddRowBytesAndALargeStartRowFaultOnlyOnUse) {
  const std::string load = "\namx.load tile=0 src=A stride=64";
  for (const std::string config : {"amx.config rows=[4] bytes=[6]", "amx.config rows=[4] bytes=[8] start_row=4"}) {
    EXPECT_EQ(first_error(config), "");
    EXPECT_THAT(first_error(config + load), HasSubstr("unusable-tile"));
    EXPECT_THAT(first_error(config + "\namx.zero tile=0"), IsEmpty());
  }
}

TEST(Tiles, OnlyConfiguredTilesCanBeUsed) {
  const std::string config = "amx.config rows=[4] bytes=[8]\n";
  EXPECT_THAT(first_error("amx.zero tile=0"), HasSubstr("no tiles are configured"));
  EXPECT_THAT(first_error(config + "amx.release\namx.zero tile=0"), HasSubstr("no tiles are configured"));
  EXPECT_THAT(first_error(config + "amx.zero tile=1"), HasSubstr("tile 1 is configured with 0 rows"));
  EXPECT_THAT(first_error(config + "amx.zero tile=8"), HasSubstr("there is no tile 8"));
}

TEST(Tiles, RowsOutsideTheBufferFaultWhateverTheStride) {
  for (const char* stride : {"-64", "1<<62", "-(1<<62)"}) {
    EXPECT_THAT(first_error(std::string("amx.config rows=[5] bytes=[8]\namx.load tile=0 src=A stride=") + stride),
                HasSubstr("out-of-bounds"));
  }
}

TEST(Tiles, AMultiplyNeedsMatchingShapesAndLeavesItsSumUnknown) {
  const std::string config = "amx.config rows=[16, 16, 16, 8] bytes=[64, 64, 64, 64]\n";
  EXPECT_THAT(first_error(config + "amx.multiply tile=0 a=1 b=3"), HasSubstr("do not give"));
  EXPECT_THAT(first_error(config + "amx.multiply tile=0 a=1 b=1"), HasSubstr("names tiles 0, 1 and 1"));
  RunRequest request =
      trace_request(program(config + "amx.multiply tile=0 a=1 b=2\namx.store tile=0 dst=C stride=64"), kChip);
  request.observed = {"C"};
  EXPECT_THAT(input_error(request), HasSubstr("not computed"));
}

TEST(Tiles, WarningsStartWhereTheCostDoes) {
  const auto warnings = [](int rows, const std::string& move) {
    return rules_of(run_body(fmt::format("amx.config rows=[{}] bytes=[32]\namx.{}", rows, move)), Severity::kWarning);
  };
  EXPECT_THAT(warnings(12, "load tile=0 src=A+32 stride=4096"), IsEmpty());
  EXPECT_THAT(warnings(13, "load tile=0 src=A+32 stride=4096"), ElementsAre("stride-thrashes-l1"));
  EXPECT_THAT(warnings(12, "load tile=0 src=A+33 stride=4096"), ElementsAre("rows-split-lines"));
  EXPECT_THAT(warnings(2, "store tile=0 dst=A stride=32"), IsEmpty());
  EXPECT_THAT(warnings(2, "store tile=0 dst=A stride=31"), ElementsAre("overlapping-rows"));
}

TEST(Explain, ShowsWhereRowsComeFromAndWhatTheStrideCosts) {
  const explain::Explanation answer = explain::explain({"amx.load rows=3 bytes=8 src=A+60 stride=-16"});
  ASSERT_TRUE(answer.legal);
  const auto& rows = answer.pictures.front().rows;
  EXPECT_EQ(rows[2].cells[1].text, "32");
  EXPECT_TRUE(rows[0].cells[1].marked);
  EXPECT_EQ(rows[3].cells[0].kind, explain::Cell::Kind::kUnused);
  EXPECT_THAT(explain::render_text(explain::explain({"amx.store stride=4096"}), false),
              HasSubstr("16 rows in a set of 12 ways"));
  EXPECT_FALSE(explain::explain({"amx.load rows=17 stride=64"}).legal);
}

TEST(Examples, TheTileCopyMeetsItsExpectation) {
  EXPECT_THAT(run_trace(read_file(source_path("traces/one_tile/amx.trace")), kChip).findings, IsEmpty());
}

TEST(Cores, ThreadsRaceUnlessABarrierOrdersThem) {
  const auto errors = [](const std::string& between) {
    return rules_of(
        run_trace("global A size=4KiB\nwarp main count=2 {\namx.config rows=[16] bytes=[64]\n"
                  "amx.store tile=0 dst=A+warp*1024 stride=64\n" +
                      between + "\namx.load tile=0 src=A stride=64\n}",
                  kChip));
  };
  EXPECT_THAT(errors(""), ElementsAre("global-race"));
  EXPECT_THAT(errors("sync.cta"), IsEmpty());
}

TEST(Cores, OtherFamiliesInstructionsNameTheChipsThatHaveThem) {
  const Report report = run_body("bulk.commit");
  ASSERT_THAT(rules_of(report), ElementsAre("missing-feature"));
  EXPECT_THAT(report.findings.front().help, HasSubstr("h100"));
  EXPECT_THAT(run_trace(program("amx.release"), "pvc").findings.front().help, HasSubstr(kChip));
}

TEST(Cores, ManyCoresShareTheBandwidthOfDram) {
  const Report report = run_trace(
      "grid ctas=56\nglobal A size=56MiB\nwarp main {\namx.config rows=[16] bytes=[64]\n"
      "for t in 0..256 {\namx.load tile=0 src=A+cta*1MiB+t*1024 stride=64\n}\n}",
      kChip);
  EXPECT_NEAR(report.gigabytes_per_second(), 200, 4);
}

const Settings kAddressesFromATable{{"thread.division", "0"}};  // as the probe has them

// One line of tools/amx_probe's output.
struct Stream {
  std::string kind;
  std::int64_t rows = 0, bytes = 0, stride = 0, offset = 0, tiles = 0, across = 0, registers = 0;
  double cycles = 0;

  [[nodiscard]] std::string pass(const std::string& of) const {
    const std::string place =
        fmt::format("{} + t/{}*{} + t%{}*64 stride={}\n", offset, across, rows * stride, across, stride);
    const std::string tile = fmt::format("tile=t%{} ", registers);
    const std::string multiply = fmt::format("amx.multiply tile=t%{0}%4 a=4+t%{0}%2 b=7\n", registers);
    const std::map<std::string, std::string> bodies{
        {"load", "amx.load " + tile + "src=A + " + place},
        {"load_t1", "amx.load hint=t1 " + tile + "src=A + " + place},
        {"store", "amx.store " + tile + "dst=A + " + place},
        {"copy", "amx.load " + tile + "src=A + " + place + "amx.store " + tile + "dst=B + " + place},
        {"multiply", multiply},
        {"load_multiply", fmt::format("amx.load tile=4+t%{}%2 src=A + {}{}", registers, place, multiply)},
        {"configure", configure()}};
    return fmt::format("for t in 0..{} {{\n{}}}\n", tiles, bodies.at(of));
  }
  [[nodiscard]] std::string configure() const {
    return fmt::format("amx.config rows=[{0},{0},{0},{0},{0},{0},{0},{0}] bytes=[{1},{1},{1},{1},{1},{1},{1},{1}]\n",
                       rows, bytes);
  }
  [[nodiscard]] double simulated() const {
    const std::int64_t passes = ceil_div(1024, tiles);
    const std::string trace = fmt::format(
        "global A size=256MiB\nglobal B size=256MiB\nwarp main {{\n{}{}{}region measured {{\nfor k in 0..{} "
        "{{\n{}}}\n}}\n}}",
        configure(), pass("load"), pass(kind), passes, pass(kind));
    return static_cast<double>(run_trace(trace, kChip, kAddressesFromATable).regions.at("measured")) /
           static_cast<double>(passes * tiles);
  }
};

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void expect_accuracy(const std::string& name, double overall, double each_kind) {
  std::string text = read_file(source_path("tests/amx/data/" + name + ".csv"));
  std::ranges::replace(text, ',', ' ');
  std::istringstream lines(text.substr(text.find('\n')));
  std::map<std::string, std::vector<double>> errors;
  for (Stream s; lines >> s.kind >> s.rows >> s.bytes >> s.stride >> s.offset >> s.tiles >> s.across >> s.registers >>
                 s.cycles;) {
    errors["all"].push_back(errors[s.kind].emplace_back(std::abs(s.simulated() / s.cycles - 1)));
  }
  ASSERT_GE(errors["all"].size(), 40);
  for (const auto& [kind, values] : errors) {
    std::cout << fmt::format("{} {}: {} streams, mean error {:.1f}%, worst {:.0f}%\n", name, kind, values.size(),
                             100 * mean(values), 100 * std::ranges::max(values));
    EXPECT_LT(mean(values), kind == "all" ? overall : each_kind) << kind;
  }
}

TEST(Timing, MatchesTheStreamsThatItsParametersCameFrom) { expect_accuracy("fitted", 0.06, 0.12); }
TEST(Timing, MatchesRandomStreamsMeasuredAfterwards) { expect_accuracy("held-out", 0.10, 0.15); }
TEST(Timing, MatchesStreamsFromAnotherHarness) { expect_accuracy("other-harness", 0.06, 0.08); }

}  // namespace
}  // namespace tmasim::test
