// DRAM channels: bandwidth, page opens, read-write turnaround and the latency tail that refresh adds.
// Not modelled: banks one by one. Refresh is taken as its expected effect, so that runs are repeatable.
#pragma once

#include <vector>

#include "models/memory/address_hash.h"
#include "models/memory/load_meter.h"
#include "models/memory/memory_config.h"
#include "models/memory/request_batch.h"
#include "models/memory/resource.h"

namespace tmasim {

class Dram {
 public:
  Dram(const DramConfig& config, double core_mhz, Cycles far_latency);

  // The pages that one SM has lately missed. It waits for the slowest of them.
  struct Reader {
    double pages = 0;
    Cycles at = 0;
    std::int64_t last_page = 0;
    int new_pages = 0;
  };

  // Both return when the channel has moved the data.
  Cycles read(std::int64_t line, int sectors, bool for_write, Cycles now, Reader& reader) {
    const std::int64_t page = line >> page_shift_;
    const bool opens = page != reader.last_page;
    reader.last_page = page;
    reader.new_pages += opens ? 1 : 0;
    read_sectors_ += sectors;
    const Cycles transfer = std::max(sectors * (for_write ? fill_sector_cycles_ : sector_cycles_), least_read_);
    return channel_of(page).book(now, transfer + (opens ? open_page_ : 0));
  }
  Cycles write(std::int64_t line, int sectors, Cycles now) {
    written_sectors_ += sectors;
    return channel_of(line >> page_shift_).book(now, sectors * write_sector_cycles_);
  }

  // Call before each batch: what a request costs depends on the recent traffic.
  void advance(Cycles now) {
    if (now >= next_sample_) sample_load(now);
  }
  // What the slowest of the reader's recent misses adds to its channel's time.
  Cycles latency(Reader& reader, Cycles now) const {
    reader.pages = reader.pages * std::clamp(1 - (now - reader.at) * per_window_, 0.0, 1.0) + reader.new_pages;
    reader.new_pages = 0;
    reader.at = now;

    const Tail& tail = tails_[std::min(static_cast<std::size_t>(reader.pages), tails_.size() - 1)];
    return tail.distance + tail.pause * pause_;
  }
  // The time that all channels together need for what some writes have fetched and pushed out.
  [[nodiscard]] Cycles time_for_writes(Bytes fetched, Bytes written) const {
    return (static_cast<double>(fetched) * fill_sector_cycles_ + static_cast<double>(written) * write_sector_cycles_) /
           kSectorBytes / channel_count_;
  }

  [[nodiscard]] Cycles time_for_reads(Bytes bytes) const {
    return static_cast<double>(bytes) * sector_cycles_ / kSectorBytes / channel_count_;
  }
  [[nodiscard]] Bytes read_bytes() const { return read_sectors_ * kSectorBytes; }
  [[nodiscard]] Bytes written_bytes() const { return written_sectors_ * kSectorBytes; }
  [[nodiscard]] double utilisation(Cycles elapsed) const { return highest_utilisation(channels_, elapsed); }

 private:
  // Of the slowest of some number of pages.
  struct Tail {
    Cycles distance;
    double pause;  // as a share of the longest
  };

  Resource& channel_of(std::int64_t page) { return channels_[pick(spread(page), channel_count_)]; }
  void sample_load(Cycles now);

  DramConfig config_;
  double cycles_per_ns_;
  int page_shift_;
  std::uint32_t channel_count_;
  Cycles sector_cycles_;
  Cycles fill_sector_cycles_;
  Cycles write_sector_cycles_;
  Cycles least_read_;
  Cycles open_page_;
  Cycles pause_;

  double per_window_;
  std::vector<Tail> tails_;
  std::vector<Resource> channels_;
  std::int64_t read_sectors_ = 0;
  std::int64_t written_sectors_ = 0;

  LoadMeter read_load_;
  LoadMeter write_load_;
  Cycles next_sample_ = 0;
};

}  // namespace tmasim
