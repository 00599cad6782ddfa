#include "models/nvidia/sm.h"

#include <fmt/core.h>

#include "models/nvidia/run_context.h"

namespace tmasim::nvidia {
namespace {

// Whether other SMs can see the operation, so that it must wait for the kernel's time.
bool is_outward(const Action& action) {
  if (const auto* access = std::get_if<op::LaneAccess>(&action)) return access->space == Space::kGlobal;
  if (const auto* fence = std::get_if<op::ProxyFence>(&action)) return fence->global;
  return std::holds_alternative<op::Exit>(action) || std::holds_alternative<op::LaneCopy>(action) ||
         std::holds_alternative<op::FlagWait>(action);
}

template <class Unit, class Op>
concept Executes = requires(Unit unit, ResidentWarp& warp, const Op& op) {
  unit.execute(warp, op);
};

}  // namespace

Sm::Sm(const sc_core::sc_module_name& name, RunContext& run_context, const Clock& clock, int sm_index)
    : sc_module(name),
      context(run_context),
      index(sm_index),
      maps(*this),
      copies(*this),
      mbarriers(*this),
      meetings(*this),
      lanes(*this),
      schedulers(context.config.schedulers),
      tensor_cores(context.config.matrix),
      clock_(clock) {
  SC_METHOD(wake);
  sensitive << wake_;
}

void Sm::start(ResidentCta& cta, Cycles now) {
  for (ResidentWarp& warp : cta.warps) {
    warp.slot = next_slot_++;
    warp.shared_accesses = InFlight(context.config.sm.shared_accesses_in_flight);
    warp.global_accesses = InFlight(context.config.sm.global_accesses_in_flight);
    warp.end = now;
    schedule(Task::Kind::kFetch, now, &warp);
  }
}

void Sm::schedule(Task::Kind kind, Cycles time, ResidentWarp* warp, std::uint32_t credit) {
  tasks_.push({time, next_order_++, kind, credit, warp});
  if (!running_ && sc_core::sc_is_running()) wake_.notify(clock_.until(time));
}

void Sm::post(const Credit& credit, Cycles time) {
  if (free_credits_.empty()) {
    free_credits_.push_back(static_cast<std::uint32_t>(credits_.size()));
    credits_.emplace_back();
  }
  ++credit.cta->cluster->unfinished;
  credits_[free_credits_.back()] = credit;
  schedule(Task::Kind::kCredit, time, nullptr, free_credits_.back());
  free_credits_.pop_back();
}

// An exception that leaves a SystemC process leaks, so none does.
void Sm::wake() {
  if (context.halted) return;
  running_ = true;
  try {
    try {
      run_due_tasks();
    } catch (const Fault& fault) {
      context.halted = true;
      context.observers(&Observer::found, fault.at(blamed_));
    }
  } catch (...) {
    context.halted = true;
    context.failure = std::current_exception();
  }
  running_ = false;
}

void Sm::run_due_tasks() {
  const Cycles now = clock_.now();
  // Nothing that a peer does from now on can let a warp go on sooner than this.
  const Cycles soonest =
      context.issue.remote_arrive + context.config.grid.peer_latency + std::min(context.issue.wait, context.issue.wake);
  const Cycles horizon = context.kernel.cluster_size > 1 ? now + soonest : kNever;
  while (true) {
    const Cycles engine_time = copies.next_step();
    if (tasks_.empty() || engine_time < tasks_.top().time) {
      if (engine_time == kNever) return;
      if (engine_time > now) return wake_.notify(clock_.until(engine_time));
      copies.step();
      continue;
    }
    const Task task = tasks_.top();
    if (task.time > (task.kind == Task::Kind::kExecuteOutward ? now : horizon))
      return wake_.notify(clock_.until(task.time));
    tasks_.pop();
    if (task.kind == Task::Kind::kFetch) {
      fetch(*task.warp);
    } else if (task.kind == Task::Kind::kCredit) {
      const Credit credit = credits_[task.credit];
      free_credits_.push_back(task.credit);
      blamed_ = credit.copy;
      mbarriers.land(credit, task.time);
      context.release(*credit.cta->cluster, task.time);
    } else {
      execute(*task.warp);
    }
  }
}

void Sm::fetch(ResidentWarp& warp) {
  const Cycles now = *warp.end;
  const auto locate = [&](const Operation& operation) {
    warp.origin.site = operation.site;
    warp.origin.loops = operation.loops;
    blamed_ = warp.origin;
  };
  try {
    warp.operation = &warp.program->next(now);
  } catch (const Fault&) {
    locate(warp.program->current());
    throw;
  }
  Operation& operation = *warp.operation;
  locate(operation);
  context.steps.add(operation.steps, now);
  const ScalarCosts& costs = context.config.scalar;
  const ScalarWork& work = operation.work;
  const Cycles prepared = now + work.operators * costs.operation + work.divisions * costs.division +
                          work.branches * costs.branch + work.loop_turns * costs.loop_turn;
  warp.start = std::max(prepared, operation.not_before);
  warp.operand_stall = warp.start - prepared;
  warp.end.reset();
  operation.result = {};
  schedule(is_outward(operation.action) ? Task::Kind::kExecuteOutward : Task::Kind::kExecute, warp.start, &warp);
}

void Sm::execute(ResidentWarp& warp) {
  blamed_ = warp.origin;
  context.end = std::max(context.end, warp.start);
  if (std::holds_alternative<op::Exit>(warp.operation->action)) return execute(warp, op::Exit{});
  executing_ = &warp;
  std::visit(
      [&]<class Op>(const Op& op) {
        if constexpr (Executes<CopyUnit, Op>) {
          copies.execute(warp, op);
        } else if constexpr (Executes<MapUnit, Op>) {
          maps.execute(warp, op);
        } else if constexpr (Executes<MbarrierUnit, Op>) {
          mbarriers.execute(warp, op);
        } else if constexpr (Executes<MeetingUnit, Op>) {
          meetings.execute(warp, op);
        } else if constexpr (Executes<LoadStoreUnit, Op>) {
          lanes.execute(warp, op);
        } else {
          execute(warp, op);
        }
      },
      warp.operation->action);
  executing_ = nullptr;
  if (warp.end) fetch(warp);
}

void Sm::finish(ResidentWarp& warp, Cycles end, Cycles cost, StallReason reason) {
  end = std::max(end, warp.start + cost);
  Operation& operation = *warp.operation;
  operation.result.ready = std::max(operation.result.ready, end);
  context.observers(&Observer::retired, {warp.origin, operation.action, warp.start, end, operation.result.ready,
                                         warp.operand_stall, end - warp.start - cost, reason});
  warp.end = end;
  if (&warp != executing_) schedule(Task::Kind::kFetch, end, &warp);
}

// The warp, and perhaps its whole cluster, is gone when this returns.
void Sm::execute(ResidentWarp& warp, const op::Exit& /*exit*/) {
  ResidentCta& cta = *warp.cta;
  const Cycles now = warp.start;
  context.observers(&Observer::warp_ended, warp.origin, now);
  warp.operation = nullptr;
  warp.program.reset();
  --cta.live_warps;
  --cta.cluster->live_warps;
  meetings.warp_ended(cta, now);
  if (cta.live_warps > 0) return;
  mbarriers.check_at_exit(cta);
  context.observers(&Observer::cta_ended, warp.origin, now);
  context.grid->cta_ended(cta, now);
  context.release(*cta.cluster, now);
}

void Sm::execute(ResidentWarp& warp, const op::Delay& delay) {
  finish_after(warp, checked_cycles(delay) + (delay.cycles > 0 ? context.config.scalar.delay : 0));
}

void Sm::execute(ResidentWarp& warp, const op::Region& region) {
  finish_after(warp, region.begins ? context.config.scalar.region : 0);
}

void Sm::execute(ResidentWarp& warp, const op::Compute& compute) {
  const auto timing = schedulers.run(warp.slot, compute, warp.start);
  finish(warp, timing.end, timing.end - warp.start - timing.stall, StallReason::kScheduler);
}

void Sm::execute(ResidentWarp& warp, const op::Commit& commit) {
  if (commit.kind == GroupKind::kMatrix) return meetings.commit_together(warp);
  warp.queue(commit.kind).commit();
  context.observers(&Observer::group_committed, warp.origin, commit.kind);
  finish_after(warp, context.issue.commit);
}

void Sm::execute(ResidentWarp& warp, const op::GroupWait& wait) {
  if (wait.pending < 0 || std::cmp_greater(wait.pending, GroupQueue::kMostPending)) {
    throw Fault(rules::kIllegalOperand,
                fmt::format("pending is {}, but must be from 0 to {}", wait.pending, GroupQueue::kMostPending));
  }
  warp.awaits_groups = true;
  retry_group_wait(warp);
}

void Sm::retry_group_wait(ResidentWarp& warp) {
  if (!warp.awaits_groups) return;
  const auto& wait = std::get<op::GroupWait>(warp.operation->action);
  const auto complete = warp.queue(wait.kind).wait(static_cast<std::size_t>(wait.pending));
  if (!complete) return;
  warp.awaits_groups = false;
  context.observers(&Observer::group_waited, warp.origin, wait);
  finish(warp, *complete, context.issue.group_wait,
         wait.kind == GroupKind::kMatrix ? StallReason::kTensorCores : StallReason::kCopyGroup);
}

void Sm::execute(ResidentWarp& warp, const op::MatrixMultiply& multiply) {
  context.features.require(Feature::kWgmma, "wgmma");
  for (const SharedTile& tile : multiply.operands) require_in_shared_buffer(context.kernel, tile);
  context.observers(&Observer::matrix_issued, warp.origin, multiply.operands);
  const auto timing = tensor_cores.run(context.kernel.warps[warp.origin.warp].quarter, multiply, warp.start);
  warp.queue(GroupKind::kMatrix).add_finished_work(timing.finished);
  warp.operation->result.ready = timing.finished;
  context.end = std::max(context.end, timing.finished);
  finish(warp, timing.accepted, context.issue.matrix, StallReason::kTensorCores);
}

void Sm::execute(ResidentWarp& /*warp*/, const op::Intel& intel) {
  refuse_feature("this statement", intel.amx != nullptr ? "amx" : "xe");
}

}  // namespace tmasim::nvidia
