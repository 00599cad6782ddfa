#include "models/memory/dram.h"

#include <cmath>

namespace tmasim {

Dram::Dram(const DramConfig& config, double core_mhz, Cycles far_latency)
    : page_shift_(std::countr_zero(static_cast<std::uint64_t>(config.page_bytes / kLineBytes))),
      sector_cycles_(kSectorBytes / (config.bytes_per_clock * config.efficiency) * core_mhz / config.clock_mhz),
      open_page_(config.open_page_ns * core_mhz / 1000),
      turnaround_(config.turnaround_ns * core_mhz / 1000),
      per_window_(1000 / (config.window_ns * core_mhz)),
      latency_(512),
      channels_(static_cast<std::size_t>(config.channels)) {
  // Each page is in the far partition with chance 1/2, and meets a refresh, at a uniform point, with chance p.
  const double p = config.refresh_share;
  for (std::size_t pages = 0; pages < latency_.size(); ++pages) {
    const auto m = static_cast<double>(pages);
    const double longest_pause = 1 - (1 - std::pow(1 - p, m + 1)) / ((m + 1) * p);
    latency_[pages] =
        (config.latency_ns + config.refresh_ns * longest_pause) * core_mhz / 1000 + far_latency * (1 - std::exp2(-m));
  }
}

double Dram::utilisation(Cycles elapsed) const {
  double highest = 0;
  for (const Channel& channel : channels_) highest = std::max(highest, channel.bus.utilisation(elapsed));
  return highest;
}

}  // namespace tmasim
