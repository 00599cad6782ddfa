// The time that global memory takes: each GPC's links, the L2 partitions and slices, and DRAM.
// Every resource is booked when a request leaves its SM. Not modelled: address translation, and the L1 cache.
#pragma once

#include <deque>
#include <tlm_utils/multi_passthrough_target_socket.h>

#include "models/core/chip.h"
#include "models/memory/dirty_lines.h"
#include "models/memory/dram.h"
#include "models/memory/l2_tags.h"
#include "models/memory/read_link.h"

namespace tmasim {

class MemorySystem : public sc_core::sc_module {
 public:
  MemorySystem(const sc_core::sc_module_name& name, const MemoryConfig& config, double core_mhz, int gpcs,
               std::int64_t lines_in_use);

  // Binds one SM's ports.
  void connect(std::initializer_list<tlm::tlm_initiator_socket<>*> ports, int gpc, int sm);
  // Puts a range into L2 without taking time, as if SMs of that GPC had read or written it.
  void warm(GlobalAddress address, Bytes size, int gpc, AccessKind kind);

  [[nodiscard]] MemoryCounters counters() const;
  void add_utilisation(Cycles elapsed, std::vector<ResourceUse>& uses) const;

 private:
  struct Gpc {
    ReadLink reads;
    Resource writes{};
    Resource turns{};  // see wait_for_turn()
    Cycles last_turn = -std::numeric_limits<Cycles>::infinity();
    Cycles distance = 0;  // from L2, against the average
    int partition = 0;
  };
  struct Client {
    Gpc* gpc;
    std::uint32_t sm;
    Dram::Reader reader;
  };
  // Where a line lives.
  struct Home {
    int partition;
    std::uint32_t slice;  // within a partition
    std::uint32_t lifetime;
  };

  void transport(int port, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void read(Client& client, RequestBatch& batch, Cycles now);
  void write(Client& client, RequestBatch& batch, Cycles now);

  [[nodiscard]] Home home_of(std::int64_t line) const;
  Resource& slice(int partition, const Home& home) { return slices_[partition * slices_per_partition_ + home.slice]; }
  // The latest of each thing that a batch's requests wait for.
  struct Waits {
    Cycles slices = 0;
    Cycles dram = 0;  // its own misses, on their channels
    int pending = 0;  // cycles from now, for other requests' misses
    bool far_hit = false;
    int misses = 0;
    std::array<L2Tags::Line*, 2 * RequestBatch::kCapacity> missed;
  };

  // kFresh promises that the record has just been claimed, which saves asking what it holds.
  template <bool kFresh>
  void look_up(const LineRequest& request, L2Tags::Line& record, const RequestBatch& batch, Client& client, Cycles now,
               Waits& waits);
  template <bool kFresh = false>
  bool fetch(std::int64_t line, L2Tags::Line& record, const Home& home, unsigned wanted, const RequestBatch& batch,
             Client& client, Cycles now, Waits& waits);
  Cycles settle_misses(Client& client, Cycles now, const Waits& waits);
  void mark_written(std::int64_t line, L2Tags::Line& record, const Home& home, unsigned sectors, EvictionHint hint);
  Cycles write_back(Cycles now);
  Cycles wait_for_turn(Gpc& gpc, int requests, int sectors, Bytes bytes, Cycles fetched, Cycles now);
  [[nodiscard]] int writing_gpcs(Cycles now) const;

  tlm_utils::multi_passthrough_target_socket<MemorySystem> socket_{"socket"};
  MemoryConfig config_;
  std::uint32_t slices_per_partition_;
  std::uint32_t partition_mask_;
  int interleave_shift_;

  L2Tags tags_;
  Dram dram_;
  std::vector<Gpc> gpcs_;
  std::deque<Client> clients_;
  std::vector<Client*> client_of_port_;
  std::vector<Resource> slices_;
  std::vector<DirtyLines> dirty_;                                 // by partition
  std::array<L2Tags::Line*, RequestBatch::kCapacity> buckets_{};  // of the batch in hand
  MemoryCounters counters_;
  std::int64_t reads_ = 0;
  LoadMeter crossbar_load_;
  Cycles crossbar_busy_ = 0;  // the mean of the read links
};

}  // namespace tmasim
