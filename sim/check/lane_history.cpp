#include "sim/check/lane_history.h"

namespace tmasim::check {
namespace {

// Past this, the older half take the oldest's epoch, which can hide a race among them but never invents one.
constexpr std::size_t kMostLayers = 128;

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
    if (closed_.size() == kMostLayers) merge_oldest_layers(catalog);
  }
  open_.restart(epoch, catalog);
}

void LaneHistory::merge_oldest_layers(TouchCatalog& catalog) {
  TouchLayer& oldest = closed_.front();
  for (std::size_t index = 1; index < kMostLayers / 2; ++index) {
    // A source may bring back bytes that newer layers hold. Those are searched first, so it does no harm.
    const TouchLayer& layer = closed_[index];
    layer.touches().for_each_source([&](std::size_t number, const Touches::Source& source) {
      oldest.add(source.site, layer.loops_of(number), source.bytes, catalog);
    });
  }
  closed_.erase(closed_.begin() + 1, closed_.begin() + kMostLayers / 2);
}

Access LaneHistory::access_at(const TouchLayer& layer, std::int64_t address) const {
  const ByteRange byte{address, address + 1};
  Access access = newest_;
  access.stamp.epoch = layer.epoch();
  layer.touches().for_each_source([&](std::size_t number, const Touches::Source& source) {
    if (!source.bytes.bounds.overlaps(byte) || !source.bytes.find([&](Word word) { return byte.bits_at(word.index); }))
      return;
    access.origin.site = source.site;
    access.origin.loops = layer.loops_of(number);
  });
  return access;
}

}  // namespace tmasim::check
