// The lines of one L2 partition that wait to be written back, oldest first. Each gets a number, by which its L2 record
// can tell whether it is still waiting; so writing one back never has to find the record.
#pragma once

#include <bit>
#include <vector>

#include "models/memory/request_batch.h"

namespace tmasim {

class DirtyLines {
 public:
  static constexpr int kNumberBits = 28;

  struct Entry {
    std::uint32_t line;
    std::uint32_t taken_and_sectors;  // the partition's count of lines when it was written, above the dirty sectors
  };

  explicit DirtyLines(std::size_t limit) : limit_(static_cast<std::uint32_t>(limit)) {}

  // Returns the line's number. Between calls to pop(), there may be at most a batch of these beyond the limit.
  std::uint32_t push(std::int64_t line, std::uint32_t taken, unsigned sectors) {
    if (ring_.empty()) ring_.resize(std::bit_ceil(limit_ + RequestBatch::kCapacity));
    at(pushed_) = {static_cast<std::uint32_t>(line), (taken & ~kWholeLine) | sectors};
    return pushed_++ & kNumberMask;
  }
  // Adds sectors to a line if it is still waiting, and returns whether it was.
  bool extend(std::uint32_t number, unsigned sectors) {
    if (((number - popped_) & kNumberMask) >= pushed_ - popped_) return false;
    at(number).taken_and_sectors |= sectors;
    return true;
  }

  // Whether the oldest line must go: there are too many, or the partition has taken in that many lines since.
  [[nodiscard]] bool due(std::uint32_t taken) {
    return pushed_ - popped_ > limit_ ||
           (pushed_ != popped_ && taken - (at(popped_).taken_and_sectors & ~kWholeLine) >= limit_);
  }
  Entry pop() { return at(popped_++); }

 private:
  static constexpr std::uint32_t kNumberMask = (1U << kNumberBits) - 1;

  Entry& at(std::uint32_t number) { return ring_[number & (ring_.size() - 1)]; }

  std::uint32_t limit_;
  std::vector<Entry> ring_;
  std::uint32_t pushed_ = 0;
  std::uint32_t popped_ = 0;
};

}  // namespace tmasim
