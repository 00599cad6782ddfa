#include "sim/ptx/float_formats.h"

#include "models/core/small_float.h"

namespace tmasim::ptx {
namespace {

// e4m3 has no infinity and uses its top exponent, so it is held as a format with a wider exponent, scaled.
constexpr SmallFloat kWidenedE4m3{5, 3};
constexpr double kE4m3Scale = 256;
constexpr double kLargestE4m3 = 448;
constexpr Word kE4m3Nan = 0x7F;
constexpr SmallFloat kE5m2{5, 2};
constexpr SmallFloat kTf32{8, 10};
constexpr int kTf32Padding = 13;

// SmallFloat rounds to nearest by itself; the directed modes need the sign and do not overflow away from their side.
Word encode_rounded(SmallFloat format, const Variant& variant, double value) {
  if (variant.rounding != FE_TONEAREST && std::isfinite(value) && value != 0) {
    const int quantum = std::max(std::ilogb(value), format.least_exponent()) - format.mantissa_bits;
    value = std::ldexp(std::nearbyint(std::ldexp(value, -quantum)), quantum);
  }
  const bool towards_zero =
      variant.rounding != FE_TONEAREST && variant.rounding != (value > 0 ? FE_UPWARD : FE_DOWNWARD);
  const Word bits = format.encode(value);
  const bool overflows = (bits & (format.sign_bit() - 1)) == format.infinity();
  return overflows && (variant.finite || (towards_zero && std::isfinite(value))) ? bits - 1 : bits;
}

}  // namespace

double decode_narrow(Type type, Word bits) {
  switch (type.format) {
    case Format::kBfloat: return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
    case Format::kE5m2: return kE5m2.decode(bits);
    case Format::kE4m3:
      if ((bits & kE4m3Nan) == kE4m3Nan) return NAN;
      return kWidenedE4m3.decode((bits & 0x7F) | (bits & 0x80) << 1) * kE4m3Scale;
    default: return kHalf.decode(bits);
  }
}

Word encode_narrow(const Variant& variant, double value) {
  switch (variant.type.format) {
    case Format::kBfloat: return encode_rounded(kBfloat16, variant, value);
    case Format::kTf32: return encode_rounded(kTf32, variant, value) << kTf32Padding;
    case Format::kE5m2: return encode_rounded(kE5m2, variant, value);
    case Format::kE4m3:
      if (std::isnan(value)) return kE4m3Nan;
      return kWidenedE4m3.encode(std::fmin(std::abs(value), kLargestE4m3) / kE4m3Scale) |
             (std::signbit(value) ? 0x80 : 0);
    default: break;
  }
  const Word bits = encode_rounded(kHalf, variant, value);
  return variant.flush && (bits & kHalf.infinity()) == 0 ? bits & kHalf.sign_bit() : bits;
}

Variant take_float_modifiers(Modifiers& modifiers, Type type) {
  return {.type = type,
          .rounding = kRoundings[modifiers.take_one_of({"rn", "rz", "rm", "rp"}).value_or(0)],
          .flush = modifiers.take("ftz"),
          .saturate = modifiers.take("sat"),
          .relu = modifiers.take("relu"),
          .finite = modifiers.take("satfinite")};
}

}  // namespace tmasim::ptx
