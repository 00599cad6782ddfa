// nvgpu's TMA copies, cp.async and mbarriers, and nvvm's groups and fences. Each active lane issues its own.
#include "sim/mlir/host.h"
#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

std::int64_t shared_address(const View& view, const Indices& indices = {}) {
  if (view.space != Space::kShared) throw Fault(rules::kIllegalOperand, "the memref is not in workgroup memory");
  return view.address_of(indices);
}

SharedAddress barrier_of(const Lane& lane, ValueRef group, ValueRef id) {
  const View& barriers = lane.view(group);
  const std::int64_t index = lane.integer(id);
  if (!barriers.contains({index})) {
    throw Fault(rules::kOutOfBounds, "the group of " + std::to_string(barriers.sizes.front()) +
                                         " mbarriers has no index " + std::to_string(index));
  }
  return {barriers.address_of({index})};
}

ValueRefs predicate_of(const Op& op) {
  const bool predicated = op.name != "nvgpu.mbarrier.try_wait.parity" && op.operands.back().type->text == "i1";
  return predicated ? ValueRefs(op.operands).last(1) : ValueRefs{};
}

Task issue_in_lanes(Thread& thread, const Op& op, LaneMask lanes, Action (*make)(const Lane&)) {
  for (; lanes != 0; lanes &= lanes - 1) {
    const Action action = make(thread.lane(op, std::countr_zero(lanes)));
    co_await thread.issue(op, action);
  }
}

// `kMake` gives one lane's action.
template <auto kMake>
Task issue_by_lane(Thread& thread, const Op& op) {
  return issue_in_lanes(thread, op, thread.where(op, predicate_of(op)), kMake);
}

// For what has the same effect however many lanes repeat it.
template <auto kMake>
Task issue_if_distinct(Thread& thread, const Op& op) {
  const ValueRefs predicate = predicate_of(op);
  const LaneMask lanes = thread.where(op, predicate);
  const bool same = thread.uniform(ValueRefs(op.operands).first(op.operands.size() - predicate.size()));
  return issue_in_lanes(thread, op, same ? lanes & -lanes : lanes, kMake);
}

op::TensorCopy tensor_copy(const Lane& lane, Direction direction, ValueRef map, ValueRefs coordinates) {
  op::TensorCopy copy;
  copy.direction = direction;
  copy.shared = {shared_address(lane.view(0))};
  copy.map = lane.integer(map);
  copy.coordinate_count = static_cast<int>(coordinates.size());
  std::ranges::copy(lane.integers(coordinates), copy.coordinates.begin());
  return copy;
}

Action tma_load(const Lane& lane) {
  const Op& op = lane.op;
  op::TensorCopy copy = tensor_copy(lane, Direction::kLoad, op.operands[2], op.segment(3));
  copy.barrier = barrier_of(lane, op.operands[1], op.segment(4).front());
  if (!op.segment(5).empty()) copy.multicast = zero_extend(lane.integer(op.segment(5).front()), 16);
  return copy;
}

Action tma_store(const Lane& lane) {
  return tensor_copy(lane, Direction::kStore, lane.op.operands[1], lane.op.segment(2));
}
Action prefetch_map(const Lane& lane) { return op::MapPrefetch{lane.integer(0)}; }
Action acquire_map(const Lane& lane) { return op::MapAcquire{lane.integer(0)}; }

Action init_barrier(const Lane& lane) {
  return op::BarrierInit{barrier_of(lane, lane.op.operands[0], lane.op.operands[2]), lane.integer(1)};
}

Action arrive_expecting(const Lane& lane) {
  return op::BarrierUpdate{.barrier = barrier_of(lane, lane.op.operands[0], lane.op.operands[2]),
                           .expect_bytes = lane.integer(1),
                           .arrivals = 1};
}

Action wait_for_parity(const Lane& lane) {
  return op::BarrierWait{barrier_of(lane, lane.op.operands[0], lane.op.operands[3]), lane.integer(1) & 1};
}

// Lanes with the same operands arrive in one operation. The token is the phase that they joined.
Task arrive(Thread& thread, const Op& op) {
  const LaneMask lanes = thread.distinct_lanes(op);
  const std::int64_t repeats = lanes == thread.mask ? 1 : std::popcount(thread.mask);
  LaneIntegers phases{};
  for (const int number : lanes_in(lanes)) {
    const Lane lane = thread.lane(op, number);
    const op::BarrierUpdate update{.barrier = barrier_of(lane, op.operands[0], op.operands[1]),
                                   .arrivals = advance(0, repeats, op.operands.size() > 2 ? lane.integer(2) : 1)};
    co_await thread.issue(op, update);
    phases[number] = thread.result().value;
  }
  thread.define(op.results.front(), lanes, [&](int lane) { return Value{phases[lane]}; });
}

Task test_barrier(Thread& thread, const Op& op) {
  const LaneMask lanes = thread.distinct_lanes(op);
  LaneIntegers answers{};
  for (const int number : lanes_in(lanes)) {
    const Lane lane = thread.lane(op, number);
    const op::BarrierWait test{barrier_of(lane, op.operands[0], op.operands[2]), lane.integer(1) & 1, false};
    co_await thread.issue(op, test);
    answers[number] = thread.result().value != 0 ? -1 : 0;
  }
  thread.define(op.results.front(), lanes, [&](int lane) { return Value{answers[lane]}; });
}

Task copy_lanes(Thread& thread, const Op& op) {
  const Bytes element = bytes_of(element_type_of(op.operands.front().type->element));
  LaneIntegers global{};
  LaneIntegers shared{};
  LaneIntegers source_bytes{};
  const ValueRefs partial = op.segment(4);
  for_each_bit(thread.mask, [&](int number) {
    const Lane lane = thread.lane(op, number);
    shared[number] = shared_address(lane.view(0), lane.integers(op.segment(1)));
    global[number] = lane.view(op.segment(2).front()).address_of(lane.integers(op.segment(3)));
    if (!partial.empty()) source_bytes[number] = advance(0, lane.integer(partial.front()), element);
  });
  const op::LaneCopy copy{op.integer("dstElements") * element, thread.mask, &global, &shared,
                          partial.empty() ? nullptr : &source_bytes};
  co_await thread.issue(op, copy);
}

template <GroupKind kKind>
Action commit(const Lane&) {
  return op::Commit{kKind};
}

template <GroupKind kKind>
Action wait_for_groups(const Lane& lane) {
  const Op& op = lane.op;
  return op::GroupWait{kKind, op.integer("group", op.integer("numGroups", op.integer("n"))), op.has("read")};
}

Action proxy_fence(const Lane& lane) {
  const std::string_view kind = enumerator(lane.op, "kind");
  if (!kind.starts_with("async")) not_modelled("nvvm.fence.proxy of kind " + std::string(kind) + " is not modelled");
  return op::ProxyFence{kind != "async.global", kind != "async.shared"};
}

Value create_descriptor(const Lane& lane) {
  if (lane.thread.host == nullptr)
    not_modelled("nvgpu.tma.create.descriptor calls the driver, so it must come before the device's code");
  return lane.thread.host->declare_map(lane.op, lane.view(0), lane.integers(lane.op.operands_from(1)));
}

}  // namespace

void add_nvgpu_copy_ops(OpTable& table) {
  table.free({"nvgpu.tma.create.descriptor"}, create_descriptor);
  table.device_task({"nvgpu.tma.async.load"}, issue_by_lane<tma_load>);
  table.device_task({"nvgpu.tma.async.store"}, issue_by_lane<tma_store>);
  table.device_task({"nvgpu.tma.prefetch.descriptor"}, issue_if_distinct<prefetch_map>);
  table.device_task({"nvgpu.tma.fence.descriptor"}, issue_if_distinct<acquire_map>);

  table.device_task({"nvgpu.mbarrier.init"}, issue_if_distinct<init_barrier>);
  table.device_task({"nvgpu.mbarrier.arrive", "nvgpu.mbarrier.arrive.nocomplete"}, arrive);
  table.device_task({"nvgpu.mbarrier.arrive.expect_tx"}, issue_by_lane<arrive_expecting>);
  table.device_task({"nvgpu.mbarrier.try_wait.parity"}, issue_if_distinct<wait_for_parity>);
  table.device_task({"nvgpu.mbarrier.test.wait"}, test_barrier);
  table.compute({"nvgpu.mbarrier.get"}, [](const Lane& lane) {
    return Value{barrier_of(lane, lane.op.operands[0], lane.op.operands[1]).offset};
  });

  table.device_task({"nvgpu.device_async_copy"}, copy_lanes);
  table.device_task({"nvgpu.device_async_create_group", "nvvm.cp.async.commit.group"},
                    issue_one<commit<GroupKind::kLaneCopy>>);
  table.device_task({"nvgpu.device_async_wait", "nvvm.cp.async.wait.group"},
                    issue_one<wait_for_groups<GroupKind::kLaneCopy>>);
  table.device_task({"nvvm.cp.async.bulk.commit.group"}, issue_one<commit<GroupKind::kBulk>>);
  table.device_task({"nvvm.cp.async.bulk.wait_group"}, issue_one<wait_for_groups<GroupKind::kBulk>>);
  table.device_task({"nvvm.wgmma.commit.group.sync.aligned"}, issue_one<commit<GroupKind::kMatrix>>);
  table.device_task({"nvvm.wgmma.wait.group.sync.aligned"}, issue_one<wait_for_groups<GroupKind::kMatrix>>);
  table.device_task({"nvvm.fence.proxy"}, issue_one<proxy_fence>);
  table.inert({"nvvm.fence.mbarrier.init", "nvvm.wgmma.fence.aligned"});
}

}  // namespace tmasim::mlir
