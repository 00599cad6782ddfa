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

void FlagUser::write(Flags& flags, std::int64_t address, bool releases, bool further_lane) {
  if (releases && !further_lane) released_ = publish();
  flags.write(address, releases ? released_ : fenced_);
}

void FlagUser::read(const Flags& flags, std::int64_t address, bool acquires) {
  if (acquires) {
    acquire(flags.read(address));
  } else {
    observed_.join(flags.read(address));
  }
}

void FlagUser::fence() {
  acquire(std::exchange(observed_, {}));
  fenced_ = publish();
}

void FlagUser::acquire(const RemoteKnowledge& knowledge) {
  warp_.clock.local.join(knowledge.seen.of(cluster_));
  warp_.clock.remote.join(knowledge);
}

RemoteKnowledge FlagUser::publish() {
  RemoteKnowledge knowledge = warp_.clock.remote;
  knowledge.seen.join({cluster_, warp_.clock.local});
  warp_.tick();
  return knowledge;
}

}  // namespace tmasim::check
