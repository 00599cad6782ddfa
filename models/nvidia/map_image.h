// A tensor map as 128 bytes of memory, which kernels copy and edit. The hardware's layout is not public, so this one
// is tmasim's own. It shares the property that kernels rely on: 128 zero bytes are a start for tensormap.replace.
#pragma once

#include "models/core/byte_block.h"
#include "models/core/operation.h"

namespace tmasim::nvidia {

// The map must be legal, or have come from decode_map and replace_field.
void encode_map(const TensorMap& map, ByteBlock& block, Bytes offset);
// Nothing if the bytes are unknown, or could not have come from encode_map.
std::optional<TensorMap> decode_map(const ByteBlock& block, Bytes offset);

// Makes none of the driver's checks, as the hardware makes none. Throws Fault for an operand that cannot be encoded.
void replace_field(TensorMap& map, MapField field, std::int64_t ordinal, std::int64_t value);

}  // namespace tmasim::nvidia
