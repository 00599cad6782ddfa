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

// What is known of one cluster.
class LocalClock {
 public:
  [[nodiscard]] Epoch at(Slot slot, View view = View::kSeen) const {
    return slot < entries_.size() ? entries_[slot][static_cast<std::size_t>(view)] : 0;
  }
  [[nodiscard]] bool knows(Stamp stamp, View view = View::kSeen) const { return at(stamp.slot, view) >= stamp.epoch; }
  [[nodiscard]] bool covers(const LocalClock& other) const;

  void learn(Stamp stamp) {
    if (stamp.slot >= entries_.size()) entries_.resize(stamp.slot + 1);
    entries_[stamp.slot][0] = std::max(entries_[stamp.slot][0], stamp.epoch);
  }
  void join(const LocalClock& other);
  void fence(View view);
  void clear() { entries_.clear(); }

 private:
  using Entry = std::array<Epoch, 4>;  // by View
  boost::container::small_vector<Entry, 8> entries_;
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
  LocalClock local;
  RemoteKnowledge remote;

  void join(const Clock& other) {
    local.join(other.local);
    remote.join(other.remote);
  }
};

}  // namespace tmasim::check
