#include "models/memory/reduce.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "models/core/small_float.h"

namespace tmasim {
namespace {

template <class Integer>
std::uint64_t reduce_integer(ReduceOp op, std::uint64_t stored_bits, std::uint64_t operand_bits) {
  const auto stored = static_cast<Integer>(stored_bits);
  const auto operand = static_cast<Integer>(operand_bits);
  switch (op) {
    case ReduceOp::kAdd: return stored_bits + operand_bits;
    case ReduceOp::kMin: return stored < operand ? stored_bits : operand_bits;
    case ReduceOp::kMax: return stored > operand ? stored_bits : operand_bits;
    case ReduceOp::kInc: return stored >= operand ? 0 : stored_bits + 1;
    case ReduceOp::kDec: return stored == 0 || stored > operand ? operand_bits : stored_bits - 1;
    case ReduceOp::kAnd: return stored_bits & operand_bits;
    case ReduceOp::kOr: return stored_bits | operand_bits;
    case ReduceOp::kXor: return stored_bits ^ operand_bits;
    default: return operand_bits;
  }
}

// A number wins over a NaN, and -0 is less than +0.
template <class Float>
Float combine(ReduceOp op, Float stored, Float operand) {
  if (op == ReduceOp::kAdd) return stored + operand;
  if (std::isnan(stored) || std::isnan(operand)) return std::isnan(stored) ? operand : stored;
  const bool less = stored < operand || (stored == operand && std::signbit(stored));
  return less == (op == ReduceOp::kMin) ? stored : operand;
}

// With its mantissa lengthened, a 16-bit number is a float that is too small by a fixed power of two, which an addition
// keeps. A float has enough bits that rounding twice changes nothing. With no branch, a loop of these is vectorised.
std::uint32_t add_small(SmallFloat format, std::uint32_t left, std::uint32_t right) {
  constexpr std::uint32_t kFloatInfinity = 0x7F800000;
  const int shift = 23 - format.mantissa_bits;
  const auto widen = [&](std::uint32_t bits) {
    const std::uint32_t magnitude = bits & ~format.sign_bit();
    return std::bit_cast<float>((bits ^ magnitude) << 16 | magnitude << shift |
                                (magnitude >= format.infinity() ? kFloatInfinity : 0));
  };
  const auto sum = std::bit_cast<std::uint32_t>(widen(left) + widen(right));
  const std::uint32_t magnitude = sum & INT32_MAX;
  const std::uint32_t rounded = (magnitude + (1U << (shift - 1)) - 1 + (magnitude >> shift & 1)) >> shift;
  const std::uint32_t number = (sum >> 16 & format.sign_bit()) | std::min(rounded, format.infinity());
  return magnitude > kFloatInfinity ? format.sign_bit() - 1 : number;
}

std::uint64_t reduce_small(SmallFloat format, ReduceOp op, std::uint64_t stored, std::uint64_t operand) {
  if (op == ReduceOp::kAdd) return add_small(format, stored, operand);
  return format.encode(combine(op, format.decode(static_cast<std::uint32_t>(stored)),
                               format.decode(static_cast<std::uint32_t>(operand))));
}

std::uint64_t reduce_single(ReduceOp op, bool flushes, std::uint64_t stored, std::uint64_t operand) {
  const auto flushed = [&](float value) {
    return flushes && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
  };
  const auto input = [&](std::uint64_t bits) {
    return flushed(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  };
  const float result = flushed(combine(op, input(stored), input(operand)));
  return std::isnan(result) ? 0x7FFFFFFFU : std::bit_cast<std::uint32_t>(result);
}

std::uint64_t reduce_double(ReduceOp op, std::uint64_t stored_bits, std::uint64_t operand_bits) {
  const auto stored = std::bit_cast<double>(stored_bits);
  const auto operand = std::bit_cast<double>(operand_bits);
  if (op == ReduceOp::kAdd && std::isnan(operand)) return operand_bits;
  if (op == ReduceOp::kAdd && std::isnan(stored)) return stored_bits;
  const double result = combine(op, stored, operand);
  return std::isnan(result) ? 0xFFF8000000000000U : std::bit_cast<std::uint64_t>(result);
}

}  // namespace

std::uint64_t reduce_element(Reduction reduction, std::uint64_t stored, std::uint64_t operand) {
  const ReduceOp op = reduction.op;
  if (op == ReduceOp::kExchange) return operand;
  switch (reduction.type) {
    case ElementType::kS32: return reduce_integer<std::int32_t>(op, stored, operand);
    case ElementType::kS64: return reduce_integer<std::int64_t>(op, stored, operand);
    case ElementType::kF16: return reduce_small(kHalf, op, stored, operand);
    case ElementType::kBf16: return reduce_small(kBfloat16, op, stored, operand);
    case ElementType::kF32:
    case ElementType::kTf32: return reduce_single(op, false, stored, operand);
    case ElementType::kF32Ftz:
    case ElementType::kTf32Ftz: return reduce_single(op, true, stored, operand);
    case ElementType::kF64: return reduce_double(op, stored, operand);
    default: return reduce_integer<std::uint64_t>(op, stored, operand);
  }
}

namespace {

template <class Bits>
[[gnu::flatten]] void reduce_elements(Reduction reduction, std::byte* stored, const std::byte* operands, Bytes size) {
  const auto apply = [&](Reduction fixed) {
    for (Bytes at = 0; at < size; at += sizeof(Bits)) {
      Bits left = 0;
      Bits right = 0;
      std::memcpy(&left, stored + at, sizeof left);
      std::memcpy(&right, operands + at, sizeof right);
      left = static_cast<Bits>(reduce_element(fixed, left, right));
      std::memcpy(stored + at, &left, sizeof left);
    }
  };
  // The commonest reductions each get a loop with no choice left in it.
  using enum ElementType;
  if (reduction.op == ReduceOp::kAdd) {
    if (sizeof(Bits) == 4 && reduction.type == kF32) return apply({ReduceOp::kAdd, kF32});
    if (sizeof(Bits) == 2 && reduction.type == kF16) return apply({ReduceOp::kAdd, kF16});
    if (sizeof(Bits) == 2 && reduction.type == kBf16) return apply({ReduceOp::kAdd, kBf16});
  }
  apply(reduction);
}

}  // namespace

void reduce_bytes(Reduction reduction, ByteBlock& target, Bytes target_offset, const ByteBlock& operand,
                  Bytes operand_offset, Bytes size) {
  if (reduction.op == ReduceOp::kExchange) return target.copy_from(target_offset, operand, operand_offset, size);
  const Bytes width = bytes_of(reduction.type);
  std::byte* stored = target.data() + target_offset;
  const std::byte* operands = operand.data() + operand_offset;
  if (width == 2) {
    reduce_elements<std::uint16_t>(reduction, stored, operands, size);
  } else if (width == 4) {
    reduce_elements<std::uint32_t>(reduction, stored, operands, size);
  } else {
    reduce_elements<std::uint64_t>(reduction, stored, operands, size);
  }
  if (operand.known(operand_offset, size) && target.known(target_offset, size)) return;
  for (Bytes at = 0; at < size; at += width) {
    if (!operand.known(operand_offset + at, width) || !target.known(target_offset + at, width)) {
      target.set_known(target_offset + at, width, false);
    }
  }
}

}  // namespace tmasim
