// Runs MLIR's nvgpu, xegpu and amx dialects. MLIR's own libraries parse and verify the file, in a plug-in that is
// loaded at the first call; the program is then interpreted here.
#pragma once

#include "sim/program.h"

namespace tmasim {

// Throws InputError, also if the plug-in was not built.
Program load_mlir(const LoadRequest& request);

}  // namespace tmasim
