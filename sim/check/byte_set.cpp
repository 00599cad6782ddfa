#include "sim/check/byte_set.h"

namespace tmasim::check {

// A lane's bytes are aligned to their size, so they lie in one word.
LaneBytes::LaneBytes(const op::LaneAccess& access, LaneMask lanes, ByteRange range) : bounds(range) {
  const std::uint64_t one_lane = (std::uint64_t{1} << access.bytes) - 1;
  std::size_t count = 0;
  Word word{-1, 0};
  for_each_bit(lanes, [&](int lane) {
    const auto address = static_cast<std::uint64_t>((*access.addresses)[lane]);
    const auto index = static_cast<std::int64_t>(address / Word::kBytes);
    const bool same = index == word.index;
    word = {index, (same ? word.bits : 0) | one_lane << address % Word::kBytes};
    count += same ? 0 : 1;
    words_[count - 1] = word;
  });
  count_ = count;
}

std::uint64_t TileBytes::bits_at(std::int64_t index) const {
  if (tile.solid()) return bits_between(index, bounds.begin, bounds.end);
  std::uint64_t bits = 0;
  for (std::int64_t chunk = index * Word::kBytes; chunk < (index + 1) * Word::kBytes;
       chunk += SharedTile::kChunkBytes) {
    if (tile.contains(chunk)) bits |= bits_between(index, chunk, chunk + SharedTile::kChunkBytes);
  }
  return bits;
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
