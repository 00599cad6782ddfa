// The trace front end.
#pragma once

#include "sim/program.h"

namespace tmasim {

// The program's kernel is a trace::TraceKernel. Throws InputError.
Program load_trace(const LoadRequest& request);

}  // namespace tmasim
