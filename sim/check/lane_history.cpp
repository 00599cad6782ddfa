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
  layer.bytes.reserve(bytes.bounds);
  const std::size_t before = layer.words.size();
  for (const Word& word : bytes.words()) {
    if (const std::uint64_t added = layer.bytes.add(word)) layer.words.push_back({word.index, added});
  }
  if (layer.words.size() == before) return false;
  layer.sources.push_back({access.origin, layer.words.size()});
  return true;
}

void LaneHistory::start_layer(Epoch epoch, ByteRange bounds) {
  Layer fresh;
  for (std::size_t index = layers_.empty() ? 0 : layers_.size() - 1; index-- > 0;) {
    Layer& older = layers_[index];
    if (!older.bounds.overlaps(layers_.back().bounds)) continue;
    for (const Word& word : layers_.back().words) older.bytes.remove(word);
    if (!older.bytes.empty()) continue;
    fresh = std::move(older);  // for its memory
    layers_.erase(layers_.begin() + static_cast<std::ptrdiff_t>(index));
  }
  if (layers_.size() == kMostLayers) merge_oldest_layers();
  fresh.epoch = epoch;
  fresh.bounds = bounds;
  fresh.bytes.clear();
  fresh.words.clear();
  fresh.sources.clear();
  layers_.push_back(std::move(fresh));
}

void LaneHistory::merge_oldest_layers() {
  Layer merged;
  merged.epoch = layers_[0].epoch;
  merged.bounds = layers_[0].bounds;
  for (const Layer& layer : std::span(layers_).first(kMostLayers / 2)) {
    merged.bounds = merged.bounds.hull(layer.bounds);
    merged.bytes.reserve(layer.bounds);
    std::size_t next = 0;
    for (const Source& source : layer.sources) {
      const std::size_t before = merged.words.size();
      for (; next < source.end; ++next) {
        const auto [index, bits] = layer.words[next];
        if (const auto live = merged.bytes.add({index, bits & layer.bytes.bits_at(index)}))
          merged.words.push_back({index, live});
      }
      if (merged.words.size() > before) merged.sources.push_back({source.origin, merged.words.size()});
    }
  }
  layers_.erase(layers_.begin() + 1, layers_.begin() + kMostLayers / 2);
  layers_[0] = std::move(merged);
}

LaneHistory::Touch LaneHistory::touch_of(const Layer& layer, std::int64_t address) const {
  const auto word = std::ranges::find_if(layer.words, [&](const Word& candidate) {
    return candidate.index == address / Word::kBytes && (candidate.bits >> address % Word::kBytes & 1) != 0;
  });
  const auto position = static_cast<std::size_t>(word - layer.words.begin());
  const Source& source = *std::ranges::upper_bound(layer.sources, position, {}, &Source::end);
  return {{source.origin, {newest_.stamp.slot, layer.epoch}, newest_.mode}, address};
}

}  // namespace tmasim::check
