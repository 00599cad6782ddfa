// The initial bytes of a buffer, computed on demand.
#pragma once

#include "models/core/kernel.h"

namespace tmasim {

// Writes bytes [offset, offset + size) of the fill.
void generate_fill(const Fill& fill, Bytes offset, Bytes size, std::byte* into);

}  // namespace tmasim
