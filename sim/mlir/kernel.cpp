#include "sim/mlir/kernel.h"

namespace tmasim::mlir {
namespace {

std::int64_t coordinate(std::int64_t linear, const Extent& extent, std::size_t dimension) {
  for (std::size_t inner = 0; inner < dimension; ++inner) linear /= extent[inner];
  return linear % extent[dimension];
}

}  // namespace

std::unique_ptr<Warp> MlirKernel::start_warp(const WarpPlace& place) const {
  return std::make_unique<Thread>(*this, place);
}

LaneMask MlirKernel::lanes_of(std::int32_t warp) const {
  const std::int64_t count = std::min<std::int64_t>(lanes, volume(threads) - std::int64_t{warp} * lanes);
  return kAllLanes >> (kLanes - count);
}

// CTAs are numbered cluster by cluster.
std::int64_t MlirKernel::index(Index what, std::size_t dimension, const WarpPlace& place, int lane) const {
  const auto of = [&](Index other) { return index(other, dimension, place, lane); };
  const auto clusters = [&] { return Extent{blocks[0] / cluster[0], blocks[1] / cluster[1], blocks[2] / cluster[2]}; };
  switch (what) {
    case Index::kBlock: return of(Index::kCluster) * cluster[dimension] + of(Index::kBlockInCluster);
    case Index::kThread: return coordinate(std::int64_t{place.warp} * lanes + lane, threads, dimension);
    case Index::kBlocks: return blocks[dimension];
    case Index::kThreads: return threads[dimension];
    case Index::kCluster: return coordinate(place.cta / cluster_size, clusters(), dimension);
    case Index::kClusterBlocks: return cluster[dimension];
    case Index::kClusters: return clusters()[dimension];
    case Index::kBlockInCluster: return coordinate(of(Index::kClusterRank), cluster, dimension);
    case Index::kGlobal: return of(Index::kBlock) * threads[dimension] + of(Index::kThread);
    case Index::kLane: return lane;
    case Index::kSubgroup: return place.warp;
    case Index::kSubgroups: return std::ssize(warps);
    case Index::kSubgroupSize: return lanes;
    case Index::kClusterRank: return place.cta % cluster_size;
  }
  return 0;
}

void MlirKernel::bind_launch_arguments(Thread& thread) const {
  for (std::size_t argument = 0; argument < index_arguments; ++argument) {
    const auto what = static_cast<Index>(argument / 3);
    thread.define(body->arguments[argument], what == Index::kThread ? thread.mask : 1,
                  [&](int lane) { return Value{index(what, argument % 3, thread.place, lane)}; });
  }
}

}  // namespace tmasim::mlir
