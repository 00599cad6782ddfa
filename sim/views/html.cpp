// The page is fixed text from assets/, with the run as one JSON value. Its scripts put the user's words only into text
// nodes.
#include <charconv>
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

std::string number(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 4).ptr};
}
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

// A script element must hold no '<', so that nothing can end it or open a comment in it.
std::string without_markup(std::string_view json) {
  std::string text;
  for (std::size_t at = json.find('<'); at != std::string_view::npos; at = json.find('<')) {
    text.append(json.substr(0, at)).append("\\u003c");
    json.remove_prefix(at + 1);
  }
  return text.append(json);
}

class CtaWriter {
 public:
  explicit CtaWriter(const Program& program) : sites_(program.sources->sites), barriers_(*program.kernel) {}

  void operator()(std::string& text, const std::pair<const std::int32_t, CtaRecord>& entry) {
    const auto& [cta, record] = entry;
    text += fmt::format(R"({{"cta":{},"sm":{},"start":{:.0f},"end":{:.0f},"copyRows":{},"steps":)", cta, record.sm,
                        record.start, record.end, record.copy_rows);
    append_array(text, record.steps, [&](std::string& into, const Span& step) { add(into, step, step.reason); });
    text += R"(,"copies":)";
    append_array(text, record.copies, [&](std::string& into, const Span& copy) { add(into, copy, copy.direction); });
    text += R"(,"phases":)";
    append_array(text, record.phases, [&](std::string& into, const Phase& phase) {
      append_numbers(into, FMT_COMPILE("[{},"), std::llround(phase.time));
      into.append(without_markup(barriers_.json_name(phase.barrier))) += ']';
    });
    text += '}';
  }

 private:
  template <class Kind>
  void add(std::string& text, const Span& span, Kind kind) const {
    const std::int64_t start = std::llround(span.start);
    append_numbers(text, FMT_COMPILE("[{},{},{},{},{},{},{}]"), span.row, start, std::llround(span.end) - start,
                   std::llround(span.waited), sites_[span.site].line, static_cast<int>(kind), span.bytes);
  }

  const std::vector<Site>& sites_;
  BarrierNames barriers_;
};

std::string banks_json(const Recording& recording, const SourceMap& sources) {
  return json_array(recording.banks, [&](const auto& entry) {
    const BankUse& use = entry.second;
    return fmt::format(R"({{"line":{},"words":{},"conflicts":{},"wavefronts":{},"width":{},"worst":{}}})",
                       sources.sites[entry.first].line, json_array(use.words, whole), use.worst_conflicts,
                       use.worst_wavefronts, use.width, json_array(use.worst, whole));
  });
}

void append_run(std::string& page, const RunResult& result, const Recording& recording) {
  const Program& program = result.program;
  const Report report = with_costliest_lines(result.report);
  const SourceFile& code = code_file(*program.sources, report);
  page += without_markup(fmt::format(
      R"({{"report":{},"linesLeftOut":{},"files":{},"histograms":{},"warps":{},"stallReasons":{},"omissions":{},)"
      R"("bytesMoved":{},"cyclesWaited":{},"banks":{},"ctas":)",
      render_json(report), result.report.lines.size() - report.lines.size(),
      json_array(program.sources->files,
                 [&](const SourceFile& file) { return file_json(file, report, &file == &code); }),
      json_array(report.lines, histogram_json),
      json_array(program.kernel->warps, [](const WarpRole& role) { return json_string(role.name); }),
      json_array(kStallReasonNames, json_string), json_string(recording.omissions()),
      activity_json(recording.bytes_moved), activity_json(recording.cycles_waited),
      banks_json(recording, *program.sources)));
  append_array(page, recording.ctas, CtaWriter(program));
  page += '}';
}

}  // namespace

std::string render_html(const RunResult& result, const Recording& recording) {
  std::string page(
      std::ranges::find(kAssets, "page.html", &std::pair<std::string_view, std::string_view>::first)->second);
  for (const auto& [name, text] : kAssets) {
    const std::string marker = fmt::format("/*{}*/", name);
    if (const auto at = page.find(marker); at != std::string::npos) page.replace(at, marker.size(), text);
  }
  constexpr std::string_view kRun = "/*run*/";
  const std::size_t at = page.find(kRun);
  const std::string rest = page.substr(at + kRun.size());
  page.resize(at);
  append_run(page, result, recording);
  page += rest;
  return page;
}

}  // namespace tmasim::views
