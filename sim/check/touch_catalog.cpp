#include "sim/check/touch_catalog.h"

namespace tmasim::check {
namespace {

// Addresses that follow no pattern would fill any catalog. Warps whose sets find no room keep tables.
constexpr Bytes kMostBytes = 16 * kMiB;
constexpr Bytes kStepBytes = 64;

}  // namespace

std::vector<const Touches::Source*> Touches::sources() const {
  std::vector<const Source*> all;
  for (const Touches* part = this; part != nullptr; part = part->earlier) {
    if (part->source) all.push_back(&*part->source);
  }
  std::ranges::reverse(all);
  return all;
}

template <class Change>
const TouchCatalog::Listed* TouchCatalog::take(const Step& step, Change&& change) {
  if (const auto known = steps_.find(step); known != steps_.end()) return known->second;
  if (size_ > kMostBytes) return nullptr;
  apart_.resize(1 << kPairBits);
  size_ += kStepBytes;
  Touches changed{step.from->touches.bytes, &step.from->touches};
  if (!change(changed)) return steps_[step] = step.from;
  if (changed.bytes.empty()) return steps_[step] = nothing();
  size_ += static_cast<Bytes>(sizeof(Listed) + sizeof(Touches) + sizeof(LaneWords)) + changed.bytes.footprint();
  return steps_[step] = &sets_.emplace_back(Listed{touches_.emplace_back(std::move(changed))});
}

const TouchCatalog::Listed* TouchCatalog::find_with(const Listed& set, SiteId site, const LaneBytes& bytes) {
  set.latest_bytes = bytes.identity();
  set.latest_site = site;
  return set.latest_result = take({&set, bytes.identity(), site}, [&](Touches& touches) {
           touches.source = {site, bytes};
           return touches.bytes.add(bytes);
         });
}

const TouchCatalog::Listed* TouchCatalog::without(const Listed& set, const Listed& gone) {
  if (&set == &gone) return nothing();
  return take({&set, reinterpret_cast<std::uintptr_t>(&gone), std::nullopt},
              [&](Touches& touches) { return touches.bytes.remove(gone.touches.bytes); });
}

}  // namespace tmasim::check
