#include "sim/check/lane_history.h"

namespace tmasim::check {
namespace {

// Past this, the older half take the oldest's epoch, which can hide a race among them but never invents one.
constexpr std::size_t kMostLayers = 128;

}  // namespace

void LaneHistory::start_layer(Epoch epoch, TouchCatalog& catalog) {
  std::optional<TouchLayer> emptied;
  for (std::size_t index = layers_.empty() ? 0 : layers_.size() - 1; index-- > 0;) {
    if (!layers_[index].remove(layers_.back(), catalog)) continue;
    emptied = std::move(layers_[index]);
    layers_.erase(layers_.nth(index));
  }
  if (layers_.size() == kMostLayers) merge_oldest_layers(catalog);
  if (emptied) {
    layers_.emplace_back(std::move(*emptied)).restart(epoch, catalog);
  } else {
    layers_.emplace_back(epoch, catalog);
  }
}

void LaneHistory::merge_oldest_layers(TouchCatalog& catalog) {
  TouchLayer& oldest = layers_.front();
  for (std::size_t index = 1; index < kMostLayers / 2; ++index) {
    // A source may bring back bytes that newer layers hold. Those are searched first, so it does no harm.
    const TouchLayer& layer = layers_[index];
    layer.touches().for_each_source([&](std::size_t number, const Touches::Source& source) {
      oldest.add(source.site, layer.loops_of(number), source.bytes, catalog);
    });
  }
  layers_.erase(layers_.nth(1), layers_.nth(kMostLayers / 2));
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
