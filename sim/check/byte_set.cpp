#include "sim/check/byte_set.h"

#include "models/memory/address_hash.h"

namespace tmasim::check {

namespace {

constexpr int kPatternBits = 12;

// A lane's bytes are aligned to their size, so they lie in one word.
boost::intrusive_ptr<LanePattern> pattern_of(const std::array<std::uint32_t, kLanes>& offsets, LaneMask lanes,
                                             Bytes bytes) {
  boost::intrusive_ptr pattern(new LanePattern);
  std::vector<Word>& words = pattern->words;
  for_each_bit(lanes, [&](int lane) {
    const std::int64_t index = offsets[lane] / Word::kBytes;
    auto word = std::ranges::find(words, index, &Word::index);
    if (word == words.end()) word = words.insert(word, {index, 0});
    word->bits |= ((std::uint64_t{1} << bytes) - 1) << offsets[lane] % Word::kBytes;
  });
  return pattern;
}

}  // namespace

LaneBytes LanePatterns::bytes_of(const op::LaneAccess& access, LaneMask lanes, ByteRange bounds) {
  const auto base = static_cast<std::uint32_t>(bounds.begin & -Word::kBytes);
  std::array<std::uint32_t, kLanes> offsets;
  const LaneIntegers& addresses = *access.addresses;
  for (int lane = 0; lane < kLanes; ++lane) offsets[lane] = static_cast<std::uint32_t>(addresses[lane]) - base;
  for_each_bit(~lanes, [&](int lane) { offsets[lane] = 0; });

  // Addresses are mostly linear in the lane's bits, so these lanes tell patterns apart.

  std::uint64_t hash = lanes + access.bytes;
  for (const int lane : {0, 1, 2, 4, 8, 16, 31}) hash = hash * 33 + offsets[lane];
  if (entries_.empty()) entries_.resize(1 << kPatternBits);
  Entry& entry = entries_[scatter(hash) >> (64 - kPatternBits)];
  if (entry.offsets != offsets || entry.lanes != lanes || entry.bytes != access.bytes) {
    entry = {offsets, lanes, access.bytes, pattern_of(offsets, lanes, access.bytes)};
  }
  return {bounds, entry.pattern};
}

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
  if (begin >= end) return empty();
  const auto own = std::span(words_).subspan(begin - first_, end - begin);
  std::ranges::transform(own, std::span(other.words_).subspan(begin - other.first_), own.begin(),
                         [](std::uint64_t bits, std::uint64_t gone) { return bits & ~gone; });
  return empty();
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
