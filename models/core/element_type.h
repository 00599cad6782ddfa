// The element types of a tensor, and the operations that combine them.
#pragma once

#include <array>
#include <cstdint>

#include "models/core/names.h"

namespace tmasim {

// In the order of the CUDA driver's CUtensorMapDataType.
enum class ElementType : std::uint8_t {
  kU8,
  kU16,
  kU32,
  kS32,
  kU64,
  kS64,
  kF16,
  kF32,
  kF64,
  kBf16,
  kF32Ftz,
  kTf32,
  kTf32Ftz,
  kB4x16,
  kB4x16P64,
  kB6x16P32,
};
inline constexpr auto kElementTypeNames =
    std::to_array<std::string_view>({"u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f64", "bf16", "f32_ftz",
                                     "tf32", "tf32_ftz", "b4x16", "b4x16_p64", "b6x16_p32"});
constexpr Names names(ElementType) { return kElementTypeNames; }

// Bits that a value takes in global memory.
constexpr int bits_of(ElementType type) {
  constexpr std::array kBits{8, 16, 32, 32, 64, 64, 16, 32, 64, 16, 32, 32, 32, 4, 4, 6};
  return kBits[static_cast<std::size_t>(type)];
}
constexpr int bytes_of(ElementType type) { return bits_of(type) / 8; }
constexpr bool is_float(ElementType type) { return type >= ElementType::kF16 && type <= ElementType::kTf32Ftz; }
constexpr bool is_packed(ElementType type) { return type >= ElementType::kB4x16; }
// Sixteen values of these types take 16 bytes of shared memory, more than they take in global memory.
constexpr bool is_padded(ElementType type) { return type >= ElementType::kB4x16P64; }

enum class ReduceOp : std::uint8_t { kAdd, kMin, kMax, kInc, kDec, kAnd, kOr, kXor, kExchange, kCompareAndSwap };
inline constexpr auto kReduceOpNames =
    std::to_array<std::string_view>({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"});
constexpr Names names(ReduceOp) { return kReduceOpNames; }

struct Reduction {
  ReduceOp op = ReduceOp::kAdd;
  ElementType type = ElementType::kU32;
};

}  // namespace tmasim
