#include "sim/report/report_json.h"

#include <cmath>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tmasim {
namespace {

using Json = nlohmann::ordered_json;

// Source lines are the user's bytes, which need not be UTF-8.
std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

double rounded(double value, double scale = 1000) { return std::round(value * scale) / scale; }

Json to_json(const ReportedLabel& label) {
  Json json{{"file", label.place.file},
            {"line", label.place.line},
            {"column", label.place.column},
            {"source", label.source},
            {"text", label.text}};
  if (label.user_place.line > 0) {
    json["user_file"] = label.user_place.file;
    json["user_line"] = label.user_place.line;
  }
  if (label.cta != Origin::kNoCta) {
    json["cta"] = label.cta;
    json["warp"] = label.warp;
    json["loops"] = Json::object();
    for (const auto& [name, value] : label.loops) json["loops"][name] = value;
  }
  return json;
}

Json to_json(const ReportedFinding& finding) {
  Json json{{"severity", name_of(finding.severity)},
            {"kind", name_of(finding.kind)},
            {"rule", finding.rule},
            {"basis", name_of(finding.basis)},
            {"lines", finding.lines},
            {"message", finding.message},
            {"help", finding.help},
            {"count", finding.count},
            {"labels", Json::array()}};
  for (const ReportedLabel& label : finding.labels) json["labels"].push_back(to_json(label));
  return json;
}

Json summary(const Report& report) {
  const auto hit_rate = report.l2_hit_rate();
  Json json{{"schema", kReportSchema},
            {"input", report.input},
            {"machine", report.machine},
            {"caveat", report.caveat},
            {"completed", report.completed},
            {"cycles", report.cycles},
            {"microseconds", rounded(report.microseconds())},
            {"clock_mhz", report.clock_mhz},
            {"ctas", report.ctas},
            {"regions", Json::object()}};
  for (const auto& [name, cycles] : report.regions) json["regions"][name] = {{"cycles", cycles}};
  json["tma"] = {{"bytes", report.tma_bytes},
                 {"copies", report.tma_copies},
                 {"requests", report.tma_requests},
                 {"bytes_per_cycle", rounded(report.bytes_per_cycle())},
                 {"gigabytes_per_second", rounded(report.gigabytes_per_second())}};
  for (std::size_t part = 0; part < kLatencyPartNames.size(); ++part)
    json["tma"]["latency"][std::string(kLatencyPartNames[part])] = rounded(report.copy_latency.cycles[part], 10);
  json["shared_memory"] = {
      {"bytes", report.shared_bytes}, {"wavefronts", report.wavefronts}, {"bank_conflicts", report.bank_conflicts}};
  json["l2"] = {{"requests", report.memory.requests},
                {"read_hits", report.memory.read_hits},
                {"read_misses", report.memory.read_misses},
                {"hit_rate", hit_rate ? Json(rounded(*hit_rate)) : Json()}};
  json["dram"] = {{"read_bytes", report.memory.dram_read_bytes}, {"write_bytes", report.memory.dram_write_bytes}};
  json["bottleneck"] = report.bottleneck();
  json["utilisation"] = json["stalls"] = Json::object();
  for (const ResourceUse& use : report.resources) json["utilisation"][use.name] = rounded(use.utilisation);
  for (std::size_t reason = 0; reason < kStallReasonNames.size(); ++reason) {
    if (const auto cycles = std::llround(report.stalls[reason]); cycles > 0)
      json["stalls"][std::string(kStallReasonNames[reason])] = cycles;
  }
  json["findings"] = Json::array();
  for (const ReportedFinding& finding : report.findings) json["findings"].push_back(to_json(finding));
  json["assumptions"] = Json::array();
  for (const Assumption& assumption : report.assumptions)
    json["assumptions"].push_back({{"line", assumption.line}, {"behaviour", assumption.behaviour}});
  return json;
}

// A trace may have a million lines, which would take gigabytes as a tree.
void append_line(std::string& text, const LineProfile& line) {
  auto out = std::back_inserter(text);
  fmt::format_to(out, R"({{"line": {}, "source": {}, )", line.line, dump(line.source));
  if (line.user_place.line > 0)
    fmt::format_to(out, R"("user_file": {}, "user_line": {}, )", dump(line.user_place.file), line.user_place.line);
  fmt::format_to(
      out,
      R"("count": {}, "latency": {{"mean": {:.1f}, "median": {}, "p99": {}}}, "stall_cycles": {}, "stall_reason": "{}", )"
      R"("bytes": {}, "wavefronts": {}, "bank_conflicts": {}}})",
      line.count, line.latency.mean(), line.latency.quantile(0.5), line.latency.quantile(0.99),
      std::llround(line.stall_cycles), name_of(line.stall_reason), line.bytes, line.wavefronts, line.bank_conflicts);
}

}  // namespace

std::string render_json(const Report& report) {
  std::string text = dump(summary(report), 2);
  text.resize(text.rfind('\n'));
  text += ",\n  \"lines\": [";
  for (const LineProfile& line : report.lines) {
    text += &line == report.lines.data() ? "\n    " : ",\n    ";
    append_line(text, line);
  }
  text += "\n  ]\n}\n";
  return text;
}

}  // namespace tmasim
