#include "models/memory/l2_tags.h"

#include "models/memory/pages.h"

namespace tmasim {

L2Tags::L2Tags(const L2Config& config, std::int64_t lines_in_use)
    : capacity_(static_cast<std::uint32_t>(config.size / config.partitions / kLineBytes)),
      shortest_stay_(static_cast<std::uint32_t>(capacity_ * (1 - config.eviction_spread))),
      stay_step_((capacity_ - shortest_stay_) / 128),
      taken_{4 * capacity_, 4 * capacity_} {
  // More records than can be live, so that the table itself seldom pushes one out.
  const auto records = static_cast<std::uint64_t>(std::min(2 * lines_in_use + 128, config.size / kLineBytes * 5 / 4));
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
  // A large table is used at random, where small pages would cost a TLB miss for each request.
  if (space > 2 * kHugePageBytes) advise_huge_pages(start, space);
}

}  // namespace tmasim
