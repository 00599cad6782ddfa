#include "sim/check/lane_bytes.h"

namespace tmasim::check {

static_assert(Word::kBytes == LanePattern::kPeriod);

// A lane's bytes are aligned to their size, so they lie in one word.
LaneWords::LaneWords(const LanePattern& of_pattern, LaneMask lanes) : serial(of_pattern.serial), pattern(of_pattern) {
  const LanePattern::Shape& shape = pattern.shape;
  words.reserve(std::popcount(shape.lanes));
  for_each_bit(shape.lanes & lanes, [&](int lane) {
    const std::int64_t index = shape.offsets[lane] / Word::kBytes;
    auto word = std::ranges::find(words, index, &Word::index);
    if (word == words.end()) word = words.insert(word, {index, 0});
    word->bits |= ((std::uint64_t{1} << shape.bytes) - 1) << shape.offsets[lane] % Word::kBytes;
  });
}

void LaneWordCache::add(std::size_t index, const LanePattern& pattern) {
  if (index >= words_.size()) words_.resize(index + 1);
  words_[index] = new LaneWords(pattern, kAllLanes);
}

}  // namespace tmasim::check
