#include "sim/report/profile.h"

#include <cmath>

namespace tmasim {
namespace {

std::int64_t warp_key(const Origin& origin) { return std::int64_t{origin.cta} << 32 | origin.warp; }

// These get their latency from copy_finished.
bool is_copy(const Action& action) {
  return std::holds_alternative<op::TensorCopy>(action) || std::holds_alternative<op::BulkCopy>(action);
}

}  // namespace

void Profile::enter_or_leave(const Origin& origin, const op::Region& region, Cycles time) {
  Cycles& total = region_times_.try_emplace(warp_key(origin), longest_.size()).first->second[region.id];
  total += region.begins ? -time : time;
  if (!region.begins) longest_[region.id] = std::max(longest_[region.id], total);
}

void Profile::retired(const event::Retired& event) {
  stalls_[static_cast<std::size_t>(StallReason::kLoadResult)] += event.operand_stall;
  if (const auto* region = std::get_if<op::Region>(&event.action))
    return enter_or_leave(event.origin, *region, event.start);
  SiteCounts& site = sites_[event.origin.site];
  ++site.count;
  if (!site.copies && !is_copy(event.action)) site.latency.add(event.ready - event.start);
  site.stalls[0] += event.operand_stall;
  // Rounding can leave a sliver where there was no stall.
  if (constexpr Cycles kSliver = 1e-3; event.stall < kSliver) return;
  site.stalls[1] += event.stall;
  site.reason = event.reason;
  stalls_[static_cast<std::size_t>(event.reason)] += event.stall;
}

void Profile::copy_finished(const event::CopyFinished& copy) {
  SiteCounts& site = sites_[copy.origin.site];
  if (!std::exchange(site.copies, true)) site.latency = {};
  site.latency.add(copy.finished - copy.issued);
  site.bytes += copy.direction == Direction::kPrefetch ? 0 : copy.bytes;
  ++copies_;
  requests_ += copy.requests;
  for (std::size_t part = 0; part < latency_.cycles.size(); ++part) latency_.cycles[part] += copy.latency.cycles[part];
}

void Profile::shared_accessed(const event::SharedAccess& access) {
  if (access.lane_copy || access.access.kind == AccessKind::kReduce) return;
  sites_[access.origin.site].wavefronts += access.cost.wavefronts;
  sites_[access.origin.site].conflicts += access.cost.conflicts;
}

void Profile::warp_ended(const Origin& origin, Cycles /*time*/) { region_times_.erase(warp_key(origin)); }

void Profile::assumed(const Origin& origin, std::string_view behaviour) {
  assumptions_.emplace(origin.site, behaviour);
}

void Profile::add_lines(Report& report) {
  const SourceMap& sources = *program_.sources;
  std::vector<SiteId> ran;
  for (SiteId id = 0; id < sites_.size(); ++id) {
    if (sites_[id].count > 0) ran.push_back(id);
  }
  const auto line_of = [&](SiteId id) { return sources.sites[id].line; };
  if (!std::ranges::is_sorted(ran, {}, line_of)) std::ranges::stable_sort(ran, {}, line_of);
  report.lines.reserve(ran.size());
  for (const SiteId id : ran) {
    const Site& site = sources.sites[id];
    const SiteCounts& counts = sites_[id];
    if (report.lines.empty() || report.lines.back().line != site.line) {
      LineProfile& line = report.lines.emplace_back();
      line.line = site.line;
      const std::string_view text = sources.line_of(id);
      line.source =
          text.substr(std::min<std::size_t>(site.column - 1, text.size()), site.length > 0 ? site.length : text.size());
      if (site.user_line > 0) line.user_place = {sources.files[site.user_file].name(), site.user_line};
    }
    LineProfile& line = report.lines.back();
    line.count += counts.count;
    line.latency.merge(counts.latency);
    const Cycles stall = counts.stalls[0] + counts.stalls[1];
    if (stall > line.stall_cycles)
      line.stall_reason = counts.stalls[0] > counts.stalls[1] ? StallReason::kLoadResult : counts.reason;
    line.stall_cycles += stall;
    line.bytes += counts.bytes;
    line.wavefronts += counts.wavefronts;
    line.bank_conflicts += counts.conflicts;
  }
}

void Profile::add_to(Report& report) && {
  add_lines(report);
  for (const SiteCounts& site : sites_) {
    report.tma_bytes += site.bytes;
    report.wavefronts += site.wavefronts;
    report.bank_conflicts += site.conflicts;
  }
  report.tma_copies = copies_;
  report.tma_requests = requests_;
  report.stalls = stalls_;
  std::ranges::transform(latency_.cycles, report.copy_latency.cycles.begin(),
                         [&](Cycles sum) { return sum / static_cast<double>(std::max<std::int64_t>(copies_, 1)); });
  for (std::size_t id = 0; id < longest_.size(); ++id)
    report.regions[program_.regions[id]] = std::llround(longest_[id]);
  for (const auto& [site, behaviour] : assumptions_)
    report.assumptions.push_back({program_.sources->sites[site].line, behaviour});
}

}  // namespace tmasim
