#include "sim/check/journal.h"

namespace tmasim::check {

Journal::Journal(Grid& grid, std::size_t capacity)
    : bytes_(std::make_unique_for_overwrite<std::byte[]>(capacity)),
      capacity_(capacity),
      cluster_size_(static_cast<std::int32_t>(grid.kernel.cluster_size)),
      log_(grid.report.log),
      grid_(grid),
      turns_(1) {}

Journal::~Journal() { empty(false); }

void Journal::start_turn(std::int32_t cta) {
  latest_cta_ = cta;
  const std::int32_t cluster = cluster_of(cta);
  Queue& queue = queue_of(cluster);
  const auto turn = static_cast<std::uint32_t>(turns_.size());
  turns_.push_back({static_cast<std::uint32_t>(used_), cluster});
  if (queue.first == 0) {
    queue.first = turn;
    started_.push_back(&queue);
  } else {
    turns_[queue.last].next = turn;
  }
  queue.last = turn;
}

void Journal::make_room(std::size_t size) {
  empty(true);
  if (size <= capacity_) return;
  bytes_ = std::make_unique_for_overwrite<std::byte[]>(size);
  capacity_ = size;
}

void Journal::catch_up(std::int32_t cta) { replay(queue_of(cluster_of(cta)), true); }

void Journal::finish() {
  empty(true);
  for (auto& [number, cluster] : clusters_) cluster.close();
}

void Journal::empty(bool checking) {
  for (Queue* queue : started_) replay(*queue, checking);
  started_.clear();
  turns_.resize(1);
  used_ = 0;
}

void Journal::replay(Queue& queue, bool checking) {
  constexpr std::size_t kLine = 64;
  latest_cta_ = Origin::kNoCta;
  const FindingLog::Moment present = log_.now;
  const FindingLog::Moment opening = present - static_cast<FindingLog::Moment>(used_);
  std::byte* const bytes = bytes_.get();
  Cluster* cluster = nullptr;
  // The queue is emptied first, so that no entry is destroyed twice if a check throws.
  for (std::uint32_t index = std::exchange(queue.first, 0); index != 0; index = turns_[index].next) {
    const Turn& turn = turns_[index];
    const Turn& coming = turns_[turns_[turn.next].next];
    __builtin_prefetch(&turns_[coming.next]);
    for (std::size_t line = 0; line < 4; ++line) __builtin_prefetch(bytes + coming.begin + line * kLine);
    if (checking && (cluster == nullptr || cluster->number() != turn.cluster))
      cluster = &clusters_.try_emplace(turn.cluster, grid_, turn.cluster).first->second;
    const std::byte* const end = bytes + (index + 1 < turns_.size() ? turns_[index + 1].begin : used_);
    for (std::byte* entry = bytes + turn.begin; entry != end;) {
      log_.now = opening + (entry - bytes);
      entry = (*std::launder(reinterpret_cast<Replay*>(entry)))(entry, cluster);
    }
    if (cluster != nullptr && cluster->closed()) clusters_.erase(std::exchange(cluster, nullptr)->number());
  }
  log_.now = present;
}

}  // namespace tmasim::check
