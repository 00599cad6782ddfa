// The quantities that the whole simulator speaks in.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace tmasim {

// SM or core cycles. Fractional, because a shared resource may serve several requests a cycle.
using Cycles = double;
using Bytes = std::int64_t;
using GlobalAddress = std::int64_t;

constexpr Bytes kKiB = 1024;
constexpr Bytes kMiB = kKiB * kKiB;
constexpr Bytes kGiB = kKiB * kMiB;

constexpr double kFastestClockMhz = 20000;

// A place in the shared memory of one CTA of a cluster.
struct SharedAddress {
  static constexpr std::int64_t kOwnCta = INT64_MIN;
  std::int64_t offset = 0;
  std::int64_t rank = kOwnCta;
};

constexpr int kLanes = 32;
using LaneMask = std::uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};
using LaneIntegers = std::array<std::int64_t, kLanes>;

template <class Visit>
constexpr void for_each_bit(std::uint32_t mask, Visit&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

// Both take a positive divisor and round towards positive infinity.
constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}
constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) { return ceil_div(value, step) * step; }

}  // namespace tmasim
