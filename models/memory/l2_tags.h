// Which sectors each L2 partition holds. Eviction is oldest first: a line is present until the partition has taken in
// its capacity in newer lines. So one record serves both partitions, and nothing is searched for a victim.
#pragma once

#include <cstdlib>
#include <memory>

#include "models/memory/address_hash.h"
#include "models/memory/memory_config.h"
#include "models/memory/request_batch.h"

namespace tmasim {

class L2Tags {
 public:
  struct Line {
    // The partition's count of lines taken in when this one came, in steps of 16; its low 4 bits hold the sectors.
    std::array<std::uint32_t, 2> held;
    std::uint32_t tag;
    // In its top 28 bits: when its last fetch ends or, once it is written (the low bit), its number among the dirty
    // lines.
    std::uint32_t state;
  };

  // `lines_in_use` bounds how many distinct lines a run can touch.
  L2Tags(const L2Config& config, std::int64_t lines_in_use);

  // Where the line's record will be. The host starts to load it.
  [[nodiscard]] Line* locate(std::int64_t line) const {
    Line* bucket = bucket_of(line);
    __builtin_prefetch(bucket, 1, 0);
    return bucket;
  }

  // The line's record, or null.
  [[nodiscard]] static Line* match(Line* bucket, std::int64_t line) {
    // Without a branch for each way, whose outcome the host could not predict.
    unsigned matches = 0;
    for (int way = 0; way < kWays; ++way)
      matches |= static_cast<unsigned>(bucket[way].tag == static_cast<std::uint32_t>(line)) << way;
    return matches != 0 ? &bucket[std::countr_zero(matches)] : nullptr;
  }
  // A new record that holds nothing, in place of the bucket's oldest.
  Line& claim(Line* bucket, std::int64_t line) const {
    std::uint32_t oldest = 0;  // an age, with the way in its low bits
    for (std::uint32_t way = 0; way < kWays; ++way)
      oldest = std::max(oldest, (std::min(age(bucket[way], 0), age(bucket[way], 1)) & ~kWholeLine) | way);
    const auto long_ago = [&](int partition) { return (taken_[partition] - 2 * capacity_) & ~kWholeLine; };
    return bucket[oldest & kWholeLine] = {{long_ago(0), long_ago(1)}, static_cast<std::uint32_t>(line), 0};
  }
  Line& find(Line* bucket, std::int64_t line) const {
    Line* record = match(bucket, line);
    return record != nullptr ? *record : claim(bucket, line);
  }
  [[nodiscard]] Line& find(std::int64_t line) const { return find(bucket_of(line), line); }

  // How long a line stays, counted in newer lines; `bits` are hashed from its address.
  [[nodiscard]] std::uint32_t lifetime(std::uint64_t bits) const {
    return shortest_stay_ + static_cast<std::uint32_t>((bits & 0xFF) * stay_step_);
  }

  [[nodiscard]] unsigned sectors(const Line& line, int partition, std::uint32_t lifetime) const {
    return line.held[partition] & kWholeLine & -static_cast<unsigned>(age(line, partition) < lifetime);
  }

  // `present` is what sectors() returned.
  void add(Line& line, int partition, unsigned present, unsigned more, EvictionHint hint) {
    if (present != 0 && hint != EvictionHint::kLast) {
      line.held[partition] |= more;
      return;
    }
    // A line that goes first pushes few others out, and has only a short stay itself.
    const bool brief = hint == EvictionHint::kFirst;
    if (present == 0 && (!brief || ++brief_lines_[partition] % kBriefShare == 0)) ++taken_[partition];
    const std::uint32_t head_start = brief ? capacity_ - capacity_ / kBriefShare : 0;
    line.held[partition] = ((taken_[partition] - head_start) & ~kWholeLine) | present | more;
  }
  // The same for a line's copy in its reader's partition, which is its home half of the time. No branch depends on
  // that.
  void add_copy(Line& line, int partition, std::uint32_t lifetime, unsigned more, EvictionHint hint) {
    const unsigned present = sectors(line, partition, lifetime);
    if (hint != EvictionHint::kNormal) return add(line, partition, present, more, hint);
    const auto absent = static_cast<std::uint32_t>(present == 0);
    taken_[partition] += absent;
    line.held[partition] = (line.held[partition] & (absent - 1)) | (taken_[partition] & ~kWholeLine & -absent) | more;
  }
  static void drop(Line& line, int partition, unsigned sectors) { line.held[partition] &= ~sectors; }

  [[nodiscard]] std::uint32_t taken(int partition) const { return taken_[partition]; }
  [[nodiscard]] std::uint32_t capacity() const { return capacity_; }

 private:
  static constexpr int kWays = 4;
  static constexpr std::uint32_t kBriefShare = 4;

  [[nodiscard]] std::uint32_t age(const Line& line, int partition) const {
    return taken_[partition] - (line.held[partition] & ~kWholeLine);
  }
  [[nodiscard]] Line* bucket_of(std::int64_t line) const {
    // Neighbouring lines fill the table evenly, so a contiguous range never collides with itself.
    const auto index = static_cast<std::uint64_t>(line);
    return lines_ +
           ((index + ((index >> bucket_bits_) * 0x9E3779B97F4A7C15ULL >> (64 - bucket_bits_))) & bucket_mask_) * kWays;
  }

  std::uint32_t capacity_;  // lines in one partition
  std::uint32_t shortest_stay_;
  std::uint32_t stay_step_;
  std::array<std::uint32_t, 2> taken_;
  std::array<std::uint32_t, 2> brief_lines_{};
  int bucket_bits_;
  std::uint64_t bucket_mask_;
  std::unique_ptr<void, decltype(&std::free)> storage_{nullptr, &std::free};
  Line* lines_;
};

}  // namespace tmasim
