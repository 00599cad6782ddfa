#include "sim/flow_order.h"
#include "sim/ptx/analysis.h"

namespace tmasim::ptx {
namespace {

std::vector<Block> split_into_blocks(const std::deque<Instruction>& instructions) {
  std::vector<bool> leads(instructions.size() + 1);
  leads[0] = true;
  for (std::size_t index = 0; index < instructions.size(); ++index) {
    if (instructions[index].transfers_control()) leads[index + 1] = true;
    for (const std::uint32_t target : instructions[index].targets) leads[target] = true;
  }
  std::vector<Block> blocks;
  for (std::uint32_t index = 0; index < instructions.size(); ++index) {
    if (leads[index]) blocks.push_back({index});
    blocks.back().end = index + 1;
  }
  return blocks;
}

}  // namespace

std::vector<Block> order_blocks(const Listing& listing) {
  const std::vector<Block> blocks = split_into_blocks(listing.instructions);
  FlowGraph graph(blocks.size());
  std::vector<int> predecessors(blocks.size());
  for (std::uint32_t index = 0; index < blocks.size(); ++index) {
    const Instruction& last = listing.instructions[blocks[index].end - 1];
    for (const std::uint32_t target : last.targets)
      graph[index].push_back(std::ranges::lower_bound(blocks, target, {}, &Block::begin) - blocks.begin());
    if (last.falls_through()) graph[index].push_back(index + 1);
    for (const std::uint32_t successor : graph[index]) ++predecessors[successor];
  }
  std::vector<Block> ordered;
  for (const std::uint32_t index : flow_order(graph))
    ordered.push_back({blocks[index].begin, blocks[index].end, predecessors[index] > 1});
  return ordered;
}

}  // namespace tmasim::ptx
