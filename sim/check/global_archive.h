// Keeps what clusters did to one global buffer, and finds the races between clusters.
#pragma once

#include <set>
#include <tuple>
#include <unordered_map>

#include "sim/check/race_report.h"
#include "sim/check/run_store.h"

namespace tmasim::check {

class GlobalArchive {
 public:
  // Irregular accesses cannot be compressed. Once its runs take this much, the buffer is checked no further.
  static constexpr Bytes kMostBytes = 256 * kMiB;

  GlobalArchive(const RaceReport& report, const Buffer& buffer, Bytes pitch)
      : report_(report), buffer_(buffer), pitch_(pitch) {}

  void append_rects(GlobalBox box, std::vector<Rect>& rects) const {
    box.address -= buffer_.address;
    check::append_rects(box, pitch_, rects);
  }
  [[nodiscard]] FindingLog::Moment now() const { return report_.log.now; }
  // Notes the access, and returns whether there is room for it.
  bool admit(const Access& access);
  void report(const Access& earlier, const Access& later, const Rect& common, Epoch seen) const;

  const ClosedRun& add(std::int32_t cluster, const Run& run) { return store_.add(cluster, run); }
  // `bounds` holds all of its runs.
  void cluster_ended(std::int32_t cluster, const Rect& bounds) { clusters_.push_back({bounds, cluster, true}); }
  void finish() const;

  std::size_t usual_sources = 0;  // as many as the latest cluster to end had

 private:
  struct Claim {
    Rect rect;
    std::int32_t cluster;
    bool writes;
  };
  struct Suspect {
    const ClosedRun* run;
    const Lattice* bytes;  // those of its model
  };
  using Outlines = std::unordered_map<const Run*, Lattice>;                       // the models, coalesced
  using Members = std::set<std::tuple<std::size_t, std::int64_t, std::int64_t>>;  // suspect, row and column

  [[nodiscard]] bool lie_apart(std::vector<Claim> claims) const;
  [[nodiscard]] std::vector<Suspect> suspects(Outlines& outlines) const;
  void check_band(const std::vector<Suspect>& suspects, const Rect& band, Members& reported) const;
  // Returns whether they race.
  [[nodiscard]] bool check_pair(const ClosedRun& one, const ClosedRun& other, const Rect& common) const;

  const RaceReport& report_;
  const Buffer& buffer_;
  Bytes pitch_;

  bool written_ = false;
  bool plainly_accessed_ = false;
  std::optional<Origin> first_refused_;
  RunStore store_;
  std::vector<Claim> clusters_;
};

}  // namespace tmasim::check
