// The bytes that one warp's lanes touched in one epoch, and the statements and loop turns that brought them.
#pragma once

#include "sim/check/access.h"
#include "sim/check/touch_catalog.h"

namespace tmasim::check {

class TouchLayer {
 public:
  TouchLayer(Epoch epoch, const TouchCatalog& catalog) { restart(epoch, catalog); }

  // Empties it, but keeps its memory.
  void restart(Epoch epoch, const TouchCatalog& catalog) {
    epoch_ = epoch;
    listed_ = catalog.nothing();
    sources_ = 0;
    zones_ = 0;
    earlier_turns_.clear();
  }
  // Returns whether any of the bytes is new, or nothing if the catalog has no room for them.
  std::optional<bool> add(SiteId site, const LoopValues& loops, const LaneBytes& bytes, TouchCatalog& catalog) {
    const TouchCatalog::Listed* next = catalog.with(*listed_, site, bytes);
    if (next == nullptr) return std::nullopt;
    if (std::exchange(listed_, next) == next) return false;
    __builtin_prefetch(next);
    zones_ |= bytes.bounds.zones();
    if (sources_ > 0 && std::memcmp(&loops_, &loops, sizeof loops) != 0) earlier_turns_.push_back({sources_, loops_});
    loops_ = loops;
    ++sources_;
    return true;
  }
  // Returns whether nothing is left. If the catalog has no room for the rest, it keeps all.
  bool remove(const TouchLayer& newer, TouchCatalog& catalog) {
    if ((zones_ & newer.zones_) == 0) return false;
    if (const TouchCatalog::Listed* rest = catalog.without(*listed_, *newer.listed_)) listed_ = rest;
    return listed_ == catalog.nothing();
  }

  [[nodiscard]] Epoch epoch() const { return epoch_; }
  [[nodiscard]] const Touches& touches() const { return listed_->touches; }
  [[nodiscard]] std::uint64_t zones() const { return zones_; }
  // False is certain.
  bool may_meet(const LaneBytes& bytes, TouchCatalog& catalog) const { return !catalog.lie_apart(*listed_, bytes); }
  // Calls visit(site, loops, bytes) for the accesses that brought new bytes, in their order.
  template <class Visit>
  void for_each_source(Visit&& visit) const {
    auto turn = earlier_turns_.begin();
    std::uint32_t number = 0;
    for (const Touches::Source* source : touches().sources()) {
      if (turn != earlier_turns_.end() && turn->end == number) ++turn;
      visit(source->site, turn == earlier_turns_.end() ? loops_ : turn->loops, source->bytes);
      ++number;
    }
  }

 private:
  // The loop values of the sources before `end`.
  struct Turn {
    std::uint32_t end;
    LoopValues loops;
  };

  Epoch epoch_ = 0;
  std::uint32_t sources_ = 0;
  std::uint64_t zones_ = 0;  // of all that it has held
  const TouchCatalog::Listed* listed_ = nullptr;
  LoopValues loops_{};  // of the latest sources
  std::vector<Turn> earlier_turns_;
};

}  // namespace tmasim::check
