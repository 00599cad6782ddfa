// Adds 1 to each element of a matrix, a tile to a CTA, with libcu++'s barrier and PTX wrappers.
#include <cuda.h>
#include <cuda/barrier>
#include <cuda/ptx>

namespace ptx = cuda::ptx;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

constexpr int kTile = 32;

enum class Mistake { kNone, kExpectsTooMuch, kOmitsFence };

template <Mistake kMistake>
__device__ void add_one(const CUtensorMap& input, const CUtensorMap& output) {
  __shared__ alignas(128) int tile[kTile * kTile];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Barrier loaded;
  const int corner[2] = {static_cast<int>(blockIdx.x) * kTile, static_cast<int>(blockIdx.y) * kTile};

  if (threadIdx.x == 0) init(&loaded, blockDim.x);
  __syncthreads();

  Barrier::arrival_token token;
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &input, corner,
                              cuda::device::barrier_native_handle(loaded));
    token = cuda::device::barrier_arrive_tx(loaded, 1, sizeof tile * (kMistake == Mistake::kExpectsTooMuch ? 2 : 1));
  } else {
    token = loaded.arrive();
  }
  loaded.wait(cuda::std::move(token));

  for (int index = threadIdx.x; index < kTile * kTile; index += blockDim.x) tile[index] += 1;
  if (kMistake != Mistake::kOmitsFence) ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();

  if (threadIdx.x == 0) {
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &output, corner, tile);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
}

using Map = const CUtensorMap;

extern "C" __global__ void copy(__grid_constant__ Map input, __grid_constant__ Map output) {
  add_one<Mistake::kNone>(input, output);
}

// The barrier waits for twice the bytes that arrive.
extern "C" __global__ void copy_hangs(__grid_constant__ Map input, __grid_constant__ Map output) {
  add_one<Mistake::kExpectsTooMuch>(input, output);
}

// The TMA store may read the tile before the threads' writes reach it.
extern "C" __global__ void copy_races(__grid_constant__ Map input, __grid_constant__ Map output) {
  add_one<Mistake::kOmitsFence>(input, output);
}
