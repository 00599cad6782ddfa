#include "sim/check/clock.h"

namespace tmasim::check {
namespace {

constexpr std::int32_t kFanOut = 4;

}  // namespace

bool LocalClock::covers(const LocalClock& other) const {
  for (Slot slot = 0; slot < other.epochs_.size(); ++slot) {
    if (other.at(slot) > at(slot)) return false;
  }
  return true;
}

void LocalClock::grow(std::size_t slots) { epochs_.resize((slots + kBlock - 1) / kBlock * kBlock); }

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

void RemoteClocks::take_in(const Link& root) { root_ = joined(root_, root); }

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

const HalfOrders::Halves& HalfOrders::halves() const {
  static const Halves kNone;
  return halves_ != nullptr ? *halves_ : kNone;
}

void HalfOrders::add(const RemoteKnowledge& published, const RemoteKnowledge& observed) {
  Halves joined = halves();
  joined.published.join(published);
  joined.observed.join(observed);
  if (joined != halves()) halves_ = std::make_shared<Halves>(std::move(joined));
}

}  // namespace tmasim::check
