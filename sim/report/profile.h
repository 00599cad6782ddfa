// Counts what each statement cost, from a machine's events.
#pragma once

#include <set>
#include <unordered_map>

#include "sim/program.h"
#include "sim/report/report.h"

namespace tmasim {

class Profile final : public Observer {
 public:
  explicit Profile(const Program& program)
      : program_(program), sites_(program.sources->sites.size()), longest_(program.regions.size()) {}

  void retired(const event::Retired& event) override;
  void copy_finished(const event::CopyFinished& copy) override;
  void shared_accessed(const event::SharedAccess& access) override;
  void warp_ended(const Origin& origin, Cycles time) override;
  void assumed(const Origin& origin, std::string_view behaviour) override;

  void add_to(Report& report) &&;

 private:
  struct SiteCounts {
    std::int64_t count = 0;
    Histogram latency;

    std::array<Cycles, 2> stalls{};  // waiting for operands, and in the operation itself
    StallReason reason = StallReason::kNone;
    bool copies = false;  // then the latency is its copies' alone
    Bytes bytes = 0;
    std::int64_t wavefronts = 0;
    std::int64_t conflicts = 0;
  };

  void enter_or_leave(const Origin& origin, const op::Region& region, Cycles time);
  void add_lines(Report& report);

  const Program& program_;
  std::vector<SiteCounts> sites_;
  StallCycles stalls_{};
  LatencyBreakdown latency_;
  std::int64_t copies_ = 0;
  std::int64_t requests_ = 0;
  // For each running warp, its time in each region; while it is inside, less the time at which it entered.
  std::unordered_map<std::int64_t, std::vector<Cycles>> region_times_;
  std::vector<Cycles> longest_;
  std::set<std::pair<SiteId, std::string>, std::less<>> assumptions_;
};

}  // namespace tmasim
