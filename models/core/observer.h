// What a machine tells the checker, the profile and the timeline. Observers cannot alter the run.
// Events come in an order that agrees with happens-before, but not in time order across SMs.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "models/core/kernel.h"
#include "models/core/lane_pattern.h"

namespace tmasim {

// Why a warp spent longer on an operation than its issue takes.
enum class StallReason : std::uint8_t {
  kNone,
  kMbarrier,
  kCtaBarrier,
  kClusterBarrier,
  kCopyGroup,
  kCopyQueue,
  kBanks,
  kLoadResult,
  kMemoryQueue,
  kTensorCores,
  kScheduler,
  kFlag,
};
inline constexpr auto kStallReasonNames =
    std::to_array<std::string_view>({"none", "mbarrier", "cta barrier", "cluster barrier", "copy group", "copy queue",
                                     "banks", "load result", "memory queue", "tensor cores", "scheduler", "flag"});
constexpr Names names(StallReason) { return kStallReasonNames; }

// The parts of a copy's latency, from its issue to the moment that a waiter can go on.
enum class LatencyPart : std::uint8_t { kIssue, kQueue, kLinks, kL2, kDram, kBarrier };
inline constexpr auto kLatencyPartNames =
    std::to_array<std::string_view>({"issue", "queue", "links", "l2", "dram", "barrier"});
constexpr Names names(LatencyPart) { return kLatencyPartNames; }

struct LatencyBreakdown {
  std::array<Cycles, kLatencyPartNames.size()> cycles{};
  Cycles& operator[](LatencyPart part) { return cycles[static_cast<std::size_t>(part)]; }
};

// An mbarrier, or a tile's home, within a cluster.
struct BarrierId {
  std::int32_t rank = 0;
  std::int32_t offset = 0;
  bool operator==(const BarrierId&) const = default;
};

namespace event {

struct Retired {
  const Origin& origin;
  const Action& action;
  Cycles start;
  Cycles end;
  Cycles ready;          // of a load's result; otherwise `end`
  Cycles operand_stall;  // before `start`, waiting for earlier loads
  Cycles stall;          // within [start, end)
  StallReason reason;
};

// One CTA's share of a load or peer copy.
struct Landing {
  std::int32_t rank = 0;
  BarrierId barrier;
};

struct CopyIssued {
  const Origin& origin;
  Direction direction;
  bool reduces;
  Bytes bytes;           // what each barrier is credited with
  const TensorMap* map;  // null for a plain bulk copy
  GlobalAddress map_address;
  const Buffer* buffer;               // of the global rows
  std::span<const GlobalBox> global;  // only rows inside the tensor
  std::optional<SharedTile> source;   // in the issuer's shared memory
  std::optional<SharedTile> destination;
  std::span<const Landing> landings;
  Bytes overrun;   // what a store writes past dims[0], in each row
  bool four_rows;  // gather4 or scatter4
};

struct CopyFinished {
  const Origin& origin;
  Direction direction;
  Bytes bytes;
  std::int64_t requests;
  Cycles issued;
  Cycles started;  // left the engine's queue
  Cycles finished;
  LatencyBreakdown latency;
};

// A per-lane access to shared memory; for a cp.async, its write.
struct SharedAccess {
  const Origin& origin;
  const op::LaneAccess& access;
  const LanePattern& pattern;
  std::int32_t rank;
  std::int64_t lowest;
  std::int64_t end;
  LaneMask unchanged;  // lanes that wrote known values which were already there
  bool lane_copy;
  BankCost cost;
};

// An ordinary access to global memory; for a cp.async, its read.
struct GlobalAccess {
  const Origin& origin;
  const Buffer& buffer;
  GlobalBox box;
  AccessKind kind;
  bool strong = false;     // atomic, volatile or ordered: two such accesses never race
  bool unchanged = false;  // it wrote known values which were already there
  bool lane_copy = false;
};

struct BarrierUpdated {
  const Origin& origin;
  BarrierId barrier;
  const op::BarrierUpdate& update;
};

struct PhaseCompleted {
  std::int32_t cta;  // any of the cluster
  BarrierId barrier;
  Bytes expected_bytes;
  Cycles time;
};

// A CTA, named or cluster barrier.
struct Rendezvous {
  static constexpr std::int32_t kCluster = -1;
  std::int32_t cta;
  std::int32_t id;
  bool whole;  // every warp takes part, so those that have ended count as arrived
};

}  // namespace event

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void found(const Finding&) {}
  // The run depends on behaviour that neither a measurement nor a specification settles.
  virtual void assumed(const Origin&, std::string_view /*behaviour*/) {}

  // A cluster starts before its CTAs, and ends once nothing of it is left in flight.
  virtual void cluster_started(std::int32_t /*first_cta*/) {}
  virtual void cta_started(std::int32_t /*cta*/, std::int32_t /*sm*/, Cycles) {}
  virtual void warp_ended(const Origin&, Cycles) {}
  virtual void cta_ended(const Origin& /*last_exit*/, Cycles) {}
  virtual void cluster_ended(std::int32_t /*first_cta*/) {}

  virtual void retired(const event::Retired&) {}
  virtual void copy_issued(const event::CopyIssued&) {}
  virtual void copy_finished(const event::CopyFinished&) {}
  virtual void shared_accessed(const event::SharedAccess&) {}
  virtual void global_accessed(const event::GlobalAccess&) {}
  virtual void matrix_issued(const Origin&, std::span<const SharedTile>) {}

  virtual void group_committed(const Origin&, GroupKind) {}
  virtual void group_waited(const Origin&, const op::GroupWait&) {}

  virtual void barrier_initialised(const Origin&, BarrierId) {}
  virtual void barrier_updated(const event::BarrierUpdated&) {}
  virtual void phase_completed(const event::PhaseCompleted&) {}
  // The wait passed, on the barrier's latest completed phase.
  virtual void barrier_waited(const Origin&, BarrierId) {}

  virtual void rendezvous_arrived(const Origin&, const event::Rendezvous&) {}
  virtual void rendezvous_completed(const event::Rendezvous&) {}
  virtual void rendezvous_left(const Origin&, const event::Rendezvous&) {}

  virtual void proxy_fenced(const Origin&, const op::ProxyFence&) {}
  virtual void memory_fenced(const Origin&) {}
  // A strong access to a word that may serve as a flag.
  virtual void flag_written(const Origin&, Space, std::int64_t /*address*/, bool /*releases*/) {}
  virtual void flag_read(const Origin&, Space, std::int64_t /*address*/, bool /*acquires*/) {}

  virtual void map_edited(const Origin&, GlobalAddress) {}
  virtual void map_released(const Origin&) {}
  virtual void map_acquired(const Origin&, GlobalAddress) {}
};

// Passes each event to every observer: observers(&Observer::retired, event).
class Observers {
 public:
  void add(Observer& observer) { all_.push_back(&observer); }

  template <class... Parameters>
  void operator()(void (Observer::*method)(Parameters...), std::type_identity_t<Parameters>... arguments) const {
    for (Observer* observer : all_) (observer->*method)(arguments...);
  }

 private:
  std::vector<Observer*> all_;
};

}  // namespace tmasim
