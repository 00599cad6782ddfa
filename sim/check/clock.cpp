#include "sim/check/clock.h"

namespace tmasim::check {
namespace {

constexpr std::int32_t kFanOut = 4;

}  // namespace

bool LocalClock::covers(const LocalClock& other) const {
  for (Slot slot = 0; slot < other.entries_.size(); ++slot) {
    for (std::size_t view = 0; view < Entry{}.size(); ++view) {
      if (other.entries_[slot][view] > at(slot, static_cast<View>(view))) return false;
    }
  }
  return true;
}

void LocalClock::join(const LocalClock& other) {
  if (entries_.size() < other.entries_.size()) entries_.resize(other.entries_.size());
  Entry* mine = entries_.data();
  // Working on copies lets the compiler use one vector operation an entry.
  for (Entry theirs : other.entries_) {
    const Entry old = *mine;
    for (std::size_t view = 0; view < old.size(); ++view) theirs[view] = std::max(theirs[view], old[view]);
    *mine++ = theirs;
  }
}

void LocalClock::fence(View view) {
  for (Entry& entry : entries_) entry[static_cast<std::size_t>(view)] = entry[0];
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
