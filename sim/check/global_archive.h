// Keeps what ended clusters did to one global buffer, and finds the races between clusters.
#pragma once

#include <deque>
#include <set>
#include <tuple>

#include "sim/check/lattice.h"
#include "sim/check/race_report.h"

namespace tmasim::check {

// Executions of one statement by one warp. The tags of its members are the epoch and the loop values.
struct Run {
  Lattice lattice;
  Access access;
  bool unchanged = false;  // each wrote known values which were already there
  RemoteKnowledge remote;
  FindingLog::Moment began = 0;
  FindingLog::Moment ended = 0;

  static std::array<std::uint32_t, 4> tags_of(const Access& access) {
    const auto [inner, middle, outer] = access.origin.loops;
    return {access.stamp.epoch, static_cast<std::uint32_t>(inner), static_cast<std::uint32_t>(middle),
            static_cast<std::uint32_t>(outer)};
  }
  [[nodiscard]] Access access_at(const Point& member) const {
    Access result = access;
    result.stamp.epoch = member.tags[0];
    std::copy(member.tags.begin() + 1, member.tags.end(), result.origin.loops.begin());
    return result;
  }
};

class GlobalArchive {
 public:
  // Irregular accesses cannot be compressed. Past this many runs, the buffer is checked no further.
  static constexpr std::int64_t kMostRuns = 1'000'000;

  GlobalArchive(const RaceReport& report, const Buffer& buffer, Bytes pitch)
      : report_(report), buffer_(buffer), pitch_(pitch) {}

  void append_rects(GlobalBox box, std::vector<Rect>& rects) const {
    box.address -= buffer_.address;
    check::append_rects(box, pitch_, rects);
  }
  [[nodiscard]] FindingLog::Moment now() const { return report_.log.now; }
  // Notes the access, and returns whether there is room for it.
  bool admit(const Access& access);
  void count_run() { ++counted_runs_; }
  void report(const Access& earlier, const Access& later, const Rect& common, Epoch seen) const;

  // The runs of one cluster come together, as it ends.
  void add(std::int32_t cluster, Run&& run);
  void finish() const;

 private:
  struct ClusterRuns {
    std::int32_t cluster;
    Rect bounds;
    std::size_t first;
    std::size_t end;
  };
  struct Suspect {
    std::int32_t cluster;
    const Run* run;
    Lattice bytes;
  };

  using Members = std::set<std::tuple<std::size_t, std::int64_t, std::int64_t>>;  // suspect, row and column

  [[nodiscard]] std::vector<Suspect> suspects() const;
  void check_band(const std::vector<Suspect>& suspects, const Rect& band, Members& reported) const;
  // Returns whether they race.
  [[nodiscard]] bool check_pair(const Suspect& first, const Suspect& second, const Rect& common) const;

  const RaceReport& report_;
  const Buffer& buffer_;
  Bytes pitch_;

  std::int64_t counted_runs_ = 0;  // those that resident clusters have closed too
  bool written_ = false;
  bool plainly_accessed_ = false;
  std::optional<Origin> first_refused_;
  std::deque<Run> runs_;
  std::vector<ClusterRuns> clusters_;
};

}  // namespace tmasim::check
