// cf's branches between the blocks of a region. The lanes that are furthest behind run first, so lanes that part meet
// again.
#include <boost/container/flat_map.hpp>

#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

// Which of the branch's successors the lane goes to.
std::size_t choice_of(const Lane& lane) {
  const Op& branch = lane.op;
  if (branch.successors.size() == 1) return 0;
  if (branch.name == "cf.cond_br") return lane.integer(0) != 0 ? 0 : 1;
  const Scalar flag = branch.operands.front().type->element;
  const std::string& cases = branch.attribute("case_values").elements;
  for (std::size_t index = 0; index < cases.size() / flag.bytes(); ++index) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &cases[index * flag.bytes()], flag.bytes());
    if (sign_extend(bits, flag.bits) == lane.integer(0)) return index + 1;
  }
  return 0;
}

ValueRefs passed_to(const Op& branch, std::size_t successor) {
  if (branch.name == "cf.cond_br") return branch.segment(successor + 1);
  if (branch.name != "cf.switch") return branch.operands;
  if (successor == 0) return branch.segment(1);
  const Integers& sizes = branch.attribute("case_operand_segments").integers;
  std::size_t first = 0;
  for (std::size_t earlier = 0; earlier + 1 < successor; ++earlier) first += sizes[earlier];
  return branch.segment(2).subspan(first, sizes[successor - 1]);
}

// Where the lanes of one execution of a region are.
class Walk {
 public:
  Walk(Thread& thread, const Region& region) : thread_(thread), region_(region), visited_(region.blocks.size()) {
    waiting_[{0, 0}] = thread.mask;
  }

  // Makes the lanes of the earliest block the active ones; null once all have returned.
  const Block* take_next() {
    if (waiting_.empty()) return nullptr;
    const auto [place, lanes] = *waiting_.begin();
    waiting_.erase(waiting_.begin());
    thread_.mask = lanes;
    return &region_.blocks[place.second];
  }

  // Lanes that ran the block on an earlier turn of a loop may still use its values. Returns those, to be put back.
  std::vector<Slot> save_values(const Block& block) {
    std::vector<Slot> saved;
    if (others_in(block) == 0) return saved;
    for (const Op& op : region_.ops_of(block)) {
      for (const ValueRef result : op.results) saved.push_back(thread_[result]);
    }
    return saved;
  }

  void restore_values(const Block& block, const std::vector<Slot>& saved) {
    if (saved.empty()) return;
    auto next = saved.begin();
    for (const Op& op : region_.ops_of(block)) {
      for (const ValueRef result : op.results) thread_[result].merge(*next++, others_in(block), visitors_of(block));
    }
  }

  // Returns whether a lane goes back, round a loop.
  bool follow(const Block& from, const Op& branch) {
    const ValueRefs condition = ValueRefs(branch.operands).first(branch.successors.size() > 1 ? 1 : 0);
    thread_.steer(condition);
    boost::container::flat_map<std::size_t, LaneMask> sides;
    if (thread_.uniform(condition)) {
      sides[choice_of(thread_.first_lane(branch))] = thread_.mask;
    } else {
      for_each_bit(thread_.mask,
                   [&](int lane) { sides[choice_of(thread_.lane(branch, lane))] |= LaneMask{1} << lane; });
    }
    bool loops = false;
    for (const auto& [side, lanes] : sides) {
      const std::uint32_t target = branch.successors[side];
      const Block& block = region_.blocks[target];
      thread_.assign(block.arguments, passed_to(branch, side), lanes, visited_[target] |= lanes);
      if (&block == &region_.blocks.back()) continue;
      waiting_[{block.rank, target}] |= lanes;
      loops = loops || block.rank <= from.rank;
    }
    // A loop's test is part of its turn, as in scf.for.
    if (!condition.empty() && !loops && !from.tests_loop) ++thread_.work.branches;
    return loops;
  }

 private:
  [[nodiscard]] LaneMask visitors_of(const Block& block) const { return visited_[&block - region_.blocks.data()]; }
  [[nodiscard]] LaneMask others_in(const Block& block) const { return visitors_of(block) & ~thread_.mask; }

  Thread& thread_;
  const Region& region_;
  std::vector<LaneMask> visited_;
  boost::container::flat_map<std::pair<std::uint32_t, std::uint32_t>, LaneMask> waiting_;  // by rank and block
};

}  // namespace

Task run_blocks(Thread& thread, const Region& region, std::size_t first) {
  const LaneMask active = thread.mask;
  Walk walk(thread, region);
  while (const Block* block = walk.take_next()) {
    const std::span<const Op> ops = region.ops_of(*block).subspan(std::exchange(first, 0));
    const std::vector<Slot> saved = walk.save_values(*block);
    co_await thread.run(ops);
    walk.restore_values(*block, saved);
    if (walk.follow(*block, ops.back()) && thread.turn()) co_await thread.issue(ops.back(), op::Delay{}, 0);
  }
  thread.mask = active;
}

void add_branch_ops(OpTable& table) { table.inert({"cf.br", "cf.cond_br", "cf.switch"}); }

}  // namespace tmasim::mlir
