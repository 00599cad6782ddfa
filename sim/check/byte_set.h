// Sets of bytes of one CTA's shared memory, one bit a byte.
#pragma once

#include <optional>
#include <span>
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
  // One bit for each 4 KiB that it touches, modulo 256 KiB. Ranges that overlap have one in common.
  [[nodiscard]] std::uint64_t zones() const {
    const std::int64_t first = begin >> 12;
    const std::int64_t further = std::min<std::int64_t>(((end - 1) >> 12) - first, 63);
    return std::rotl(~std::uint64_t{0} >> (63 - further), static_cast<int>(first));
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

// Takes memory only for the blocks of 1 KiB in which it has held a byte.
class ByteSet {
 public:
  [[nodiscard]] std::uint64_t bits_at(std::int64_t index) const {
    const Block* block = find_block(index / kBlockWords);
    return block != nullptr ? (*block)[index % kBlockWords] : 0;
  }

  // The first address that both hold.
  template <class Shape>
  [[nodiscard]] std::optional<std::int64_t> first_common(const Shape& shape) const {
    return shape.find([&](Word word) { return bits_at(word.index); });
  }
  [[nodiscard]] bool meets(ByteRange range) const;
  [[nodiscard]] bool covers(ByteRange range) const;
  // The blocks in which the range lies, if it holds all their bytes.
  [[nodiscard]] std::optional<ByteRange> full_blocks(ByteRange range) const;

  // Returns whether any of the bytes is new.
  template <class Shape>
  bool add(const Shape& shape) {
    std::uint64_t added = 0;
    for_each_word(shape, [&](Word word) {
      const auto index = static_cast<std::size_t>(word.index);
      if (find_block(index / kBlockWords) == nullptr) add_block(index / kBlockWords);
      std::uint64_t& bits = blocks_[places_[index / kBlockWords] - 1][index % kBlockWords];
      added |= word.bits & ~bits;
      bits |= word.bits;
    });
    return added != 0;
  }
  // Returns whether it held any of them.
  bool remove(const ByteSet& other);
  [[nodiscard]] bool empty() const;
  [[nodiscard]] Bytes footprint() const {
    return static_cast<Bytes>(std::span(places_).size_bytes() + std::span(blocks_).size_bytes());
  }

 private:
  static constexpr std::size_t kBlockWords = 16;
  static constexpr Bytes kBlockBytes = kBlockWords * Word::kBytes;
  using Block = std::array<std::uint64_t, kBlockWords>;

  [[nodiscard]] const Block* find_block(std::size_t number) const {
    return number < places_.size() && places_[number] != 0 ? &blocks_[places_[number] - 1] : nullptr;
  }
  void add_block(std::size_t number);

  std::vector<std::uint16_t> places_;  // by a block's number, its index plus one; 0 if it has none
  std::vector<Block> blocks_;
};

}  // namespace tmasim::check
