// Writes a trace's warp blocks as the body of a CUDA function.
#pragma once

#include "sim/replay/translation.h"

namespace tmasim::replay {

// Throws InputError for what cannot be exported.
std::string write_warps(Translation& unit, const Settings& params);

}  // namespace tmasim::replay
