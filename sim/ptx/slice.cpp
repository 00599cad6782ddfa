// Works back from addresses, branches and the operands of operations to the arithmetic that they need.
#include <algorithm>
#include <set>

#include "sim/ptx/analysis.h"

namespace tmasim::ptx {
namespace {

bool is_strong(const Instruction& access) {
  return std::get<op::LaneAccess>(access.action).ordering != op::Ordering::kPlain;
}

bool makes_data(const Instruction& instruction) {
  const bool constant = instruction.space == StateSpace::kParameter || instruction.space == StateSpace::kConstant;
  return (instruction.loads() && !constant) || instruction.makes_unknown_values();
}

class Slicer {
 public:
  Slicer(Listing& listing, const Definitions& definitions)
      : listing_(listing), definitions_(definitions), needed_(listing.registers) {}

  std::vector<bool> run(bool all_stores) && {
    const std::vector<Word> from_data =
        propagate(listing_, [](const Instruction& each, Word inputs) { return makes_data(each) ? 1 : inputs; });
    for (Instruction& instruction : listing_.instructions) {
      instruction.needed = false;
      instruction.moves_data = false;
      if (!instruction.is_lane_local() && !instruction.is_exchange()) need(instruction);
      // Knowing a cheap value lets the checker see that two stores agree.
      const auto cheap = [&](const Value& value) { return value.is_constant() || from_data[value.reg] == 0; };
      if (instruction.stores() &&
          (all_stores || std::all_of(instruction.sources.begin() + 1, instruction.sources.end(), cheap))) {
        need_values(instruction);
      }
    }
    need_descriptors();
    while (!pending_.empty()) {
      const RegisterId reg = pending_.back();
      pending_.pop_back();
      for (const std::uint32_t index : definitions_[reg]) need_result(listing_.instructions[index]);
    }
    return std::move(needed_);
  }

 private:
  void need(RegisterId reg) {
    if (reg == kNoRegister || needed_[reg]) return;
    needed_[reg] = true;
    pending_.push_back(reg);
  }

  void need(Instruction& instruction) {
    if (std::exchange(instruction.needed, true)) return;
    need(instruction.guard);
    const std::size_t count = instruction.stores() ? 1 : instruction.sources.size();
    for (std::size_t index = 0; index < count; ++index) need(instruction.sources[index].reg);
  }

  void need_values(Instruction& access) {
    access.moves_data = true;
    for (const Value& source : access.sources) need(source.reg);
  }

  void need_stores(StateSpace space, bool strong_only) {
    if (!needed_stores_.emplace(space, strong_only).second) return;
    for (Instruction& each : listing_.instructions) {
      if (each.stores() && may_access(each, space) && (!strong_only || is_strong(each))) need_values(each);
    }
  }

  // Plain global stores are the kernel's output far more often than its control. If not, the run starts again.
  void need_result(Instruction& instruction) {
    need(instruction);
    if (!instruction.loads()) return;
    need_values(instruction);
    for (const StateSpace space : {StateSpace::kShared, StateSpace::kLocal, StateSpace::kGlobal}) {
      if (may_access(instruction, space)) need_stores(space, space == StateSpace::kGlobal);
    }
  }

  // The machine reads tensor maps that the kernel has stored.
  void need_descriptors() {
    const auto& all = listing_.instructions;
    if (std::ranges::any_of(all, does<op::MapPublish>)) {
      need_stores(StateSpace::kShared, false);
    } else if (std::ranges::any_of(all, does<op::MapRelease>) || std::ranges::any_of(all, does<op::MapReplace>)) {
      need_stores(StateSpace::kGlobal, false);
    }
  }

  Listing& listing_;
  const Definitions& definitions_;
  std::vector<bool> needed_;
  std::vector<RegisterId> pending_;
  std::set<std::pair<StateSpace, bool>> needed_stores_;
};

}  // namespace

std::vector<bool> slice(Listing& listing, const Definitions& definitions, bool all_stores) {
  return Slicer(listing, definitions).run(all_stores);
}

}  // namespace tmasim::ptx
