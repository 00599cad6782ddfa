// Explains a run in which warps are left and nothing more can happen.
#pragma once

#include "models/nvidia/resident.h"

namespace tmasim::nvidia {

// Who waits on what, and what is still owed. The cluster must have a warp that has not ended.
Finding explain_deadlock(const ResidentCluster& cluster, const Kernel& kernel);

}  // namespace tmasim::nvidia
