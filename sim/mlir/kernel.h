// The part of an MLIR program that runs on the device: a gpu.launch, or else the entry function itself.
#pragma once

#include "sim/mlir/parser.h"
#include "sim/mlir/thread.h"

namespace tmasim::mlir {

using Extent = std::array<std::int64_t, 3>;  // x, y and z

constexpr std::int64_t volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

// What a thread can ask about its place in the launch. The first six are a gpu.launch's arguments, in order.
enum class Index : std::uint8_t {
  kBlock,
  kThread,
  kBlocks,
  kThreads,
  kCluster,
  kClusterBlocks,
  kClusters,
  kBlockInCluster,
  kGlobal,
  kLane,
  kSubgroup,
  kSubgroups,
  kSubgroupSize,
  kClusterRank,
};

struct MlirKernel : Kernel {
  [[nodiscard]] std::unique_ptr<Warp> start_warp(const WarpPlace& place) const override;

  [[nodiscard]] LaneMask lanes_of(std::int32_t warp) const;
  [[nodiscard]] std::int64_t index(Index what, std::size_t dimension, const WarpPlace& place, int lane) const;
  void bind_launch_arguments(Thread& thread) const;

  std::unique_ptr<Module> module;
  bool tracks_bytes = false;
  int lanes = kLanes;             // of a warp
  std::int64_t vector_width = 1;  // elements that one instruction computes

  const Region* body = nullptr;
  std::size_t first_op = 0;
  Frame captured;
  std::size_t index_arguments = 0;  // how many of the body's arguments are thread and block indices
  Extent blocks{1, 1, 1};
  Extent threads{1, 1, 1};
  Extent cluster{1, 1, 1};

  // Memory that device code allocates is set aside before the run, once for each op.
  struct Allocation {
    Value value;
    Bytes thread_stride = 0;  // where each thread has its own
  };
  std::map<const Op*, Allocation> allocations;
};

}  // namespace tmasim::mlir
