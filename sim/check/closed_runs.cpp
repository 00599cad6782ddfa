#include "sim/check/closed_runs.h"

namespace tmasim::check {
namespace {

// The bounds of a run this short say little, so it is searched member by member.
constexpr std::int64_t kShortRun = 8;

bool is_short(const ClosedRun& run) { return run.model->lattice.members() <= kShortRun; }

}  // namespace

void ClosedRuns::add(const ClosedRun& run) {
  const Epoch newest = run.model->lattice.last().tags[0] + run.first.tags[0];
  runs_.push_back({&run, runs_.empty() ? newest : std::max(newest, runs_.back().newest)});
}

void ClosedRuns::put_in_tree(std::size_t id) {
  const ClosedRun& run = *runs_[id].run;
  RectIndex& tree = search_->tree ? *search_->tree : search_->tree.emplace();
  if (!is_short(run)) return tree.insert({run.bounds(), id});
  run.for_each_rect(run.model->lattice, run.bounds(), [&](const Rect& member) { tree.insert({member, id}); });
}

const RectIndex* ClosedRuns::index_for(const Rect& rect) {
  if (search_ == nullptr) {
    const ClosedRun& newest = *runs_.back().run;
    search_ = std::make_unique<Search>(CellFilter(newest.rect_at(newest.first)));
  }
  Search& search = *search_;
  for (; search.sorted < runs_.size(); ++search.sorted) {
    const ClosedRun& run = *runs_[search.sorted].run;
    bool filtered = is_short(run);
    if (filtered) {
      run.for_each_rect(run.model->lattice, run.bounds(),
                        [&](const Rect& member) { filtered &= search.short_runs.add(member); });
    }
    if (filtered) {
      search.waiting.push_back(static_cast<std::uint32_t>(search.sorted));
    } else {
      put_in_tree(search.sorted);
    }
  }
  if (!search.waiting.empty() && search.short_runs.may_meet(rect)) {
    for (const std::uint32_t id : search.waiting) put_in_tree(id);
    search.waiting.clear();
  }
  return search.tree ? &*search.tree : nullptr;
}

}  // namespace tmasim::check
