// The 64-bit cache policies that createpolicy makes, and that libraries write as constants.
#pragma once

#include "models/core/operation.h"
#include "sim/ptx/types.h"

namespace tmasim::ptx {

// By EvictionHint. These are the values of CUTLASS's TMA::CacheHintSm90.
constexpr std::array<Word, 3> kCachePolicies{0x1000000000000000, 0x12F0000000000000, 0x14F0000000000000};

constexpr EvictionHint eviction_of(Word policy) {
  for (const EvictionHint hint : {EvictionHint::kFirst, EvictionHint::kLast}) {
    if (policy >> 56 == kCachePolicies[static_cast<std::size_t>(hint)] >> 56) return hint;
  }
  return EvictionHint::kNormal;
}

}  // namespace tmasim::ptx
