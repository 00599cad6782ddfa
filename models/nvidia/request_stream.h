// Cuts a copy into requests. A request is a run of whole sectors within one line of global memory and one 128-byte
// line of shared memory, or else one half sector.
#pragma once

#include "models/memory/request_batch.h"
#include "models/nvidia/box_walk.h"

namespace tmasim::nvidia {

class RequestStream {
 public:
  struct Piece {
    LineRequest request;
    bool outside;  // fill, which asks nothing of memory
  };

  // With `with_fill`, the parts of rows outside the tensor come as pieces too. The layout must outlive the stream.
  void start(const CopyLayout& layout, bool with_fill) {
    layout_ = &layout;
    with_fill_ = with_fill;
    run_ = layout.runs.data();
    enter_run();
  }

  [[nodiscard]] bool done() const { return run_ == layout_->runs.data() + layout_->runs.size(); }

  struct Taken {
    int pieces;
    int sectors;
  };
  // Cuts up to `most` pieces, and makes the batch of those that are no fill.
  Taken take(RequestBatch& batch, int most) {
    Taken taken{};
    int count = 0;
    while (taken.pieces < most && !done()) {
      if (whole_rows_) {
        const auto rows = static_cast<int>(std::min<std::int64_t>(rows_left_, most - taken.pieces));
        const std::uint8_t sectors = sectors_of(global_row_, row_end_);
        const std::int64_t first = global_row_ >> kLineShift;
        const std::int64_t step = run_->stride >> kLineShift;
        for (int row = 0; row < rows; ++row) batch.requests[count++] = {first + row * step, sectors, false, false};
        taken.pieces += rows;
        taken.sectors += rows * count_sectors(sectors);
        skip_rows(rows);
        continue;
      }
      const Piece piece = next();
      ++taken.pieces;
      taken.sectors += count_sectors(piece.request.sectors);
      if (!piece.outside) batch.requests[count++] = piece.request;
    }
    batch.count = count;
    return taken;
  }

  Piece next() {
    constexpr Bytes kInLine = kLineBytes - 1;
    constexpr Bytes kInSector = kSectorBytes - 1;
    const Bytes shared_room = kLineBytes - ((shared_row_ + column_) & kInLine);
    Piece piece{};
    Bytes size = 0;
    if (column_ < run_->lead || column_ >= inside_end_) {
      size = std::min((column_ < run_->lead ? run_->lead : row_end_) - column_, shared_room);
      piece = {{0, sectors_of(0, size), false, false}, true};
    } else {
      const GlobalAddress address = global_row_ + column_;
      size = std::min({inside_end_ - column_, shared_room, kLineBytes - (address & kInLine)});
      const bool partial = (address & kInSector) != 0 || size < kSectorBytes;
      size = partial ? SharedTile::kChunkBytes : size & ~kInSector;
      piece = {{.line = address >> kLineShift,
                .sectors = sectors_of(address, size),
                .continues = column_ > run_->lead && (address & kInLine) != 0,
                .partial = partial},
               false};
    }
    column_ += size;
    if (column_ >= row_end_) skip_rows(1);
    return piece;
  }

 private:
  void enter_run() {
    while (!done() && (layout_->row_bytes == 0 || (!with_fill_ && run_->inside == 0))) ++run_;
    if (done()) return;
    rows_left_ = run_->rows;
    global_row_ = run_->address - run_->lead;
    shared_row_ = layout_->shared_offset(run_->first_row, 0);
    inside_end_ = run_->lead + round_up(run_->inside, SharedTile::kChunkBytes);
    row_end_ = with_fill_ ? layout_->row_bytes : inside_end_;
    column_ = with_fill_ ? 0 : run_->lead;
    const Bytes pitch = layout_->tile.pitch;
    whole_rows_ = run_->inside == layout_->row_bytes && ((global_row_ | row_end_) & (kSectorBytes - 1)) == 0 &&
                  run_->stride % kLineBytes == 0 && global_row_ % kLineBytes + row_end_ <= kLineBytes &&
                  kLineBytes % pitch == 0 && shared_row_ % pitch == 0;
  }

  void skip_rows(std::int64_t rows) {
    rows_left_ -= rows;
    if (rows_left_ == 0) {
      ++run_;
      return enter_run();
    }
    global_row_ += rows * run_->stride;
    shared_row_ += rows * layout_->tile.pitch;
    column_ = with_fill_ ? 0 : run_->lead;
  }

  const CopyLayout* layout_ = nullptr;
  const RowRun* run_ = nullptr;
  bool with_fill_ = false;
  bool whole_rows_ = false;  // each row of the run is one request for the same sectors
  std::int64_t rows_left_ = 0;
  GlobalAddress global_row_ = 0;  // where column 0 would be
  std::int64_t shared_row_ = 0;
  Bytes column_ = 0;
  Bytes inside_end_ = 0;
  Bytes row_end_ = 0;
};

}  // namespace tmasim::nvidia
