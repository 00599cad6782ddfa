// Copies that are legal, but put bytes where their author is unlikely to expect them.
#pragma once

#include "sim/check/finding_log.h"

namespace tmasim::check {

void check_layout(const Kernel& kernel, const event::CopyIssued& copy, FindingLog& log);

}  // namespace tmasim::check
