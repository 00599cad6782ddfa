// Order that passes through flags in memory: a release, or a fence and a strong write, meets an acquire, or a strong
// read and a fence. A fence may be in another warp than the access, if something orders the two.
#pragma once

#include <unordered_map>

#include "sim/check/warp_order.h"

namespace tmasim::check {

// What has been released to each word of one memory.
class Flags {
 public:
  void write(std::int64_t address, const RemoteKnowledge& released);
  [[nodiscard]] const RemoteKnowledge& read(std::int64_t address) const;

 private:
  std::unordered_map<std::int64_t, RemoteKnowledge> words_;
  RemoteKnowledge overflow_;  // shared by the words that found no room, which can only add order
};

// A cluster's side of it.
class FlagOrder {
 public:
  explicit FlagOrder(std::int32_t cluster) : cluster_(cluster) {}

  // `further_lane`: the same instruction has already written another word.
  void write(WarpClock& warp, Flags& flags, std::int64_t address, bool releases, bool further_lane);
  void read(WarpClock& warp, const Flags& flags, std::int64_t address, bool acquires) const;
  void fence(WarpClock& warp) const;

 private:
  void acquire(Clock& clock, const RemoteKnowledge& knowledge) const;
  RemoteKnowledge publish(WarpClock& warp) const;

  std::int32_t cluster_;
  RemoteKnowledge released_;  // by the latest releasing instruction
};

}  // namespace tmasim::check
