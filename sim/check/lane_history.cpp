#include "sim/check/lane_history.h"

namespace tmasim::check {
namespace {

// Past this, the older half take the oldest's epoch, which can hide a race among them but never invents one.
constexpr std::size_t kMostLayers = 128;

}  // namespace

bool LaneHistory::record(const Access& access, const LaneBytes& bytes) {
  newest_ = access;
  if (layers_.empty() || layers_.back().epoch != access.stamp.epoch) start_layer(access.stamp.epoch, bytes.bounds);
  Layer& layer = layers_.back();
  layer.bounds = layer.bounds.hull(bytes.bounds);
  if (!layer.bytes.add(bytes)) return false;
  layer.sources.push_back({access.origin, bytes});
  return true;
}

void LaneHistory::start_layer(Epoch epoch, ByteRange bounds) {
  Layer fresh;
  for (std::size_t index = layers_.empty() ? 0 : layers_.size() - 1; index-- > 0;) {
    Layer& older = layers_[index];
    if (!older.bounds.overlaps(layers_.back().bounds)) continue;
    if (!older.bytes.remove(layers_.back().bytes)) continue;
    fresh = std::move(older);  // for its memory
    layers_.erase(layers_.begin() + static_cast<std::ptrdiff_t>(index));
  }
  if (layers_.size() == kMostLayers) merge_oldest_layers();
  fresh.epoch = epoch;
  fresh.bounds = bounds;
  fresh.bytes.clear();
  fresh.sources.clear();
  layers_.push_back(std::move(fresh));
}

void LaneHistory::merge_oldest_layers() {
  Layer merged;
  merged.epoch = layers_[0].epoch;
  merged.bounds = layers_[0].bounds;
  for (const Layer& layer : std::span(layers_).first(kMostLayers / 2)) {
    merged.bounds = merged.bounds.hull(layer.bounds);
    // A source may bring back bytes that newer layers hold. Those are searched first, so it does no harm.
    for (const Source& source : layer.sources) {
      if (merged.bytes.add(source.bytes)) merged.sources.push_back(source);
    }
  }
  layers_.erase(layers_.begin() + 1, layers_.begin() + kMostLayers / 2);
  layers_[0] = std::move(merged);
}

LaneHistory::Touch LaneHistory::touch_of(const Layer& layer, std::int64_t address) const {
  const ByteRange byte{address, address + 1};
  const Source& source = *std::ranges::find_if(layer.sources, [&](const Source& candidate) {
    return candidate.bytes.bounds.overlaps(byte) &&
           candidate.bytes.find([&](Word word) { return byte.bits_at(word.index); });
  });
  return {{source.origin, {newest_.stamp.slot, layer.epoch}, newest_.mode, newest_.echo}, address};
}

}  // namespace tmasim::check
