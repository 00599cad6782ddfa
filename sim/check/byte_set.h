// Sets of bytes of one CTA's shared memory, one bit a byte.
#pragma once

#include <numeric>
#include <optional>
#include <vector>

#include "models/core/footprint.h"

namespace tmasim::check {

// Some of 64 consecutive bytes.
struct Word {
  static constexpr std::int64_t kBytes = 64;
  std::int64_t index;
  std::uint64_t bits;

  [[nodiscard]] std::int64_t first_address() const { return index * kBytes + std::countr_zero(bits); }
};

struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  // It overlaps nothing, and adds nothing to a hull.
  static constexpr ByteRange none() { return {INT64_MAX, INT64_MIN}; }

  [[nodiscard]] bool overlaps(ByteRange other) const { return begin < other.end && other.begin < end; }
  // Its bytes within a word.
  [[nodiscard]] std::uint64_t bits_at(std::int64_t index) const {
    const std::int64_t low = std::max<std::int64_t>(begin - index * Word::kBytes, 0);
    const std::int64_t high = std::min(end - index * Word::kBytes, Word::kBytes);
    return low >= high ? 0 : ~std::uint64_t{0} >> (Word::kBytes - (high - low)) << low;
  }
  [[nodiscard]] ByteRange hull(ByteRange other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
};

// Calls `visit` for each word of a LaneBytes or a TileBytes.
template <class Shape, class Visit>
void for_each_word(const Shape& shape, Visit&& visit) {
  shape.find([&](Word word) {
    visit(word);
    return std::uint64_t{0};
  });
}

struct TileBytes {
  explicit TileBytes(const SharedTile& whole) : tile(whole), bounds{whole.lower_bound(), whole.upper_bound()} {}

  template <class Select>
  std::optional<std::int64_t> find(Select&& select) const {
    std::optional<std::int64_t> found;
    tile.any_range([&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin / Word::kBytes; index * Word::kBytes < end && !found; ++index) {
        const Word word{index, ByteRange{begin, end}.bits_at(index)};
        if (const std::uint64_t bits = word.bits & select(word)) found = Word{index, bits}.first_address();
      }
      return found.has_value();
    });
    return found;
  }
  [[nodiscard]] std::uint64_t bits_at(std::int64_t index) const;

  SharedTile tile;
  ByteRange bounds;
};

// Takes memory only for the span that it has held.
class ByteSet {
 public:
  [[nodiscard]] std::uint64_t bits_at(std::int64_t index) const {
    const auto position = static_cast<std::size_t>(index - first_);
    return position < words_.size() ? words_[position] : 0;
  }

  // The first address that both hold.
  template <class Shape>
  [[nodiscard]] std::optional<std::int64_t> first_common(const Shape& shape) const {
    if (!spans(shape.bounds)) return shape.find([&](Word word) { return bits_at(word.index); });
    return shape.find([words = words_.data(), first = first_](Word word) { return words[word.index - first]; });
  }
  [[nodiscard]] bool covers(ByteRange range) const;

  // Returns whether any of the bytes is new.
  template <class Shape>
  bool add(const Shape& shape) {
    if (!spans(shape.bounds)) reserve(shape.bounds);
    std::uint64_t added = 0;
    for_each_word(shape, [&, words = words_.data(), first = first_](Word word) {
      added |= word.bits & ~words[word.index - first];
      words[word.index - first] |= word.bits;
    });
    return added != 0;
  }
  // Returns whether it held any of them.
  bool remove(const ByteSet& other);
  [[nodiscard]] bool empty() const {
    return std::reduce(words_.begin(), words_.end(), std::uint64_t{0}, std::bit_or{}) == 0;
  }
  [[nodiscard]] Bytes footprint() const { return std::ssize(words_) * static_cast<Bytes>(sizeof(std::uint64_t)); }

 private:
  [[nodiscard]] bool spans(ByteRange range) const {
    return range.begin >= first_ * Word::kBytes && range.end <= (first_ + std::ssize(words_)) * Word::kBytes;
  }
  void reserve(ByteRange range);

  std::int64_t first_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace tmasim::check
