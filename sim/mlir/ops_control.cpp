// func, scf and cf.assert. Lanes that part at a branch run one side after the other, and meet again at its end.
#include <fmt/core.h>

#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

ValueRefs yielded(const Region& region) { return region.ops.empty() ? ValueRefs{} : region.ops.back().operands; }

Task run_side(Thread& thread, const Op& op, const Region& region, LaneMask lanes) {
  const LaneMask active = std::exchange(thread.mask, lanes);
  co_await thread.run(region);
  thread.assign(op.results, yielded(region), lanes, active);
  thread.mask = active;
}

Task run_if(Thread& thread, const Op& op) {
  thread.steer(op.operands);
  ++thread.work.branches;
  const LaneMask taken = thread.where(op, op.operands);
  if (taken != 0) co_await run_side(thread, op, op.regions[0], taken);
  if (taken != thread.mask && !op.regions[1].ops.empty())
    co_await run_side(thread, op, op.regions[1], thread.mask & ~taken);
}

Task run_switch(Thread& thread, const Op& op) {
  thread.steer(op.operands);
  ++thread.work.branches;
  const Integers& cases = op.attribute("cases").integers;
  std::vector<LaneMask> sides(op.regions.size());  // the default comes first
  for_each_bit(thread.mask, [&](int lane) {
    const auto found = std::ranges::find(cases, thread.lane(op, lane).integer(0));
    sides[found == cases.end() ? 0 : found - cases.begin() + 1] |= LaneMask{1} << lane;
  });
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (sides[side] != 0) co_await run_side(thread, op, op.regions[side], sides[side]);
  }
}

Task run_region(Thread& thread, const Op& op) { return run_side(thread, op, op.regions.front(), thread.mask); }

std::uint64_t trip_count(const Lane& lane) {
  const int bits = lane.op.operands.front().type->element.bits;
  const std::int64_t lower = lane.integer(0);
  const std::int64_t upper = lane.integer(1);
  const std::int64_t step = lane.integer(2);
  if (step <= 0) throw Fault(rules::kIllegalOperand, fmt::format("the loop's step is {}", step), "make it positive");
  if (lane.op.has("unsignedCmp") ? zero_extend(lower, bits) >= zero_extend(upper, bits) : lower >= upper) return 0;
  return (zero_extend(advance(upper, lower, -1), bits) - 1) / step + 1;
}

Task run_for(Thread& thread, const Op& op) {
  const Region& body = op.regions.front();
  const ValueRefs bounds = ValueRefs(op.operands).first(3);
  const ValueRefs carried = ValueRefs(body.arguments).subspan(1);
  const ValueRef counter = body.arguments.front();
  const LaneMask active = thread.mask;
  const bool together = thread.uniform(bounds);
  const LoopValues outer = thread.loops;
  thread.steer(bounds);
  std::array<std::uint64_t, kLanes> trips{};
  for_each_bit(together ? active & -active : active,
               [&](int lane) { trips[lane] = trip_count(thread.lane(op, lane)); });
  thread.assign(carried, op.operands_from(3), active, active);
  for (std::uint64_t turn = 0;; ++turn) {
    for_each_bit(together ? active & -active : thread.mask, [&](int lane) {
      if (turn >= trips[lane]) thread.mask &= together ? 0 : ~(LaneMask{1} << lane);
    });
    if (thread.mask == 0) break;
    thread.define(counter, together ? active & -active : thread.mask, [&](int number) {
      const Lane lane = thread.lane(op, number);
      return Value{sign_extend(advance(lane.integer(0), static_cast<std::int64_t>(turn), lane.integer(2)),
                               counter.type->element.bits)};
    });
    thread.loops = {static_cast<std::int32_t>(thread.first_lane(op).integer(counter)), outer[0], outer[1]};
    if (thread.turn()) co_await thread.issue(op, op::Delay{}, 0);
    co_await thread.run(body);
    thread.assign(carried, yielded(body), thread.mask, active);
  }
  thread.mask = active;
  thread.loops = outer;
  thread.assign(op.results, carried, active, active);
}

Task run_while(Thread& thread, const Op& op) {
  const Region& before = op.regions[0];
  const Region& after = op.regions[1];
  const Op& condition = before.ops.back();
  const LaneMask active = thread.mask;
  thread.assign(before.arguments, op.operands, active, active);
  while (true) {
    if (thread.turn()) co_await thread.issue(op, op::Delay{}, 0);
    co_await thread.run(before);
    const ValueRefs test = ValueRefs(condition.operands).first(1);
    thread.steer(test);
    const LaneMask staying = thread.where(condition, test);
    thread.assign(op.results, condition.operands_from(1), thread.mask & ~staying, active);
    if (staying == 0) break;
    thread.mask = staying;
    thread.assign(after.arguments, condition.operands_from(1), staying, staying);
    co_await thread.run(after);
    thread.assign(before.arguments, yielded(after), staying, staying);
  }
  thread.mask = active;
}

Task run_call(Thread& thread, const Op& op) {
  if (op.symbol->regions.front().ops.empty()) co_return;  // one of MLIR's printing functions
  std::vector<Slot> arguments;
  arguments.reserve(op.operands.size());
  for (const ValueRef operand : op.operands) arguments.push_back(thread[operand]);
  Task call = thread.call(*op.symbol, std::move(arguments), op.results);
  co_await call;
}

Task run_assert(Thread& thread, const Op& op) {
  if (thread.where(op, op.operands) != thread.mask) {
    throw Fault(rules::kIllegalOperand, "the assertion failed: " + op.attribute("msg").text);
  }
  co_return;
}

}  // namespace

void add_control_ops(OpTable& table) {
  table.task({"scf.if"}, run_if);
  table.task({"scf.index_switch"}, run_switch);
  table.task({"scf.execute_region"}, run_region);
  table.task({"scf.for"}, run_for);
  table.task({"scf.while"}, run_while);
  table.task({"func.call"}, run_call);
  table.task({"cf.assert"}, run_assert);
  table.inert({"scf.yield", "scf.condition", "func.return", "gpu.return", "gpu.terminator"});
}

}  // namespace tmasim::mlir
