// Compiled expressions: a pool of nodes in which constants are folded and equal variable expressions are one node.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "sim/trace/operators.h"

namespace tmasim::trace {

using NodeId = std::uint32_t;

// The buffers whose addresses went into a value, a bit for each index modulo 64.
using BufferSet = std::uint64_t;
constexpr BufferSet kAnyBuffer = ~BufferSet{0};
constexpr BufferSet buffer_bit(std::size_t index) { return BufferSet{1} << index % 64; }

struct Node {
  Operator op = Operator::kConstant;
  bool per_lane = false;
  std::uint8_t loop_depth = 0;  // of the innermost loop within which its value changes
  // Operands. kElement has its index, then the place and length of its list in NodePool::list().
  std::array<NodeId, 3> parts{};
  std::int64_t value = 0;  // a constant, or a variable's slot
  BufferSet buffers = 0;

  bool operator==(const Node&) const = default;
  [[nodiscard]] int operand_count() const;
};

class NodePool {
 public:
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] bool is_constant(NodeId id) const { return nodes_[id].op == Operator::kConstant; }
  [[nodiscard]] std::span<const NodeId> list(const Node& element) const {
    return std::span(lists_).subspan(element.parts[1], element.parts[2]);
  }

  NodeId leaf(const Node& node) { return intern(node); }
  NodeId constant(std::int64_t value, BufferSet buffers = 0);
  // Constants that cannot be combined stay a node, which fails only if it is reached.
  NodeId make(Operator op, NodeId first, NodeId second = 0, NodeId third = 0);
  // A list is stored once, however often element() indexes it.
  Node store_list(std::span<const NodeId> items);
  NodeId element(Node stored, NodeId index);

 private:
  struct Hash {
    std::size_t operator()(const Node& node) const;
  };
  static constexpr std::size_t kRecentConstants = 4093;  // a prime, since addresses are multiples of powers of two

  NodeId append(const Node& node);
  NodeId intern(const Node& node);
  void inherit(Node& node, NodeId from) const;

  std::vector<Node> nodes_{Node{}};  // node 0 is the constant 0
  std::vector<NodeId> lists_;
  std::unordered_map<Node, NodeId, Hash> ids_{{Node{}, 0}};
  // A generated trace has millions of constants, so one enters ids_ only when it becomes part of another node.
  std::vector<NodeId> recent_constants_ = std::vector<NodeId>(kRecentConstants);
};

// Evaluates nodes against one warp's variables. Throws ArithmeticError, or Fault for a barrier index.
class Evaluator {
 public:
  Evaluator(const NodePool& nodes, std::size_t slot_count) : slots(slot_count), nodes_(nodes) {}

  std::vector<std::int64_t> slots;  // a per-lane variable takes kLanes of them

  [[nodiscard]] std::int64_t value(NodeId id, int lane = 0) const {
    const Node& node = nodes_[id];
    if (node.op == Operator::kConstant) return node.value;
    return node.op == Operator::kVariable ? slots[node.value] : compute(node, lane);
  }
  // Inactive lanes are left with any value.
  void lanes(NodeId id, LaneMask mask, LaneIntegers& into) const;

  // Of a node that is no constant or plain variable.
  [[nodiscard]] std::int64_t compute(const Node& node, int lane) const;

 private:
  // Out of line, which keeps the common path free of its set-up.
  [[nodiscard, gnu::noinline]] std::int64_t compute_special(const Node& node, int lane) const;

  const NodePool& nodes_;
};

}  // namespace tmasim::trace
