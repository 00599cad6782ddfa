// Instructions that make one value from up to four, lane by lane: what they compute and what they cost.
#pragma once

#include <cfenv>
#include <optional>

#include "models/core/operation.h"
#include "sim/ptx/modifiers.h"

namespace tmasim::ptx {

// What an instruction's modifiers say.
struct Variant {
  Type type{};
  Type from{};   // a conversion's source
  int mode = 0;  // its meaning is the instruction's own
  int rounding = FE_TONEAREST;
  bool flush = false;     // .ftz
  bool saturate = false;  // .sat
  bool relu = false;
  bool finite = false;  // .satfinite
};

constexpr std::size_t kMostInputs = 4;
using Inputs = std::array<const Word*, kMostInputs>;
// `lanes` is 1 or kLanes. Every input is readable, used or not.
using LaneFunction = void (*)(const Variant&, const Inputs&, Word* result, int lanes);

struct Arithmetic {
  LaneFunction function = nullptr;
  std::size_t inputs = 2;
  op::Compute cost{};
  Variant variant{};

  void evaluate(const Inputs& in, Word* result, int lanes) const {
    if (variant.rounding == FE_TONEAREST) return function(variant, in, result, lanes);
    std::fesetround(variant.rounding);
    function(variant, in, result, lanes);
    std::fesetround(FE_TONEAREST);
  }
};

// Lifts a function of a variant and one to four words.
template <auto kFunction>
void each_lane(const Variant& given, const Inputs& inputs, Word* __restrict result, int lanes) {
  const Variant variant = given;
  const auto [a, b, c, d] = inputs;
  using Function = decltype(kFunction);
  for (int lane = 0; lane < lanes; ++lane) {
    if constexpr (std::is_invocable_v<Function, Variant, Word>) {
      result[lane] = kFunction(variant, a[lane]);
    } else if constexpr (std::is_invocable_v<Function, Variant, Word, Word>) {
      result[lane] = kFunction(variant, a[lane], b[lane]);
    } else if constexpr (std::is_invocable_v<Function, Variant, Word, Word, Word>) {
      result[lane] = kFunction(variant, a[lane], b[lane], c[lane]);
    } else {
      result[lane] = kFunction(variant, a[lane], b[lane], c[lane], d[lane]);
    }
  }
}

template <class... Words>
constexpr std::size_t count_inputs(Word (*)(const Variant&, Words...)) {
  return sizeof...(Words);
}

template <auto kFunction>
Arithmetic arithmetic(const Variant& variant, const op::Compute& cost) {
  return {each_lane<kFunction>, count_inputs(kFunction), cost, variant};
}

// `count` machine instructions on one pipe. `chain` is their latency, in that of a simple instruction.
constexpr op::Compute on_pipe(Pipe pipe, float count = 1, float chain = 1) {
  op::Compute cost{count, {}, chain};
  cost.by_pipe[static_cast<std::size_t>(pipe)] = count;
  return cost;
}

constexpr op::Compute& operator+=(op::Compute& total, const op::Compute& more) {
  total.instructions += more.instructions;
  for (std::size_t pipe = 0; pipe < kPipes; ++pipe) total.by_pipe[pipe] += more.by_pipe[pipe];
  total.chain += more.chain;
  return total;
}
constexpr op::Compute operator+(op::Compute total, const op::Compute& more) { return total += more; }

// Register allocation makes moves and changes of address space vanish.
constexpr op::Compute kFree{};
constexpr op::Compute kIssueOnly{1, {}, 1};
constexpr op::Compute kSimple = on_pipe(Pipe::kInteger);
constexpr op::Compute kTranscendental = on_pipe(Pipe::kSpecial, 1, 4);

// Each is empty if the name is not one of its family, and throws InputError for a bad form of one that is.
std::optional<Arithmetic> integer_instruction(Modifiers& modifiers);
std::optional<Arithmetic> bit_instruction(Modifiers& modifiers);
std::optional<Arithmetic> float_instruction(Modifiers& modifiers);

Arithmetic conversion(Modifiers& modifiers);
// The test of setp and set. It gives 1 or 0 for each element, from bit 0 up.
Arithmetic comparison(Modifiers& modifiers, Type type);

// The steps into which the decoder breaks other instructions.
namespace step {
enum class Logic : std::uint8_t { kAnd, kOr, kXor };
Arithmetic move();
Arithmetic add();
Arithmetic logic(Logic logic);
Arithmetic select();  // c ? a : b
Arithmetic shift_right();
Arithmetic pack(Type element);  // four elements, lowest first
Arithmetic product(Type type, bool high);
Arithmetic carry_of_sum(Type type);
Arithmetic borrow_of_difference(Type type);
Arithmetic sum_with_carry(bool subtracts);
}  // namespace step

}  // namespace tmasim::ptx
