// The time of one SM's TMA: a queue of copies, each cut into requests that go out through a TLM-2.0 socket.
// The engine has no process of its own. Its owner calls step() whenever next_step() comes.
#pragma once

#include <boost/circular_buffer.hpp>
#include <limits>

#include "models/memory/memory_port.h"
#include "models/memory/resource.h"
#include "models/nvidia/gpu_config.h"
#include "models/nvidia/request_stream.h"

namespace tmasim::nvidia {

constexpr Cycles kNever = std::numeric_limits<Cycles>::infinity();

struct TmaJob {
  CopyLayout layout;
  Direction direction = Direction::kLoad;
  bool reduces = false;
  int targets = 0;  // of a multicast
  Bytes promotion = 0;
  EvictionHint eviction = EvictionHint::kNormal;
  Cycles ready = 0;    // its descriptor is at hand
  Cycles latency = 0;  // added to its end, without holding the engine

  // The engine fills these in.
  Cycles started = 0;
  Cycles finished = 0;  // a load's last byte has landed; a store's source has been read
  std::int64_t requests = 0;
  LatencyBreakdown breakdown;  // its links, L2 and DRAM
};

class TmaEngine : public sc_core::sc_module {
 public:
  TmaEngine(const sc_core::sc_module_name& name, const TmaConfig& config, double peer_bytes_per_cycle);

  MemoryPort port{"port"};

  // The two share the way out of the SM, where this one's requests go first.
  void overtake(TmaEngine& other) { overtaken_ = &other; }

  [[nodiscard]] bool full() const { return queue_.full(); }
  // The job must stay alive until step() returns it.
  void submit(TmaJob& job);
  [[nodiscard]] Cycles next_step() const { return next_step_; }
  // Sends one batch. Returns the job if that was its last; `finished` is then known, and usually still to come.
  TmaJob* step();

  // Takes in another SM's multicast, whose last request leaves now. Returns when it is in shared memory.
  Cycles receive(Bytes bytes, Cycles now) {
    const auto sectors = static_cast<double>(ceil_div(bytes, kSectorBytes));
    return fill_.book(now, sectors * config_.fill_sector_cycles) + config_.multicast_latency;
  }

  [[nodiscard]] double request_utilisation(Cycles elapsed) const { return exit_.utilisation(elapsed); }
  [[nodiscard]] double fill_utilisation(Cycles elapsed) const { return fill_.utilisation(elapsed); }

 private:
  struct InFlight {
    Cycles returns;
    int requests;
  };

  void begin(TmaJob& job);
  Cycles read_batch(TmaJob& job, Cycles now);
  Cycles write_batch(TmaJob& job, Cycles now);
  Cycles send_to_peer(TmaJob& job, Cycles now);
  void send(TmaJob& job, RequestBatch& batch, Cycles now);

  const TmaConfig& config_;
  double peer_bytes_per_cycle_;
  boost::circular_buffer<TmaJob*> queue_;
  RequestStream stream_;

  Resource exit_;
  TmaEngine* overtaken_ = nullptr;
  Resource fill_;
  boost::circular_buffer<InFlight> in_flight_;
  int requests_in_flight_ = 0;
  Cycles free_at_ = 0;
  Cycles next_step_ = kNever;
};

}  // namespace tmasim::nvidia
