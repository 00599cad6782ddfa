#include "sim/check/checker.h"

#include "sim/check/layout_traps.h"

namespace tmasim {

struct Checker::Parts {
  const Kernel& kernel;
  FindingLog& log;
};

Checker::Checker(const Program& program, FindingLog& log) : parts_(new Parts{*program.kernel, log}) {}
Checker::~Checker() = default;

void Checker::finish(const Outcome&) {}

void Checker::copy_issued(const event::CopyIssued& copy) { check::check_layout(parts_->kernel, copy, parts_->log); }

}  // namespace tmasim
