// The page is fixed text from assets/, with the run as one JSON value. Its scripts put the user's words only into text
// nodes.
#include <cmath>
#include <fmt/core.h>
#include <utility>

#include "sim/report/report_json.h"
#include "sim/views/json_text.h"
#include "sim/views/views.h"

namespace tmasim::views {
namespace {

constexpr auto kAssets = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "generated/view_assets.inc"
});
constexpr std::size_t kMostLines = 4000;

std::string number(double value) { return fmt::format("{:.4g}", value); }
std::string whole(std::int64_t value) { return std::to_string(value); }

Report with_costliest_lines(Report report) {
  if (report.lines.size() <= kMostLines) return report;
  std::ranges::stable_sort(report.lines, std::greater{}, [](const LineProfile& line) {
    return line.latency.mean() * static_cast<double>(line.count) + line.stall_cycles;
  });
  report.lines.resize(kMostLines);
  std::ranges::sort(report.lines, {}, &LineProfile::line);
  return report;
}

// A long file keeps only the lines that have something to show.
std::string file_json(const SourceFile& file, const Report& report, bool is_code) {
  std::set<int> lines;
  for (int line = 1; std::cmp_less_equal(file.line_count(), kMostLines) && line <= file.line_count(); ++line)
    lines.insert(line);
  const auto keep = [&](const Place& place) {
    if (place.file == file.name() && place.line > 0) lines.insert(place.line);
  };
  for (const LineProfile& line : report.lines) keep(is_code ? Place{file.name(), line.line} : line.user_place);
  for (const ReportedFinding& finding : report.findings) {
    for (const ReportedLabel& label : finding.labels) {
      keep(label.place);
      keep(label.user_place);
    }
  }
  return fmt::format(
      R"({{"name":{},"code":{},"lines":{}}})", json_string(file.name()), is_code,
      json_array(lines, [&](int line) { return fmt::format("[{},{}]", line, json_string(file.line(line))); }));
}

// The file that the report's line numbers refer to: the input, unless that only names the code.
const SourceFile& code_file(const SourceMap& sources, const Report& report) {
  for (const SourceFile& file : sources.files) {
    if (report.lines.empty()) break;
    if (file.line(report.lines.back().line).find(report.lines.back().source) != std::string_view::npos) return file;
  }
  return sources.files.front();
}

std::string histogram_json(const LineProfile& line) {
  return json_array(line.latency.samples(),
                    [](const auto& sample) { return fmt::format("[{},{}]", sample.first, sample.second); });
}

std::string activity_json(const Activity& activity) {
  const auto rates = [&](const auto& bins) {
    return json_array(bins, [&](double amount) { return number(amount / activity.bin_cycles); });
  };
  return fmt::format(R"({{"binCycles":{},"rates":{}}})", activity.bin_cycles, json_array(activity.by_sm, rates));
}

std::string cta_json(std::int32_t cta, const CtaRecord& record, const Program& program) {
  const auto span = [&](const Span& each, int kind) {
    return fmt::format("[{},{},{},{},{},{},{}]", each.row, std::llround(each.start),
                       std::llround(each.end) - std::llround(each.start), std::llround(each.waited),
                       program.sources->sites[each.site].line, kind, each.bytes);
  };
  return fmt::format(
      R"({{"cta":{},"sm":{},"start":{:.0f},"end":{:.0f},"copyRows":{},"steps":{},"copies":{},"phases":{}}})", cta,
      record.sm, record.start, record.end, record.copy_rows,
      json_array(record.steps, [&](const Span& step) { return span(step, static_cast<int>(step.reason)); }),
      json_array(record.copies, [&](const Span& copy) { return span(copy, static_cast<int>(copy.direction)); }),
      json_array(record.phases, [&](const Phase& phase) {
        return fmt::format("[{:.0f},{}]", phase.time,
                           json_string(program.kernel->describe_address(Space::kShared, phase.barrier)));
      }));
}

std::string banks_json(const Recording& recording, const SourceMap& sources) {
  return json_array(recording.banks, [&](const auto& entry) {
    const BankUse& use = entry.second;
    return fmt::format(R"({{"line":{},"words":{},"conflicts":{},"wavefronts":{},"width":{},"worst":{}}})",
                       sources.sites[entry.first].line, json_array(use.words, whole), use.worst_conflicts,
                       use.worst_wavefronts, use.width, json_array(use.worst, whole));
  });
}

std::string run_json(const RunResult& result, const Recording& recording) {
  const Program& program = result.program;
  const Report report = with_costliest_lines(result.report);
  const SourceFile& code = code_file(*program.sources, report);
  return fmt::format(
      R"({{"report":{},"linesLeftOut":{},"files":{},"histograms":{},"warps":{},"stallReasons":{},"omissions":{},)"
      R"("bytesMoved":{},"cyclesWaited":{},"ctas":{},"banks":{}}})",
      render_json(report), result.report.lines.size() - report.lines.size(),
      json_array(program.sources->files,
                 [&](const SourceFile& file) { return file_json(file, report, &file == &code); }),
      json_array(report.lines, histogram_json),
      json_array(program.kernel->warps, [](const WarpRole& role) { return json_string(role.name); }),
      json_array(kStallReasonNames, json_string), json_string(recording.omissions()),
      activity_json(recording.bytes_moved), activity_json(recording.cycles_waited),
      json_array(recording.ctas, [&](const auto& entry) { return cta_json(entry.first, entry.second, program); }),
      banks_json(recording, *program.sources));
}

// Nothing can then end the script element, or open a comment in it.
std::string without_markup(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char letter : json) letter == '<' ? text += "\\u003c" : text += letter;
  return text;
}

}  // namespace

std::string render_html(const RunResult& result, const Recording& recording) {
  std::string page(
      std::ranges::find(kAssets, "page.html", &std::pair<std::string_view, std::string_view>::first)->second);
  const auto insert = [&](std::string_view name, std::string_view text) {
    const std::string marker = fmt::format("/*{}*/", name);
    if (const auto at = page.find(marker); at != std::string::npos) page.replace(at, marker.size(), text);
  };
  for (const auto& [name, text] : kAssets) insert(name, text);
  insert("run", without_markup(run_json(result, recording)));
  return page;
}

}  // namespace tmasim::views
