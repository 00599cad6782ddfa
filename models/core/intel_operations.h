// The operations of Intel's Xe and AMX devices. Their operands are defined beside their models, in
// models/xe/instruction.h and models/amx/instruction.h, and live as long as the Operation that points at them.
#pragma once

namespace tmasim {
namespace xe {
struct Instruction;
}
namespace amx {
struct Instruction;
}

namespace op {

// Exactly one is set.
struct Intel {
  const xe::Instruction* xe = nullptr;
  const amx::Instruction* amx = nullptr;
};

}  // namespace op
}  // namespace tmasim
