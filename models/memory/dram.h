// DRAM channels: bandwidth, page opens, read-write turnaround and the latency tail that refresh adds.
// Not modelled: banks and bank groups one by one. Refresh is taken as its expected effect, so runs are repeatable.
#pragma once

#include <vector>

#include "models/memory/address_hash.h"
#include "models/memory/memory_config.h"
#include "models/memory/request_batch.h"
#include "models/memory/resource.h"

namespace tmasim {

class Dram {
 public:
  Dram(const DramConfig& config, double core_mhz, Cycles far_latency);

  struct Page {
    std::uint32_t channel;
    std::uint32_t tag;
  };
  [[nodiscard]] Page page_of(std::int64_t line) const {
    const std::uint64_t hash = scatter(static_cast<std::uint64_t>(line) >> page_shift_);
    return {pick(hash >> 48, static_cast<std::uint32_t>(channels_.size())), static_cast<std::uint32_t>(hash >> 16)};
  }

  // The pages that one SM has lately missed. It waits for the slowest of them.
  struct Reader {
    double pages = 0;
    Cycles at = 0;
    std::uint32_t last_page = 0;
  };

  // Returns when the data is back in L2.
  Cycles read(Page page, int sectors, Cycles now, Reader& reader) {
    Channel& channel = channels_[page.channel];
    channel.last_read = now;
    const Cycles served = serve(channel, page, sectors * sector_cycles_, now);
    reader.pages *= std::clamp(1 - (now - reader.at) * per_window_, 0.0, 1.0);
    reader.at = now;
    if (page.tag != reader.last_page) reader.pages += 1;
    reader.last_page = page.tag;
    read_sectors_ += sectors;
    const Cycles tail = latency_[std::min(static_cast<std::size_t>(reader.pages), latency_.size() - 1)];
    return std::max(now + tail, served + latency_[0]);
  }

  // Returns when the channel has taken the data.
  Cycles write(Page page, int sectors, Cycles now) {
    Channel& channel = channels_[page.channel];
    written_sectors_ += sectors;
    const bool among_reads = channel.last_read + latency_[0] > now;
    return serve(channel, page, sectors * sector_cycles_ + (among_reads ? turnaround_ : 0), now);
  }

  [[nodiscard]] Bytes read_bytes() const { return read_sectors_ * kSectorBytes; }
  [[nodiscard]] Bytes written_bytes() const { return written_sectors_ * kSectorBytes; }
  [[nodiscard]] double utilisation(Cycles elapsed) const;

 private:
  static constexpr std::size_t kQueuedPages = 64;

  struct Channel {
    Resource bus;
    Cycles last_read = -1e9;
    struct Queued {
      std::uint32_t tag;
      float until;
    };
    std::array<Queued, kQueuedPages> queued{};
  };

  Cycles serve(Channel& channel, Page page, Cycles duration, Cycles now) const {
    Channel::Queued& queued = channel.queued[page.tag % kQueuedPages];
    const bool open = queued.tag == page.tag && queued.until >= now;
    const Cycles served = channel.bus.book(now, duration + (open ? 0 : open_page_));
    queued = {page.tag, static_cast<float>(served)};
    return served;
  }

  int page_shift_;
  Cycles sector_cycles_;
  Cycles open_page_;
  Cycles turnaround_;
  double per_window_;
  std::vector<Cycles> latency_;  // of the slowest of that many pages
  std::vector<Channel> channels_;
  std::int64_t read_sectors_ = 0;
  std::int64_t written_sectors_ = 0;
};

}  // namespace tmasim
