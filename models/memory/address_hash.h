// Spreads addresses over slices and channels. The hardware's own hashes are not public.
#pragma once

#include <cstdint>

namespace tmasim {

constexpr std::uint64_t scatter(std::uint64_t value) {
  value *= 0x9E3779B97F4A7C15ULL;
  return (value ^ value >> 32) * 0xD6E8FEB86659FD93ULL;
}

// Sixteen bits that look random along a stride, yet cover their range evenly over consecutive values, as an XOR hash
// does.
constexpr std::uint64_t spread(std::uint64_t value) {
  return (value * 0x9E3779B97F4A7C15ULL >> 48) + (scatter(value >> 11) >> 48);
}

// Maps the low 16 bits of `bits` evenly onto [0, count).
constexpr std::uint32_t pick(std::uint64_t bits, std::uint32_t count) {
  return static_cast<std::uint32_t>(bits & 0xFFFF) * count >> 16;
}

}  // namespace tmasim
