// A trace's `expect` statements.
#pragma once

#include "sim/final_buffers.h"

namespace tmasim {

namespace rules {
inline constexpr Rule kExpectFailed{"expect-failed", FindingKind::kFault, Severity::kError, Basis::kDocumented};
}

// The buffers must hold no unknown byte.
void check_expectations(const Program& program, const FinalBuffers& buffers, Observer& findings);

}  // namespace tmasim
