// The bytes that the lanes of one access to shared memory touch.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include "models/core/operation.h"
#include "sim/check/byte_set.h"

namespace tmasim::check {

// Its places count from the word in which an access begins.
struct LanePattern : boost::intrusive_ref_counter<LanePattern, boost::thread_unsafe_counter> {
  struct Shape {
    std::array<std::uint32_t, kLanes> offsets;  // 0 for an inactive lane
    LaneMask lanes;
    std::uint32_t bytes;  // of each
  };

  LanePattern(const Shape& of_lanes, std::uint64_t number);

  std::uint64_t serial;  // never given to another
  std::vector<Word> words;
  Shape shape;
};

// Like TileBytes, it offers `bounds` and `find`.
struct LaneBytes {
  // The first address among the bits that select(word) returns, if there is any.
  template <class Select>
  std::optional<std::int64_t> find(Select&& select) const {
    const std::int64_t first = bounds.begin / Word::kBytes;
    for (Word word : pattern->words) {
      word.index += first;
      if (const std::uint64_t bits = word.bits & select(word)) return Word{word.index, bits}.first_address();
    }
    return std::nullopt;
  }
  // Equal only for equal bytes. Every shared memory has fewer than 2^24 words.
  [[nodiscard]] std::uint64_t identity() const {
    return pattern->serial << 24 | static_cast<std::uint64_t>(bounds.begin) / Word::kBytes;
  }

  ByteRange bounds;
  boost::intrusive_ptr<const LanePattern> pattern;
};

// Warps and CTAs repeat a few patterns of addresses, so the recent ones are shared rather than made again.
class LanePatterns {
 public:
  LaneBytes bytes_of(const op::LaneAccess& access, LaneMask lanes, ByteRange bounds);

 private:
  using Place = boost::intrusive_ptr<const LanePattern>;

  const Place& add(Place& place, const LanePattern::Shape& shape);

  std::vector<Place> table_;  // by hash, and then at the next free place
  std::uint64_t made_ = 0;
};

}  // namespace tmasim::check
