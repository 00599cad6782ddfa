// Vector clocks. Within a cluster, each warp, mbarrier and queue of commit groups has a slot, whose epochs count up.
// Where an access needs a fence, its slot has an echo: a second slot, into which each such fence copies what is known
// of the first. Whoever knows an epoch of the echo knows it by a chain that has the fence on it.
#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <cstring>
#include <memory>

namespace tmasim::check {

using Slot = std::uint32_t;
using Epoch = std::uint32_t;

// Whoever knows this epoch of the slot comes after the thing that is stamped.
struct Stamp {
  Slot slot = 0;
  Epoch epoch = 0;
};

// What is known of one cluster. It takes room only for the slots that it has heard of.
class LocalClock {
 public:
  [[nodiscard]] Epoch at(Slot slot) const { return slot < epochs_.size() ? epochs_[slot] : 0; }
  [[nodiscard]] bool knows(Stamp stamp) const { return at(stamp.slot) >= stamp.epoch; }
  [[nodiscard]] bool covers(const LocalClock& other) const;

  void learn(Stamp stamp) {
    if (stamp.slot >= epochs_.size()) grow(stamp.slot + 1);
    epochs_[stamp.slot] = std::max(epochs_[stamp.slot], stamp.epoch);
  }
  void join(const LocalClock& other) {
    const std::size_t slots = other.epochs_.size();
    if (epochs_.size() < slots) grow(slots);
    Epoch* const mine = epochs_.data();
    const Epoch* const theirs = other.epochs_.data();
    for (std::size_t first = 0; first < slots; first += kBlock) {
      // Working on a copy lets the compiler use vector operations.
      std::array<Epoch, kBlock> joined;
      for (Slot slot = 0; slot < kBlock; ++slot) joined[slot] = std::max(mine[first + slot], theirs[first + slot]);
      std::memcpy(mine + first, joined.data(), sizeof joined);
    }
  }
  void clear() { epochs_.clear(); }

 private:
  static constexpr Slot kBlock = 8;  // slots that are joined at once

  void grow(std::size_t slots);

  boost::container::small_vector<Epoch, std::size_t{2} * kBlock> epochs_;  // a multiple of kBlock
};

// What is known of other clusters, through flags in global memory. It is an immutable trie, so that a copy costs
// nothing and a chain through thousands of clusters shares its history.
class RemoteClocks {
 public:
  RemoteClocks() = default;
  RemoteClocks(std::int32_t cluster, const LocalClock& clock);

  [[nodiscard]] const LocalClock& of(std::int32_t cluster) const;
  void join(const RemoteClocks& other) {
    if (other.root_ != nullptr) take_in(other.root_);
  }
  bool operator==(const RemoteClocks&) const = default;

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;
  void take_in(const Link& root);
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
};

// The first halves of releases and acquires that are made of a fence and a relaxed access. Few programs have any.
class HalfOrders {
 public:
  // By fences, for later strong writes to release.
  [[nodiscard]] const RemoteKnowledge& published() const { return halves().published; }
  // By relaxed reads, for later fences to acquire.
  [[nodiscard]] const RemoteKnowledge& observed() const { return halves().observed; }

  void add(const RemoteKnowledge& published, const RemoteKnowledge& observed);
  void join(const HalfOrders& other) {
    if (other.halves_ != nullptr && other.halves_ != halves_) add(other.halves_->published, other.halves_->observed);
  }

 private:
  struct Halves {
    RemoteKnowledge published;
    RemoteKnowledge observed;
    bool operator==(const Halves&) const = default;
  };

  [[nodiscard]] const Halves& halves() const;

  std::shared_ptr<const Halves> halves_;
};

struct Clock {
  RemoteKnowledge remote;
  HalfOrders halves;
  LocalClock local;

  void join(const Clock& other) {
    local.join(other.local);
    remote.join(other.remote);
    halves.join(other.halves);
  }
};

}  // namespace tmasim::check
