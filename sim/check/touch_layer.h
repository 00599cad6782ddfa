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
    bounds_ = ByteRange::none();
    earlier_turns_.clear();
  }
  // Returns whether any of the bytes is new.
  bool add(SiteId site, const LoopValues& loops, const LaneBytes& bytes, TouchCatalog& catalog) {
    if (const auto* next = listed_ != nullptr ? catalog.with(*listed_, site, bytes) : nullptr) {
      if (std::exchange(listed_, next) == next) return false;
      __builtin_prefetch(next);
    } else if (!own().add(site, bytes)) {
      return false;
    }
    bounds_ = bounds_.hull(bytes.bounds);
    if (sources_ > 0 && std::memcmp(&loops_, &loops, sizeof loops) != 0) earlier_turns_.push_back({sources_, loops_});
    loops_ = loops;
    ++sources_;
    return true;
  }
  // Returns whether nothing is left.
  bool remove(const TouchLayer& newer, TouchCatalog& catalog);

  [[nodiscard]] Epoch epoch() const { return epoch_; }
  [[nodiscard]] ByteRange bounds() const { return bounds_; }
  [[nodiscard]] const Touches& touches() const { return listed_ != nullptr ? listed_->touches : *own_; }
  // False is certain.
  bool may_meet(const LaneBytes& bytes, TouchCatalog& catalog) const {
    return bounds_.overlaps(bytes.bounds) && (listed_ == nullptr || !catalog.lie_apart(*listed_, bytes));
  }
  // Of the source with that number.
  [[nodiscard]] const LoopValues& loops_of(std::size_t source) const {
    const auto turn = std::ranges::upper_bound(earlier_turns_, source, {}, &Turn::end);
    return turn == earlier_turns_.end() ? loops_ : turn->loops;
  }

 private:
  // The loop values of the sources before `end`.
  struct Turn {
    std::uint32_t end;
    LoopValues loops;
  };

  // Leaves the catalog.
  Touches& own();

  Epoch epoch_ = 0;
  std::uint32_t sources_ = 0;
  ByteRange bounds_;
  const TouchCatalog::Listed* listed_ = nullptr;  // null if it holds its own
  LoopValues loops_{};                            // of the latest sources
  std::vector<Turn> earlier_turns_;
  std::unique_ptr<Touches> own_;
};

}  // namespace tmasim::check
