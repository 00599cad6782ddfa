#include "sim/replay/comparison.h"

#include <boost/crc.hpp>
#include <fmt/core.h>

namespace tmasim::replay {

bool Comparison::bytes_match() const {
  return report.completed &&
         std::ranges::all_of(checksums, [](const Row& row) { return row.recorded == row.simulated; });
}

Comparison compare(const Recording& recording, const RunRequest& request) {
  RunResult result = run(request);
  Comparison comparison{std::move(result.report), {}, {}};
  const Report& report = comparison.report;
  if (!report.completed) return comparison;
  if (recording.cycles) comparison.cycles.push_back({"cycles", *recording.cycles, report.cycles});
  for (const auto& [name, cycles] : recording.regions) {
    if (std::ranges::count(result.program.regions, name) == 0)
      throw InputError({recording.path}, fmt::format("the recorded trace has no region '{}'", name));
    comparison.cycles.push_back(
        {"region " + name, cycles, report.regions.contains(name) ? report.regions.at(name) : 0});
  }
  for (const auto& [name, checksum] : recording.checksums) {
    boost::crc_32_type sum;
    result.buffers->read(result.buffers->find(name),
                         [&](std::string_view piece) { sum.process_bytes(piece.data(), piece.size()); });
    comparison.checksums.push_back({"crc32 " + name, checksum, sum.checksum()});
  }
  return comparison;
}

std::string render_comparison(const Recording& recording, const Comparison& comparison) {
  std::string text = fmt::format("{}: recorded on {}, simulated as {}\n  {:<24} {:>12} {:>12}\n", recording.name,
                                 recording.device, comparison.report.machine, "", "recorded", "simulated");
  for (const auto& [name, recorded, simulated] : comparison.cycles) {
    const double error = 100.0 * static_cast<double>(simulated - recorded) / static_cast<double>(recorded);
    text += fmt::format("  {:<24} {:>12} {:>12}{}\n", name, recorded, simulated,
                        recorded > 0 ? fmt::format("  {:+.1f}%", error) : "");
  }
  for (const auto& [name, recorded, simulated] : comparison.checksums) {
    text += fmt::format("  {:<24}   {:#010x}   {:#010x}  {}\n", name, recorded, simulated,
                        recorded == simulated ? "same" : "DIFFERENT");
  }
  for (const ReportedFinding& finding : comparison.report.findings) {
    if (finding.severity == Severity::kError)
      text += fmt::format("  the simulation reports {}: {}\n", finding.rule, finding.message);
  }
  return text;
}

}  // namespace tmasim::replay
