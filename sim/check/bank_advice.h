// Finds the statements that lose time to bank conflicts, and tries swizzles and paddings on their addresses.
#pragma once

#include "sim/check/finding_log.h"

namespace tmasim::check {

class BankAdvice {
 public:
  // One execution.
  struct Sample {
    Origin origin;
    op::LaneAccess access;
    LaneIntegers addresses;
    BankCost cost;
  };

  BankAdvice(const Program& program, const Chip& chip)
      : kernel_(*program.kernel), banks_(chip.shared_banks()), sites_(program.sources->sites.size()) {}

  void accessed(const event::SharedAccess& lanes) {
    sites_[lanes.origin.site].wavefronts += lanes.cost.wavefronts;
    if (lanes.cost.conflicts > 0) conflicted(lanes);
  }
  void finish(FindingLog& log) const;

 private:
  struct Tally {
    std::int64_t wavefronts = 0;
    std::int64_t conflicts = 0;
    std::int64_t conflicting = 0;  // executions
    std::vector<Sample> samples;   // the worst first

    void add_sample(const Sample& sample);
    void absorb(const Tally& other);
  };

  void conflicted(const event::SharedAccess& lanes);
  [[nodiscard]] std::string remedies(const Tally& tally) const;

  const Kernel& kernel_;
  SharedBanks banks_;
  std::vector<Tally> sites_;
};

}  // namespace tmasim::check
