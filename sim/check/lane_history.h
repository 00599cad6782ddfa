// The bytes of one CTA's shared memory that one warp's lanes have touched in one mode, by the epoch of the last touch.
#pragma once

#include "sim/check/access.h"
#include "sim/check/byte_set.h"

namespace tmasim::check {

class LaneHistory {
 public:
  struct Touch {
    Access access;
    std::int64_t address;
  };

  explicit LaneHistory(const Access& first) : newest_(first) {}

  [[nodiscard]] const Access& newest() const { return newest_; }

  // Returns whether any of the bytes is new to the access's epoch.
  bool record(const Access& access, const LaneBytes& bytes);

  // The newest touch of one of the shape's bytes after epoch `known`. Ordered history costs nothing.
  template <class Shape>
  [[nodiscard]] std::optional<Touch> find(const Shape& shape, Epoch known) const {
    for (auto layer = layers_.rbegin(); layer != layers_.rend() && layer->epoch > known; ++layer) {
      if (!layer->bounds.overlaps(shape.bounds)) continue;
      if (const auto address = layer->bytes.first_common(shape)) return touch_of(*layer, *address);
    }
    return std::nullopt;
  }

 private:
  // An access that brought bytes to a layer.
  struct Source {
    Origin origin;
    LaneBytes bytes;
  };
  // One epoch's bytes, less those that later, closed layers hold.
  struct Layer {
    Epoch epoch = 0;
    ByteRange bounds;
    ByteSet bytes;
    std::vector<Source> sources;
  };

  void start_layer(Epoch epoch, ByteRange bounds);
  void merge_oldest_layers();
  [[nodiscard]] Touch touch_of(const Layer& layer, std::int64_t address) const;

  Access newest_;
  std::vector<Layer> layers_;  // oldest first
};

}  // namespace tmasim::check
