// C = A x B^T in bf16, warp-specialised. The two CTAs of a cluster need the same rows of A, so each loads half of them
// and multicasts it. Two warpgroups multiply, 64 rows each; a ninth warp loads.
#include <cuda.h>
#include <cuda/ptx>

namespace ptx = cuda::ptx;

constexpr int kCtas = 2;
constexpr int kConsumers = 2;
constexpr int kStages = 4;
constexpr int kSide = 64;  // of every box: a row is 128 bytes, the span of the swizzle

struct alignas(1024) Box {
  uint16_t elements[kSide * kSide];
};
struct Shared {
  Box a[kStages][kConsumers];
  Box b[kStages];
  uint64_t full[kStages];
  uint64_t empty[kStages];
};

enum class Mistake { kNone, kReleasesOnlyHere, kReleasesEarly };
using Map = const CUtensorMap;

__device__ void wait(uint64_t& barrier, int parity) {
  while (!ptx::mbarrier_try_wait_parity(&barrier, parity)) {
  }
}

__device__ void sync_cluster() {
  ptx::barrier_cluster_arrive();
  ptx::barrier_cluster_wait();
}

__device__ void arrive_at(uint64_t& barrier, int rank) {
  auto* remote = static_cast<uint64_t*>(__cluster_map_shared_rank(&barrier, rank));
  ptx::mbarrier_arrive(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, remote);
}

// The 128-byte swizzle, with groups of eight rows 1024 bytes apart.
__device__ uint64_t describe(const Box& box, int column) {
  return (__cvta_generic_to_shared(&box.elements[column]) >> 4 & 0x3FFF) | 64ULL << 32 | 1ULL << 62;
}

#define EIGHT(d, i)                                                                                           \
  "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), \
      "+f"(d[i + 7])

__device__ void multiply(float (&sums)[32], const Box& a, const Box& b) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int column = 0; column < kSide; column += 16) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, "
        "%13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
        "%32, %33, 1, 1, 1, 0, 0;"
        : EIGHT(sums, 0), EIGHT(sums, 8), EIGHT(sums, 16), EIGHT(sums, 24)
        : "l"(describe(a, column)), "l"(describe(b, column)));
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

__device__ void produce(Shared& shared, Map& a, Map& b, int steps) {
  const int rank = __clusterRelativeBlockRank();
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const int stage = step % kStages;
    uint64_t* full = &shared.full[stage];
    wait(shared.empty[stage], (step / kStages + 1) % 2);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, full,
                                   sizeof shared.a[0] + sizeof(Box));
    const int a_corner[2] = {step * kSide, (static_cast<int>(blockIdx.y) * kConsumers + rank) * kSide};
    const int b_corner[2] = {step * kSide, static_cast<int>(blockIdx.x) * kSide};
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, &shared.a[stage][rank], &a, a_corner, full,
                              uint16_t{0b11});
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, &shared.b[stage], &b, b_corner, full);
  }
}

template <Mistake kMistake>
__device__ void consume(Shared& shared, float* c, int steps) {
  const int group = threadIdx.x / 128;
  const int thread = threadIdx.x % 128;
  // Both CTAs write a stage, so both must hear that it is free.
  const bool releases =
      kMistake == Mistake::kReleasesOnlyHere ? thread == __clusterRelativeBlockRank() : thread < kCtas;
  float sums[32] = {};
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const int stage = step % kStages;
    wait(shared.full[stage], step / kStages % 2);
    multiply(sums, shared.a[stage][group], shared.b[stage]);
    if (kMistake == Mistake::kReleasesEarly && releases) arrive_at(shared.empty[stage], thread);
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    if (kMistake != Mistake::kReleasesEarly && releases) arrive_at(shared.empty[stage], thread);
  }
  const int width = gridDim.x * kSide;
  const int row = (blockIdx.y * kConsumers + group) * kSide + thread / 32 * 16 + thread % 32 / 4;
  float* corner = c + row * width + blockIdx.x * kSide + thread % 4 * 2;
#pragma unroll
  for (int index = 0; index < 32; index += 2) {
    *reinterpret_cast<float2*>(corner + index % 4 * 4 * width + index / 4 * 8) = {sums[index], sums[index + 1]};
  }
}

template <Mistake kMistake>
__device__ void run(Map& a, Map& b, float* c, int depth) {
  extern __shared__ Shared shared[];
  if (threadIdx.x < kStages) {
    ptx::mbarrier_init(&shared->full[threadIdx.x], 1);
    ptx::mbarrier_init(&shared->empty[threadIdx.x], +(kCtas * kConsumers));
  }
  sync_cluster();
  if (threadIdx.x < kConsumers * 128) consume<kMistake>(*shared, c, depth / kSide);
  if (threadIdx.x == kConsumers * 128) produce(*shared, a, b, depth / kSide);
  // A CTA's shared memory must outlive the other's arrivals.
  sync_cluster();
}

#define KERNEL extern "C" __global__ __cluster_dims__(kCtas) __launch_bounds__(kConsumers * 128 + 32) void

KERNEL gemm(__grid_constant__ Map a, __grid_constant__ Map b, float* c, int depth) {
  run<Mistake::kNone>(a, b, c, depth);
}

// Consumers tell only their own CTA that a stage is free, so each `empty` barrier gets half of its arrivals.
KERNEL gemm_hangs(__grid_constant__ Map a, __grid_constant__ Map b, float* c, int depth) {
  run<Mistake::kReleasesOnlyHere>(a, b, c, depth);
}

// Consumers free a stage while the tensor cores may still be reading it.
KERNEL gemm_races(__grid_constant__ Map a, __grid_constant__ Map b, float* c, int depth) {
  run<Mistake::kReleasesEarly>(a, b, c, depth);
}
