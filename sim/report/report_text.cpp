#include "sim/report/report_text.h"

#include <cmath>
#include <fmt/format.h>

#include "sim/report/finding_text.h"

namespace tmasim {
namespace {

constexpr std::size_t kMostLines = 24;
constexpr std::size_t kSourceWidth = 40;

std::string shortened(std::string source) {
  std::ranges::replace_if(
      source, [](unsigned char letter) { return letter < ' '; }, ' ');
  source.erase(
      std::unique(source.begin(), source.end(), [](char left, char right) { return left == ' ' && right == ' '; }),
      source.end());
  return source.size() <= kSourceWidth ? source : fmt::format("{:.{}}...", source, kSourceWidth - 3);
}

class Page {
 public:
  explicit Page(const Report& report) : report_(report) {}

  std::string render(bool colour) && {
    text_ = fmt::format("{} on {}, {} CTA{}\n\n", report_.input, report_.machine, format_count(report_.ctas),
                        report_.ctas == 1 ? "" : "s");
    if (report_.completed || report_.cycles > 0) add_summary();
    if (report_.completed) add_lines();
    if (!report_.caveat.empty()) text_ += fmt::format("note: {}\n\n", report_.caveat);
    for (const Assumption& assumption : report_.assumptions) {
      text_ += fmt::format("note: line {} depends on an assumption: {}\n\n", assumption.line, assumption.behaviour);
    }
    return text_ + (report_.findings.empty() ? "no findings\n" : render_findings(report_.findings, colour));
  }

 private:
  void row(std::string_view name, std::string_view value) { text_ += fmt::format("  {:14}{}\n", name, value); }

  void add_summary() {
    row(report_.completed ? "time" : "stopped after",
        fmt::format("{} cycles, {:.2f} us at {:.0f} MHz", format_count(report_.cycles), report_.microseconds(),
                    report_.clock_mhz));
    if (report_.completed) {
      for (const auto& [name, cycles] : report_.regions)
        row("region", fmt::format("{} cycles in {}", format_count(cycles), name));
      add_traffic();
      add_limits();
    }
    text_ += '\n';
  }

  void add_traffic() {
    if (report_.tma_copies > 0) {
      row("copies", fmt::format("{} in {}; {:.1f} B/cycle, {} GB/s", format_bytes(report_.tma_bytes),
                                format_count(report_.tma_copies), report_.bytes_per_cycle(),
                                format_count(std::llround(report_.gigabytes_per_second()))));
    }
    if (report_.memory.requests > 0) {
      const auto hit_rate = report_.l2_hit_rate();
      row("L2 and DRAM",
          fmt::format("{}DRAM read {}, wrote {}",
                      hit_rate ? fmt::format("{:.1f}% of reads hit; ", *hit_rate * 100) : "",
                      format_bytes(report_.memory.dram_read_bytes), format_bytes(report_.memory.dram_write_bytes)));
    }
    if (report_.wavefronts > 0) {
      row("shared memory", fmt::format("{} wavefronts, {} of them bank conflicts", format_count(report_.wavefronts),
                                       format_count(report_.bank_conflicts)));
    }
  }

  void add_limits() {
    std::vector<std::string> parts;
    for (const ResourceUse& use : report_.resources) {
      if (use.utilisation >= 0.005) parts.push_back(fmt::format("{} {:.0f}%", use.name, use.utilisation * 100));
    }
    if (parts.empty()) return;
    row("limited by", report_.bottleneck());
    row("busy", fmt::format("{}", fmt::join(parts, ", ")));
    parts.clear();
    for (std::size_t part = 0; part < kLatencyPartNames.size(); ++part) {
      if (const auto cycles = std::llround(report_.copy_latency.cycles[part]); cycles > 0)
        parts.push_back(fmt::format("{} {}", kLatencyPartNames[part], format_count(cycles)));
    }
    if (!parts.empty()) row("mean copy", fmt::format("{} cycles", fmt::join(parts, " + ")));
  }

  void add_lines() {
    std::vector<const LineProfile*> lines;
    lines.reserve(report_.lines.size());
    for (const LineProfile& line : report_.lines) lines.push_back(&line);
    if (lines.empty()) return;
    if (lines.size() > kMostLines) {
      const auto cost = [](const LineProfile* line) {
        return line->latency.mean() * static_cast<double>(line->count) + line->stall_cycles;
      };
      std::ranges::partial_sort(lines, lines.begin() + kMostLines, std::greater{}, cost);
      lines.resize(kMostLines);
      std::ranges::sort(lines);
    }
    constexpr std::string_view kRow = "  {:>5}  {:40} {:>9} {:>7} {:>7} {:>7} {:>12} {:>9}  {}";
    const auto add_row = [&](const auto&... cells) {
      const std::string row = fmt::format(fmt::runtime(kRow), cells...);
      text_ += row.substr(0, row.find_last_not_of(' ') + 1) + '\n';
    };
    const auto unless_zero = [](std::int64_t count) { return count == 0 ? "" : format_count(count); };
    add_row("line", "statement; latency in cycles:", "count", "mean", "median", "p99", "stalled", "conflicts",
            "waiting for");
    for (const LineProfile* line : lines) {
      const std::int64_t stalled = std::llround(line->stall_cycles);
      std::string remark(stalled > 0 ? name_of(line->stall_reason) : "");
      if (line->user_place.line > 0)
        remark += fmt::format("{}({})", remark.empty() ? "" : " ", to_string(line->user_place));
      add_row(line->line, shortened(line->source), format_count(line->count),
              format_count(std::llround(line->latency.mean())), format_count(line->latency.quantile(0.5)),
              format_count(line->latency.quantile(0.99)), unless_zero(stalled), unless_zero(line->bank_conflicts),
              remark);
    }
    if (lines.size() < report_.lines.size())
      text_ += fmt::format("  and {} cheaper lines, which --json lists\n",
                           format_count(std::ssize(report_.lines) - std::ssize(lines)));
    text_ += '\n';
  }

  const Report& report_;
  std::string text_;
};

}  // namespace

std::string format_count(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string format_bytes(Bytes bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  auto value = static_cast<double>(bytes);
  for (; value >= kKiB && unit + 1 < kUnits.size(); ++unit) value /= kKiB;
  return fmt::format("{:.4g} {}", value, kUnits[unit]);
}

std::string render_text(const Report& report, bool colour) { return Page(report).render(colour); }

}  // namespace tmasim
