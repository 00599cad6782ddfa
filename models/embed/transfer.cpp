#include "models/embed/transfer.h"

#include <fmt/core.h>

namespace tmasim::embed {
namespace {

// The simulator's own mover does the swizzle, fill, rounding and padding. It sees the rows as a small global memory.
class Staging : Kernel {
 public:
  explicit Staging(const nvidia::CopyLayout& original) : layout(original), memory(with_buffer(original.bytes())) {
    for (nvidia::RowRun& run : layout.runs) {
      run.address = buffer().address + run.first_row * layout.row_bytes + run.lead;
      run.stride = layout.row_bytes;
    }
  }

  [[nodiscard]] const Buffer& buffer() const { return buffers.front(); }

  nvidia::CopyLayout layout;
  GlobalMemory memory;

 private:
  const Kernel& with_buffer(Bytes size) {
    add_buffer({.name = {}, .size = size, .tracking = Tracking::kEverything});
    return *this;
  }
  [[nodiscard]] std::unique_ptr<Warp> start_warp(const WarpPlace& /*place*/) const override { return nullptr; }
};

}  // namespace

Transfer::Transfer(nvidia::TmaJob job, const nvidia::CopyFormat& format)
    : job_(std::move(job)), format_(format), rows_(job_.layout.bytes()) {}

void Transfer::wait() const {
  if (!done_) sc_core::wait(done_event_);
  if (!error_.empty()) throw Fault(rules::kOutOfBounds, error_);
}

Transfer::Piece Transfer::next_piece(const LineRequest& request) {
  const nvidia::CopyLayout& layout = job_.layout;
  while (layout.runs[run_].inside == 0) ++run_;
  const nvidia::RowRun& run = layout.runs[run_];
  const Bytes asked = request.partial ? SharedTile::kChunkBytes : count_sectors(request.sectors) * kSectorBytes;
  const Piece piece{run.address + row_ * run.stride + column_, std::min(asked, run.inside - column_),
                    (run.first_row + row_) * layout.row_bytes + run.lead + column_};
  column_ = (column_ + piece.size) % run.inside;
  if (column_ == 0) row_ = (row_ + 1) % run.rows;
  if (column_ == 0 && row_ == 0) ++run_;
  return piece;
}

void Transfer::rows_to_tile(ByteBlock& tile) const {
  Staging staging(job_.layout);
  staging.memory.write(staging.buffer(), staging.buffer().address, rows_.size(), rows_, 0);
  nvidia::CopyMover(staging.memory).load(staging.layout, format_, &staging.buffer(), tile);
}

void Transfer::tile_to_rows(const ByteBlock& tile) {
  Staging staging(job_.layout);
  nvidia::CopyMover(staging.memory).store(staging.layout, {format_.type}, staging.buffer(), tile);
  staging.memory.read(staging.buffer(), staging.buffer().address, rows_.size(), rows_, 0);
}

void Transfer::transport(tlm::tlm_initiator_socket<>& socket, tlm::tlm_generic_payload& payload, std::int64_t address,
                         Bytes size) {
  if (!error_.empty()) return;
  payload.set_address(address);
  payload.set_data_length(size);
  payload.set_streaming_width(size);
  payload.set_dmi_allowed(false);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  sc_core::sc_time delay;
  socket->b_transport(payload, delay);
  if (delay != sc_core::SC_ZERO_TIME) sc_core::wait(delay);
  if (payload.is_response_ok() || !error_.empty()) return;
  error_ = fmt::format("the target of {} answered {} to a {} of {} bytes at {:#x}", socket.name(),
                       payload.get_response_string(), payload.is_read() ? "read" : "write", size, address);
}

}  // namespace tmasim::embed
