// Finds the kernel that a user names.
#pragma once

#include "sim/ptx/syntax.h"

namespace tmasim::ptx {

// Takes the name in the PTX, or any part of its C++ name that no other kernel has; nothing if there is one kernel.
// Throws InputError at `named_at`.
const Function& choose_kernel(const Module& module, const std::string& name, const Place& named_at);

// A directive such as .reqntid, with its missing numbers as 1.
std::optional<std::array<std::int64_t, 3>> extent_directive(const Function& kernel, std::string_view name);

}  // namespace tmasim::ptx
