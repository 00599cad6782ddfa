#include "sim/ptx/assembler_model.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace tmasim::ptx {
namespace {

// How many dependent instructions fit in the time that an operation takes to issue.
constexpr float kChainHiddenByOperation = 3;

bool is_product(const Instruction& instruction) { return instruction.opcode == Opcode::kMatrixMultiply; }

const op::GroupWait* as_product_wait(const Instruction& instruction) {
  const auto* wait = std::get_if<op::GroupWait>(&instruction.action);
  return wait != nullptr && wait->kind == GroupKind::kMatrix ? wait : nullptr;
}

// The instructions that can follow `starts`, up to and including those at which `stops`.
template <class Stops>
std::set<std::uint32_t> reachable(const Listing& listing, std::vector<std::uint32_t> starts, Stops stops) {
  std::set<std::uint32_t> reached;
  while (!starts.empty()) {
    const std::uint32_t index = starts.back();
    const Instruction& instruction = listing.instructions[index];
    starts.pop_back();
    if (!reached.insert(index).second || stops(instruction)) continue;
    starts.insert(starts.end(), instruction.targets.begin(), instruction.targets.end());
    if (instruction.falls_through()) starts.push_back(index + 1);
  }
  return reached;
}

// `writers` are those of one accumulator register.
bool is_bypassed(const Listing& listing, const std::vector<std::uint32_t>& writers) {
  const auto& all = listing.instructions;
  const auto is_constant = [](const Value& source) { return source.is_constant(); };
  std::vector<std::uint32_t> products;
  std::ranges::copy_if(writers, std::back_inserter(products),
                       [&](std::uint32_t index) { return is_product(all[index]); });
  const auto in_flight = reachable(listing, products, [](const Instruction& each) {
    return as_product_wait(each) != nullptr && as_product_wait(each)->pending == 0;
  });
  return std::ranges::any_of(writers, [&](std::uint32_t writer) {
    if (is_product(all[writer]) || !std::ranges::all_of(all[writer].sources, is_constant)) return false;
    const auto onward = reachable(listing, {writer}, [](const Instruction& each) {
      return is_product(each) || as_product_wait(each) != nullptr;
    });
    return std::ranges::none_of(onward, [&](std::uint32_t index) { return is_product(all[index]); }) &&
           std::ranges::any_of(onward, [&](std::uint32_t index) {
             return as_product_wait(all[index]) != nullptr && in_flight.contains(index);
           });
  });
}

template <class Visit>
void for_each_dependency(const Instruction& instruction, Visit&& visit) {
  instruction.for_each_input(visit);
  for (const RegisterId reg : instruction.timed_sources) visit(reg);
}

// The assembler interleaves independent instructions, and fills the wait for a load or a product with them.
class BlockScheduler {
 public:
  explicit BlockScheduler(const std::unordered_set<RegisterId>& accumulators) : accumulators_(accumulators) {}

  void add(Instruction& instruction) {
    Produced result{.after_load = !instruction.is_operation() && !instruction.awaits.empty()};
    for_each_dependency(instruction, [&](RegisterId reg) {
      const Produced& input = produced_[reg];
      result = {std::max(result.depth, input.depth), result.after_load || input.after_load,
                result.pinned || input.pinned || accumulators_.contains(reg)};
    });
    instruction.is_operation() ? add_operation(instruction, result) : add_arithmetic(instruction, result);
    instruction.for_each_result([&](RegisterId reg) { produced_[reg] = result; });
  }

 private:
  struct Produced {
    float depth = 0;
    bool after_load = false;
    bool pinned = false;  // it needs the result of an operation
  };

  void add_operation(Instruction& operation, Produced& result) {
    const auto* access = std::get_if<op::LaneAccess>(&operation.action);
    operation.hoistable = operation.opcode != Opcode::kAtomic && operation.loads() &&
                          access->ordering <= op::Ordering::kRelaxed && !result.after_load;
    operation.arithmetic.cost = {};
    longest_ += kChainHiddenByOperation;
    result = {longest_, operation.loads(), true};
    if (operation.loads() || is_product(operation) || does<op::Commit>(operation)) {
      next_operation_ = nullptr;
    } else if (next_operation_ == nullptr) {
      next_operation_ = &operation;
    }
  }

  void add_arithmetic(Instruction& instruction, Produced& result) {
    op::Compute& cost = instruction.arithmetic.cost;
    result.depth = (instruction.transfers_control() ? longest_ : result.depth) + cost.chain;
    cost.chain = std::max(result.depth - longest_, 0.0F);
    longest_ += cost.chain;
    result.pinned |= result.after_load || instruction.opcode == Opcode::kClock;
    const bool movable = !result.pinned && (instruction.is_lane_local() || instruction.is_exchange());
    if (movable && next_operation_ != nullptr) next_operation_->arithmetic.cost += std::exchange(cost, {});
  }

  const std::unordered_set<RegisterId>& accumulators_;
  std::unordered_map<RegisterId, Produced> produced_;
  float longest_ = 0;
  Instruction* next_operation_ = nullptr;  // the first since the latest slow one
};

}  // namespace

bool serialises_products(const Listing& listing, const Definitions& definitions) {
  std::set<RegisterId> firsts;
  for (const Instruction& instruction : listing.instructions) {
    if (is_product(instruction) && instruction.results[0] != kNoRegister) firsts.insert(instruction.results[0]);
  }
  return std::ranges::any_of(firsts, [&](RegisterId reg) { return is_bypassed(listing, definitions[reg]); });
}

// Each register that a load writes has an entry, which holds the time when the value arrives. Products share entry 0.
std::uint32_t assign_scoreboard(Listing& listing, bool serial_products) {
  std::unordered_map<RegisterId, std::uint32_t> entries{{kNoRegister, 0}};
  for (Instruction& instruction : listing.instructions) {
    if (serial_products && is_product(instruction)) instruction.signals.push_back(0);
    if (!instruction.loads()) continue;
    instruction.for_each_result(
        [&](RegisterId reg) { instruction.signals.push_back(entries.emplace(reg, entries.size()).first->second); });
  }
  for (Instruction& instruction : listing.instructions) {
    if (is_product(instruction) || as_product_wait(instruction) != nullptr) instruction.awaits.push_back(0);
    for_each_dependency(instruction, [&](RegisterId reg) {
      if (const auto entry = entries.find(reg); entry != entries.end()) instruction.awaits.push_back(entry->second);
    });
  }
  return entries.size();
}

void schedule(Listing& listing, const std::vector<Block>& blocks) {
  std::unordered_set<RegisterId> accumulators;
  for (const Instruction& instruction : listing.instructions) {
    if (is_product(instruction)) accumulators.insert(instruction.results.begin(), instruction.results.end());
  }
  for (const Block& block : blocks) {
    BlockScheduler scheduler(accumulators);
    for (std::uint32_t index = block.begin; index < block.end; ++index) scheduler.add(listing.instructions[index]);
  }
}

}  // namespace tmasim::ptx
