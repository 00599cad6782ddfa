// A process for each CTA; a thread for each warp, each row of copies and each mbarrier.
#include <cmath>
#include <fmt/core.h>

#include "sim/views/json_text.h"
#include "sim/views/views.h"

namespace tmasim::views {
namespace {

class TimelineWriter {
 public:
  explicit TimelineWriter(const RunResult& result)
      : sources_(*result.program.sources), kernel_(*result.program.kernel), report_(result.report) {}

  std::string write(const Recording& recording) && {
    for (const auto& [cta, record] : recording.ctas) add_cta(cta, record);
    return fmt::format(R"({{"displayTimeUnit": "ns", "otherData": {{"input": {}, "machine": {}, "clock_mhz": {}, )"
                       R"("omissions": {}}}, "traceEvents": [{}]}})"
                       "\n",
                       json_string(report_.input), json_string(report_.machine), report_.clock_mhz,
                       json_string(recording.omissions()), events_);
  }

 private:
  // Perfetto keeps whole nanoseconds. Rounding both ends first keeps neighbours from overlapping.
  [[nodiscard]] double microseconds(Cycles time) const { return std::round(time * 1000 / report_.clock_mhz) / 1000; }

  // Perfetto takes process 0 and thread 0 for the idle task.
  void add(char type, std::int64_t thread, std::string_view name, std::string_view rest) {
    fmt::format_to(std::back_inserter(events_), R"({}{{"ph":"{}","pid":{},"tid":{},"name":{},{}}})",
                   events_.empty() ? "\n" : ",\n", type, cta_ + 1, first_thread_ + thread, name, rest);
  }

  void name_thread(std::int64_t thread, std::string_view name) {
    add('M', thread, R"("thread_name")", fmt::format(R"("args":{{"name":{}}})", json_string(name)));
  }

  const std::string& statement(SiteId id) {
    std::string& name = statements_[id];
    if (name.empty()) {
      const Site& site = sources_.sites[id];
      const std::string_view line = sources_.line_of(id);
      name = json_string(line.substr(std::min<std::size_t>(site.column - 1, line.size()),
                                     site.length > 0 ? site.length : line.size()));
    }
    return name;
  }

  void add_span(std::int64_t thread, const Span& span, std::string_view category, std::string_view detail) {
    const double start = microseconds(span.start);
    add('X', thread, statement(span.site),
        fmt::format(R"("cat":"{}","ts":{:.3f},"dur":{:.3f},"args":{{"line":{},"cycle":{:.0f},"cycles":{:.0f}{}}})",
                    category, start, microseconds(span.end) - start, sources_.sites[span.site].line, span.start,
                    span.end - span.start, detail));
  }

  void add_cta(std::int32_t cta, const CtaRecord& record) {
    cta_ = cta;
    add('M', 0, R"("process_name")", fmt::format(R"("args":{{"name":"CTA {} on SM {}"}})", cta, record.sm));
    std::int64_t threads = 0;
    for (const WarpRole& role : kernel_.warps) name_thread(threads++, role.name);
    for (const Span& step : record.steps) {
      const bool stalled = step.reason != StallReason::kNone;
      add_span(step.row, step, stalled ? "stall" : "warp",
               stalled ? fmt::format(R"(,"stalled":{:.0f},"reason":"{}")", step.waited, name_of(step.reason)) : "");
    }
    for (std::int32_t row = 0; row < record.copy_rows; ++row) name_thread(threads + row, "copies");
    for (const Span& copy : record.copies)
      add_span(threads + copy.row, copy, "copy",
               fmt::format(R"(,"bytes":{},"queued":{:.0f})", copy.bytes, copy.waited));
    threads += record.copy_rows;
    if (!record.phases.empty()) name_thread(threads, "mbarrier phases");
    for (const Phase& phase : record.phases) {
      add('i', threads, json_string(kernel_.describe_address(Space::kShared, phase.barrier)),
          fmt::format(R"("cat":"phase","s":"t","ts":{:.3f})", microseconds(phase.time)));
    }
    first_thread_ += threads + 1;
  }

  const SourceMap& sources_;
  const Kernel& kernel_;
  const Report& report_;
  std::map<SiteId, std::string> statements_;
  std::string events_;
  std::int32_t cta_ = 0;
  std::int64_t first_thread_ = kMostCtas + 1;  // threads are numbered across processes, and apart from them
};

}  // namespace

std::string render_timeline(const RunResult& result, const Recording& recording) {
  return TimelineWriter(result).write(recording);
}

}  // namespace tmasim::views
