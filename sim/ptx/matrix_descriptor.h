// The shared memory that a wgmma reads through a matrix descriptor, in the layouts of the PTX manual.
#pragma once

#include <vector>

#include "models/core/footprint.h"
#include "sim/ptx/types.h"

namespace tmasim::ptx {

struct MatrixRows {
  std::int64_t first = 0;  // along M or N; both are multiples of 8
  std::int64_t count = 0;
  bool transposed = false;  // M or N runs fastest, not K; its elements have 16 bits
};

// Adds the tiles that hold 32 bytes of K for each of the rows.
void add_matrix_tiles(Word descriptor, const MatrixRows& rows, std::vector<SharedTile>& tiles);

}  // namespace tmasim::ptx
