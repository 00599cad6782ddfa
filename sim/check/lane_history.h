// The bytes of one CTA's shared memory that one warp's lanes have touched in one mode, by the epoch of the last touch.
#pragma once

#include "sim/check/touch_layer.h"

namespace tmasim::check {

class LaneHistory {
 public:
  // It is empty until the access is recorded.
  LaneHistory(const Access& first, const TouchCatalog& catalog) : newest_(first), open_(0, catalog) {
    newest_.stamp.epoch = 0;
  }
  LaneHistory(LaneHistory&&) = default;

  [[nodiscard]] const Access& newest() const { return newest_; }

  // Returns whether any of the bytes is new to the access's epoch.
  bool record(const Access& access, const LaneBytes& bytes, TouchCatalog& catalog) {
    if (newest_.stamp.epoch != access.stamp.epoch) start_layer(access.stamp.epoch, catalog);
    newest_.origin = access.origin;
    newest_.stamp.epoch = access.stamp.epoch;
    return open_.add(access.origin.site, access.origin.loops, bytes, catalog);
  }

  // Whether test(layer) holds for a layer after epoch `known`, tried newest first. Ordered history costs nothing.
  template <class Test>
  bool any_layer_after(Epoch known, Test&& test) const {
    if (open_.epoch() <= known) return false;
    if (test(open_)) return true;
    for (auto layer = closed_.rbegin(); layer != closed_.rend() && layer->epoch() > known; ++layer) {
      if (test(*layer)) return true;
    }
    return false;
  }
  // The access that brought one of the layer's bytes.
  [[nodiscard]] Access access_at(const TouchLayer& layer, std::int64_t address) const;

  // How many layers of all warps' reads, and writes, there were when this warp last knew them all.
  std::int64_t known_read_layers = 0;
  std::int64_t known_write_layers = 0;

 private:
  void start_layer(Epoch epoch, TouchCatalog& catalog);
  void merge_oldest_layers(TouchCatalog& catalog);

  Access newest_;
  TouchLayer open_;
  // Oldest first. Each holds its epoch's bytes, less those that later ones hold.
  std::vector<TouchLayer> closed_;
};

}  // namespace tmasim::check
