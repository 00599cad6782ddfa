#include "sim/check/lane_history.h"

namespace tmasim::check {
namespace {

// Each new layer is compared with all the others.
constexpr std::size_t kMostLayers = 64;

}  // namespace

void LaneHistory::start_layer(Epoch epoch, TouchCatalog& catalog) {
  if (open_.epoch() != 0) {
    // The layers that are left move down over those that are emptied, whose memory is then used again.
    auto kept = closed_.begin();
    for (TouchLayer& layer : closed_) {
      if (layer.remove(open_, catalog)) continue;
      if (&layer != &*kept) std::swap(layer, *kept);
      ++kept;
    }
    if (kept == closed_.end()) {
      closed_.push_back(std::exchange(open_, {epoch, catalog}));
    } else {
      std::swap(*kept, open_);
      closed_.erase(kept + 1, closed_.end());
    }
  }
  open_.restart(epoch, catalog);
  if (closed_.size() == kMostLayers) move_to_table(catalog);
}

void LaneHistory::move_to_table(const TouchCatalog& catalog) {
  table_ = std::make_unique<TouchTable>();
  closed_.push_back(std::exchange(open_, {0, catalog}));
  for (const TouchLayer& layer : std::exchange(closed_, {})) {
    layer.for_each_source([&](SiteId site, const LoopValues& loops, const LaneBytes& bytes) {
      table_->add({layer.epoch(), site, loops}, bytes);
    });
  }
}

TouchTable::Touch LaneHistory::touch_at(const TouchLayer& layer, std::int64_t address) {
  const ByteRange byte{address, address + 1};
  std::optional<TouchTable::Touch> first;
  layer.for_each_source([&](SiteId site, const LoopValues& loops, const LaneBytes& bytes) {
    if (!first && bytes.bounds.overlaps(byte) && bytes.find([&](Word word) { return byte.bits_at(word.index); }))
      first = {layer.epoch(), site, loops};
  });
  return first.value();
}

LaneHistory::Meeting LaneHistory::meeting_at(std::int64_t address, const TouchTable::Touch& touch) const {
  Access access = newest_;
  access.origin.site = touch.site;
  access.origin.loops = touch.loops;
  access.stamp.epoch = touch.epoch;
  return {address, access};
}

}  // namespace tmasim::check
