// Every rule that a finding can be reported under.
#pragma once

#include <span>

#include "models/core/finding.h"

namespace tmasim {

std::span<const Rule* const> all_rules();

// A machine's own errors leave it nothing sensible to simulate, so hiding one would pass a broken run as clean.
bool can_be_silenced(const Rule& rule);

}  // namespace tmasim
