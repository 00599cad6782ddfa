#include "sim/trace/operators.h"

#include <fmt/core.h>

namespace tmasim::trace {

void throw_arithmetic_error(Operator op, std::int64_t left, std::int64_t right) {
  using enum Operator;
  if (op == kElement) throw ArithmeticError(fmt::format("index {} is outside a list of {} values", left, right));
  if ((op == kDivide || op == kRemainder || op == kCeilDivide) && right == 0)
    throw ArithmeticError(fmt::format("division of {} by zero", left));
  if ((op == kShiftLeft || op == kShiftRight) && (right < 0 || right > 63)) {
    throw ArithmeticError(fmt::format("a shift by {} bits; it must be from 0 to 63", right));
  }
  throw ArithmeticError(fmt::format("overflow: the result of {} and {} does not fit 64 bits", left, right));
}

}  // namespace tmasim::trace
