// What a kernel and the functions that it reaches name, of all that its file declares.
#pragma once

#include "sim/ptx/syntax.h"

namespace tmasim::ptx {

// Each in the order of the declarations.
struct UsedNames {
  std::vector<const Variable*> variables;          // global, constant and shared
  std::vector<const Function*> pointed_functions;  // whose address is taken: what an indirect call may reach
  bool reserved_shared_memory = false;
};

UsedNames find_used_names(const Module& module, const Function& kernel);

}  // namespace tmasim::ptx
