// Barriers, groups, fences, flags and delays.
#include <cstring>

#include "sim/trace/instructions.h"

namespace tmasim::trace {
namespace {

struct BarrierNodes {
  explicit BarrierNodes(Operands& operands)
      : offset(operands.scope.number(operands.argument())), rank(operands.optional("cta")) {}
  [[nodiscard]] SharedAddress evaluate(const Frame& frame) const {
    return {frame.value(offset), frame.optional(rank).value_or(SharedAddress::kOwnCta)};
  }

  NodeId offset;
  OptionalNode rank;
};

Builder initialise(const InstructionContext& context) {
  return [barrier = BarrierNodes(context.operands), count = context.operands.number("count")](Frame& frame,
                                                                                              Action& action) {
    action = op::BarrierInit{barrier.evaluate(frame), frame.value(count)};
  };
}

Builder invalidate(const InstructionContext& context) {
  return [barrier = BarrierNodes(context.operands)](Frame& frame, Action& action) {
    action = op::BarrierInvalidate{barrier.evaluate(frame)};
  };
}

template <bool kDrops, bool kAfterLaneCopies = false>
Builder arrive(const InstructionContext& context) {
  Operands& operands = context.operands;
  return [barrier = BarrierNodes(operands), bytes = operands.optional("expect_tx"), count = operands.optional("count")](
             Frame& frame, Action& action) {
    action = op::BarrierUpdate{.barrier = barrier.evaluate(frame),
                               .expect_bytes = frame.optional(bytes),
                               .arrivals = frame.optional(count).value_or(1),
                               .drop = kDrops,
                               .after_lane_copies = kAfterLaneCopies};
  };
}

template <std::optional<Bytes> op::BarrierUpdate::*kField>
Builder count_bytes(const InstructionContext& context) {
  return [barrier = BarrierNodes(context.operands), bytes = context.operands.number("bytes")](Frame& frame,
                                                                                              Action& action) {
    action.emplace<op::BarrierUpdate>(op::BarrierUpdate{barrier.evaluate(frame)}).*kField = frame.value(bytes);
  };
}

Builder wait(const InstructionContext& context) {
  return [barrier = BarrierNodes(context.operands), parity = context.operands.number("parity")](Frame& frame,
                                                                                                Action& action) {
    action = op::BarrierWait{barrier.evaluate(frame), frame.value(parity)};
  };
}

Builder test_wait(const InstructionContext& context) {
  const Expression& into = context.operands.at("into");
  const Value variable = context.operands.scope.evaluate(into);
  if (!variable.assignable)
    context.operands.scope.fail(into.text, "into= takes the name of a variable; declare one with `var`");
  return [build = wait(context), slot = context.nodes[variable.node].value](Frame& frame, Action& action) {
    build(frame, action);
    std::get<op::BarrierWait>(action).blocking = false;
    frame.result_slot = slot;
  };
}

template <bool kWaits>
Builder named_barrier(const InstructionContext& context) {
  Operands& operands = context.operands;
  return [id = operands.number("id"), warps = kWaits ? operands.optional("warps") : operands.number("warps")](
             Frame& frame, Action& action) {
    action = op::CtaBarrier{frame.value(id), frame.optional(warps), kWaits};
  };
}

Builder sync_cta(const InstructionContext& /*context*/) {
  return [](Frame& /*frame*/, Action& action) { action = op::CtaBarrier{}; };
}

template <GroupKind kKind, bool kSourcesOnly = false>
Builder group_wait(const InstructionContext& context) {
  return [pending = context.operands.number("pending")](Frame& frame, Action& action) {
    action = op::GroupWait{kKind, frame.value(pending), kSourcesOnly};
  };
}

Builder add_to_flag(const InstructionContext& context) {
  const NodeId address = context.operands.number("addr");
  context.flow.store(address);
  return [address, value = context.operands.optional("value")](Frame& frame, Action& action) {
    const auto word = static_cast<std::uint32_t>(frame.optional(value).value_or(1));
    frame.lane_values[0][0] = frame.value(address);
    std::memcpy(frame.lane_data.bytes[0].data(), &word, sizeof word);
    frame.lane_data.unknown[0] = 0;
    action = op::LaneAccess{.space = Space::kGlobal,
                            .kind = AccessKind::kReduce,
                            .mask = 1,
                            .addresses = frame.lane_values.data(),
                            .data = &frame.lane_data,
                            .ordering = op::Ordering::kRelease};
  };
}

Builder wait_for_flag(const InstructionContext& context) {
  const NodeId address = context.operands.number("addr");
  context.flow.observe(address);
  return [address, value = context.operands.number("value")](Frame& frame, Action& action) {
    action = op::FlagWait{frame.value(address), frame.value(value)};
  };
}

Builder delay(const InstructionContext& context) {
  return [cycles = context.operands.number("cycles")](Frame& frame, Action& action) {
    action = op::Delay{frame.value(cycles)};
  };
}

constexpr auto kInstructions = std::to_array<Instruction>({
    {"mbarrier.init", "BAR count=", initialise},
    {"mbarrier.inval", "BAR", invalidate},
    {"mbarrier.arrive", "BAR [expect_tx=] [count=] [cta=]", arrive<false>},
    {"mbarrier.arrive_drop", "BAR [expect_tx=] [count=] [cta=]", arrive<true>},
    {"mbarrier.expect_tx", "BAR bytes= [cta=]", count_bytes<&op::BarrierUpdate::expect_bytes>},
    {"mbarrier.complete_tx", "BAR bytes= [cta=]", count_bytes<&op::BarrierUpdate::complete_bytes>},
    {"mbarrier.wait", "BAR parity=", wait},
    {"mbarrier.test_wait", "BAR parity= into=", test_wait},
    {"bulk.commit", "", fixed_action<op::Commit{GroupKind::kBulk}>},
    {"bulk.wait", "pending=", group_wait<GroupKind::kBulk>},
    {"bulk.wait.read", "pending=", group_wait<GroupKind::kBulk, true>},
    {"wgmma.commit", "", fixed_action<op::Commit{GroupKind::kMatrix}>},
    {"wgmma.wait", "pending=", group_wait<GroupKind::kMatrix>},
    {"cp.async.commit", "", fixed_action<op::Commit{GroupKind::kLaneCopy}>},
    {"cp.async.wait", "pending=", group_wait<GroupKind::kLaneCopy>},
    {"cp.async.arrive", "BAR", arrive<false, true>},
    {"fence.proxy.async", "", fixed_action<op::ProxyFence{}>},
    {"fence.proxy.async.shared", "", fixed_action<op::ProxyFence{.global = false}>},
    {"sync.cta", "", sync_cta},
    {"sync.cluster", "", fixed_action<op::ClusterBarrier{}>},
    {"cluster.arrive", "", fixed_action<op::ClusterBarrier{.waits = false}>},
    {"cluster.wait", "", fixed_action<op::ClusterBarrier{.arrives = false}>},
    {"bar.sync", "id= [warps=]", named_barrier<true>},
    {"bar.arrive", "id= warps=", named_barrier<false>},
    {"flag.add", "addr= [value=]", add_to_flag},
    {"flag.wait", "addr= value=", wait_for_flag},
    {"delay", "cycles=", delay},
});

}  // namespace

std::span<const Instruction> sync_instructions() { return kInstructions; }

}  // namespace tmasim::trace
