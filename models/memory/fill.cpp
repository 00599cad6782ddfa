#include "models/memory/fill.h"

#include <algorithm>
#include <cstring>

namespace tmasim {
namespace {

constexpr Bytes kWordBytes = 4;

// MurmurHash3's 32-bit finaliser.
constexpr std::uint32_t scramble(std::uint32_t word) {
  word = (word ^ word >> 16) * 0x85EBCA6BU;
  word = (word ^ word >> 13) * 0xC2B2AE35U;
  return word ^ word >> 16;
}

void generate_words(const Fill& fill, Bytes first, Bytes count, std::byte* into) {
  const bool random = fill.pattern == Fill::Pattern::kRandom;
  auto input = static_cast<std::uint32_t>(first) + (random ? fill.seed * 0x9E3779B9U : 0);
  for (Bytes index = 0; index < count; ++index, ++input) {
    const std::uint32_t word = random ? scramble(input) : input;
    std::memcpy(into + index * kWordBytes, &word, kWordBytes);
  }
}

}  // namespace

void generate_fill(const Fill& fill, Bytes offset, Bytes size, std::byte* into) {
  if (fill.pattern == Fill::Pattern::kZero || fill.pattern == Fill::Pattern::kData) {
    const Bytes stored = fill.data ? std::clamp<Bytes>(std::ssize(*fill.data) - offset, 0, size) : 0;
    if (stored > 0) std::memcpy(into, fill.data->data() + offset, stored);
    std::memset(into + stored, 0, size - stored);
    return;
  }
  while (size > 0) {
    const Bytes skip = offset % kWordBytes;
    Bytes done = size / kWordBytes * kWordBytes;
    if (skip == 0 && done > 0) {
      generate_words(fill, offset / kWordBytes, done / kWordBytes, into);
    } else {
      std::array<std::byte, kWordBytes> word{};
      generate_words(fill, offset / kWordBytes, 1, word.data());
      done = std::min(size, kWordBytes - skip);
      std::memcpy(into, word.data() + skip, done);
    }
    offset += done;
    size -= done;
    into += done;
  }
}

}  // namespace tmasim
