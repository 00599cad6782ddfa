// Binary floating-point formats narrower than a float.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tmasim {

struct SmallFloat {
  int exponent_bits;
  int mantissa_bits;

  [[nodiscard]] constexpr std::uint32_t sign_bit() const { return 1U << (exponent_bits + mantissa_bits); }
  [[nodiscard]] constexpr std::uint32_t infinity() const { return sign_bit() - (1U << mantissa_bits); }
  [[nodiscard]] constexpr int least_exponent() const { return 2 - (1 << (exponent_bits - 1)); }

  [[nodiscard]] double decode(std::uint32_t bits) const {
    const std::uint32_t magnitude = bits & (sign_bit() - 1);
    const int steps = std::max(static_cast<int>(magnitude >> mantissa_bits) - 1, 0);
    double value = std::ldexp(magnitude - (static_cast<std::uint32_t>(steps) << mantissa_bits),
                              least_exponent() + steps - mantissa_bits);
    if (magnitude >= infinity()) value = magnitude == infinity() ? INFINITY : NAN;
    return (bits & sign_bit()) != 0 ? -value : value;
  }

  // Rounds to nearest, ties to even. A NaN becomes all ones but the sign, as on NVIDIA's GPUs.
  [[nodiscard]] std::uint32_t encode(double value) const {
    if (std::isnan(value)) return sign_bit() - 1;
    const std::uint32_t sign = std::signbit(value) ? sign_bit() : 0;
    if (std::isinf(value)) return sign | infinity();
    const int exponent = std::max(std::ilogb(value), least_exponent());
    const auto significand =
        static_cast<std::uint64_t>(std::nearbyint(std::ldexp(std::abs(value), mantissa_bits - exponent)));
    const std::uint64_t magnitude =
        (static_cast<std::uint64_t>(exponent - least_exponent()) << mantissa_bits) + significand;
    return sign | static_cast<std::uint32_t>(std::min<std::uint64_t>(magnitude, infinity()));
  }
};

constexpr SmallFloat kHalf{5, 10};
constexpr SmallFloat kBfloat16{8, 7};

}  // namespace tmasim
