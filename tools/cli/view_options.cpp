#include "tools/cli/view_options.h"

#include <fmt/core.h>

#include "sim/files.h"
#include "sim/number_text.h"

namespace tmasim::cli {

std::vector<Option> ViewOptions::options() {
  std::vector<Option> all;
  all.reserve(views::kViews.size() + 2);
  for (std::size_t index = 0; const views::View& view : views::kViews)
    all.push_back({fmt::format("--{}", view.name), &paths_[index++], "FILE|-", std::string(view.summary)});
  all.push_back({"--cta", &ctas_, "INDEX", "record only this CTA in timelines and waveforms; may be repeated"});
  all.push_back({"--max-spans", &limits_.max_spans, "COUNT",
                 fmt::format("the most that timelines and waveforms hold (default {})", limits_.max_spans)});
  return all;
}

void ViewOptions::attach(RunRequest& request) {
  if (std::ranges::all_of(paths_, &std::string::empty)) {
    if (!ctas_.empty()) throw InputError("--cta needs --html, --timeline or --vcd");
    return;
  }
  for (const std::string& text : ctas_) {
    const auto cta = parse_integer(text);
    if (!cta) throw InputError(fmt::format("--cta takes one CTA's index, but got '{}'", text));
    limits_.ctas.insert(*cta);
  }
  recording_.emplace(limits_).attach(request);
}

void ViewOptions::write(const RunResult& result) {
  if (!recording_) return;
  recording_->finish();
  for (std::size_t index = 0; index < paths_.size(); ++index) {
    if (!paths_[index].empty()) write_file(paths_[index], views::kViews[index].render(result, *recording_));
  }
  if (const std::string omissions = recording_->omissions(); !omissions.empty())
    fmt::print(stderr, "tmasim: note: {}\n", omissions);
}

}  // namespace tmasim::cli
