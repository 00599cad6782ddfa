// What the statements of Intel's two devices share.
#pragma once

#include "sim/trace/instructions.h"

namespace tmasim::trace {

// The warp's storage for what its op::Intel points at.
template <class Stored>
Stored& operands_of(Frame& frame) {
  Stored* stored = std::any_cast<Stored>(&frame.other_operands);
  return stored != nullptr ? *stored : frame.other_operands.emplace<Stored>();
}

}  // namespace tmasim::trace
