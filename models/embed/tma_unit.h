// One SM's TMA, as a module for any SystemC platform. It moves real bytes through two standard TLM-2.0 sockets, with
// base-protocol b_transport calls and no extension. Their targets may annotate a delay or call wait().
//
// Modelled: the map and instruction rules, the queue, the rate and size of requests, the limit on those in flight,
// swizzle, fill, im2col, reductions and byte masks. The platform supplies links, caches, DRAM and barriers.
#pragma once

#include <deque>
#include <set>
#include <tlm_utils/simple_target_socket.h>

#include "models/embed/crew.h"
#include "models/embed/transfer.h"
#include "models/nvidia/features.h"
#include "models/nvidia/gpu.h"

namespace tmasim::embed {

class TmaUnit : public sc_core::sc_module {
 public:
  // Takes a copy of what it needs from the GPU's config.
  TmaUnit(const sc_core::sc_module_name& name, const nvidia::Gpu& gpu, const sc_core::sc_time& clock_period);

  // Requests of up to 128 bytes. Several are in progress at once, each from a thread of its own.
  tlm_utils::simple_initiator_socket<TmaUnit> global{"global"};
  // A store's tile is read when it is issued, and a load's is written when its last byte has arrived.
  tlm_utils::simple_initiator_socket<TmaUnit> shared{"shared"};

  // Call these from a thread. They return once the copy is in the queue, and ignore its `map` and `barrier` addresses.
  // They throw Fault for what the driver or the hardware would reject, and for a prefetch, multicast or peer copy.
  std::shared_ptr<Transfer> issue(const TensorMap& map, const op::TensorCopy& copy);
  std::shared_ptr<Transfer> issue(const op::BulkCopy& copy);

 private:
  struct Channel : sc_core::sc_module {
    Channel(const sc_core::sc_module_name& name, const nvidia::TmaConfig& config)
        : sc_module(name), engine("engine", config, 1) {}

    nvidia::TmaEngine engine;
    tlm_utils::simple_target_socket_tagged<TmaUnit> from_engine{"from_engine"};
    std::deque<std::shared_ptr<Transfer>> queued;
    sc_core::sc_event queue_changed;
  };
  struct Request {
    Transfer* transfer;
    Transfer::Piece piece;
    Cycles departs;
  };

  void require_tile_fits(const SharedTile& tile) const;
  std::shared_ptr<Transfer> enqueue(std::shared_ptr<Transfer> transfer);
  void run_engine(Channel& channel);
  void take_batch(int channel, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void deliver(const Request& request);
  void carry(const Request& request);
  void conclude(Transfer& transfer);
  void access_tile(Transfer& transfer, tlm::tlm_command command, ByteBlock& bytes);
  void wait_until(Cycles time);

  nvidia::TmaConfig config_;
  nvidia::Features features_;
  Bytes shared_bytes_;
  Clock clock_;
  std::array<Channel, 2> channels_;  // for loads, and for stores

  Crew<Request> couriers_;
  Crew<std::shared_ptr<Transfer>> finishers_;
  std::set<std::int64_t> lines_being_reduced_;
  sc_core::sc_event line_released_;
};

}  // namespace tmasim::embed
