// The arithmetic of traces: C's operators on 64-bit signed integers, with overflow as an error.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "models/core/swizzle.h"

namespace tmasim::trace {

enum class Operator : std::uint8_t {
  // Leaves.
  kConstant,
  kVariable,
  kLaneVariable,
  kLane,
  // One operand.
  kNegate,
  kNot,
  kComplement,
  // Two operands.
  kMultiply,
  kDivide,
  kRemainder,
  kAdd,
  kSubtract,
  kShiftLeft,
  kShiftRight,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kEqual,
  kNotEqual,
  kBitAnd,
  kBitXor,
  kBitOr,
  kMin,
  kMax,
  kCeilDivide,
  kSwizzle,
  // These evaluate only the operands that they need.
  kAnd,
  kOr,
  kConditional,
  kElement,
  kBarrierIndex,  // its first operand, which must be below the second
};

// The place is added by whoever knows the statement.
struct ArithmeticError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void throw_arithmetic_error(Operator op, std::int64_t left, std::int64_t right);

// For the operators from kNegate to kSwizzle.
[[gnu::always_inline]] inline std::int64_t apply(Operator op, std::int64_t left, std::int64_t right) {
  using enum Operator;
  const auto require = [&](bool legal) {
    if (!legal) throw_arithmetic_error(op, left, right);
  };
  std::int64_t result = 0;
  switch (op) {
    case kNegate: require(left != INT64_MIN); return -left;
    case kNot: return left == 0 ? 1 : 0;
    case kComplement: return ~left;
    case kMultiply: require(!__builtin_mul_overflow(left, right, &result)); return result;
    case kAdd: require(!__builtin_add_overflow(left, right, &result)); return result;
    case kSubtract: require(!__builtin_sub_overflow(left, right, &result)); return result;
    case kDivide:
    case kRemainder:
    case kCeilDivide:
      // Stage and parity arithmetic is mostly this case, and a division costs as much as the rest of a statement.
      if (left >= 0 && right > 0 && (right & (right - 1)) == 0 && op != kCeilDivide) {
        return op == kDivide ? left >> std::countr_zero(static_cast<std::uint64_t>(right)) : left & (right - 1);
      }
      require(right != 0 && (left != INT64_MIN || right != -1));
      if (op == kRemainder) return left % right;
      return left / right + (op == kCeilDivide && left % right != 0 && (left < 0) == (right < 0) ? 1 : 0);
    case kShiftLeft: require(right >= 0 && right < 64 && (left << right) >> right == left); return left << right;
    case kShiftRight: require(right >= 0 && right < 64); return left >> right;
    case kLess: return static_cast<std::int64_t>(left < right);
    case kLessEqual: return static_cast<std::int64_t>(left <= right);
    case kGreater: return static_cast<std::int64_t>(left > right);
    case kGreaterEqual: return static_cast<std::int64_t>(left >= right);
    case kEqual: return static_cast<std::int64_t>(left == right);
    case kNotEqual: return static_cast<std::int64_t>(left != right);
    case kBitAnd: return left & right;
    case kBitXor: return left ^ right;
    case kBitOr: return left | right;
    case kMin: return std::min(left, right);
    case kMax: return std::max(left, right);
    default: return swizzled(static_cast<Swizzle>(left), right);
  }
}

}  // namespace tmasim::trace
