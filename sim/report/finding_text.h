// Findings as a compiler would print them.
#pragma once

#include <span>
#include <string>

#include "sim/report/reported_finding.h"

namespace tmasim {

// Each finding ends with an empty line. `colour` adds ANSI escapes.
std::string render_findings(std::span<const ReportedFinding> findings, bool colour);

}  // namespace tmasim
