#include "models/memory/dram.h"

#include <cmath>

namespace tmasim {

Dram::Dram(const DramConfig& config, double core_mhz, Cycles far_latency)
    : config_(config),
      cycles_per_ns_(core_mhz / 1000),
      page_shift_(std::countr_zero(static_cast<std::uint64_t>(config.page_bytes / kLineBytes))),
      channel_count_(static_cast<std::uint32_t>(config.channels)),
      sector_cycles_(kSectorBytes / (config.bytes_per_clock * config.efficiency) * core_mhz / config.clock_mhz),
      fill_sector_cycles_(sector_cycles_ + config.fill_ns * cycles_per_ns_),
      write_sector_cycles_(sector_cycles_ * config.efficiency / config.write_efficiency),
      least_read_(sector_cycles_ * config.least_read_bytes / kSectorBytes),
      open_page_(config.open_page_ns * cycles_per_ns_),
      pause_(config.refresh_ns * cycles_per_ns_),

      per_window_(1 / (config.window_ns * cycles_per_ns_)),
      tails_(512),
      channels_(channel_count_) {
  // Each page is in the far partition with chance 1/2, and meets a refresh, at a uniform point, with chance p.
  const double p = config.refresh_share;
  for (std::size_t pages = 0; pages < tails_.size(); ++pages) {
    const auto m = static_cast<double>(pages);
    tails_[pages] = {config.latency_ns * cycles_per_ns_ + far_latency * (1 - std::exp2(-m)),
                     1 - (1 - std::pow(1 - p, m + 1)) / ((m + 1) * p)};
  }
}

void Dram::sample_load(Cycles now) {
  constexpr Cycles kSamplePeriod = 64;
  const Cycles per_sector = sector_cycles_ / channel_count_;
  const double reads = read_load_.sample(now, static_cast<double>(read_sectors_) * per_sector);
  const double writes = write_load_.sample(now, static_cast<double>(written_sectors_) * per_sector);
  next_sample_ = now + kSamplePeriod;
  // Requests pile up behind a paused channel, and reads also wait while it drains a burst of writes.
  pause_ = (config_.refresh_ns + config_.busy_pause_ns * std::pow(reads, config_.load_exponent) +
            config_.write_pause_ns * writes) *
           cycles_per_ns_;
  const double read_share = reads > 0 ? reads / (reads + writes) : 0;
  write_sector_cycles_ = sector_cycles_ * config_.efficiency / config_.write_efficiency +
                         read_share * config_.turnaround_ns * cycles_per_ns_;
}

}  // namespace tmasim
