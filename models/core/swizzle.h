// Shared-memory swizzles. Each acts on the absolute shared address and is its own inverse.
#pragma once

#include "models/core/names.h"
#include "models/core/units.h"

namespace tmasim {

// In the order of the CUDA driver's CUtensorMapSwizzle.
enum class Swizzle : std::uint8_t { kNone, k32B, k64B, k128B, k128BAtom32B, k128BAtom32BFlip8B, k128BAtom64B };
inline constexpr auto kSwizzleNames = std::to_array<std::string_view>(
    {"none", "32B", "64B", "128B", "128B_atom_32B", "128B_atom_32B_flip_8B", "128B_atom_64B"});
constexpr Names names(Swizzle) { return kSwizzleNames; }

// The width within which bytes are permuted; 0 without a swizzle.
constexpr Bytes swizzle_span(Swizzle swizzle) {
  return swizzle == Swizzle::kNone ? 0 : Bytes{16} << std::min(static_cast<int>(swizzle), 3);
}

// The distance after which the pattern repeats.
constexpr Bytes swizzle_period(Swizzle swizzle) {
  constexpr std::array<Bytes, 7> kPeriods{128, 256, 512, 1024, 512, 512, 256};
  return kPeriods[static_cast<std::size_t>(swizzle)];
}

// What the swizzle XORs into the addresses of the 128-byte line that holds `address`.
constexpr std::int64_t swizzle_key(Swizzle swizzle, std::int64_t address) {
  const std::int64_t line = address >> 7;
  switch (swizzle) {
    case Swizzle::kNone: return 0;
    case Swizzle::k32B: return (line & 1) << 4;
    case Swizzle::k64B: return (line & 3) << 4;
    case Swizzle::k128B: return (line & 7) << 4;
    case Swizzle::k128BAtom32B: return (line & 3) << 5;
    case Swizzle::k128BAtom32BFlip8B: return (line & 3) << 5 | (line & 1) << 3;
    case Swizzle::k128BAtom64B: return (line & 1) << 6;
  }
  return 0;
}

constexpr std::int64_t swizzled(Swizzle swizzle, std::int64_t address) {
  return address ^ swizzle_key(swizzle, address);
}

}  // namespace tmasim
