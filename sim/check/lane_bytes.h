// The bytes that the lanes of one access to shared memory touch.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include "models/memory/lane_patterns.h"
#include "sim/check/byte_set.h"

namespace tmasim::check {

// Some lanes of a pattern. The words count from the one in which an access begins.
class LaneWords : public boost::intrusive_ref_counter<LaneWords, boost::thread_unsafe_counter> {
 public:
  LaneWords(std::uint64_t of_pattern, const LanePattern::Shape& whole, LaneMask lanes)
      : serial(of_pattern), shape(whole) {
    shape.lanes &= lanes;
  }

  // They are made on demand, since a pattern that never returns seldom needs them.
  [[nodiscard]] const std::vector<Word>& words() const {
    if (words_.empty()) make_words();
    return words_;
  }

  std::uint64_t serial;
  LanePattern::Shape shape;

 private:
  void make_words() const;

  mutable std::vector<Word> words_;
};

// Like TileBytes, it offers `bounds` and `find`.
struct LaneBytes {
  // The first address among the bits that select(word) returns, if there is any.
  template <class Select>
  std::optional<std::int64_t> find(Select&& select) const {
    const std::int64_t first = bounds.begin / Word::kBytes;
    for (Word word : lanes->words()) {
      word.index += first;
      if (const std::uint64_t bits = word.bits & select(word)) return Word{word.index, bits}.first_address();
    }
    return std::nullopt;
  }
  // Equal only for equal bytes, if no lane is left out. Every shared memory has fewer than 2^24 words.
  [[nodiscard]] std::uint64_t identity() const {
    return lanes->serial << 24 | static_cast<std::uint64_t>(bounds.begin) / Word::kBytes;
  }
  [[nodiscard]] LaneBytes without(LaneMask left_out) const {
    return left_out == 0 ? *this : LaneBytes{bounds, new LaneWords(lanes->serial, lanes->shape, ~left_out)};
  }

  ByteRange bounds;
  boost::intrusive_ptr<const LaneWords> lanes;
};

// The words of the patterns that the machine holds.
class LaneWordCache {
 public:
  const boost::intrusive_ptr<const LaneWords>& of(const LanePattern& pattern) {
    const std::size_t index = pattern.serial % LanePatterns::kMost;
    if (index >= words_.size() || words_[index] == nullptr || words_[index]->serial != pattern.serial)
      add(index, pattern);
    return words_[index];
  }

 private:
  void add(std::size_t index, const LanePattern& pattern);

  std::vector<boost::intrusive_ptr<const LaneWords>> words_;
};

}  // namespace tmasim::check
