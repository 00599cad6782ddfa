// Puts the mistakes made with one mbarrier into words. Phases count from 0 at its initialisation.
#pragma once

#include "sim/check/access.h"
#include "sim/check/finding_log.h"

namespace tmasim::check {

// The transaction bytes of one phase.
struct ByteAccount {
  Bytes expected = 0;
  Bytes delivered = 0;  // or on their way
  Origin last_expectation;
  Origin last_copy;
};

// A `rival` is a statement that the phase before the offender's may still be waiting for.
class BarrierReport {
 public:
  BarrierReport(const Kernel& kernel, FindingLog& log, BarrierId barrier)
      : kernel_(kernel), log_(log), barrier_(barrier) {}

  void unordered_init(const Origin& use, const Origin& init) const;
  void overwritten(const Origin& use, const Origin& write) const;
  void wrong_phase(const Origin& arrival, const Origin& rival, Epoch phase) const;
  void uncounted_copy(const ByteAccount& account, Epoch phase) const;
  void late_expectation(const Origin& expectation, const Origin& closer, Epoch phase, Bytes late, Bytes others) const;
  // `phase` can complete without the wait, which passed on the one before.
  void lapped(const Origin& wait, const Origin& closer, Epoch phase, bool repeated) const;
  void stale_parity(const Origin& wait, const Origin& rival, Epoch phase) const;

 private:
  [[nodiscard]] std::string name() const;

  const Kernel& kernel_;
  FindingLog& log_;
  BarrierId barrier_;
};

}  // namespace tmasim::check
