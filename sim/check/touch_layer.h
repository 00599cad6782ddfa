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
    turns_.clear();
  }
  // Returns whether any of the bytes is new.
  bool add(SiteId site, const LoopValues& loops, const LaneBytes& bytes, TouchCatalog& catalog) {
    const std::size_t before = touches().count;
    if (const auto* next = listed_ != nullptr ? catalog.with(*listed_, site, bytes) : nullptr) {
      listed_ = next;
    } else {
      own().add(site, bytes);
    }
    if (touches().count == before) return false;
    if (turns_.empty() || std::memcmp(&turns_.back().loops, &loops, sizeof loops) != 0)
      turns_.push_back({static_cast<std::uint32_t>(before), loops});
    return true;
  }
  // Returns whether nothing is left.
  bool remove(const TouchLayer& newer, TouchCatalog& catalog);

  [[nodiscard]] Epoch epoch() const { return epoch_; }
  [[nodiscard]] const Touches& touches() const { return listed_ != nullptr ? listed_->touches : *own_; }
  // False is certain.
  bool may_meet(const LaneBytes& bytes, TouchCatalog& catalog) const {
    return touches().bounds.overlaps(bytes.bounds) && (listed_ == nullptr || !catalog.lie_apart(*listed_, bytes));
  }
  // Of the source with that number.
  [[nodiscard]] const LoopValues& loops_of(std::size_t source) const {
    return std::prev(std::ranges::upper_bound(turns_, source, {}, &Turn::first_source))->loops;
  }

 private:
  // The loop values of a source and of those after it.
  struct Turn {
    std::uint32_t first_source;
    LoopValues loops;
  };

  // Leaves the catalog.
  Touches& own();

  Epoch epoch_ = 0;
  const TouchCatalog::Listed* listed_ = nullptr;  // null if it holds its own
  std::unique_ptr<Touches> own_;
  Few<Turn> turns_;
};

}  // namespace tmasim::check
