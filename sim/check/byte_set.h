// Sets of bytes of one CTA's shared memory, one bit a byte.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/core/operation.h"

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

  [[nodiscard]] bool overlaps(ByteRange other) const { return begin < other.end && other.begin < end; }
  [[nodiscard]] ByteRange hull(ByteRange other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
};

// The bytes that some lanes of one access touch. Like TileBytes, it offers `bounds` and `find`.
class LaneBytes {
 public:
  LaneBytes(const op::LaneAccess& access, LaneMask lanes, ByteRange range);

  [[nodiscard]] std::span<const Word> words() const { return {words_.data(), count_}; }
  // The first address among the bits that select(word) returns, if there is any.
  template <class Select>
  std::optional<std::int64_t> find(Select&& select) const {
    for (const Word& word : words()) {
      if (const std::uint64_t bits = word.bits & select(word)) return Word{word.index, bits}.first_address();
    }
    return std::nullopt;
  }

  ByteRange bounds;

 private:
  std::array<Word, kLanes> words_;
  std::size_t count_ = 0;
};

struct TileBytes {
  explicit TileBytes(const SharedTile& whole) : tile(whole), bounds{whole.lower_bound(), whole.upper_bound()} {}

  template <class Select>
  std::optional<std::int64_t> find(Select&& select) const {
    std::optional<std::int64_t> found;
    tile.any_range([&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin / Word::kBytes; index * Word::kBytes < end && !found; ++index) {
        const Word word{index, bits_between(index, begin, end)};
        if (const std::uint64_t bits = word.bits & select(word)) found = Word{index, bits}.first_address();
      }
      return found.has_value();
    });
    return found;
  }
  // The tile's bytes within a word.
  [[nodiscard]] std::uint64_t bits_at(std::int64_t index) const;

  SharedTile tile;
  ByteRange bounds;

 private:
  static std::uint64_t bits_between(std::int64_t index, std::int64_t begin, std::int64_t end) {
    const std::int64_t low = std::max<std::int64_t>(begin - index * Word::kBytes, 0);
    const std::int64_t high = std::min(end - index * Word::kBytes, Word::kBytes);
    return low >= high ? 0 : ~std::uint64_t{0} >> (Word::kBytes - (high - low)) << low;
  }
};

// Takes memory only for the span that it has held since it was cleared.
class ByteSet {
 public:
  [[nodiscard]] std::uint64_t bits_at(std::int64_t index) const {
    const auto position = static_cast<std::size_t>(index - first_);
    return position < words_.size() ? words_[position] : 0;
  }
  [[nodiscard]] bool empty() const { return occupied_ == 0; }

  // Must come before a word in that range is added.
  void reserve(ByteRange range);
  // Returns the bits that are new.
  std::uint64_t add(Word word) {
    std::uint64_t& bits = words_[word.index - first_];
    const std::uint64_t added = word.bits & ~bits;
    occupied_ += bits == 0 && added != 0 ? 1 : 0;
    bits |= added;
    return added;
  }
  template <class Shape>
  void add_all(const Shape& shape) {
    reserve(shape.bounds);
    shape.find([&](Word word) {
      add(word);
      return std::uint64_t{0};
    });
  }
  void remove(Word word) {
    if ((bits_at(word.index) & word.bits) == 0) return;
    if ((words_[word.index - first_] &= ~word.bits) == 0) --occupied_;
  }
  void clear() {
    words_.clear();
    occupied_ = 0;
  }

 private:
  std::int64_t first_ = 0;
  std::vector<std::uint64_t> words_;
  std::int64_t occupied_ = 0;  // words that are not zero
};

}  // namespace tmasim::check
