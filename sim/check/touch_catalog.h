// The bytes that a warp's lanes touch between two synchronisations. Every CTA and every turn of a loop builds the same
// few sets by the same steps, so each is built once and then shared, and so is what is learnt by comparing them.
#pragma once

#include <deque>
#include <unordered_map>

#include "models/memory/address_hash.h"
#include "sim/check/lane_bytes.h"

namespace tmasim::check {

struct Touches {
  // An access that brought new bytes.
  struct Source {
    SiteId site;
    LaneBytes bytes;
  };

  // In their order.
  [[nodiscard]] std::vector<const Source*> sources() const;

  ByteSet bytes{};
  const Touches* earlier = nullptr;  // the set that it was made from
  std::optional<Source> source{};    // unless that was by removing bytes
};

class TouchCatalog {
 public:
  TouchCatalog() : touches_(1), sets_{{touches_.front()}} {}

  // A set in the catalog, which never changes or moves. It is small, since each access steps from one to the next.
  struct Listed {
    const Touches& touches;
    // The latest step from it, which is most often the next too.
    mutable std::uint64_t latest_bytes = 0;
    mutable SiteId latest_site = 0;
    mutable const Listed* latest_result = nullptr;
  };

  [[nodiscard]] const Listed* nothing() const { return &sets_.front(); }
  // These two return null if the result is not listed and the catalog is full.
  const Listed* with(const Listed& set, SiteId site, const LaneBytes& bytes) {
    return set.latest_bytes == bytes.identity() && set.latest_site == site ? set.latest_result
                                                                           : find_with(set, site, bytes);
  }
  const Listed* without(const Listed& set, const Listed& gone);

  bool lie_apart(const Listed& set, const LaneBytes& bytes) {
    const Pair pair{&set, bytes.identity()};
    Pair& known = apart_[(reinterpret_cast<std::uintptr_t>(&set) * 0x9E3779B9 + pair.second) * 0x9E3779B97F4A7C15ULL >>
                         (64 - kPairBits)];
    if (known == pair) return true;
    if (set.touches.bytes.first_common(bytes)) return false;
    known = pair;
    return true;
  }

 private:
  static constexpr int kPairBits = 13;
  using Pair = std::pair<const Listed*, std::uint64_t>;
  // From a set, by an access; or, without a site, by removing another set.
  struct Step {
    const Listed* from;
    std::uint64_t by;
    std::optional<SiteId> site;

    bool operator==(const Step&) const = default;
  };
  struct StepHash {
    std::size_t operator()(const Step& step) const {
      return scatter(reinterpret_cast<std::uintptr_t>(step.from) + scatter(step.by) + step.site.value_or(0));
    }
  };

  const Listed* find_with(const Listed& set, SiteId site, const LaneBytes& bytes);
  // change(touches) returns whether it changed them.
  template <class Change>
  const Listed* take(const Step& step, Change&& change);

  std::deque<Touches> touches_;
  std::deque<Listed> sets_;
  std::unordered_map<Step, const Listed*, StepHash> steps_;
  Bytes size_ = 0;
  std::vector<Pair> apart_;  // by hash
};

}  // namespace tmasim::check
