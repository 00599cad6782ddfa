#include "models/nvidia/dispatcher.h"

#include "models/nvidia/deadlock.h"
#include "models/nvidia/warm_up.h"

namespace tmasim::nvidia {
namespace {

std::int64_t count_global_lines(const Kernel& kernel) {
  std::int64_t lines = 0;
  for (const Buffer& buffer : kernel.buffers)
    lines += buffer.space == Space::kGlobal ? ceil_div(buffer.size, kLineBytes) : 0;
  return lines;
}

}  // namespace

Dispatcher::Dispatcher(const sc_core::sc_module_name& name, RunContext& context, double clock_mhz,
                       std::int64_t ctas_per_sm)
    : sc_module(name),
      context_(context),
      placement_(context.config.grid, context.kernel.cluster_size, ctas_per_sm),
      memory_("memory", context.config.memory, clock_mhz, static_cast<int>(context.config.grid.gpcs.size()),
              count_global_lines(context.kernel)),
      sms_(placement_.sm_count()) {
  context.grid = this;
  context.steps.progress.ctas = context.kernel.ctas;
  first_wave_ = placement_.place_first_wave(context.kernel.ctas);
  // A grid that fits at once needs only its own SMs, which keeps a small run quick to start.
  for (int sm = 0; sm < placement_.sm_count(); ++sm) {
    if (std::ssize(first_wave_) < context.kernel.ctas || std::ranges::count(first_wave_, sm) > 0)
      build_sm(sm, clock_mhz);
  }
  std::vector<int> gpc_of_cta = first_wave_;
  for (int& place : gpc_of_cta) place = placement_.gpc_of(place);
  warm_up(context, gpc_of_cta, memory_);
}

void Dispatcher::build_sm(int index, double clock_mhz) {
  sms_[index] =
      std::make_unique<Sm>(("sm" + std::to_string(index)).c_str(), context_, Clock::from_megahertz(clock_mhz), index);
  Sm& sm = *sms_[index];
  memory_.connect({&sm.copies.loads.port.socket, &sm.copies.stores.port.socket, &sm.lanes.port.socket},
                  placement_.gpc_of(index), index);
}

void Dispatcher::start_clusters(Cycles now) {
  while (next_cta_ < context_.kernel.ctas) {
    const auto sms = placement_.place();
    if (sms.empty()) return;
    start_cluster(sms, now + context_.issue.cta_start);
  }
}

void Dispatcher::start_cluster(std::span<const int> sms, Cycles now) {
  const Kernel& kernel = context_.kernel;
  now = starts_.book(now, context_.issue.cta_interval * static_cast<double>(sms.size()));
  ResidentCluster& cluster = clusters_[next_cta_];
  context_.observers(&Observer::cluster_started, next_cta_);
  cluster.ctas.reserve(sms.size());
  cluster.unfinished = std::ssize(sms);
  cluster.live_warps = std::ssize(sms) * std::ssize(kernel.warps);
  for (const int sm : sms) {
    ResidentCta& cta = cluster.ctas.emplace_back(kernel);
    cta.id = next_cta_++;
    cta.rank = static_cast<std::int32_t>(cluster.ctas.size()) - 1;
    cta.sm = sms_[sm].get();
    cta.cluster = &cluster;
    cta.live_warps = std::ssize(kernel.warps);
    cta.barriers = declared_barriers_;
    for (std::int32_t index = 0; index < cta.live_warps; ++index) {
      ResidentWarp& warp = cta.warps[index];
      warp.cta = &cta;
      warp.origin = {.cta = cta.id, .warp = index};
      warp.program = kernel.start_warp({cta.id, index, sm});
    }
    context_.observers(&Observer::cta_started, cta.id, sm, now);
    cta.sm->start(cta, now);
  }
  context_.steps.progress.ctas_started = next_cta_;
}

void Dispatcher::launch() {
  const Kernel& kernel = context_.kernel;
  for (const DeclaredBarriers& group : kernel.barriers) {
    for (std::int64_t index = 0; group.count && index < group.length; ++index) {
      const std::int64_t offset = group.offset + index * kBarrierBytes;
      declared_barriers_.emplace(
          offset, ResidentBarrier{Mbarrier(*group.count, kernel.describe_address(Space::kShared, offset))});
    }
  }
  for (std::span<const int> left = first_wave_; !left.empty(); left = left.subspan(kernel.cluster_size)) {
    start_cluster(left.first(kernel.cluster_size), context_.issue.cta_start);
  }
}

void Dispatcher::cta_ended(ResidentCta& cta, Cycles now) {
  placement_.release(cta.sm->index);
  start_clusters(now);
}

void Dispatcher::cluster_ended(ResidentCluster& cluster) {
  const std::int32_t first_cta = cluster.ctas.front().id;
  if (first_cta == 0) first_cta_buffers_ = cluster.ctas.front().shared.snapshot();
  context_.observers(&Observer::cluster_ended, first_cta);
  clusters_.erase(first_cta);
}

void Dispatcher::add_utilisation(Outcome& outcome) const {
  const auto add = [&](std::string name, auto utilisation) {
    double highest = 0;
    for (const auto& sm : sms_) highest = std::max(highest, sm ? utilisation(*sm) : 0);
    outcome.resources.push_back({std::move(name), highest});
  };
  const Cycles elapsed = outcome.cycles;
  add("TMA engine", [&](const Sm& sm) {
    return std::max(sm.copies.loads.request_utilisation(elapsed), sm.copies.stores.request_utilisation(elapsed));
  });
  add("shared-memory fill", [&](const Sm& sm) { return sm.copies.loads.fill_utilisation(elapsed); });
  add("shared-memory banks", [&](const Sm& sm) { return sm.lanes.banks.utilisation(elapsed); });
  add("tensor cores", [&](const Sm& sm) { return sm.tensor_cores.utilisation(elapsed); });
  add("warp schedulers", [&](const Sm& sm) { return sm.schedulers.utilisation(elapsed); });
  memory_.add_utilisation(elapsed, outcome.resources);
}

Outcome Dispatcher::conclude() {
  if (context_.failure) std::rethrow_exception(context_.failure);
  for (auto& [first_cta, cluster] : clusters_) {
    if (!context_.halted) context_.observers(&Observer::found, explain_deadlock(cluster, context_.kernel));
    if (first_cta == 0) first_cta_buffers_ = cluster.ctas.front().shared.snapshot();
  }
  Outcome outcome{
      context_.end, clusters_.empty() && !context_.halted, memory_.counters(), {}, std::move(first_cta_buffers_)};
  add_utilisation(outcome);
  return outcome;
}

}  // namespace tmasim::nvidia
