#include "sim/check/touch_layer.h"

namespace tmasim::check {

Touches& TouchLayer::own() {
  if (listed_ != nullptr) own_ = std::make_unique<Touches>(std::exchange(listed_, nullptr)->touches.continued());
  return *own_;
}

bool TouchLayer::remove(const TouchLayer& newer, TouchCatalog& catalog) {
  if (!bounds_.overlaps(newer.bounds_)) return false;
  const bool both_listed = listed_ != nullptr && newer.listed_ != nullptr;
  if (const auto* rest = both_listed ? catalog.without(*listed_, *newer.listed_) : nullptr) {
    listed_ = rest;
    return rest == catalog.nothing();
  }
  return own().bytes.remove(newer.touches().bytes) && own_->bytes.empty();
}

}  // namespace tmasim::check
