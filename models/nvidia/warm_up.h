// Puts the warm buffers into L2 as if the kernel had just run. It touches tags only, and takes no simulated time.
#pragma once

#include "models/memory/memory_system.h"
#include "models/nvidia/run_context.h"

namespace tmasim::nvidia {

// `gpc_of_cta` covers the first wave; later waves are taken to repeat it.
void warm_up(const RunContext& context, const std::vector<int>& gpc_of_cta, MemorySystem& memory);

}  // namespace tmasim::nvidia
