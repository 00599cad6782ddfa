#include "sim/check/byte_set.h"

namespace tmasim::check {

std::uint64_t TileBytes::bits_at(std::int64_t index) const {
  if (tile.solid()) return bounds.bits_at(index);
  std::uint64_t bits = 0;
  for (std::int64_t chunk = index * Word::kBytes; chunk < (index + 1) * Word::kBytes;
       chunk += SharedTile::kChunkBytes) {
    if (tile.contains(chunk)) bits |= ByteRange{chunk, chunk + SharedTile::kChunkBytes}.bits_at(index);
  }
  return bits;
}

bool ByteSet::meets(ByteRange range) const {
  for (std::int64_t number = range.begin / kBlockBytes; number * kBlockBytes < range.end; ++number) {
    const Block* block = find_block(number);
    if (block == nullptr) continue;
    for (std::int64_t word = 0; word < std::ssize(*block); ++word) {
      if ((*block)[word] != 0 && ((*block)[word] & range.bits_at(number * std::ssize(*block) + word)) != 0) return true;
    }
  }
  return false;
}

bool ByteSet::covers(ByteRange range) const {
  for (std::int64_t index = range.begin / Word::kBytes; index * Word::kBytes < range.end; ++index) {
    if ((range.bits_at(index) & ~bits_at(index)) != 0) return false;
  }
  return true;
}

std::optional<ByteRange> ByteSet::full_blocks(ByteRange range) const {
  const ByteRange whole{range.begin & -kBlockBytes, round_up(range.end, kBlockBytes)};
  for (std::int64_t address = whole.begin; address < whole.end; address += kBlockBytes) {
    const Block* block = find_block(address / kBlockBytes);
    if (block == nullptr || !std::ranges::all_of(*block, [](std::uint64_t bits) { return bits == UINT64_MAX; }))
      return std::nullopt;
  }
  return whole;
}

bool ByteSet::remove(const ByteSet& other) {
  std::uint64_t removed = 0;
  for (std::size_t number = 0; number < places_.size(); ++number) {
    const Block* gone = other.find_block(number);
    if (gone == nullptr || places_[number] == 0) continue;
    Block& block = blocks_[places_[number] - 1];
    for (std::size_t word = 0; word < kBlockWords; ++word) {
      removed |= block[word] & (*gone)[word];
      block[word] &= ~(*gone)[word];
    }
  }
  return removed != 0;
}

bool ByteSet::empty() const {
  return std::ranges::all_of(blocks_, [](const Block& block) { return block == Block{}; });
}

void ByteSet::add_block(std::size_t number) {
  if (number >= places_.size()) places_.resize(number + 1);
  blocks_.emplace_back();
  places_[number] = static_cast<std::uint16_t>(blocks_.size());
}

}  // namespace tmasim::check
