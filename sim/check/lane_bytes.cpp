#include "sim/check/lane_bytes.h"

namespace tmasim::check {

static_assert(Word::kBytes == LanePattern::kPeriod);

// A lane's bytes are aligned to their size, so they lie in one word.
void LaneWords::make_words() const {
  words_.reserve(std::popcount(shape.lanes));
  // By a word's index, where one like it was put. If two collide, a word is listed twice, which does no harm.
  std::array<std::uint8_t, 251> places{};
  for_each_bit(shape.lanes, [&](int lane) {
    const std::uint32_t index = shape.offsets[lane] / Word::kBytes;
    std::uint8_t& place = places[index % places.size()];
    if (place >= words_.size() || words_[place].index != index) {
      place = static_cast<std::uint8_t>(words_.size());
      words_.push_back({index, 0});
    }
    words_[place].bits |= ((std::uint64_t{1} << shape.bytes) - 1) << shape.offsets[lane] % Word::kBytes;
  });
}

void LaneWordCache::add(std::size_t index, const LanePattern& pattern) {
  if (index >= words_.size()) words_.resize(index + 1);
  words_[index] = new LaneWords(pattern.serial, pattern.shape, kAllLanes);
}

}  // namespace tmasim::check
