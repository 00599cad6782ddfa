// The report as JSON. docs/report.schema.json describes it.
#pragma once

#include "sim/report/report.h"

namespace tmasim {

constexpr int kReportSchema = 1;

std::string render_json(const Report& report);

}  // namespace tmasim
