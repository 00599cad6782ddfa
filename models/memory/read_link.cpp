#include "models/memory/read_link.h"

namespace tmasim {

void ReadLink::add_sm() {
  if (++sms_ == 2) pending_.resize(entries_);
}

void ReadLink::close(const Passage& passage, Cycles returns) {
  const std::uint32_t packed = pack_time<kReaderBits>(returns) | (passage.sm & kReaderMask);
  for (Pending* pending : std::span(passage.opened).first(passage.opened_count)) pending->returns_and_reader = packed;
}

Cycles ReadLink::crossing_time(const RequestBatch& batch, const Passage& passage) const {
  if (!batch.returns_data) return 0;
  const double copies = 1 + std::max(batch.targets - 1, 0) * config_.multicast_share;
  return (passage.crossing_sectors * copies * kSectorBytes + passage.joined * config_.merged_bytes) /
         config_.read_bytes_per_cycle;
}

ReadLink::Delay ReadLink::carry(const RequestBatch& batch, const Passage& passage, Cycles crossing, Cycles now) {
  const Bytes delivered = batch.returns_data ? passage.sectors * kSectorBytes * std::max(batch.targets, 1) : 0;
  const Cycles done = std::max(link_.book(now, crossing),
                               delivery_.book(now, static_cast<double>(delivered) / config_.delivery_bytes_per_cycle));
  const double delivery_load = delivery_load_.sample(now, delivery_.busy());
  return {done, config_.loaded_latency * link_load_.sample(now, link_.busy()) +
                    config_.loaded_delivery_latency * delivery_load * delivery_load};
}

// An SM whose reads join others is held up less, so it gains on the SM that it follows.
Cycles ReadLink::stalls_until(const RequestBatch& batch, const Passage& passage, Cycles now) const {
  const Cycles stall = std::max(link_.free_at() - config_.read_backlog - now, 0.0);
  return now + (passage.joined == 0 ? stall : stall * (1 - config_.catch_up * passage.joined / batch.count));
}

}  // namespace tmasim
