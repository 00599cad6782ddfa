// The way from L2 to the SMs of one GPC. Reads of one line that wait here together cross the link once, and are then
// delivered to each SM that asked.
#pragma once

#include <vector>

#include "models/memory/address_hash.h"
#include "models/memory/load_meter.h"
#include "models/memory/memory_config.h"
#include "models/memory/packed_time.h"
#include "models/memory/request_batch.h"
#include "models/memory/resource.h"

namespace tmasim {

class ReadLink {
  struct Pending;

 public:
  // One batch's passage.
  struct Passage {
    std::uint32_t sm = 0;
    int sectors = 0;  // of all its requests
    int crossing_sectors = 0;
    int joined = 0;       // requests that joined another SM's
    int joined_wait = 0;  // until the last of those returns
    int opened_count = 0;
    std::array<Pending*, RequestBatch::kCapacity> opened;
  };
  struct Delay {
    Cycles done;      // when the link and the delivery have carried the batch
    Cycles jostling;  // requests that arrive unevenly queue well before either is full
  };

  explicit ReadLink(const LinkConfig& config)
      : config_(config),
        merge_wait_(static_cast<int>(config.merge_wait)),
        pair_merge_wait_(static_cast<int>(config.merge_wait - config.pair_head_start)),
        merge_window_(static_cast<std::uint32_t>(config.merge_window)),
        entries_(static_cast<std::uint32_t>(config.merge_entries)) {}

  void add_sm();
  [[nodiscard]] bool may_merge(const RequestBatch& batch) const {
    return !pending_.empty() && batch.returns_data && batch.targets == 0;
  }

  // The host starts to load what try_join() will need.
  void prefetch(const LineRequest& request) { __builtin_prefetch(&entry_of(key_of(request)), 1); }
  // Returns whether the request joins another SM's. Otherwise later ones may join it, once close() has timed it.
  bool try_join(const LineRequest& request, bool cached, Cycles now, Passage& passage) {
    const std::uint32_t key = key_of(request);
    Pending& pending = entry_of(key);
    const std::uint32_t reader = passage.sm & kReaderMask;
    // A line that L2 has never seen has no read to join, which saves the host a wait for the entry.
    if (cached && pending.line_and_sectors == key) {
      const std::uint32_t apart = (pending.returns_and_reader & kReaderMask) ^ reader;
      // Simulated SMs keep in step far better than real ones. So the longer a read still has to go, the likelier it is
      // joined, and the two SMs of a TPC share their luck.
      const std::uint32_t luck = (key * 0x85EBCA6BU + reader / 2 * 0xC2B2AE35U) >> 16;
      const int ahead = cycles_ahead<kReaderBits>(pending.returns_and_reader, now);
      if (apart != 0 &&
          ahead >= (apart == 1 ? pair_merge_wait_ : merge_wait_) + static_cast<int>(luck * merge_window_ >> 16)) {
        ++passage.joined;
        passage.joined_wait = std::max(passage.joined_wait, ahead);
        return true;
      }
    }
    pending = {key, reader};
    passage.opened[passage.opened_count++] = &pending;
    return false;
  }
  static void close(const Passage& passage, Cycles returns);

  // The link's time for the batch, were it the only one in use.
  [[nodiscard]] Cycles crossing_time(const RequestBatch& batch, const Passage& passage) const;
  Delay carry(const RequestBatch& batch, const Passage& passage, Cycles crossing, Cycles now);
  // Until when the batch's SM must hold further requests.
  [[nodiscard]] Cycles stalls_until(const RequestBatch& batch, const Passage& passage, Cycles now) const;

  [[nodiscard]] double utilisation(Cycles elapsed) const { return link_.utilisation(elapsed); }
  [[nodiscard]] double delivery_utilisation(Cycles elapsed) const { return delivery_.utilisation(elapsed); }

 private:
  static constexpr int kReaderBits = 8;
  static constexpr std::uint32_t kReaderMask = (1 << kReaderBits) - 1;

  // A read that later ones may join.
  struct Pending {
    std::uint32_t line_and_sectors;
    std::uint32_t returns_and_reader;  // a packed time above the low bits of the SM's number
  };

  static std::uint32_t key_of(const LineRequest& request) {
    return static_cast<std::uint32_t>(request.line) << 4 | request.sectors;
  }
  Pending& entry_of(std::uint32_t key) { return pending_[pick(key * 0x9E3779B1U >> 16, entries_)]; }

  const LinkConfig& config_;
  int merge_wait_;
  int pair_merge_wait_;
  std::uint32_t merge_window_;
  std::uint32_t entries_;
  int sms_ = 0;
  std::vector<Pending> pending_;
  Resource link_;
  Resource delivery_;
  LoadMeter link_load_;
  LoadMeter delivery_load_;
};

}  // namespace tmasim
