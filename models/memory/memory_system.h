// The time that global memory takes: each GPC's link and its merging of reads, the L2 partitions and slices, and DRAM.
// Every resource is booked when a request leaves its SM. Not modelled: address translation, and the L1 cache.
#pragma once

#include <deque>
#include <tlm_utils/multi_passthrough_target_socket.h>

#include "models/core/chip.h"
#include "models/memory/dram.h"
#include "models/memory/l2_tags.h"

namespace tmasim {

class MemorySystem : public sc_core::sc_module {
 public:
  MemorySystem(const sc_core::sc_module_name& name, const MemoryConfig& config, double core_mhz, int gpcs,
               std::int64_t lines_in_use);

  // Binds an SM's port.
  void connect(tlm::tlm_initiator_socket<>& initiator, int gpc);
  // Puts a range into L2 without taking time, as if SMs of that GPC had read or written it.
  void warm(GlobalAddress address, Bytes size, int gpc, AccessKind kind);

  [[nodiscard]] MemoryCounters counters() const;
  void add_utilisation(Cycles elapsed, std::vector<ResourceUse>& uses) const;

 private:
  // A read that later reads from the same GPC may join.
  struct Merge {
    std::uint32_t line_and_sectors;
    float returns;
  };
  struct Gpc {
    Resource reads;
    Resource writes;
    int partition = 0;
    int sms = 0;
    std::vector<Merge> merges;
  };
  struct Client {
    Gpc* gpc;
    Dram::Reader reader;
  };
  struct Dirty {
    std::uint32_t line;
    std::uint32_t taken;  // the home partition's count when it was written
  };
  // Where a line lives.
  struct Home {
    int partition;
    std::uint32_t slice;  // within a partition
    std::uint32_t lifetime;
  };

  void transport(int client, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void read(Client& client, RequestBatch& batch, Cycles now);
  void write(Client& client, RequestBatch& batch, Cycles now);

  [[nodiscard]] Home home_of(std::int64_t line) const;
  Resource& slice(int partition, const Home& home) { return slices_[partition * slices_per_partition_ + home.slice]; }
  Cycles fetch(std::int64_t line, L2Tags::Line& record, const Home& home, unsigned wanted, const RequestBatch& batch,
               Client& client, Cycles now);
  void promote(std::int64_t line, const RequestBatch& batch, Client& client, Cycles now);
  void mark_written(std::int64_t line, L2Tags::Line& record, const Home& home, unsigned sectors, EvictionHint hint);
  Cycles write_back(int partition, Cycles now);

  tlm_utils::multi_passthrough_target_socket<MemorySystem> socket_{"socket"};
  MemoryConfig config_;
  std::uint32_t slices_per_partition_;
  std::size_t most_dirty_;
  L2Tags tags_;
  Dram dram_;
  std::vector<Gpc> gpcs_;
  std::vector<Client> clients_;
  std::vector<Resource> slices_;
  std::array<std::deque<Dirty>, 2> dirty_;
  MemoryCounters counters_;
};

}  // namespace tmasim
