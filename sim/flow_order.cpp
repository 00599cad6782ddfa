#include "sim/flow_order.h"

#include <algorithm>
#include <utility>

namespace tmasim {
namespace {

struct Node {
  std::vector<std::uint32_t> successors{};
  std::vector<std::uint32_t> predecessors{};
  int entered = 0;  // times of a depth-first search, from 1
  int left = 0;
  int loop_depth = 0;  // a loop's header does not count as inside it

  [[nodiscard]] bool is_ancestor_of(const Node& other) const { return entered <= other.entered && other.left <= left; }
};

// Returns the post-order.
std::vector<std::uint32_t> search(std::vector<Node>& nodes) {
  for (Node& node : nodes) node.entered = 0;
  std::vector<std::uint32_t> order;
  std::vector<std::pair<std::uint32_t, std::size_t>> stack{{0, 0}};
  int time = nodes[0].entered = 1;
  while (!stack.empty()) {
    auto& [index, visited] = stack.back();
    if (visited == nodes[index].successors.size()) {
      nodes[index].left = ++time;
      order.push_back(index);
      stack.pop_back();
    } else if (const std::uint32_t next = nodes[index].successors[visited++]; nodes[next].entered == 0) {
      nodes[next].entered = ++time;
      stack.emplace_back(next, 0);
    }
  }
  return order;
}

// A loop's body is what reaches its header backwards without leaving the header's subtree.
void measure_loops(std::vector<Node>& nodes, const std::vector<std::uint32_t>& reachable) {
  std::vector<const Node*> counted_for(nodes.size());
  for (const std::uint32_t index : reachable) {
    const Node& header = nodes[index];
    counted_for[index] = &header;
    for (std::vector<std::uint32_t> pending = header.predecessors; !pending.empty();) {
      Node& node = nodes[pending.back()];
      const bool fresh = std::exchange(counted_for[pending.back()], &header) != &header;
      pending.pop_back();
      if (!fresh || !header.is_ancestor_of(node)) continue;
      ++node.loop_depth;
      pending.insert(pending.end(), node.predecessors.begin(), node.predecessors.end());
    }
  }
}

}  // namespace

std::vector<std::uint32_t> flow_order(const FlowGraph& graph) {
  std::vector<Node> nodes(graph.size());
  for (std::uint32_t index = 0; index < graph.size(); ++index) {
    nodes[index].successors = graph[index];
    for (const std::uint32_t successor : graph[index]) nodes[successor].predecessors.push_back(index);
  }
  measure_loops(nodes, search(nodes));
  // What the search visits first comes last in the reversed post-order.
  for (Node& node : nodes) {
    std::ranges::sort(node.successors, {},
                      [&](std::uint32_t index) { return std::pair(nodes[index].loop_depth, index); });
  }
  std::vector<std::uint32_t> order = search(nodes);
  std::ranges::reverse(order);
  return order;
}

}  // namespace tmasim
