// Every floating-point format as a double, and back.
#pragma once

#include <cmath>

#include "sim/ptx/arithmetic.h"

namespace tmasim::ptx {

double decode_narrow(Type type, Word bits);
Word encode_narrow(const Variant& variant, double value);

inline float flushed(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

// The lowest element of `bits`.
inline double decode(Type type, Word bits, bool flush) {
  if (type.bits == 64) return std::bit_cast<double>(bits);
  if (type.bits < 32) {
    const bool subnormal_half = flush && type.format == Format::kIeee && (bits & 0x7C00) == 0;
    return decode_narrow(type, subnormal_half ? bits & 0x8000 : bits);
  }
  const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return flush ? flushed(value) : value;
}

// One element of the variant's type, rounded in the host's current mode.
inline Word encode(const Variant& variant, double value) {
  if (variant.saturate) value = value > 0 ? std::fmin(value, 1) : 0;
  if (variant.relu && value <= 0) value = 0;
  if (variant.type == kF64) return std::bit_cast<Word>(value);
  if (variant.type != kF32) return encode_narrow(variant, value);
  if (std::isnan(value)) return INT32_MAX;
  const auto rounded = static_cast<float>(value);
  return std::bit_cast<std::uint32_t>(variant.flush ? flushed(rounded) : rounded);
}

// Takes .ftz, .sat, .relu, .satfinite and a rounding of the .rn kind.
Variant take_float_modifiers(Modifiers& modifiers, Type type);
inline constexpr std::array<int, 4> kRoundings{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};

}  // namespace tmasim::ptx
