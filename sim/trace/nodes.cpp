#include "sim/trace/nodes.h"

#include <boost/container_hash/hash.hpp>
#include <fmt/core.h>
#include <numeric>
#include <utility>

#include "models/core/finding.h"

namespace tmasim::trace {

using enum Operator;

namespace {

// One for each operator, so that the choice is made outside the loop.
template <Operator kOp>
void apply_to_lanes(LaneMask mask, LaneIntegers& left, const LaneIntegers& right) {
  if (mask != kAllLanes) return for_each_bit(mask, [&](int lane) { left[lane] = apply(kOp, left[lane], right[lane]); });
  for (int lane = 0; lane < kLanes; ++lane) left[lane] = apply(kOp, left[lane], right[lane]);
}

template <std::size_t... kIndices>
constexpr auto lane_functions(std::index_sequence<kIndices...> /*operators*/) {
  return std::array{apply_to_lanes<static_cast<Operator>(kIndices)>...};
}

}  // namespace

int Node::operand_count() const {
  if (op < kNegate) return 0;
  if (op < kMultiply || op == kElement) return 1;
  return op == kConditional ? 3 : 2;
}

std::size_t NodePool::Hash::operator()(const Node& node) const {
  std::size_t hash = boost::hash_range(node.parts.begin(), node.parts.end());
  boost::hash_combine(hash, node.value);
  boost::hash_combine(hash, node.op);
  return hash;
}

NodeId NodePool::append(const Node& node) {
  nodes_.push_back(node);
  return static_cast<NodeId>(nodes_.size() - 1);
}

NodeId NodePool::intern(const Node& node) {
  const auto [entry, fresh] = ids_.try_emplace(node);
  if (fresh) entry->second = append(node);
  return entry->second;
}

NodeId NodePool::constant(std::int64_t value, BufferSet buffers) {
  const Node node{.value = value, .buffers = buffers};
  NodeId& recent = recent_constants_[static_cast<std::uint64_t>(value) % kRecentConstants];
  if (nodes_[recent] != node) recent = append(node);
  return recent;
}

void NodePool::inherit(Node& node, NodeId from) const {
  node.per_lane |= nodes_[from].per_lane;
  node.loop_depth = std::max(node.loop_depth, nodes_[from].loop_depth);
  node.buffers |= nodes_[from].buffers;
}

NodeId NodePool::make(Operator op, NodeId first, NodeId second, NodeId third) {
  if (op == kConditional && is_constant(first)) return nodes_[first].value != 0 ? second : third;
  if ((op == kAnd || op == kOr) && is_constant(first) && (nodes_[first].value != 0) == (op == kOr))
    return constant(op == kOr ? 1 : 0);
  Node node{.op = op, .parts = {first, second, third}};
  for (const NodeId part : node.parts) inherit(node, part);
  const auto is = [&](NodeId id, std::int64_t value) { return is_constant(id) && nodes_[id].value == value; };
  if (is_constant(first) && is_constant(second) && is_constant(third)) {
    try {
      return constant(Evaluator(*this, 0).compute(node, 0), node.buffers);
    } catch (const std::exception&) {
      return intern(node);
    }
  }
  if (((op == kMultiply || op == kDivide) && is(second, 1)) || ((op == kAdd || op == kSubtract) && is(second, 0)))
    return first;
  if (op == kRemainder && is(second, 1)) return constant(0);
  for (NodeId& part : node.parts) {
    if (is_constant(part)) part = ids_.try_emplace(nodes_[part], part).first->second;
  }
  return intern(node);
}

Node NodePool::store_list(std::span<const NodeId> items) {
  Node list{.op = kElement, .parts = {0, static_cast<NodeId>(lists_.size()), static_cast<NodeId>(items.size())}};
  for (const NodeId item : items) inherit(list, item);
  lists_.insert(lists_.end(), items.begin(), items.end());
  return list;
}

NodeId NodePool::element(Node stored, NodeId index) {
  if (is_constant(index) && nodes_[index].value >= 0 && nodes_[index].value < stored.parts[2])
    return list(stored)[nodes_[index].value];
  stored.parts[0] = index;
  inherit(stored, index);
  return intern(stored);
}

std::int64_t Evaluator::compute(const Node& node, int lane) const {
  if (node.op < kNegate || node.op >= kAnd) return compute_special(node, lane);
  const std::int64_t first = value(node.parts[0], lane);
  return apply(node.op, first, value(node.parts[1], lane));
}

std::int64_t Evaluator::compute_special(const Node& node, int lane) const {
  const auto part = [&](int index) { return value(node.parts[index], lane); };
  if (node.op == kLane) return lane;
  if (node.op == kLaneVariable) return slots[node.value + lane];
  const std::int64_t first = part(0);
  switch (node.op) {
    case kAnd: return static_cast<std::int64_t>(first != 0 && part(1) != 0);
    case kOr: return static_cast<std::int64_t>(first != 0 || part(1) != 0);
    case kConditional: return part(first != 0 ? 1 : 2);
    case kElement:
      if (first < 0 || first >= node.parts[2]) throw_arithmetic_error(kElement, first, node.parts[2]);
      return value(nodes_.list(node)[first], lane);
    default:
      if (first >= 0 && first < part(1)) return first;
      throw Fault(rules::kOutOfBounds, fmt::format("index {} is outside an array of {} mbarriers", first, part(1)),
                  fmt::format("use an index from 0 to {}", part(1) - 1));
  }
}

void Evaluator::lanes(NodeId id, LaneMask mask, LaneIntegers& into) const {
  static constexpr auto kFunctions = lane_functions(std::make_index_sequence<static_cast<std::size_t>(kAnd)>());
  const Node& node = nodes_[id];
  if (!node.per_lane) {
    into.fill(value(id));
  } else if (node.op == kLane) {
    std::iota(into.begin(), into.end(), 0);
  } else if (node.op == kLaneVariable) {
    std::copy_n(&slots[node.value], kLanes, into.begin());
  } else if (node.op >= kAnd) {
    for_each_bit(mask, [&](int lane) { into[lane] = compute_special(node, lane); });
  } else {
    LaneIntegers right;
    lanes(node.parts[0], mask, into);
    lanes(node.parts[1], mask, right);
    kFunctions[static_cast<std::size_t>(node.op)](mask, into, right);
  }
}

}  // namespace tmasim::trace
