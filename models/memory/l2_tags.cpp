#include "models/memory/l2_tags.h"

namespace tmasim {

L2Tags::L2Tags(const L2Config& config, std::int64_t lines_in_use)
    : capacity_(static_cast<std::uint32_t>(config.size / config.partitions / kLineBytes)),
      shortest_stay_(static_cast<std::uint32_t>(capacity_ * (1 - config.eviction_spread))),
      stay_step_((capacity_ - shortest_stay_) / 128),
      taken_{4 * capacity_, 4 * capacity_} {
  // Twice the records that can be live, so that the table itself seldom pushes one out.
  const auto records = static_cast<std::uint64_t>(2 * std::min(lines_in_use + 64, config.size / kLineBytes));
  const std::uint64_t buckets = std::bit_ceil(records) / kWays;
  bucket_bits_ = std::countr_zero(buckets);
  bucket_mask_ = buckets - 1;
  // calloc, so that a short run pays only for the pages that it touches.
  constexpr std::size_t kBucketBytes = kWays * sizeof(Line);
  std::size_t space = (buckets + 1) * kBucketBytes;
  storage_.reset(std::calloc(space, 1));
  void* start = storage_.get();
  if (start == nullptr) throw std::bad_alloc();
  lines_ = static_cast<Line*>(std::align(kBucketBytes, buckets * kBucketBytes, start, space));
}

L2Tags::Line& L2Tags::replace(Line* bucket, std::uint32_t tag) const {
  int victim = 0;
  std::uint32_t oldest = 0;
  for (int way = 0; way < kWays; ++way) {
    const std::uint32_t way_age = std::min(age(bucket[way], 0), age(bucket[way], 1));
    victim = way_age > oldest ? way : victim;
    oldest = std::max(oldest, way_age);
  }
  const auto long_ago = [&](int partition) { return (taken_[partition] - 2 * capacity_) & ~kWholeLine; };
  return bucket[victim] = {{long_ago(0), long_ago(1)}, tag, 0};
}

}  // namespace tmasim
