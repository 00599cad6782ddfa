#include "sim/ptx/matrix_descriptor.h"

#include <utility>

namespace tmasim::ptx {
namespace {

// A core matrix is eight rows of 16 bytes.
constexpr std::int64_t kCoreRows = 8;
constexpr Bytes kCoreBytes = 128;
constexpr Bytes kStepBytes = 32;
constexpr Bytes kTransposedElementBytes = 2;

// Adds `count` copies of a tile, `stride` apart: as one tile where they continue each other.
void add_repeated(SharedTile tile, std::int64_t count, Bytes stride, std::vector<SharedTile>& tiles) {
  if (stride == 0) count = 1;
  if (stride == tile.rows * tile.pitch || (tile.rows == 1 && stride > tile.pitch)) {
    tile.pitch = stride / tile.rows;
    tile.rows *= std::exchange(count, 1);
  }
  for (; count > 0; --count, tile.offset += stride) tiles.push_back(tile);
}

}  // namespace

void add_matrix_tiles(Word descriptor, const MatrixRows& rows, std::vector<SharedTile>& tiles) {
  const auto field = [&](int bit) { return static_cast<Bytes>(descriptor >> bit & 0x3FFF) * SharedTile::kChunkBytes; };
  const Bytes start = field(0);
  const Bytes leading = field(16);
  const Bytes stride = field(32);
  const Swizzle swizzle = std::array{Swizzle::kNone, Swizzle::k128B, Swizzle::k64B, Swizzle::k32B}[descriptor >> 62];
  const Bytes span = swizzle_span(swizzle);
  const Bytes first_group = start + rows.first / kCoreRows * stride;
  const std::int64_t groups = rows.count / kCoreRows;
  if (swizzle == Swizzle::kNone) {
    for (const Bytes half : {Bytes{0}, leading})
      add_repeated({first_group + half, kCoreBytes, 1, kCoreBytes}, groups, stride, tiles);
  } else if (!rows.transposed) {
    add_repeated({first_group, kStepBytes, kCoreRows, span, swizzle}, groups, stride, tiles);
  } else {
    const Bytes end = (rows.first + rows.count) * kTransposedElementBytes;
    for (Bytes column = rows.first * kTransposedElementBytes; column < end;) {
      const Bytes width = std::min(end - column, span - column % span);
      add_repeated({start + column / span * leading + column % span, width, kCoreRows, span, swizzle}, 2, stride,
                   tiles);
      column += width;
    }
  }
}

}  // namespace tmasim::ptx
