// The arithmetic of reductions and atomics, bit for bit as an H100 does it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "models/core/byte_block.h"
#include "models/core/element_type.h"

namespace tmasim {

// The new bits of an element that held `stored`. Compare-and-swap needs a third value and is not handled here.
std::uint64_t reduce_element(Reduction reduction, std::uint64_t stored, std::uint64_t operand);

// Combines `size` bytes of `operand` into `target`. An element is unknown if either input is.
void reduce_bytes(Reduction reduction, ByteBlock& target, Bytes target_offset, const ByteBlock& operand,
                  Bytes operand_offset, Bytes size);

}  // namespace tmasim
