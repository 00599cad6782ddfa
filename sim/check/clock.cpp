#include "sim/check/clock.h"

#include <cstring>

namespace tmasim::check {
namespace {

constexpr std::int32_t kFanOut = 4;

}  // namespace

bool LocalClock::covers(const LocalClock& other) const {
  for (std::uint32_t view = 0; view < other.views_; ++view) {
    for (Slot slot = 0; slot < other.slots_; ++slot) {
      if (other.at(slot, static_cast<View>(view)) > at(slot, static_cast<View>(view))) return false;
    }
  }
  return true;
}

void LocalClock::grow(Slot slots, std::uint32_t views) {
  LocalClock grown;
  grown.slots_ = std::max(slots_, (slots + kBlock - 1) / kBlock * kBlock);
  grown.views_ = std::max(views_, views);
  grown.epochs_.resize(std::size_t{grown.slots_} * grown.views_);
  grown.join(*this);
  *this = std::move(grown);
}

void LocalClock::join(const LocalClock& other) {
  if (slots_ < other.slots_ || views_ < other.views_) grow(other.slots_, other.views_);
  const Epoch* theirs = other.epochs_.data();
  Epoch* row = epochs_.data();
  const Slot slots = other.slots_;
  for (std::uint32_t views = other.views_; views > 0; --views, row += slots_) {
    for (Epoch* mine = row; mine != row + slots; mine += kBlock, theirs += kBlock) {
      // Working on a copy lets the compiler use vector operations.
      std::array<Epoch, kBlock> joined;
      for (Slot slot = 0; slot < kBlock; ++slot) joined[slot] = std::max(mine[slot], theirs[slot]);
      std::memcpy(mine, joined.data(), sizeof joined);
    }
  }
}

void LocalClock::fence(View view) {
  const auto row = static_cast<std::uint32_t>(view);
  if (row >= views_) grow(slots_, row + 1);
  std::copy_n(epochs_.data(), slots_, epochs_.data() + std::size_t{row} * slots_);
}

// A cluster's digits, least significant first, lead from the root to its node.
struct RemoteClocks::Node {
  LocalClock clock;
  std::array<Link, kFanOut> children;
};

RemoteClocks::RemoteClocks(std::int32_t cluster, const LocalClock& clock) {
  auto node = std::make_shared<Node>();
  root_ = node;
  for (; cluster != 0; cluster /= kFanOut) {
    auto child = std::make_shared<Node>();
    node->children[cluster % kFanOut] = child;
    node = std::move(child);
  }
  node->clock = clock;
}

const LocalClock& RemoteClocks::of(std::int32_t cluster) const {
  static const LocalClock kNothing;
  const Node* node = root_.get();
  for (; node != nullptr && cluster != 0; cluster /= kFanOut) node = node->children[cluster % kFanOut].get();
  return node == nullptr ? kNothing : node->clock;
}

RemoteClocks::Link RemoteClocks::joined(const Link& first, const Link& second) {
  if (first == nullptr || first == second) return second;
  if (second == nullptr) return first;
  std::array<Link, kFanOut> children;
  for (std::size_t digit = 0; digit < children.size(); ++digit) {
    children[digit] = joined(first->children[digit], second->children[digit]);
  }
  if (children == first->children && first->clock.covers(second->clock)) return first;
  if (children == second->children && second->clock.covers(first->clock)) return second;
  auto node = std::make_shared<Node>(Node{first->clock, std::move(children)});
  node->clock.join(second->clock);
  return node;
}

}  // namespace tmasim::check
