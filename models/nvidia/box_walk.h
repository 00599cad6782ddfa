// Where each byte of a copy comes from and goes to. This one walk feeds data movement, timing, the checker and
// pictures.
#pragma once

#include <vector>

#include "models/core/operation.h"

namespace tmasim::nvidia {

// Rows that follow each other in shared memory and are evenly spaced in global memory.
// Byte counts are as global memory has them: see CopyLayout::shared_offset.
struct RowRun {
  std::int64_t first_row = 0;
  std::int64_t rows = 1;
  GlobalAddress address = 0;  // of the first byte inside the tensor
  Bytes stride = 0;
  Bytes lead = 0;    // bytes of each row that lie before the tensor
  Bytes inside = 0;  // bytes of each row that lie in it; the rest lie after it

  [[nodiscard]] GlobalBox box() const { return {address, inside, rows, stride}; }
};

struct CopyLayout {
  SharedTile tile;
  Bytes row_bytes = 0;  // less than tile.row_bytes for the padded types
  Bytes overrun = 0;    // bytes of `inside` that are past dims[0]: a store clips at a multiple of 16
  std::vector<RowRun> runs;

  // What the copy credits to its barrier.
  [[nodiscard]] Bytes bytes() const { return tile.rows * row_bytes; }
  // The unswizzled shared address of a byte that is a multiple of 16 values into its row.
  [[nodiscard]] std::int64_t shared_offset(std::int64_t row, Bytes column) const {
    return tile.offset + row * tile.pitch +
           (row_bytes == tile.row_bytes ? column : column * tile.row_bytes / row_bytes);
  }
};

// The dimension of an im2col map's W. An interleaved tensor has its channels after the spatial dimensions, not before.
inline int first_spatial_dim(const TensorMap& map) { return map.interleave == Interleave::kNone ? 1 : 0; }

// The tile that the copy fills or reads, and its bytes, without the runs. The map must be legal.
void shape_copy(const TensorMap& map, const op::TensorCopy& copy, CopyLayout& layout);
// The copy must also have passed check_tensor_copy.
void walk_box(const TensorMap& map, const op::TensorCopy& copy, CopyLayout& layout);
void walk_bulk(const op::BulkCopy& copy, CopyLayout& layout);

}  // namespace tmasim::nvidia
