#include "sim/report/report.h"

namespace tmasim {

std::optional<double> Report::l2_hit_rate() const {
  const std::int64_t reads = memory.read_hits + memory.read_misses;
  return reads > 0 ? std::optional(static_cast<double>(memory.read_hits) / static_cast<double>(reads)) : std::nullopt;
}

std::string Report::bottleneck() const {
  constexpr double kNearLimit = 0.7;
  return !resources.empty() && resources.front().utilisation >= kNearLimit ? resources.front().name : "latency";
}

bool Report::has(Severity severity) const {
  return std::ranges::find(findings, severity, &ReportedFinding::severity) != findings.end();
}

}  // namespace tmasim
