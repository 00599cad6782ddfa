// A finding as the user reads it: plain data, one for each mistake.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "models/core/finding.h"
#include "sim/input_error.h"

namespace tmasim {

struct ReportedLabel {
  Place place;
  int length = 0;      // of the carets
  std::string source;  // the whole line
  std::string text;    // this statement's part in the finding
  Place user_place;    // the user's own line, behind generated input
  std::string user_source;
  std::int32_t cta = Origin::kNoCta;
  std::string warp;                                         // its role's name
  std::vector<std::pair<std::string, std::int64_t>> loops;  // outermost first
};

struct ReportedFinding {
  Severity severity = Severity::kError;
  FindingKind kind = FindingKind::kFault;
  std::string rule;
  Basis basis = Basis::kDocumented;
  std::string message;
  std::string help;
  std::vector<int> lines;  // of the labels, without repeats
  std::vector<ReportedLabel> labels;
  std::int64_t count = 1;  // over all CTAs and iterations; the labels show the first
  std::string missing_feature;
};

}  // namespace tmasim
