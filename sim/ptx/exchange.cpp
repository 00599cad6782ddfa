// Instructions in which lanes read each other's registers.
#include "models/memory/reduce.h"
#include "sim/ptx/registers.h"

namespace tmasim::ptx {
namespace {

struct Outcome {
  Word value = 0;
  bool flag = false;   // the optional predicate result
  LaneMask reads = 0;  // the lanes whose values it depends on
};

class Exchange {
 public:
  Exchange(const Instruction& instruction, LaneMask lanes, const Registers& registers)
      : instruction_(instruction), lanes_(lanes), registers_(registers) {}

  [[nodiscard]] Outcome for_lane(int lane) const {
    const auto members = static_cast<LaneMask>(source(0, lane) & lanes_) | 1U << lane;
    switch (instruction_.opcode) {
      case Opcode::kElect: return {static_cast<Word>(std::countr_zero(members)), lane == std::countr_zero(members)};
      case Opcode::kShuffle: return shuffle(lane);
      case Opcode::kVote: return vote(members);
      case Opcode::kMatch: return match(lane, members);
      case Opcode::kReduce: return reduce(members);
      default: return transpose(lane);
    }
  }

 private:
  [[nodiscard]] Word source(int index, int lane) const { return registers_.at(instruction_.sources[index], lane); }
  [[nodiscard]] Word value(int lane) const { return instruction_.type.truncate(source(1, lane)); }

  [[nodiscard]] Outcome shuffle(int lane) const {
    const auto field = [](Word word) { return static_cast<int>(word & 31); };
    const int operand = field(source(2, lane));
    const int segment = field(source(3, lane) >> 8);
    const int bound = (lane & segment) | (field(source(3, lane)) & ~segment);
    const int wanted = std::array{lane - operand, lane + operand, lane ^ operand,
                                  (lane & segment) | (operand & ~segment)}[instruction_.mode];
    const bool in_range =
        static_cast<ShuffleMode>(instruction_.mode) == ShuffleMode::kUp ? wanted >= bound : wanted <= bound;
    const int from = in_range ? wanted : lane;
    return {value(from), in_range, 1U << from};
  }

  [[nodiscard]] Outcome vote(LaneMask members) const {
    LaneMask ayes = 0;
    for_each_bit(members, [&](int lane) { ayes |= static_cast<LaneMask>(value(lane) & 1) << lane; });
    if (static_cast<VoteMode>(instruction_.mode) == VoteMode::kBallot) return {ayes, false, members};
    const bool holds = std::array{ayes == members, ayes != 0, ayes == members || ayes == 0}[instruction_.mode];
    return {holds ? 1U : 0U, false, members};
  }

  // `mode` is 0 for match.all and 1 for match.any.
  [[nodiscard]] Outcome match(int lane, LaneMask members) const {
    LaneMask equal = 0;
    for_each_bit(members, [&](int other) { equal |= value(other) == value(lane) ? 1U << other : 0; });
    return {instruction_.mode == 1 || equal == members ? equal : 0, equal == members, members};
  }

  [[nodiscard]] Outcome reduce(LaneMask members) const {
    const Reduction reduction = std::get<op::LaneAccess>(instruction_.action).reduction;
    Word total = value(std::countr_zero(members));
    for_each_bit(members & (members - 1), [&](int lane) { total = reduce_element(reduction, total, value(lane)); });
    return {total, false, members};
  }

  // A lane holds two neighbouring elements of row lane / 4.
  [[nodiscard]] Outcome transpose(int lane) const {
    const int first = lane % 4 * 8 + lane / 8;
    const auto element = [&](int from) { return source(1, from) >> lane / 4 % 2 * 16 & 0xFFFF; };
    return {element(first) | element(first + 4) << 16, false, 0x11U << first};
  }

  const Instruction& instruction_;
  LaneMask lanes_;
  const Registers& registers_;
};

// Compilers use these two to tell the assembler that a value is uniform, and to pick a lane: they are in every loop.
bool exchange_at_once(const Instruction& instruction, LaneMask lanes, Registers& registers) {
  const auto& sources = instruction.sources;
  if (sources[0].reg != kNoRegister || (lanes & ~sources[0].constant) != 0) return false;
  const int first = std::countr_zero(lanes);
  if (instruction.opcode == Opcode::kElect) {
    registers.write(instruction.results[0], lanes, first);
    LaneWords elected{};
    elected[first] = 1;
    registers.write(instruction.results[1], lanes, elected);
    return true;
  }
  if (instruction.opcode != Opcode::kShuffle || instruction.results[1] != kNoRegister ||
      !registers.uniform(sources[1], lanes) || registers.unknown(sources[1], lanes).lanes != 0) {
    return false;
  }
  registers.write(instruction.results[0], lanes, registers.at(sources[1], first));
  return true;
}

}  // namespace

void exchange(const Instruction& instruction, LaneMask lanes, Registers& registers) {
  if (exchange_at_once(instruction, lanes, registers)) return;
  const Exchange exchange(instruction, lanes, registers);
  const Unknown unknown_values =
      instruction.sources.size() > 1 ? registers.unknown(instruction.sources[1], lanes) : Unknown{};
  Unknown unknown{0, unknown_values.origin};
  LaneWords values{};
  LaneWords flags{};
  for_each_bit(lanes, [&](int lane) {
    const Outcome outcome = exchange.for_lane(lane);
    values[lane] = outcome.value;
    flags[lane] = outcome.flag ? 1 : 0;
    if ((outcome.reads & unknown_values.lanes) != 0) unknown.lanes |= 1U << lane;
  });
  for (std::size_t index = 2; index < instruction.sources.size(); ++index)
    unknown |= registers.unknown(instruction.sources[index], lanes);
  registers.write(instruction.results[0], lanes, values, unknown);
  registers.write(instruction.results[1], lanes, flags, unknown);
}

}  // namespace tmasim::ptx
