#include "sim/views/recording.h"

#include <fmt/core.h>
#include <queue>

namespace tmasim::views {
namespace {

constexpr Bytes kBankBytes = 4;

void spread_copies(CtaRecord& record) {
  std::ranges::stable_sort(record.copies, {}, &Span::start);
  using Busy = std::pair<Cycles, std::int32_t>;
  std::priority_queue<Busy, std::vector<Busy>, std::greater<>> busy;
  std::set<std::int32_t> free;
  for (Span& copy : record.copies) {
    for (; !busy.empty() && busy.top().first <= copy.start; busy.pop()) free.insert(busy.top().second);
    copy.row = free.empty() ? record.copy_rows++ : free.extract(free.begin()).value();
    busy.emplace(copy.end, copy.row);
  }
}

}  // namespace

void Recording::attach(RunRequest& request) {
  if (limits_.max_spans < 1)
    throw InputError(fmt::format("--max-spans is {}, but must be positive", limits_.max_spans));
  request.prepare = [this, earlier = std::move(request.prepare)](const Program& program, const Config& config,
                                                                 Observers& observers) {
    if (earlier) earlier(program, config, observers);
    start(program, config);
    observers.add(*this);
  };
}

void Recording::start(const Program& program, const Config& config) {
  *this = Recording(limits_);
  for (const std::int64_t cta : limits_.ctas) {
    if (cta < 0 || cta >= program.kernel->ctas)
      throw InputError(fmt::format("there is no CTA {}; the grid has 0 to {}", cta, program.kernel->ctas - 1));
  }
  cluster_size_ = program.kernel->cluster_size;
  bank_count = config.chip->shared_banks().row_bytes / kBankBytes;
}

void Recording::finish() {
  for (auto& [cta, record] : ctas) spread_copies(record);
}

std::string Recording::omissions() const {
  if (stride_ == 1 && !cut_short_) return {};
  const std::string kept = cut_short_
                               ? fmt::format("CTA {} up to cycle {:.0f}", ctas.begin()->first, ctas.begin()->second.end)
                               : fmt::format("{} of {} CTAs", ctas.size(), candidates_);
  return fmt::format("the timeline holds {}, to stay within {} spans; choose CTAs with --cta, or raise --max-spans",
                     kept, limits_.max_spans);
}

void Recording::thin_out() {
  stride_ *= 2;
  bool drop = false;
  for (auto record = ctas.begin(); record != ctas.end(); drop = !drop) {
    if (drop) spans_ -= record->second.size();
    if (const auto resident = residents_.find(record->first); drop && resident != residents_.end())
      resident->second.record = nullptr;
    record = drop ? ctas.erase(record) : std::next(record);
  }
}

// The CTA's record, with one more span counted; null if it is not kept.
CtaRecord* Recording::room_in(const Resident& cta, Cycles until) {
  while (spans_ >= limits_.max_spans && ctas.size() > 1) thin_out();
  if (cta.record == nullptr) return nullptr;
  cut_short_ |= spans_ >= limits_.max_spans;
  if (cut_short_) return nullptr;
  ++spans_;
  cta.record->end = std::max(cta.record->end, until);
  return cta.record;
}

void Recording::cta_started(std::int32_t cta, std::int32_t sm, Cycles time) {
  Resident& resident = residents_[cta] = {sm};
  if (!limits_.ctas.empty() && !limits_.ctas.contains(cta)) return;
  if (candidates_++ % stride_ != 0 || cut_short_) return;
  resident.record = &(ctas[cta] = {sm, time, time});
  ++spans_;
}

void Recording::cluster_ended(std::int32_t first_cta) {
  for (std::int32_t rank = 0; rank < cluster_size_; ++rank) residents_.erase(first_cta + rank);
}

void Recording::retired(const event::Retired& event) {
  if (std::holds_alternative<op::Region>(event.action)) return;
  const Cycles start = event.start - event.operand_stall;
  const Cycles stall = std::max(event.stall, 0.0);
  const Cycles waited = stall + event.operand_stall;
  const Resident& cta = residents_[event.origin.cta];
  if (waited >= 1) cycles_waited.add(cta.sm, start, start + waited, waited);
  if (CtaRecord* record = room_in(cta, event.end)) {
    const StallReason reason = event.operand_stall > stall ? StallReason::kLoadResult : event.reason;
    record->steps.push_back({start, event.end, static_cast<float>(waited), event.origin.site, 0, event.origin.warp,
                             waited >= 1 ? reason : StallReason::kNone});
  }
}

void Recording::copy_finished(const event::CopyFinished& copy) {
  const Resident& cta = residents_[copy.origin.cta];
  if (copy.direction != Direction::kPrefetch)
    bytes_moved.add(cta.sm, copy.started, copy.finished, static_cast<double>(copy.bytes));
  if (CtaRecord* record = room_in(cta, copy.finished)) {
    record->copies.push_back({copy.issued, copy.finished, static_cast<float>(copy.started - copy.issued),
                              copy.origin.site, copy.bytes, 0, StallReason::kNone, copy.direction});
  }
}

void Recording::phase_completed(const event::PhaseCompleted& phase) {
  const auto owner = static_cast<std::int32_t>(phase.cta - phase.cta % cluster_size_ + phase.barrier.rank);
  if (CtaRecord* record = room_in(residents_[owner], phase.time))
    record->phases.push_back({phase.time, phase.barrier.offset});
}

void Recording::shared_accessed(const event::SharedAccess& event) {
  const op::LaneAccess& access = event.access;
  if (event.lane_copy || access.kind == AccessKind::kReduce) return;
  BankUse& use = banks[event.origin.site];
  use.words.resize(bank_count);
  const auto words = static_cast<std::uint32_t>(ceil_div(access.bytes, kBankBytes));
  for_each_bit(access.mask, [&](int lane) {
    auto bank = static_cast<std::uint32_t>((*access.addresses)[lane] / kBankBytes) % use.words.size();
    for (std::uint32_t word = 0; word < words; ++word, bank = bank + 1 < use.words.size() ? bank + 1 : 0)
      ++use.words[bank];
  });
  if (event.cost.conflicts <= use.worst_conflicts) return;
  use.worst_conflicts = event.cost.conflicts;
  use.worst_wavefronts = event.cost.wavefronts;
  use.width = access.bytes;
  use.worst.fill(-1);
  for_each_bit(access.mask, [&](int lane) { use.worst[lane] = (*access.addresses)[lane]; });
}

}  // namespace tmasim::views
