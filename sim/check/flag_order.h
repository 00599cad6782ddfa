// Order that passes through flags in memory: a release, or a fence and a strong write, meets an acquire, or a strong
// read and a fence.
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

// One warp's side of it.
class FlagUser {
 public:
  FlagUser(WarpClock& warp, std::int32_t cluster) : warp_(warp), cluster_(cluster) {}

  // `further_lane`: the same instruction has already written another word.
  void write(Flags& flags, std::int64_t address, bool releases, bool further_lane);
  void read(const Flags& flags, std::int64_t address, bool acquires);
  void fence();

 private:
  void acquire(const RemoteKnowledge& knowledge);
  RemoteKnowledge publish();

  WarpClock& warp_;
  std::int32_t cluster_;
  RemoteKnowledge observed_;  // by relaxed reads since the last fence
  RemoteKnowledge fenced_;    // what relaxed writes release
  RemoteKnowledge released_;  // by the latest releasing instruction
};

}  // namespace tmasim::check
