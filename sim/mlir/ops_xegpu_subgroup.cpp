// xegpu's ops that move no memory: multiplies, fences, named barriers and changes of layout.
#include "models/xe/instruction.h"
#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

Task issue_xe(Thread& thread, const Op& op, xe::Instruction instruction) {
  co_await thread.issue(op, op::Intel{&instruction});
}

// A vector of rank 1 is one lane's column of the result.
struct MultiplyOp {
  explicit MultiplyOp(const Op& op) : shared(!parameter(op.attribute("layout_cd").text, "sg_layout").empty()) {
    const Integers& sum = op.result_type().shape;
    shape.m = sum.front();
    if (sum.size() > 1) shape = {shape.m, sum.back(), ceil_div(bytes_of(*op.operands.front().type), shape.m)};
  }

  bool shared;  // among the subgroups
  xe::Multiply shape;
};

Task multiply(Thread& thread, const Op& op) {
  auto [shared, shape] = op.plan<MultiplyOp>();
  if (shared) shape.m = ceil_div(shape.m, std::ssize(thread.kernel.warps));
  const xe::Instruction instruction = shape;
  co_await thread.issue(op, op::Intel{&instruction});
  thread.define(op.results.front(), unknown_value(op.result_type(), thread.result().ready));
}

Task fence(Thread& thread, const Op& op) {
  return issue_xe(thread, op,
                  xe::Fence{enumerator(op, "memory_kind") == "slm" ? Space::kShared : Space::kGlobal,
                            enumerator(op, "fence_scope") == "gpu" ? xe::FenceScope::kGpu : xe::FenceScope::kGroup});
}

// A named barrier's value has its number in the low byte, and above that its participants.
Value name_barrier(const Lane& lane) { return {(lane.integer(0) & 0xFF) | (lane.integer(1) & 0xFF) << 8}; }
Action arrive(const Lane& lane) { return op::CtaBarrier{lane.integer(0) & 0xFF, lane.integer(0) >> 8, false}; }
Task wait(Thread& thread, const Op& op) {
  return issue_xe(thread, op, xe::BarrierWait{thread.first_lane(op).integer(0) & 0xFF});
}

Value convert_layout(const Lane& lane) {
  const auto share = [&](std::string_view key) {
    const std::string_view layout = lane.op.attribute(key).text;
    return std::array{parameter(layout, "sg_layout"), parameter(layout, "sg_data"), parameter(layout, "order")};
  };
  if (lane.thread.kernel.warps.size() > 1 && share("input_layout") != share("target_layout")) {
    not_modelled("xegpu.convert_layout between subgroups is not modelled");
  }
  return lane[0];
}

}  // namespace

void add_xegpu_subgroup_ops(OpTable& table) {
  table.device_task({"xegpu.dpas"}, multiply);
  table.device_task({"xegpu.fence"}, fence);
  table.inert({"xegpu.alloc_nbarrier"});
  table.free({"xegpu.init_nbarrier"}, name_barrier);
  table.device_task({"xegpu.nbarrier_arrive"}, issue_one<arrive>);
  table.device_task({"xegpu.nbarrier_wait"}, wait);
  table.compute({"xegpu.convert_layout"}, convert_layout);
}

}  // namespace tmasim::mlir
