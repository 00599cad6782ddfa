// The report for a terminal.
#pragma once

#include "sim/report/report.h"

namespace tmasim {

// Of a long program's lines, only the costliest are listed.
std::string render_text(const Report& report, bool colour);

// 18,342
std::string format_count(std::int64_t count);
// 96 B, 16 KiB, 1.5 MiB
std::string format_bytes(Bytes bytes);

}  // namespace tmasim
