#include "sim/check/flag_order.h"

namespace tmasim::check {
namespace {

constexpr std::size_t kMostFlags = 1 << 18;

}  // namespace

void Flags::write(std::int64_t address, const RemoteKnowledge& released) {
  if (released == RemoteKnowledge{}) return;
  (words_.size() < kMostFlags || words_.contains(address) ? words_[address] : overflow_).join(released);
}

const RemoteKnowledge& Flags::read(std::int64_t address) const {
  const auto word = words_.find(address);
  return word == words_.end() ? overflow_ : word->second;
}

void FlagOrder::write(WarpClock& warp, Flags& flags, std::int64_t address, bool releases, bool further_lane) {
  if (releases && !further_lane) released_ = publish(warp);
  flags.write(address, releases ? released_ : warp.clock.halves.published());
}

void FlagOrder::read(WarpClock& warp, const Flags& flags, std::int64_t address, bool acquires) const {
  if (acquires) {
    acquire(warp.clock, flags.read(address));
  } else {
    warp.clock.halves.add({}, flags.read(address));
  }
}

void FlagOrder::fence(WarpClock& warp) const {
  acquire(warp.clock, warp.clock.halves.observed());
  warp.clock.halves.add(publish(warp), {});
}

void FlagOrder::acquire(Clock& clock, const RemoteKnowledge& knowledge) const {
  clock.local.join(knowledge.seen.of(cluster_));
  clock.remote.join(knowledge);
}

RemoteKnowledge FlagOrder::publish(WarpClock& warp) const {
  RemoteKnowledge knowledge = warp.clock.remote;
  knowledge.seen.join({cluster_, warp.clock.local});
  warp.tick();
  return knowledge;
}

}  // namespace tmasim::check
