// The gpu dialect, and the nvvm ops that do the same jobs.
#include "sim/mlir/host.h"
#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

struct IndexOp {
  Index what;
  std::string_view gpu;
  std::array<std::string_view, 3> nvvm;  // for x, y and z
};
#define TMASIM_REGISTERS(NAME) \
  { "nvvm.read.ptx.sreg." NAME ".x", "nvvm.read.ptx.sreg." NAME ".y", "nvvm.read.ptx.sreg." NAME ".z" }
constexpr auto kIndexOps = std::to_array<IndexOp>({
    {Index::kBlock, "gpu.block_id", TMASIM_REGISTERS("ctaid")},
    {Index::kThread, "gpu.thread_id", TMASIM_REGISTERS("tid")},
    {Index::kBlocks, "gpu.grid_dim", TMASIM_REGISTERS("nctaid")},
    {Index::kThreads, "gpu.block_dim", TMASIM_REGISTERS("ntid")},
    {Index::kCluster, "gpu.cluster_id", TMASIM_REGISTERS("clusterid")},
    {Index::kClusterBlocks, "gpu.cluster_dim_blocks", TMASIM_REGISTERS("cluster.nctaid")},
    {Index::kClusters, "gpu.cluster_dim", TMASIM_REGISTERS("nclusterid")},
    {Index::kBlockInCluster, "gpu.cluster_block_id", TMASIM_REGISTERS("cluster.ctaid")},
    {Index::kGlobal, "gpu.global_id", {}},
    {Index::kLane, "gpu.lane_id", {"nvvm.read.ptx.sreg.laneid"}},
    {Index::kSubgroup, "gpu.subgroup_id", {"nvvm.read.ptx.sreg.warpid"}},
    {Index::kSubgroups, "gpu.num_subgroups", {}},
    {Index::kSubgroupSize, "gpu.subgroup_size", {"nvvm.read.ptx.sreg.warpsize"}},
    {Index::kClusterRank, "", {"nvvm.read.ptx.sreg.cluster.ctarank"}},
});
#undef TMASIM_REGISTERS

void add_index_op(OpTable& table, std::string_view name, Index what, std::optional<std::size_t> fixed) {
  if (name.empty()) return;
  const auto evaluate = [=](const Lane& lane) {
    const std::string_view named = fixed ? "" : enumerator(lane.op, "dimension");
    const std::size_t dimension = named.empty() ? fixed.value_or(0) : named.front() - 'x';
    return Value{lane.thread.kernel.index(what, dimension, lane.thread.place, lane.lane)};
  };
  const bool by_lane = what == Index::kThread || what == Index::kGlobal || what == Index::kLane;
  table.add({name}, {.evaluate = evaluate, .by_lane = by_lane, .on_device = true});
}

// The value from another lane, and whether there was such a lane. nvvm's op starts with a mask, and takes the last
// lane where gpu's takes the width.
Value shuffle(const Lane& lane) {
  const bool nvvm = lane.op.name == "nvvm.shfl.sync";
  const std::size_t first = nvvm ? 1 : 0;
  const std::string_view mode = enumerator(lane.op, nvvm ? "kind" : "mode");
  const std::int64_t offset = lane.integer(first + 1);
  const std::int64_t limit = lane.integer(first + 2);
  if (nvvm && (limit != (mode == "up" ? 0 : kLanes - 1) || lane.type().kind != Type::Kind::kScalar)) {
    not_modelled("nvvm.shfl.sync is modelled only across the whole warp, and without a predicate");
  }
  const std::int64_t source = mode == "xor" || mode == "bfly" ? lane.lane ^ offset
                              : mode == "up"                  ? lane.lane - offset
                              : mode == "down"                ? lane.lane + offset
                                                              : offset;
  const bool valid = source >= 0 && source < (nvvm ? kLanes : std::min<std::int64_t>(limit, kLanes));
  if (lane.result == 1) return {valid ? -1 : 0};
  if (nvvm && !valid) return lane[first];
  if (!valid || (lane.thread.mask >> source & 1) == 0) return unknown_value(lane.type());
  return lane.thread.lane(lane.op, static_cast<int>(source))[first];
}

Value subgroup_reduce(const Lane& lane) {
  if (lane.op.has("cluster_size")) not_modelled("gpu.subgroup_reduce of clusters of lanes is not modelled");
  const Scalar scalar = lane.type().element;
  const LaneMask mask = lane.thread.mask;
  return build_value(lane.type(), [&](std::int64_t index) {
    const auto from = [&](int other) { return get_element(lane.thread.lane(lane.op, other)[0], scalar, index); };
    Element sum = from(std::countr_zero(mask));
    for_each_bit(mask & (mask - 1),
                 [&](int other) { sum = combine(enumerator(lane.op, "op"), scalar, sum, from(other)); });
    return sum;
  });
}

Task launch(Thread& thread, const Op& op) {
  if (thread.host == nullptr) not_modelled("a launch from device code is not modelled");
  thread.host->launch(thread, op);
  co_await thread.issue(op, op::Exit{});
}

Action named_barrier(const Lane& lane) {
  const bool waits = lane.op.name == "nvvm.barrier";
  if (!lane.op.results.empty()) not_modelled("nvvm.barrier with a reduction is not modelled");
  const Indices operands = lane.integers(lane.op.operands);
  const bool has_id = waits ? !lane.op.segment(0).empty() : operands.size() == 2;
  op::CtaBarrier barrier{.id = has_id ? operands.front() : 0, .waits = waits};
  if (operands.size() > (has_id ? 1U : 0U)) barrier.warps = ceil_div(operands.back(), kLanes);
  return barrier;
}

Action cta_barrier(const Lane&) { return op::CtaBarrier{}; }

Action cluster_barrier(const Lane& lane) {
  const bool waits = lane.op.name == "nvvm.cluster.wait";
  return op::ClusterBarrier{!waits, waits};
}

Action memory_fence(const Lane&) { return op::MemoryFence{}; }

}  // namespace

void add_gpu_ops(OpTable& table) {
  for (const IndexOp& op : kIndexOps) {
    add_index_op(table, op.gpu, op.what, std::nullopt);
    for (std::size_t dimension = 0; dimension < op.nvvm.size(); ++dimension)
      add_index_op(table, op.nvvm[dimension], op.what, dimension);
  }
  const auto across_lanes = [&](OpTable::Names names, OpTable::Evaluate evaluate) {
    table.add(names, {.evaluate = std::move(evaluate), .by_lane = true, .on_device = true});
  };
  across_lanes({"gpu.shuffle", "nvvm.shfl.sync"}, shuffle);
  across_lanes({"gpu.subgroup_reduce"}, subgroup_reduce);
  across_lanes({"nvvm.elect.sync"},
               [](const Lane& lane) { return Value{lane.lane == std::countr_zero(lane.thread.mask) ? -1 : 0}; });
  table.task({"gpu.launch", "gpu.launch_func"}, launch);
  table.device_task({"gpu.barrier", "nvvm.barrier0"}, issue_one<cta_barrier>);
  table.device_task({"nvvm.barrier", "nvvm.barrier.arrive"}, issue_one<named_barrier>);
  table.device_task({"nvvm.cluster.arrive", "nvvm.cluster.arrive.relaxed", "nvvm.cluster.wait"},
                    issue_one<cluster_barrier>);
  table.device_task({"nvvm.memory.barrier", "nvvm.fence.sc.cluster"}, issue_one<memory_fence>);
  table.inert({"gpu.wait", "gpu.host_register", "gpu.host_unregister", "gpu.printf", "nvvm.bar.warp.sync",
               "nvvm.setmaxregister"});
}

}  // namespace tmasim::mlir
