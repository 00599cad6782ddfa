// The operations of Intel's Xe and AMX devices.
#pragma once

namespace tmasim::op {

struct Intel {};

}  // namespace tmasim::op
