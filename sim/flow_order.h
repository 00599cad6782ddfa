// An order of basic blocks in which diverged lanes meet again, if those that are furthest behind always run first.
#pragma once

#include <cstdint>
#include <vector>

namespace tmasim {

// Each block's successors. Block 0 is the entry.
using FlowGraph = std::vector<std::vector<std::uint32_t>>;

// The reachable blocks. Each follows all that can precede it, except by a loop's back edge, and a loop comes before its
// exits.
std::vector<std::uint32_t> flow_order(const FlowGraph& graph);

}  // namespace tmasim
