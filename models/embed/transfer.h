// One copy that a TmaUnit has accepted, and its bytes on their way.
#pragma once

#include "models/nvidia/copy_data.h"
#include "models/nvidia/tma_engine.h"

namespace tmasim::embed {

class Transfer {
 public:
  Transfer(nvidia::TmaJob job, const nvidia::CopyFormat& format);

  // True once every byte is in its place, or a target has refused one.
  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] const sc_core::sc_event& done_event() const { return done_event_; }
  // Blocks the calling thread until done(). Throws Fault if a target answered with an error.
  void wait() const;

  // What an mbarrier would be credited with.
  [[nodiscard]] Bytes bytes() const { return job_.layout.bytes(); }
  [[nodiscard]] std::int64_t requests() const { return job_.requests; }

 private:
  friend class TmaUnit;

  struct Piece {
    GlobalAddress address;
    Bytes size;
    Bytes offset;  // in `rows_`
  };

  // The bytes of the engine's next request, which names only a line and its sectors.
  Piece next_piece(const LineRequest& request);
  // These convert between `rows_` and the tile, which is indexed by shared address.
  void rows_to_tile(ByteBlock& tile) const;
  void tile_to_rows(const ByteBlock& tile);
  // Transports a payload that has its command and data, waits out its delay, and notes an error.
  void transport(tlm::tlm_initiator_socket<>& socket, tlm::tlm_generic_payload& payload, std::int64_t address,
                 Bytes size);

  nvidia::TmaJob job_;
  nvidia::CopyFormat format_;
  ByteBlock rows_;  // the box, row after row, as global memory has it
  std::size_t run_ = 0;
  std::int64_t row_ = 0;
  Bytes column_ = 0;
  std::int64_t unanswered_ = 0;
  sc_core::sc_event answered_;
  std::string error_;
  bool done_ = false;
  sc_core::sc_event done_event_;
};

}  // namespace tmasim::embed
