// The closed runs of one slot of a resident cluster, in one mode. It finds those that a clock may not know.
#pragma once

#include "sim/check/cell_filter.h"
#include "sim/check/rect_index.h"
#include "sim/check/run.h"

namespace tmasim::check {

class ClosedRuns {
 public:
  void add(const ClosedRun& run);

  // Whether test(run) holds for a run. It tries at least those that have a member within `rect`, after epoch `known`.
  template <class Test>
  bool any_after(Epoch known, const Rect& rect, Test&& test) {
    const auto is_unknown = [&](std::size_t age) {
      return age < runs_.size() && runs_[runs_.size() - 1 - age].newest > known;
    };
    if (!is_unknown(kMostScanned)) {
      for (std::size_t age = 0; is_unknown(age); ++age) {
        if (test(*runs_[runs_.size() - 1 - age].run)) return true;
      }
      return false;
    }
    const RectIndex* index = index_for(rect);
    return index != nullptr &&
           index->any_overlapping(rect, [&](const RectIndex::Entry& entry) { return test(*runs_[entry.id].run); });
  }

 private:
  static constexpr std::size_t kMostScanned = 8;

  struct Entry {
    const ClosedRun* run;
    Epoch newest;  // of this run and those before it
  };
  // A tree is slow to build, so short runs enter it only once a query may meet one of them.
  struct Search {
    CellFilter short_runs;
    std::size_t sorted = 0;                // the runs that have been put in the filter or the tree
    std::vector<std::uint32_t> waiting{};  // those that are in the filter alone
    std::optional<RectIndex> tree{};
  };

  // Null if nothing can meet the rectangle.
  const RectIndex* index_for(const Rect& rect);
  void put_in_tree(std::size_t id);

  std::vector<Entry> runs_;
  std::unique_ptr<Search> search_;
};

}  // namespace tmasim::check
