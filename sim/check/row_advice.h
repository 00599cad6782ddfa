// Finds the copies whose rows waste the engine's requests or the cache's sectors.
#pragma once

#include <map>

#include "sim/check/finding_log.h"

namespace tmasim::check {

class RowAdvice {
 public:
  void copy_issued(const event::CopyIssued& copy);
  void finish(FindingLog& log) const;

 private:
  struct Tally {
    Origin first;
    Bytes row_bytes = 0;
    std::int64_t copies = 0;
    std::int64_t rows = 0;
    std::int64_t sectors = 0;
    std::int64_t extra_sectors = 0;
  };

  static Tally& count(std::map<SiteId, Tally>& tallies, const Origin& origin, Bytes row_bytes);

  std::map<SiteId, Tally> narrow_;
  std::map<SiteId, Tally> misaligned_;
};

}  // namespace tmasim::check
