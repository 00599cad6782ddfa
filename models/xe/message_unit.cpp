#include "models/xe/message_unit.h"

#include <fmt/core.h>

#include "models/core/lane_rules.h"
#include "models/intel/rules.h"

namespace tmasim::xe {

MessageUnit::MessageUnit(const CoreConfig& config, CoreTiming& timing, intel::ThreadContext& context)
    : config_(config),
      timing_(timing),
      context_(context),
      file_(context.kernel()),
      in_flight_(config.messages_in_flight) {}

intel::Admission MessageUnit::admit(const Operation& operation) {
  Cycles ready = operation.not_before;
  registers_ = old_values_ = {};
  if (const auto* instruction = std::get_if<op::Intel>(&operation.action);
      instruction != nullptr && instruction->xe != nullptr) {
    std::visit([&](const auto& operands) { prepare(operands); },
               static_cast<const Instruction::variant&>(*instruction->xe));
    if (std::holds_alternative<Fence>(*instruction->xe)) ready = std::max(ready, in_flight_.drained_at());
  }
  return {std::max({ready, registers_.free_at(), old_values_.free_at()}), in_flight_.room_at()};
}

void MessageUnit::begin(Cycles now) {
  step_ = {now, now};
  issued_ = now;
}

void MessageUnit::stall_until(Cycles time, StallReason reason) {
  if (time <= step_.end) return;
  step_ = {time, std::max(step_.ready, time), reason};
}

intel::Step MessageUnit::execute(const op::Intel& instruction, intel::Issue issue) {
  if (instruction.xe == nullptr) refuse_feature("an AMX instruction", "amx");
  begin(issue.now);
  std::visit([&](const auto& operands) { run(operands); }, static_cast<const Instruction::variant&>(*instruction.xe));
  return step_;
}

intel::Step MessageUnit::execute(const op::LaneAccess& access, intel::Issue issue) {
  constexpr std::array kTransfers{Transfer::kLoad, Transfer::kStore, Transfer::kAtomic};
  const Transfer transfer = kTransfers[static_cast<std::size_t>(access.kind)];
  begin(issue.now);
  add_lanes(access, transfer);
  send(access.space, transfer, *resolve_hints(transfer, {}));
  return step_;
}

RegisterSpan MessageUnit::registers_of(const Message& message, Bytes size) {
  return message.transfer == Transfer::kPrefetch ? RegisterSpan{} : file_.find(message.registers, size);
}

CacheHints MessageUnit::hints_for(const Message& message, Space space) {
  const bool cached = space == Space::kGlobal;
  const auto resolved = resolve_hints(message.transfer, message.hints);
  if (cached ? resolved.has_value() : message.hints == CacheHints{}) return *resolved;
  context_.warn(rules::kIgnoredCacheHints, [&] {
    const bool reads = message.transfer == Transfer::kLoad || message.transfer == Transfer::kPrefetch;
    return Finding{
        .message = fmt::format("this message has no cache policy of {} in L1 and {} in L3, so it takes the default",
                               name_of(message.hints.l1), name_of(message.hints.l3)),
        .help =
            !cached ? "shared local memory has no caches: drop the hints"
            : reads
                ? "pair uncached, cached or streaming with uncached or cached, or read_invalidate with cached"
                : "pair uncached, write_through or streaming with uncached or write_back, or write_back with itself"};
  });
  return *resolve_hints(message.transfer, {});
}

void MessageUnit::add_lanes(const op::LaneAccess& access, Transfer transfer) {
  if (access.mask == 0) return;
  if (access.space == Space::kShared) {
    const auto count = [&](const op::LaneAccess& lanes) { return count_passes(lanes, config_.slm_banks); };
    passes_ += context_.access_shared(access, count).wavefronts;
    return;
  }
  if (transfer == Transfer::kPrefetch) {
    check_lanes(context_.kernel(), access);
  } else {
    context_.access_global(access);
  }
  intel::add_lines(access, context_.run.lines);
}

// All of a tile's messages are booked at its issue, in time order, although the later ones may wait for room.
MessageTime MessageUnit::send(Space space, Transfer transfer, CacheHints hints) {
  stall_until(in_flight_.room_at(), StallReason::kMemoryQueue);
  MessageTime time = space == Space::kShared ? timing_.access_slm(std::exchange(passes_, 0), issued_)
                                             : timing_.access(context_.run.lines, transfer, hints, issued_);
  const Cycles flight = time.ready - time.sent - time.latency[LatencyPart::kLinks];
  time.sent = std::max(time.sent, step_.end);
  time.ready = std::max(time.ready, step_.end + flight);
  context_.run.lines.clear();
  step_.end += config_.message_issue;
  step_.ready = std::max({step_.ready, step_.end, time.ready});
  in_flight_.add(time.ready);
  return time;
}

void MessageUnit::run(const Fence& fence) {
  stall_until(timing_.fence(fence, step_.end), StallReason::kMemoryQueue);
  context_.observers()(&Observer::memory_fenced, context_.origin);
}

void MessageUnit::run(const Multiply& multiply) {
  step_.ready = timing_.multiply(multiply, context_.slot, step_.end);
  stall_until(step_.ready - config_.multiply_latency, StallReason::kTensorCores);
}

}  // namespace tmasim::xe
