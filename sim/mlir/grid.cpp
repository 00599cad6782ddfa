#include "sim/mlir/grid.h"

#include <fmt/core.h>

#include "sim/mlir/buffers.h"
#include "sim/mlir/linker.h"
#include "sim/mlir/xe_layout.h"

namespace tmasim::mlir {
namespace {

constexpr std::int64_t kMostThreads = 1024;
constexpr std::int64_t kWarpgroupWarps = 4;

// The operand segments of both kinds of launch.
enum Segment : std::uint8_t { kGrid = 1, kBlock = 4, kCluster = 7, kSharedBytes = 10, kKernelOperands = 11 };

Extent checked_extent(const Indices& sizes, std::string_view what, std::int64_t most) {
  Extent extent{1, 1, 1};
  std::ranges::copy(sizes, extent.begin());
  if (std::ranges::min(extent) < 1 ||
      static_cast<double>(extent[0]) * static_cast<double>(extent[1]) * static_cast<double>(extent[2]) >
          static_cast<double>(most)) {
    not_modelled(
        fmt::format("the launch has {} x {} x {} {}; it needs 1 to {}", extent[0], extent[1], extent[2], what, most));
  }
  return extent;
}

Extent extent_of(const Lane& launch, Segment first, std::string_view what, std::int64_t most) {
  Indices sizes;
  for (std::size_t dimension = 0; dimension < 3; ++dimension) {
    for (const std::int64_t size : launch.integers(launch.op.segment(first + dimension))) sizes.push_back(size);
  }
  return checked_extent(sizes, what, most);
}

std::int64_t threads_needed(const Op& op, int lanes) {
  if (op.name.starts_with("nvgpu.warpgroup.mma")) return kWarpgroupWarps * lanes;
  const bool whole_warp = op.name == "nvgpu.ldmatrix" || op.name.starts_with("nvgpu.mma") || op.name == "gpu.lane_id" ||
                          op.name == "gpu.shuffle" || op.name == "gpu.subgroup_reduce" || op.has("subgroup_block_io") ||
                          is_lane_level(op);
  return whole_warp ? lanes : 1;
}

// `owners` threads each get a memref of their own.
MlirKernel::Allocation set_aside_memref(MlirKernel& kernel, const Type& type, Buffer buffer, std::int64_t owners) {
  if (std::ranges::count(type.shape, kDynamic) > 0)
    not_modelled("memory of a dynamic size must be allocated before the device's code");
  View view = add_memref(kernel, type, indices_of(type.shape), std::move(buffer));
  if (type.workgroup || owners == 1) return {value_of(std::move(view))};
  Bytes& size = kernel.buffers.back().size;
  const Bytes stride = round_up(size, LaneData::kMostBytes);
  if (stride > (kGlobalAddressLimit - kernel.buffers.back().address) / owners)
    not_modelled(fmt::format("the threads' private memory takes the buffers past {} GiB", kMostGlobalBytes / kGiB));
  size = stride * owners;
  return {value_of(std::move(view)), stride};
}

void set_aside(MlirKernel& kernel, const SourceMap& sources, std::int64_t owners, Bytes dynamic_shared_bytes) {
  std::optional<Value> dynamic_shared;
  for (const Op* op : reachable_ops(*kernel.body, kernel.first_op)) {
    at_site(sources, op->site, [&] {
      if (op->name == "memref.alloc" || op->name == "memref.alloca" || op->name == "gpu.alloc") {
        kernel.allocations[op] =
            set_aside_memref(kernel, op->result_type(), {.name = buffer_name(*op, sources), .site = op->site}, owners);
      } else if (op->name == "nvgpu.mbarrier.create") {
        kernel.allocations[op] = {
            value_of(add_barriers(kernel, op->result_type(), buffer_name(*op, sources), std::nullopt, op->site))};
      } else if (op->name == "gpu.dynamic_shared_memory") {
        if (!dynamic_shared) {
          dynamic_shared = value_of(
              add_memref(kernel, op->result_type(), {dynamic_shared_bytes}, {.name = "shared", .site = op->site}));
        }
        kernel.allocations[op] = {*dynamic_shared};
      }
    });
  }
}

void add_warps(MlirKernel& kernel) {
  for (int warp = 0; warp < ceil_div(volume(kernel.threads), kernel.lanes); ++warp) {
    kernel.warps.push_back({fmt::format("warp {}", warp), static_cast<int>(warp / kWarpgroupWarps),
                            static_cast<int>(warp % kWarpgroupWarps)});
  }
}

void add_attributions(MlirKernel& kernel, std::size_t first) {
  for (const ValueRef argument : ValueRefs(kernel.body->arguments).subspan(first)) {
    if (!argument.type->workgroup) not_modelled("private attributions are not modelled; use memref.alloca");
    kernel.captured[argument.slot] = {
        set_aside_memref(kernel, *argument.type, {.name = "workgroup", .site = kernel.launch_site}, 1).value};
  }
}

}  // namespace

std::string buffer_name(const Op& op, const SourceMap& sources) {
  const std::string name = result_name(op, sources);
  return name.empty() ? "alloc" : name;
}

void start_grid(MlirKernel& kernel, const SourceMap& sources, const Lane& launch) {
  const Op& op = launch.op;
  kernel.launch_site = op.site;
  kernel.blocks = extent_of(launch, kGrid, "blocks", kMostCtas);
  kernel.threads = extent_of(launch, kBlock, "threads a block", kMostThreads);
  kernel.cluster = extent_of(launch, kCluster, "blocks a cluster", kMostThreads);
  if (!std::ranges::equal(kernel.blocks, kernel.cluster, [](auto blocks, auto size) { return blocks % size == 0; })) {
    not_modelled("the grid is not a whole number of clusters in each dimension");
  }
  kernel.ctas = volume(kernel.blocks);
  kernel.cluster_size = volume(kernel.cluster);
  add_warps(kernel);
  if (op.symbol == nullptr) {
    kernel.body = &op.regions.front();
    kernel.captured = launch.thread.frame;
    kernel.index_arguments = op.segment(kCluster).empty() ? 12 : 18;
    add_attributions(kernel, kernel.index_arguments);
  } else {
    const ValueRefs operands = op.segment(kKernelOperands);
    kernel.body = &op.symbol->regions.front();
    kernel.captured = Frame(op.symbol->slots);
    for (std::size_t index = 0; index < operands.size(); ++index)
      kernel.captured[kernel.body->arguments[index].slot] = {launch[operands[index]]};
    add_attributions(kernel, operands.size());
  }
  const Indices shared_bytes = launch.integers(op.segment(kSharedBytes));
  set_aside(kernel, sources, kernel.ctas * volume(kernel.threads), shared_bytes.empty() ? 0 : shared_bytes.front());
}

void run_function_as_kernel(MlirKernel& kernel, const SourceMap& sources, const Op& function, std::size_t first,
                            const Frame& frame) {
  constexpr Bytes kUnstatedSharedBytes = 48 * kKiB;  // what a launch may have without asking
  kernel.body = &function.regions.front();
  kernel.first_op = first;
  kernel.captured = frame;
  for (const Op* op : reachable_ops(*kernel.body, first))
    kernel.threads[0] = std::max(kernel.threads[0], threads_needed(*op, kernel.lanes));
  if (const Integers& stated = function.attribute("known_block_size").integers; stated.size() == 3) {
    kernel.threads = checked_extent(indices_of(stated), "threads a block", kMostThreads);
  }
  add_warps(kernel);
  set_aside(kernel, sources, 1, kUnstatedSharedBytes);
}

}  // namespace tmasim::mlir
