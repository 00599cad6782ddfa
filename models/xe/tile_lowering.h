// Lowers a tile of any rank to 2D messages, as Triton does: the outer coordinates are checked against the tensor's
// bounds and folded into the base address, and a slice too large for one message is split.
#pragma once

#include <boost/container/small_vector.hpp>

#include "models/xe/message_rules.h"
#include "models/xe/register_image.h"

namespace tmasim::xe {

// One message's share of a slice.
struct TilePiece {
  BlockShape shape;
  std::int64_t x = 0;  // within the slice, whose blocks lie side by side
  std::int64_t y = 0;
};

using TilePieces = boost::container::small_vector<TilePiece, 4>;

constexpr Bytes kLargestTile = 16 * kMiB;

// Throws Fault if the tensor breaks a surface's rules, or if no messages can cover the tile.
void check_tile(const Kernel& kernel, const TileCopy& tile, const BlockRules& rules);

// The fewest legal messages that cover a checked slice. Stores have no mode, and loads keep the slice's.
TilePieces split_slice(Transfer transfer, const BlockShape& slice, const BlockRules& rules);
// Such as "4 of 32x32, 2 of 16x32x2".
std::string describe_split(const TilePieces& pieces);

std::int64_t slice_count(const TileCopy& tile);
Bytes slice_bytes(const BlockShape& slice);
// Where the dense layout of a slice keeps the element in column `x` of row `y`.
Bytes dense_offset(const BlockShape& slice, std::int64_t y, std::int64_t x);

// The message at the origin of a slice, with no shape yet; nothing if an outer coordinate is outside the tensor.
std::optional<BlockMessage> slice_message(const TileCopy& tile, std::int64_t slice);

}  // namespace tmasim::xe
