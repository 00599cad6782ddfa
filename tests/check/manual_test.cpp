// Runs the traces in the manual's entry for each rule.
#include <filesystem>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/check/rule_catalog.h"
#include "sim/files.h"
#include "sim/report/finding_text.h"
#include "tests/check/checked_run.h"
#include "tests/support/files.h"

namespace tmasim::test {
namespace {

// What lies between the first `opening` and the next `closing`, or the end; empty if there is no `opening`.
std::string between(const std::string& text, const std::string& opening, std::string_view closing) {
  const std::size_t at = text.find(opening);
  if (at == std::string::npos) return {};
  const std::size_t begin = at + opening.size();
  return text.substr(begin, text.find(closing, begin) - begin);
}

std::string entry_of(const Rule& rule) {
  std::string manual;
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_path("docs"))) {
    if (file.path().extension() == ".md") manual += read_file(file.path());
  }
  return between(manual, fmt::format("### `{}`\n", rule.name), "\n##");
}

// The example's fence may give a `config=` and a `max-steps=`.
std::vector<ReportedFinding> run_example(const std::string& entry, const std::string& outcome) {
  const std::string block = between(entry, "```trace " + outcome, "```");
  if (block.empty()) throw std::runtime_error("the entry has no trace that " + outcome);
  const std::size_t line_end = block.find('\n');
  const std::string options = block.substr(0, line_end);
  const std::string config = between(options, "config=", " ");
  RunRequest request = trace_request(block.substr(line_end + 1), config.empty() ? "h100" : config);
  if (const std::string steps = between(options, "max-steps=", " "); !steps.empty())
    request.limits.max_steps = std::stoll(steps);
  return run(request).report.findings;
}

class ManualEntry : public testing::TestWithParam<std::size_t> {};

TEST_P(ManualEntry, HasTheRulesLabelsATraceThatBreaksItAndOneThatIsClean) {
  const Rule& rule = *all_rules()[GetParam()];
  const std::string entry = entry_of(rule);
  EXPECT_THAT(entry,
              testing::HasSubstr(fmt::format("{}, `{}`, {}.", rule.severity == Severity::kError ? "Error" : "Warning",
                                             name_of(rule.kind), name_of(rule.basis))));
  EXPECT_THAT(rules_broken(run_example(entry, "fails"), true), testing::Contains(rule.name));
  EXPECT_EQ(render_findings(run_example(entry, "passes"), false), "");
}

INSTANTIATE_TEST_SUITE_P(Rules, ManualEntry, testing::Range(std::size_t{0}, all_rules().size()), [](const auto& index) {
  std::string name(all_rules()[index.param]->name);
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(Manual, ShowsAFindingAsItIsPrinted) {
  const std::string page = read_file(source_path("docs/findings.md"));
  RunRequest request = trace_request(between(page, "```trace\n", "```"));
  request.input.path = "early.trace";
  EXPECT_EQ(render_findings(run(request).report.findings, false), between(page, "```text\n", "```") + '\n');
}

}  // namespace
}  // namespace tmasim::test
