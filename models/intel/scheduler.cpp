#include "models/intel/scheduler.h"

#include <fmt/core.h>

#include "models/xe/instruction.h"

namespace tmasim::intel {
namespace {

template <class... Kinds>
bool is_any(const Action& action) {
  return (std::holds_alternative<Kinds>(action) || ...);
}

[[noreturn]] void refuse(const Action& action) {
  if (is_any<op::FlagWait>(action)) {
    throw Fault(rules::kNotModelled, "waiting on a flag is not modelled on Intel's devices");
  }
  if (is_any<op::MatrixMultiply>(action)) refuse_feature("a warpgroup's matrix multiply", "wgmma");
  if (is_any<op::BarrierInit, op::BarrierInvalidate, op::BarrierUpdate, op::BarrierWait>(action)) {
    refuse_feature("an mbarrier", "tma");
  }
  if (is_any<op::ClusterBarrier>(action)) refuse_feature("a cluster barrier", "tma");
  if (is_any<op::ProxyFence>(action)) refuse_feature("a proxy fence", "tma");
  refuse_feature("an asynchronous copy, its tensor map or its group", "tma");
}

const xe::BarrierWait* barrier_wait_of(const Action& action) {
  const auto* instruction = std::get_if<op::Intel>(&action);
  return instruction != nullptr ? std::get_if<xe::BarrierWait>(instruction->xe) : nullptr;
}

std::int64_t checked_barrier(std::int64_t id) {
  if (id >= 0 && id < Barrier::kCount) return id;
  throw Fault(rules::kIllegalOperand, fmt::format("there is no barrier {}", id),
              fmt::format("use 0 to {}", Barrier::kCount - 1));
}

}  // namespace

Scheduler::Scheduler(const Launch& launch, const Topology& topology, const ThreadCosts& costs, Processor& processor)
    : launch_(launch), topology_(topology), costs_(costs), processor_(processor), run_(launch), steps_(launch.limits) {
  steps_.progress.ctas = launch.kernel.ctas;
}

void Scheduler::check_launch() const {
  const Kernel& kernel = launch_.kernel;
  if (kernel.cluster_size > 1) refuse_feature("a cluster", "tma");
  if (std::ssize(kernel.warps) > topology_.threads) {
    throw Fault(rules::kLaunchLimit,
                fmt::format("a CTA has {} hardware threads, and this chip runs at most {} together",
                            kernel.warps.size(), topology_.threads),
                "spread the threads over more CTAs");
  }
  if (kernel.shared_bytes > topology_.shared_bytes) {
    throw Fault(rules::kLaunchLimit, fmt::format("a CTA needs {} bytes of shared memory, and this chip has {}",
                                                 kernel.shared_bytes, topology_.shared_bytes));
  }
}

void Scheduler::start() {
  const Kernel& kernel = launch_.kernel;
  if (!kernel.maps.empty()) {
    acting_.site = kernel.maps.front().site;
    refuse_feature("a tensor map", "tma");
  }
  acting_.site = kernel.launch_site;
  check_launch();
  const auto threads = std::ssize(kernel.warps);
  if (threads == 0) {
    Group empty(kernel, 0, 0);
    snapshot(empty);
    return;
  }
  std::int64_t resident = topology_.threads / threads;
  if (kernel.shared_bytes > 0) resident = std::min(resident, topology_.shared_bytes / kernel.shared_bytes);
  for (std::int64_t cta = 0; cta < std::min(kernel.ctas, resident * topology_.sites); ++cta) {
    start_group(cta % topology_.sites, cta / topology_.sites * threads, 0);
  }
}

void Scheduler::start_group(std::int64_t site, std::int64_t first_slot, Cycles now) {
  const auto cta = static_cast<std::int32_t>(steps_.progress.ctas_started++);
  Group& group = groups_.emplace_back(launch_.kernel, cta, site);
  group.self = std::prev(groups_.end());
  launch_.observers(&Observer::cluster_started, cta);
  launch_.observers(&Observer::cta_started, cta, static_cast<std::int32_t>(site), now);
  for (std::int32_t warp = 0; warp < std::ssize(launch_.kernel.warps); ++warp) {
    Thread& thread = group.threads.emplace_back(group, run_, first_slot + warp);
    thread.context.origin = {launch_.kernel.launch_site, cta, warp};
    thread.warp = launch_.kernel.start_warp({cta, warp, static_cast<std::int32_t>(site)});
    thread.unit = processor_.start_thread(thread.context);
    ++group.live;
    wake(thread, now);
  }
}

void Scheduler::snapshot(Group& group) {
  if (group.cta != 0) return;
  outcome_.local_buffers = group.shared.snapshot();
  if (group.threads.empty()) {
    ThreadContext idle(run_, group.shared, 0, 0);
    processor_.start_thread(idle)->snapshot(outcome_.local_buffers);
  } else {
    group.threads.front().unit->snapshot(outcome_.local_buffers);
  }
}

void Scheduler::end_thread(Thread& thread, Cycles now) {
  Group& group = thread.group;
  launch_.observers(&Observer::warp_ended, thread.context.origin, now);
  if (--group.live > 0) {
    for (std::int64_t id = 0; id < Barrier::kCount; ++id) release(group, id, now);
    return;
  }
  launch_.observers(&Observer::cta_ended, thread.context.origin, now);
  launch_.observers(&Observer::cluster_ended, group.cta);
  snapshot(group);
  const std::int64_t site = group.site;
  const std::int64_t first_slot = group.threads.front().context.slot;
  groups_.erase(group.self);
  if (steps_.progress.ctas_started < launch_.kernel.ctas) start_group(site, first_slot, now);
}

// Leaves the thread queued for the moment at which its next operation starts.
void Scheduler::fetch(Thread& thread, Cycles now) {
  Origin& origin = thread.context.origin;
  const auto locate = [&](const Operation& operation) {
    origin.site = operation.site;
    origin.loops = operation.loops;
    acting_ = origin;
  };
  try {
    thread.operation = &thread.warp->next(now);
  } catch (const Fault&) {
    locate(thread.warp->current());
    throw;
  }
  const Operation& operation = *thread.operation;
  locate(operation);
  steps_.add(operation.steps, now);
  const ScalarWork& work = operation.work;
  thread.start =
      now + costs_.instruction * (work.operators + work.branches + work.loop_turns) + costs_.division * work.divisions;
  // These wait for the thread's earlier instructions, so that a region times all the work that it holds.
  if (is_any<op::Exit, op::Region, op::CtaBarrier, op::MemoryFence>(operation.action)) {
    thread.start = std::max(thread.start, thread.drained);
  }
  wake(thread, is_any<op::Intel, op::LaneAccess>(operation.action) ? admit(thread) : thread.start);
}

// Returns when the thread's unit can take its operation.
Cycles Scheduler::admit(Thread& thread) {
  if (barrier_wait_of(thread.operation->action) != nullptr) return thread.start;
  const Admission admission = thread.unit->admit(*thread.operation);
  thread.operand_stall = std::max(admission.operands_ready - thread.start, 0.0);
  thread.start = std::max(thread.start, admission.operands_ready);
  if (admission.room > thread.start) thread.held_by = StallReason::kMemoryQueue;
  return std::max(thread.start, admission.room);
}

void Scheduler::retire(Thread& thread, const Step& step) {
  Operation& operation = *std::exchange(thread.operation, nullptr);
  operation.result.ready = step.ready;
  thread.drained = std::max(thread.drained, step.ready);
  const StallReason held_by = std::exchange(thread.held_by, StallReason::kNone);
  const StallReason reason = held_by != StallReason::kNone ? held_by : step.reason;
  const Cycles stall = reason == StallReason::kNone ? 0 : step.end - thread.start;
  launch_.observers(&Observer::retired, {thread.context.origin, operation.action, thread.start, step.end, step.ready,
                                         std::exchange(thread.operand_stall, 0), stall, reason});
}

void Scheduler::execute(Thread& thread, Cycles now) {
  const Action& action = thread.operation->action;
  const Issue issue{now, thread.operation->not_before};
  Step step{now, now};
  acting_ = thread.context.origin;
  if (const xe::BarrierWait* named = barrier_wait_of(action)) return wait(thread, checked_barrier(named->id), now);
  if (const auto* instruction = std::get_if<op::Intel>(&action)) {
    step = thread.unit->execute(*instruction, issue);
  } else if (const auto* access = std::get_if<op::LaneAccess>(&action)) {
    if (access->matrix) refuse_feature("ldmatrix or stmatrix", "tma");
    if (access->mask != 0) step = thread.unit->execute(*access, issue);
  } else if (const auto* barrier = std::get_if<op::CtaBarrier>(&action)) {
    return arrive(thread, *barrier, now);
  } else if (const auto* delay = std::get_if<op::Delay>(&action)) {
    step.ready = step.end = now + checked_cycles(*delay);
  } else if (const auto* compute = std::get_if<op::Compute>(&action)) {
    step.ready = step.end = std::max(now, issue.operands_ready) + costs_.instruction * compute->instructions;
  } else if (is_any<op::MemoryFence>(action)) {
    launch_.observers(&Observer::memory_fenced, thread.context.origin);
  } else if (is_any<op::Exit>(action)) {
    retire(thread, step);
    return end_thread(thread, now);
  } else if (!is_any<op::Region>(action)) {
    refuse(action);
  }
  retire(thread, step);
  fetch(thread, step.end);
}

void Scheduler::arrive(Thread& thread, const op::CtaBarrier& barrier, Cycles now) {
  const std::int64_t id = checked_barrier(barrier.id);
  if (barrier.warps && *barrier.warps < 1) {
    throw Fault(rules::kIllegalOperand, fmt::format("a barrier cannot wait for {} threads", *barrier.warps));
  }
  Group& group = thread.group;
  thread.rounds[id] = group.barriers[id].arrive(barrier.warps);
  launch_.observers(&Observer::rendezvous_arrived, thread.context.origin,
                    {group.cta, static_cast<std::int32_t>(id), !barrier.warps});
  if (barrier.waits) thread.waits_at = id;
  release(group, id, now);
  if (barrier.waits) return;
  retire(thread, {now, now});
  fetch(thread, now);
}

void Scheduler::wait(Thread& thread, std::int64_t id, Cycles now) {
  const auto joined = thread.rounds.find(id);
  if (joined == thread.rounds.end()) {
    throw Fault(rules::kIllegalOperand, fmt::format("the thread waits at barrier {}, where it has not arrived", id),
                "arrive at a named barrier before waiting for it");
  }
  thread.waits_at = id;
  if (thread.group.barriers[id].completed(joined->second)) leave(thread, id, now);
}

void Scheduler::release(Group& group, std::int64_t id, Cycles now) {
  Barrier& barrier = group.barriers[id];
  if (!barrier.try_complete(group.live)) return;
  launch_.observers(&Observer::rendezvous_completed, {group.cta, static_cast<std::int32_t>(id), barrier.whole()});
  for (Thread& thread : group.threads) {
    if (thread.waits_at == id) leave(thread, id, now + costs_.barrier);
  }
}

void Scheduler::leave(Thread& thread, std::int64_t id, Cycles now) {
  thread.waits_at.reset();
  launch_.observers(&Observer::rendezvous_left, thread.context.origin,
                    {thread.group.cta, static_cast<std::int32_t>(id), thread.group.barriers[id].whole()});
  retire(thread, {now, now, StallReason::kCtaBarrier});
  wake(thread, now);
}

std::optional<Cycles> Scheduler::advance(Cycles limit) {
  try {
    if (!std::exchange(started_, true)) start();
    while (!queue_.empty() && queue_.top().time <= limit) {
      const Wake next = queue_.top();
      queue_.pop();
      outcome_.cycles = next.time;
      if (next.thread->operation == nullptr) {
        fetch(*next.thread, next.time);
      } else {
        execute(*next.thread, next.time);
      }
    }
  } catch (const Fault& fault) {
    launch_.observers(&Observer::found, fault.at(acting_));
    outcome_.completed = false;
    return std::nullopt;
  }
  return queue_.empty() ? std::nullopt : std::optional(queue_.top().time);
}

void Scheduler::report_deadlock(const Group& group) const {
  Finding finding{.rule = &rules::kDeadlock, .help = "make as many threads arrive as the barrier expects"};
  for (const Thread& thread : group.threads) {
    if (!thread.waits_at) continue;
    const Barrier& barrier = group.barriers[*thread.waits_at];
    const std::string state = fmt::format("barrier {} has {} of the {} arrivals that it expects", *thread.waits_at,
                                          barrier.arrived(), barrier.expected(group.live));
    if (finding.labels.empty()) finding.message = "no thread can go on: " + state;
    const auto same_site = [&](const Label& label) { return label.origin.site == thread.context.origin.site; };
    if (std::ranges::none_of(finding.labels, same_site))
      finding.labels.push_back({thread.context.origin, "waits: " + state});
  }
  launch_.observers(&Observer::found, finding);
}

Outcome Scheduler::finish() {
  if (outcome_.completed && !groups_.empty()) {
    report_deadlock(groups_.front());
    outcome_.completed = false;
  }
  if (!groups_.empty()) snapshot(groups_.front());
  processor_.summarise(outcome_);
  return std::move(outcome_);
}

}  // namespace tmasim::intel
