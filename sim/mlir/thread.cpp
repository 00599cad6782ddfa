#include "sim/mlir/thread.h"

#include <fmt/core.h>

#include "sim/mlir/op_table.h"

namespace tmasim::mlir {

void not_modelled(const std::string& cause) { throw Fault(rules::kNotModelled, cause); }

boost::container::small_vector<int, kLanes> lanes_in(LaneMask mask) {
  boost::container::small_vector<int, kLanes> lanes;
  for_each_bit(mask, [&](int lane) { lanes.push_back(lane); });
  return lanes;
}

void Slot::merge(const Slot& source, LaneMask mask, LaneMask active) {
  if (mask == active) {
    *this = source;
    return;
  }
  lanes.resize(kLanes, uniform);
  for_each_bit(mask, [&](int lane) { lanes[lane] = source.at(lane); });
  collapse(active);
}

void Slot::collapse(LaneMask mask) {
  const Value& first = lanes[std::countr_zero(mask)];
  for (; mask != 0; mask &= mask - 1) {
    if (lanes[std::countr_zero(mask)] != first) return;
  }
  uniform = first;
  lanes.clear();
}

Indices Lane::integers(ValueRefs operands) const {
  Indices values;
  for (const ValueRef operand : operands) {
    for (std::int64_t index = 0; index < operand.type->elements; ++index) {
      const Element element = get_element((*this)[operand], operand.type->element, index);
      if (!element) thread.refuse_unknown();
      values.push_back(*element);
    }
  }
  return values;
}

Indices Lane::mixed(const Integers& list, ValueRefs operands) const {
  Indices values = indices_of(list);
  auto next = operands.begin();
  for (std::int64_t& value : values) {
    if (value == kDynamic && next != operands.end()) value = integer(*next++);
  }
  return values;
}

Thread::Thread(const MlirKernel& of, const WarpPlace& at)
    : kernel(of), place(at), frame(of.captured), mask(of.lanes_of(at.warp)) {
  start(run(*of.body, of.first_op));
  operation_.site = of.launch_site;
  of.bind_launch_arguments(*this);
}

void Thread::start(Task body) {
  body_ = std::move(body);
  body_.start(runner_);
}

Operation& Thread::next(Cycles /*now*/) {
  if (!runner_.run()) {
    operation_.action = op::Exit{};
    operation_.not_before = 0;
  }
  operation_.loops = loops;
  operation_.work = std::exchange(work, {});
  operation_.steps = std::exchange(steps_, 0) + 1;
  return operation_;
}

Task::Pause Thread::issue(const Op& op, const Action& action) { return issue(op, action, ready(op.operands)); }

Task::Pause Thread::issue(const Op& op, const Action& action, Cycles not_before) {
  operation_.action = action;
  operation_.site = op.site;
  operation_.not_before = std::max(not_before, steered_at);
  return {};
}

bool Thread::turn() {
  constexpr std::int64_t kStepsBetweenPauses = 1 << 14;
  ++work.loop_turns;
  return ++steps_ > kStepsBetweenPauses;
}

bool Thread::uniform(ValueRefs values) const {
  return std::ranges::all_of(values, [&](ValueRef value) { return frame[value.slot].lanes.empty(); });
}

LaneMask Thread::where(const Op& op, ValueRefs condition) const {
  if (condition.empty()) return mask;
  if (uniform(condition)) return first_lane(op).integer(condition.front()) != 0 ? mask : 0;
  LaneMask chosen = 0;
  for_each_bit(mask, [&](int number) {
    chosen |= lane(op, number).integer(condition.front()) != 0 ? LaneMask{1} << number : 0;
  });
  return chosen;
}

Cycles Thread::ready(ValueRefs values) const {
  Cycles latest = 0;
  for (const ValueRef value : values) latest = std::max(latest, frame[value.slot].at(std::countr_zero(mask)).ready);
  return latest;
}

void Thread::refuse_unknown() const {
  if (!kernel.tracks_bytes) throw SkippedBytesNeeded();
  not_modelled("this op is steered by an unknown value, such as the result of a matrix multiply");
}

void Thread::assign(ValueRefs to, ValueRefs from, LaneMask lanes, LaneMask active) {
  if (lanes == 0) return;
  // A loop may yield its own arguments in another order.
  const auto overwritten = [&](ValueRef value) { return std::ranges::count(to, value.slot, &ValueRef::slot) > 0; };
  std::vector<Slot> saved;
  if (std::ranges::any_of(from, overwritten)) {
    for (const ValueRef value : from) saved.push_back((*this)[value]);
  }
  for (std::size_t index = 0; index < to.size(); ++index)
    (*this)[to[index]].merge(saved.empty() ? (*this)[from[index]] : saved[index], lanes, active);
}

void Thread::evaluate(const Op& op) {
  const Semantics& semantics = *op.semantics;
  const LaneMask lanes = semantics.by_lane ? mask : distinct_lanes(op);
  const Cycles operands_ready = ready(op.operands);
  for (std::size_t result = 0; result < op.results.size(); ++result) {
    define(op.results[result], lanes, [&](int number) {
      Value value = semantics.evaluate({*this, op, number, result});
      value.ready = operands_ready;
      return value;
    });
  }
  if (semantics.cost == Semantics::Cost::kFree || op.results.empty()) return;
  const std::int64_t elements = op.result_type().kind == Type::Kind::kVector ? op.result_type().elements : 1;
  const auto instructions = static_cast<std::uint32_t>(ceil_div(elements, kernel.vector_width));
  // Compilers turn a division by a constant power of two into a shift.
  const Element divisor = semantics.cost == Semantics::Cost::kDivision ? first_lane(op)[1].scalar : 1;
  (divisor && std::has_single_bit(static_cast<std::uint64_t>(*divisor)) ? work.operators : work.divisions) +=
      instructions;
  steps_ += elements / kLanes;
}

Task Thread::run(const Region& region, std::size_t first) {
  return region.blocks.empty() ? run(std::span(region.ops).subspan(first)) : run_blocks(*this, region, first);
}

Task Thread::run(std::span<const Op> ops) {
  for (const Op& op : ops) {
    operation_.site = op.site;  // for a fault
    operation_.loops = loops;
    ++steps_;
    if (host != nullptr && op.semantics->on_device)
      not_modelled(op.name + " is outside the launch, where only host code can run");
    if (op.semantics->execute != nullptr) {
      co_await op.semantics->execute(*this, op);
    } else if (op.semantics->evaluate) {
      evaluate(op);
    }
  }
}

Task Thread::call(const Op& function, std::vector<Slot> arguments, ValueRefs results) {
  constexpr int kDeepestCall = 1000;
  if (++call_depth_ > kDeepestCall) not_modelled(fmt::format("calls nest more than {} deep", kDeepestCall));
  const Region& body = function.regions.front();
  Frame other = std::exchange(frame, Frame(function.slots));
  for (std::size_t index = 0; index < arguments.size(); ++index)
    frame[body.arguments[index].slot] = std::move(arguments[index]);
  const LoopValues outer = std::exchange(loops, {});
  if (turn()) co_await issue(function, op::Delay{});
  co_await run(body);
  loops = outer;
  std::swap(frame, other);
  for (std::size_t index = 0; index < results.size(); ++index)
    frame[results[index].slot] = other[body.ops.back().operands[index].slot];
  --call_depth_;
}

}  // namespace tmasim::mlir
