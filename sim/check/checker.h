// Finds hazards from happens-before, legal traps and slow accesses, by watching a machine's events.
#pragma once

#include <memory>

#include "sim/check/finding_log.h"

namespace tmasim {

class Checker : public Observer {
 public:
  Checker(const Program& program, FindingLog& log);
  ~Checker() override;

  // Reports what only the whole run shows.
  void finish(const Outcome& outcome);

  void copy_issued(const event::CopyIssued& copy) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tmasim
