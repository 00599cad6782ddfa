// Who touches memory, how, and what must be known for the touch to be over.
#pragma once

#include "models/core/operation.h"
#include "sim/check/clock.h"

namespace tmasim::check {

// Keeps so many items within itself, which spares a short-lived cluster most of its allocations.
template <class Item, std::size_t kUsual = 1>
using Few = boost::container::small_vector<Item, kUsual>;

// From kLoad on they work through the asynchronous proxy. kSignal is an update of another CTA's mbarrier.
enum class Agent : std::uint8_t { kWarp, kSignal, kLaneCopy, kLoad, kStore, kPeerCopy, kMatrix };

struct Mode {
  Agent agent = Agent::kWarp;
  bool writes = false;
  bool strong = false;  // a reduction, an atomic or an ordered access

  bool operator==(const Mode&) const = default;
  [[nodiscard]] bool asynchronous() const { return agent >= Agent::kLoad; }
  [[nodiscard]] bool conflicts_with(Mode other) const { return (writes || other.writes) && !(strong && other.strong); }
};

struct Access {
  Origin origin;
  Stamp stamp;
  Mode mode;
  Slot echo = stamp.slot;    // where the asynchronous proxy must know it from, which differs if it needs a fence
  std::int32_t barrier = 0;  // the shared address of the mbarrier that a load or peer copy credits

  // The slot in which a later access must know this one's epoch.
  [[nodiscard]] Slot slot_for(Mode later) const { return later.asynchronous() ? echo : stamp.slot; }
};

// One execution of a statement by a warp.
struct Step {
  Origin origin;
  Stamp stamp;
};

// Keeps only the newest item of each slot, since whoever knows that knows the others. Returns the item as it is kept if
// it replaced one, and otherwise null.
template <class Items>
typename Items::value_type* keep_newest(Items& items, const typename Items::value_type& item) {
  for (auto& old : items) {
    if (old.stamp.slot == item.stamp.slot) return &(old = item);
  }
  items.push_back(item);
  return nullptr;
}

template <class Items>
const typename Items::value_type* first_unknown(const Items& items, const LocalClock& clock) {
  for (const auto& item : items) {
    if (!clock.knows(item.stamp)) return &item;
  }
  return nullptr;
}

}  // namespace tmasim::check
