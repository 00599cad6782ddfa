#include "models/memory/fill.h"

#include <algorithm>
#include <cstring>

namespace tmasim {
namespace {

constexpr Bytes kWordBytes = 4;

// AVX2 multiplies twice as many words at once.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void generate_words(const Fill& fill, Bytes first, Bytes count, std::byte* into) {
  using Words [[gnu::vector_size(32)]] = std::uint32_t;
  constexpr Bytes kWidth = sizeof(Words) / kWordBytes;
  const bool random = fill.pattern == Fill::Pattern::kRandom;
  Words inputs =
      Words{0, 1, 2, 3, 4, 5, 6, 7} + (static_cast<std::uint32_t>(first) + (random ? fill.seed * 0x9E3779B9U : 0));
  for (; count > 0; count -= kWidth, inputs += kWidth, into += sizeof(Words)) {
    Words words = inputs;
    if (random) {
      // MurmurHash3's 32-bit finaliser.
      words = (words ^ words >> 16) * 0x85EBCA6BU;
      words = (words ^ words >> 13) * 0xC2B2AE35U;
      words ^= words >> 16;
    }
    if (count >= kWidth) {
      std::memcpy(into, &words, sizeof words);
    } else {
      const Words last = words;
      std::memcpy(into, &last, count * kWordBytes);
    }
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
