#include "sim/check/journal.h"

#include "models/memory/pages.h"

namespace tmasim::check {

Journal::Journal(Grid& grid, std::size_t capacity)
    : cluster_size_(static_cast<std::int32_t>(grid.kernel.cluster_size)), log_(grid.report.log), grid_(grid) {
  allocate(capacity);
}

void Journal::allocate(std::size_t capacity) {
  const std::size_t alignment = capacity >= kHugePageBytes ? kHugePageBytes : alignof(std::max_align_t);
  capacity_ = (capacity + alignment / 2) / alignment * alignment;
  bytes_.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, capacity_)));
  if (bytes_ == nullptr) throw std::bad_alloc();
  advise_huge_pages(bytes_.get(), capacity_);
  capacity_ -= kBytesAhead;
}

void Journal::start_turn(std::int32_t cta) {
  latest_cta_ = cta;
  const auto place = static_cast<std::uint32_t>(used_);
  if (!turns_.empty()) turns_.back().end = place;
  turns_.push_back({place, place, cta / cluster_size_});
}

void Journal::make_room(std::size_t size) {
  catch_up();
  if (size > capacity_) allocate(2 * size);
}

void Journal::finish() {
  catch_up();
  std::vector<Cluster*> open;
  open.reserve(clusters_.size());
  for (auto& [number, cluster] : clusters_) open.push_back(&cluster);
  std::ranges::sort(open, {}, &Cluster::number);
  for (Cluster* cluster : open) cluster->close();
}

// A counting sort, which costs nothing for the buckets that are not used.
std::span<const Journal::Turn> Journal::take_turns() {
  if (turns_.empty()) return {};
  turns_.back().end = static_cast<std::uint32_t>(std::exchange(used_, 0));
  latest_cta_ = Origin::kNoCta;
  used_buckets_.clear();
  for (const Turn& turn : turns_) {
    if (bucket_of(turn)++ == 0) used_buckets_.push_back(&bucket_of(turn));
  }
  std::uint32_t place = 0;
  for (std::uint32_t* bucket : used_buckets_) place += std::exchange(*bucket, place);
  if (sorted_.size() < place) sorted_.resize(place);
  for (const Turn& turn : turns_) sorted_[bucket_of(turn)++] = turn;
  for (std::uint32_t* bucket : used_buckets_) *bucket = 0;
  turns_.clear();
  return {sorted_.data(), place};
}

void Journal::replay(bool checking) {
  constexpr std::size_t kTurnsAhead = 4;
  const FindingLog::Moment present = log_.now;
  const FindingLog::Moment opening = present - static_cast<FindingLog::Moment>(used_);
  const std::span<const Turn> turns = take_turns();
  std::byte* const bytes = bytes_.get();
  Cluster* cluster = nullptr;
  for (std::size_t index = 0; index < turns.size(); ++index) {
    const Turn& turn = turns[index];
    const Turn& coming = turns[std::min(index + kTurnsAhead, turns.size() - 1)];
    for (std::uint32_t line = 0; line < kBytesAhead; line += kLineBytes)
      __builtin_prefetch(bytes + std::min(coming.begin + line, coming.end - 1));
    if (checking && (cluster == nullptr || cluster->number() != turn.cluster))
      cluster = &clusters_.try_emplace(turn.cluster, grid_, turn.cluster).first->second;
    for (std::byte* entry = bytes + turn.begin; entry != bytes + turn.end;) {
      log_.now = opening + (entry - bytes);
      entry = (*std::launder(reinterpret_cast<Replay*>(entry)))(entry, cluster);
    }
    if (cluster != nullptr && cluster->closed()) clusters_.erase(std::exchange(cluster, nullptr)->number());
  }
  log_.now = present;
}

}  // namespace tmasim::check
