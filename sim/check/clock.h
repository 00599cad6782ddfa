// Vector clocks. Within a cluster, each warp, mbarrier and queue of commit groups has a slot, whose epochs count up.
#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>

namespace tmasim::check {

using Slot = std::uint32_t;
using Epoch = std::uint32_t;

// Whoever knows this epoch of the slot comes after the thing that is stamped.
struct Stamp {
  Slot slot = 0;
  Epoch epoch = 0;
};

// What a clock knows at all, and what it knows by a chain that has a fence of some kind on it.
enum class View : std::uint8_t { kSeen, kSharedFenced, kGlobalFenced, kMapReleased };

// What is known of one cluster. It takes room only for the slots and views that it has heard of.
class LocalClock {
 public:
  [[nodiscard]] Epoch at(Slot slot, View view = View::kSeen) const {
    const auto row = static_cast<std::uint32_t>(view);
    return slot < slots_ && (row == 0 || row < views_) ? epochs_[row * slots_ + slot] : 0;
  }
  [[nodiscard]] bool knows(Stamp stamp, View view = View::kSeen) const { return at(stamp.slot, view) >= stamp.epoch; }
  [[nodiscard]] bool covers(const LocalClock& other) const;

  void learn(Stamp stamp) {
    if (stamp.slot >= slots_) grow(stamp.slot + 1, 1);
    epochs_[stamp.slot] = std::max(epochs_[stamp.slot], stamp.epoch);
  }
  void join(const LocalClock& other);
  void fence(View view);
  void clear() { std::ranges::fill(epochs_, 0); }

 private:
  static constexpr Slot kBlock = 8;  // slots that are joined at once

  void grow(Slot slots, std::uint32_t views);

  Slot slots_ = 0;  // a multiple of kBlock
  std::uint32_t views_ = 0;
  boost::container::small_vector<Epoch, std::size_t{4} * kBlock> epochs_;  // a row of slots for each view
};

// What is known of other clusters, through flags in global memory. It is an immutable trie, so that a copy costs
// nothing and a chain through thousands of clusters shares its history.
class RemoteClocks {
 public:
  RemoteClocks() = default;
  RemoteClocks(std::int32_t cluster, const LocalClock& clock);

  [[nodiscard]] const LocalClock& of(std::int32_t cluster) const;
  void join(const RemoteClocks& other) {
    if (other.root_ != nullptr) root_ = joined(root_, other.root_);
  }
  bool operator==(const RemoteClocks&) const = default;

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;
  static Link joined(const Link& first, const Link& second);

  Link root_;
};

struct RemoteKnowledge {
  RemoteClocks seen;
  RemoteClocks fenced;  // what had been seen at a later proxy fence for global memory

  bool operator==(const RemoteKnowledge&) const = default;
  void join(const RemoteKnowledge& other) {
    seen.join(other.seen);
    fenced.join(other.fenced);
  }
  [[nodiscard]] bool knows(std::int32_t cluster, Stamp stamp, View view = View::kSeen) const {
    return seen.of(cluster).knows(stamp, view) || (view == View::kGlobalFenced && fenced.of(cluster).knows(stamp));
  }
};

struct Clock {
  RemoteKnowledge remote;
  LocalClock local;

  void join(const Clock& other) {
    local.join(other.local);
    remote.join(other.remote);
  }
};

}  // namespace tmasim::check
