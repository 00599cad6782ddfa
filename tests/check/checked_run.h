// Runs traces for what the checker says about them.
#pragma once

#include <set>

#include "tests/support/run.h"

namespace tmasim::test {

using RuleNames = std::set<std::string>;

// Performance warnings are left out unless `with_performance`.
inline RuleNames rules_broken(const std::vector<ReportedFinding>& findings, bool with_performance = false) {
  RuleNames names;
  for (const ReportedFinding& finding : findings) {
    if (with_performance || finding.kind != FindingKind::kPerformance) names.insert(finding.rule);
  }
  return names;
}

inline RuleNames rules_broken(const std::string& trace) { return rules_broken(run_trace(trace).findings); }

// `from` must occur in `text`.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace tmasim::test
