// A try_wait spins if, after it fails, the thread can only try it again or trap. Then the warp can sleep in the machine
// instead of polling, and a wait that never ends is seen as a deadlock.
#include <algorithm>
#include <map>
#include <set>

#include "sim/ptx/analysis.h"

namespace tmasim::ptx {
namespace {

class FailedWait {
 public:
  FailedWait(const Listing& listing, const Definitions& definitions, std::uint32_t index)
      : instructions_(listing.instructions), definitions_(definitions), wait_(instructions_[index]) {
    reach(index + 1, {{wait_.results[0], 0}});
  }

  bool spins() {
    constexpr std::size_t kMostStates = 2000;
    while (!pending_.empty()) {
      const State state = std::move(pending_.back());
      pending_.pop_back();
      if (seen_.size() > kMostStates || !follow(state.first, state.second)) return false;
    }
    return retries_ && std::ranges::all_of(wait_.sources, [&](const Value& source) { return invariant(source, 0); });
  }

 private:
  // Only truth values are followed, so that a counter in the loop adds no states.
  using Known = std::map<RegisterId, Word>;
  using State = std::pair<std::uint32_t, Known>;

  void reach(std::uint32_t index, const Known& known) {
    if (seen_.emplace(index, known).second) pending_.emplace_back(index, known);
  }

  static std::optional<Word> evaluate(const Instruction& instruction, const Known& known) {
    if (instruction.arithmetic.function == nullptr) return std::nullopt;
    std::array<Word, kMostInputs> words{};
    for (std::size_t index = 0; index < instruction.sources.size(); ++index) {
      const Value& source = instruction.sources[index];
      if (!source.is_constant() && !known.contains(source.reg)) return std::nullopt;
      words[index] = source.is_constant() ? source.constant : known.at(source.reg);
    }
    Word result = 0;
    instruction.arithmetic.evaluate({&words[0], &words[1], &words[2], &words[3]}, &result, 1);
    return result + 2 <= 3 ? std::optional(result) : std::nullopt;
  }

  static bool is_quiet(const Instruction& instruction) {
    return instruction.is_lane_local() || instruction.opcode == Opcode::kClock || does<op::Delay>(instruction) ||
           instruction.space == StateSpace::kLocal;
  }

  // False if the instruction does something that waiting could hold up.
  bool follow(std::uint32_t index, Known known) {
    const Instruction& instruction = instructions_[index];
    if (instruction.guard != kNoRegister) {
      const auto guard = known.find(instruction.guard);
      const bool skipped = guard != known.end() && ((guard->second & 1) != 0) == instruction.guard_negated;
      if (guard == known.end() || skipped) reach(index + 1, known);
      if (skipped) return true;
    }
    visited_.insert(index);
    for (const std::uint32_t target : instruction.targets) reach(target, known);
    if (instruction.transfers_control()) return instruction.opcode != Opcode::kExit;
    const bool retry = instruction.opcode == Opcode::kBarrierWait && instruction.sources == wait_.sources;
    if (!retry && !is_quiet(instruction)) return false;
    retries_ |= retry;
    const std::optional<Word> value = retry ? 0 : evaluate(instruction, known);
    instruction.for_each_result([&](RegisterId result) { known.erase(result); });
    if (value) known[instruction.results[0]] = *value;
    reach(index + 1, known);
    return true;
  }

  // Whether each retry names the same barrier and parity.
  [[nodiscard]] bool invariant(const Value& value, int depth) const {
    constexpr int kDeepest = 8;
    if (value.is_constant()) return true;
    const auto& writers = definitions_[value.reg];
    if (std::ranges::none_of(writers, [&](std::uint32_t index) { return visited_.contains(index); })) return true;
    const Instruction& writer = instructions_[writers[0]];
    return writers.size() == 1 && depth < kDeepest && writer.arithmetic.function != nullptr &&
           std::ranges::all_of(writer.sources, [&](const Value& source) { return invariant(source, depth + 1); });
  }

  const std::deque<Instruction>& instructions_;
  const Definitions& definitions_;
  const Instruction& wait_;
  std::set<State> seen_;
  std::vector<State> pending_;
  std::set<std::uint32_t> visited_;
  bool retries_ = false;
};

}  // namespace

void find_spin_loops(Listing& listing, const Definitions& definitions) {
  for (std::uint32_t index = 0; index < listing.instructions.size(); ++index) {
    Instruction& instruction = listing.instructions[index];
    if (instruction.opcode == Opcode::kBarrierWait) instruction.spins = FailedWait(listing, definitions, index).spins();
  }
}

}  // namespace tmasim::ptx
