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

bool ByteSet::covers(ByteRange range) const {
  for (std::int64_t index = range.begin / Word::kBytes; index * Word::kBytes < range.end; ++index) {
    if ((range.bits_at(index) & ~bits_at(index)) != 0) return false;
  }
  return true;
}

bool ByteSet::remove(const ByteSet& other) {
  const std::int64_t end = std::min(first_ + std::ssize(words_), other.first_ + std::ssize(other.words_));
  const std::int64_t begin = std::max(first_, other.first_);
  std::uint64_t removed = 0;
  for (std::int64_t index = begin; index < end; ++index) {
    const std::uint64_t common = words_[index - first_] & other.words_[index - other.first_];
    words_[index - first_] ^= common;
    removed |= common;
  }
  return removed != 0;
}

void ByteSet::reserve(ByteRange range) {
  constexpr std::int64_t kGrain = 16;  // words, so that a set which creeps along seldom grows
  const std::int64_t first = range.begin / Word::kBytes / kGrain * kGrain;
  if (words_.empty()) first_ = first;
  if (first < first_) {
    words_.insert(words_.begin(), first_ - first, 0);
    first_ = first;
  }
  const std::int64_t size = round_up(ceil_div(range.end, Word::kBytes), kGrain) - first_;
  if (size > std::ssize(words_)) words_.resize(size);
}

}  // namespace tmasim::check
