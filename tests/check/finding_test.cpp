// What findings say, and how they are counted, silenced and printed.
#include <gmock/gmock.h>

#include "sim/check/finding_log.h"
#include "sim/check/rules.h"
#include "sim/report/finding_text.h"
#include "tests/check/checked_run.h"

namespace tmasim::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

const std::string kRace = R"(grid ctas=3
shared buf size=1KiB fill=zero
warp writer {
  for k in 0..4 {
    st.shared addr=buf + k*128 + lane*4 bytes=4 # WRITER
  }
}
warp reader {
  delay cycles=2000
  for j in 2..6 {
    ld.shared addr=buf + j*128 bytes=4 # READER
  }
})";

ReportedFinding only_finding(const std::string& trace) {
  const auto findings = run_trace(trace).findings;
  EXPECT_EQ(findings.size(), 1) << render_findings(findings, false);
  return findings.at(0);
}

TEST(Findings, AMistakeInEveryCtaAndSeveralIterationsIsOneFindingWithACount) {
  const ReportedFinding finding = only_finding(kRace);
  EXPECT_EQ(finding.count, 3 * 2);
  EXPECT_THAT(finding.lines, ElementsAre(11, 5));
  EXPECT_THAT(finding.message, HasSubstr("buf + 256"));
  EXPECT_THAT(finding.labels[0].loops, ElementsAre(Pair("j", 2)));
  EXPECT_THAT(finding.labels[1].loops, ElementsAre(Pair("k", 2)));
}

TEST(Findings, ACompressedRunOfStoresStillNamesItsIteration) {
  const ReportedFinding finding = only_finding(R"(global C size=4MiB
tensormap c base=C dtype=u8 dims=[1024, 4096] strides=[1024] box=[128, 8]
shared buf size=1KiB fill=zero
warp main {
  for y in 0..100 {
    for x in 0..7 {
      tma.store c coords=[x*128, y*16] src=buf
      bulk.commit
    }
  }
  bulk.wait.read pending=0
  ld.global addr=C + 37*16*1024 + 5*128 bytes=4
})");
  EXPECT_THAT(finding.labels[1].loops, ElementsAre(Pair("y", 37), Pair("x", 5)));
}

TEST(Findings, ACopyThatAPhaseDoesNotCountGivesBothTotalsWhetherItIsEarlyOrLate) {
  for (const std::string pause : {"0", "5000"}) {
    const auto findings = run_trace(R"(global A size=4KiB
shared buf size=4KiB
mbarrier full count=1
warp main {
  mbarrier.arrive full expect_tx=1024
  bulk.load src=A dst=buf size=1024 mbar=full
  delay cycles=)" + pause + R"(
  bulk.load src=A dst=buf + 1024 size=1024 mbar=full
  mbarrier.wait full parity=0
})")
                              .findings;
    EXPECT_EQ(findings.at(0).rule, "tx-count-excess");
    EXPECT_THAT(findings.at(0).message, AllOf(HasSubstr("1024"), HasSubstr("2048")));
  }
}

TEST(Findings, BankAdviceNamesTheSwizzleOrPaddingThatRemovesTheConflicts) {
  const auto help = [](const std::string& access) {
    return only_finding("shared buf size=8KiB fill=zero\nwarp main {\n" + access + "\n}").help;
  };
  EXPECT_THAT(help("ldmatrix count=4 addr=buf + lane*64"),
              AllOf(HasSubstr("64B swizzle"), HasSubstr("64 bytes to 80")));
  EXPECT_THAT(help("ldmatrix count=4 addr=buf + lane*128"), AllOf(HasSubstr("128B swizzle"), HasSubstr("28 cycles")));
  EXPECT_THAT(help("ld.shared bytes=4 addr=buf + lane*128"),
              AllOf(Not(HasSubstr("swizzle")), HasSubstr("128 bytes to 132")));
}

TEST(Silencing, ACommentOnEitherSideSilencesOnlyTheRulesThatItNames) {
  EXPECT_THAT(rules_broken(replaced(kRace, "WRITER", "tmasim: ignore shared-race")), IsEmpty());
  EXPECT_THAT(rules_broken(replaced(kRace, "READER", "benign; tmasim: ignore exit-race,\tSHARED-RACE (why)\r")),
              IsEmpty());
  EXPECT_THAT(rules_broken(replaced(kRace, "READER", "tmasim: ignore global-race")), ElementsAre("shared-race"));
  EXPECT_THAT(rules_broken(replaced(kRace, "=2000", "=2000 # tmasim: ignore shared-race")), ElementsAre("shared-race"));
}

TEST(Silencing, ANameThatIsNoRuleOrEndsTheRunIsRefused) {
  const auto refusal = [](std::string_view comment) {
    return input_error(trace_request(replaced(kRace, "READER", comment)));
  };
  EXPECT_THAT(refusal("tmasim: ignore shared-rase"), AllOf(HasSubstr(":11:57:"), HasSubstr("'shared-race'")));
  EXPECT_THAT(refusal("tmasim: ignore"), HasSubstr("needs the name of a rule"));
  EXPECT_THAT(refusal("tmasim: ignore deadlock"), HasSubstr("cannot be ignored"));
}

// Statement i is line i + 1 of generated code, and comes from the user's line `user_lines[i]`.
Program generated_program(const std::string& user_text, const std::vector<int>& user_lines) {
  Program program;
  program.sources->files.emplace_back("kernel.ptx", std::string(user_lines.size(), '\n'));
  program.sources->files.emplace_back("kernel.cu", user_text);
  for (int line = 1; const int user_line : user_lines)
    program.sources->add({.line = line++, .user_file = 1, .user_line = user_line});
  return program;
}

std::vector<ReportedFinding> warn_at_every_site(const Program& program) {
  FindingLog log(program);
  for (SiteId site = 0; site < program.sources->sites.size(); ++site)
    log.found({&rules::kBankConflict, "slow", "", {{{site}}}});
  return log.finish();
}

TEST(Findings, GeneratedStatementsAreMergedAndSilencedByTheUsersLine) {
  const auto findings =
      warn_at_every_site(generated_program("a();\nb();  // tmasim: ignore bank-conflict\n", {1, 1, 2, 1}));
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].count, 3);
  EXPECT_THAT(render_findings(findings, false), HasSubstr("kernel.cu:1: a();"));
}

TEST(Findings, OneRuleShowsTwentyPlacesAndCountsTheRest) {
  const auto findings = warn_at_every_site(generated_program("", std::vector(25, 0)));
  ASSERT_EQ(findings.size(), 20);
  EXPECT_THAT(findings.back().message, HasSubstr("5 more places"));
}

TEST(FindingText, HasEscapesOnlyForColourAndNeverTheUsers) {
  const auto findings = run_trace(replaced(kRace, "READER", "\x1b[2J")).findings;
  EXPECT_THAT(render_findings(findings, false), Not(HasSubstr("\x1b")));
  EXPECT_THAT(render_findings(findings, true), AllOf(HasSubstr("\x1b[1;31merror"), Not(HasSubstr("\x1b[2J"))));
}

TEST(FindingText, CaretsLineUpAfterTabsAndWideCharactersAndLongLinesAreCut) {
  ReportedFinding finding;
  ReportedLabel& label = finding.labels.emplace_back();
  label.place = {"x", 1, 5};
  label.length = 3;
  label.source = "\té bad" + std::string(5000, ' ');
  const std::string text = render_findings({&finding, 1}, false);
  EXPECT_THAT(text, AllOf(HasSubstr("|  é bad"), HasSubstr("|    ^~~\n")));
  EXPECT_LT(text.size(), 500);
}

}  // namespace
}  // namespace tmasim::test
