#include "models/nvidia/placement.h"

#include <fmt/core.h>

namespace tmasim::nvidia {

constexpr std::int64_t kTpcSms = 2;

std::int64_t ctas_per_sm(const Kernel& kernel, const GpuConfig& config) {
  constexpr std::int64_t kRegisterGranule = 8;
  constexpr Bytes kSharedGranule = 128;
  const SmConfig& sm = config.sm;
  const auto require = [](std::int64_t value, std::int64_t limit, std::string_view what, std::string help) {
    if (value > limit)
      throw Fault(rules::kLaunchLimit, fmt::format("the launch needs {} {}, but the limit is {}", value, what, limit),
                  std::move(help));
  };
  const std::int64_t threads = std::ssize(kernel.warps) * kLanes;
  const std::int64_t registers = threads * round_up(kernel.registers_per_thread, kRegisterGranule);
  require(threads, sm.max_cta_threads, "threads in a CTA", "use fewer warps");
  require(kernel.shared_bytes, sm.shared_bytes - kSharedBase, "bytes of shared memory in a CTA",
          "use fewer stages or smaller tiles");
  require(registers, sm.registers, "registers in a CTA", "use fewer threads or fewer registers");
  std::vector<std::int64_t> pools = config.grid.gpcs;
  pools.front() -= config.grid.spare_sms;
  require(kernel.cluster_size, std::min(config.grid.max_cluster, std::ranges::max(pools)), "CTAs in a cluster",
          "use smaller clusters");
  if (kernel.ctas % kernel.cluster_size != 0) {
    throw Fault(
        rules::kLaunchLimit,
        fmt::format("the grid of {} CTAs is not a multiple of the cluster size {}", kernel.ctas, kernel.cluster_size),
        fmt::format("the next legal grid has {} CTAs", round_up(kernel.ctas, kernel.cluster_size)));
  }
  const Bytes shared = round_up(kernel.shared_bytes + kSharedBase, kSharedGranule);
  return std::clamp<std::int64_t>(
      std::min({sm.max_threads / std::max<std::int64_t>(threads, 1),
                sm.registers / std::max<std::int64_t>(registers, 1), sm.shared_bytes / shared}),
      1, sm.max_ctas);
}

Placement::Placement(const GridConfig& config, std::int64_t cluster_size, std::int64_t ctas_per_sm)
    : cluster_size_(cluster_size), ctas_per_sm_(ctas_per_sm), spare_sms_(static_cast<int>(config.spare_sms)) {
  for (int gpc = 0; gpc < std::ssize(config.gpcs); ++gpc) {
    const int first = gpc == 0 ? spare_sms_ : static_cast<int>(gpc_of_.size());
    gpc_of_.insert(gpc_of_.end(), config.gpcs[gpc], gpc);
    pools_.push_back({first, static_cast<int>(gpc_of_.size())});
  }
  first_numbered_ = pools_[config.first_gpc % std::ssize(pools_)].first;
  load_.resize(gpc_of_.size());
}

int Placement::crowding(int sm) const {
  const bool twin_is_busier =
      cluster_size_ == 1 && sm >= spare_sms_ && (sm ^ 1) < sm_count() && load_[sm ^ 1] > load_[sm];
  return 2 * load_[sm] + (twin_is_busier ? 1 : 0);
}

void Placement::best_in(const Pool& pool, std::vector<int>& sms) const {
  sms.clear();
  for (int sm = pool.first; sm < pool.end; ++sm) {
    if (load_[sm] < ctas_per_sm_) sms.push_back(sm);
  }
  const auto kept = std::min(std::ssize(sms), cluster_size_);
  std::ranges::partial_sort(sms, sms.begin() + kept, {}, [&](int sm) { return std::pair(crowding(sm), sm); });
  sms.resize(kept);
}

std::vector<int> Placement::place() {
  std::vector<int> chosen;
  std::vector<int> candidate;
  const auto consider = [&](const Pool& pool) {
    best_in(pool, candidate);
    const bool better = std::ssize(candidate) == cluster_size_ &&
                        (chosen.empty() || crowding(candidate.back()) < crowding(chosen.back()));
    if (better) chosen.swap(candidate);
    return better;
  };
  if (cluster_size_ <= kTpcSms) consider({0, spare_sms_});
  const std::size_t first = turn_;
  for (std::size_t step = first; step < first + pools_.size(); ++step) {
    if (consider(pools_[step % pools_.size()])) turn_ = (step + 1) % pools_.size();
  }
  for (const int sm : chosen) ++load_[sm];
  return chosen;
}

std::vector<int> Placement::place_first_wave(std::int64_t ctas) {
  std::vector<int> sms;
  while (std::ssize(sms) < ctas) {
    const auto cluster = place();
    if (cluster.empty()) break;
    sms.insert(sms.end(), cluster.begin(), cluster.end());
  }
  const auto order = [&](int sm) {
    return sm < spare_sms_ ? sm - spare_sms_ : (sm - first_numbered_ + sm_count()) % sm_count();
  };
  for (auto layer = sms.begin(); cluster_size_ == 1 && layer != sms.end();) {
    const auto end = std::ranges::next(layer, sm_count(), sms.end());
    std::ranges::sort(layer, end, {}, order);
    layer = end;
  }
  return sms;
}

}  // namespace tmasim::nvidia
