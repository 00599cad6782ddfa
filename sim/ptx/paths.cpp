#include "sim/ptx/paths.h"

#include <algorithm>

namespace tmasim::ptx {

using enum Path::State;

bool Paths::others_can_run() const {
  return std::ranges::any_of(others_, [](const Path& path) { return path.state != kParked; });
}

void Paths::split(LaneMask lanes, std::uint32_t position) {
  current_.lanes &= ~lanes;
  if (const auto same = std::ranges::find(others_, position, &Path::position); same != others_.end()) {
    *same = {position, same->lanes | lanes};
  } else {
    others_.push_back({position, lanes});
  }
}

// Parked lanes may have been waiting for these.
void Paths::end(LaneMask lanes) {
  current_.lanes &= ~lanes;
  alive_ &= ~lanes;
  for (Path& path : others_) {
    if (path.state == kParked) path.state = kReady;
  }
}

void Paths::park() {
  current_.state = kParked;
  choose();
}

void Paths::yield_at(std::uint32_t position) {
  current_ = {position, current_.lanes, kYielded};
  choose();
}

void Paths::release(const Path& other, std::uint32_t position) {
  others_[&other - others_.data()] = {position, other.lanes};
}

void Paths::choose() {
  const auto same = std::ranges::find(others_, current_.position, &Path::position);
  if (same != others_.end() && current_.lanes != 0) {
    *same = {current_.position, same->lanes | current_.lanes};
  } else if (current_.lanes != 0) {
    others_.push_back(current_);
  }
  const auto first =
      std::ranges::min_element(others_, {}, [](const Path& path) { return std::pair(path.state, path.position); });
  if (first->state == kYielded) {
    for (Path& path : others_) {
      if (path.state == kYielded) path.state = kReady;
    }
  }
  current_ = *first;
  *first = others_.back();
  others_.pop_back();
}

}  // namespace tmasim::ptx
