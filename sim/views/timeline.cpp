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
    constexpr std::size_t kUsualEventBytes = 256;  // pages that stay unused cost nothing, and growing would copy
    std::size_t events = 0;
    for (const auto& [cta, record] : recording.ctas) events += record.size();
    text_.reserve(events * kUsualEventBytes);
    text_ += fmt::format(R"({{"displayTimeUnit": "ns", "otherData": {{"input": {}, "machine": {}, "clock_mhz": {}, )"
                         R"("omissions": {}}}, "traceEvents": [)",
                         json_string(report_.input), json_string(report_.machine), report_.clock_mhz,
                         json_string(recording.omissions()));
    for (const auto& [cta, record] : recording.ctas) add_cta(cta, record);
    if (text_.back() == ',') text_.pop_back();
    text_ += "]}\n";
    return std::move(text_);
  }

 private:
  // Perfetto keeps whole nanoseconds. Rounding both ends first keeps neighbours from overlapping.
  [[nodiscard]] std::int64_t nanoseconds(Cycles time) const { return std::llround(time * 1000 / report_.clock_mhz); }

  void add_microseconds(std::string_view key, std::int64_t nanoseconds) {
    text_ += key;
    append_numbers(text_, FMT_COMPILE("{}.{}{}{}"), nanoseconds / 1000, nanoseconds / 100 % 10, nanoseconds / 10 % 10,
                   nanoseconds % 10);
  }

  // Perfetto takes process 0 and thread 0 for the idle task.
  void open_event(char type, std::int64_t thread, std::string_view name) {
    append_numbers(text_, FMT_COMPILE("\n{{\"ph\":\"{}\",\"pid\":{},\"tid\":{},\"name\":"), type, cta_ + 1,
                   first_thread_ + thread);
    text_ += name;
  }

  void add_name(std::int64_t thread, std::string_view what, std::string_view name) {
    open_event('M', thread, json_string(what));
    text_ += fmt::format(R"(,"args":{{"name":{}}}}},)", json_string(name));
  }

  void name_thread(std::int64_t thread, std::string_view name) { add_name(thread, "thread_name", name); }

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

  // Leaves the event open, in its arguments.
  void open_span(std::int64_t thread, const Span& span, std::string_view category) {
    const std::int64_t start = nanoseconds(span.start);
    open_event('X', thread, statement(span.site));
    text_.append(R"(,"cat":")").append(category);
    add_microseconds(R"(","ts":)", start);
    add_microseconds(R"(,"dur":)", std::max<std::int64_t>(nanoseconds(span.end) - start, 0));
    append_numbers(text_, FMT_COMPILE(R"(,"args":{{"line":{},"cycle":{},"cycles":{})"), sources_.sites[span.site].line,
                   std::llround(span.start), std::llround(span.end - span.start));
  }

  void add_step(const Span& step) {
    const bool stalled = step.reason != StallReason::kNone;
    open_span(step.row, step, stalled ? "stall" : "warp");
    if (stalled) {
      append_numbers(text_, FMT_COMPILE(R"(,"stalled":{},"reason":")"), std::llround(step.waited));
      text_.append(name_of(step.reason)) += '"';
    }
    text_ += "}},";
  }

  void add_cta(std::int32_t cta, const CtaRecord& record) {
    cta_ = cta;
    add_name(0, "process_name", fmt::format("CTA {} on SM {}", cta, record.sm));
    std::int64_t threads = 0;
    for (const WarpRole& role : kernel_.warps) name_thread(threads++, role.name);
    for (const Span& step : record.steps) add_step(step);
    for (std::int32_t row = 0; row < record.copy_rows; ++row) name_thread(threads + row, "copies");
    for (const Span& copy : record.copies) {
      open_span(threads + copy.row, copy, "copy");
      append_numbers(text_, FMT_COMPILE(R"(,"bytes":{},"queued":{}}}}},)"), copy.bytes, std::llround(copy.waited));
    }
    threads += record.copy_rows;
    if (!record.phases.empty()) name_thread(threads, "mbarrier phases");
    for (const Phase& phase : record.phases) {
      open_event('i', threads, barriers_.json_name(phase.barrier));
      add_microseconds(R"(,"cat":"phase","s":"t","ts":)", nanoseconds(phase.time));
      text_ += "},";
    }
    first_thread_ += threads + 1;
  }

  const SourceMap& sources_;
  const Kernel& kernel_;
  const Report& report_;
  std::map<SiteId, std::string> statements_;
  BarrierNames barriers_{kernel_};
  std::string text_;
  std::int32_t cta_ = 0;
  std::int64_t first_thread_ = kMostCtas + 1;  // threads are numbered across processes, and apart from them
};

}  // namespace

std::string render_timeline(const RunResult& result, const Recording& recording) {
  return TimelineWriter(result).write(recording);
}

}  // namespace tmasim::views
