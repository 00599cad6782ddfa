DEVICE void meet_cluster() {
  __syncwarp();
  if (kClusterSize > 1) {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  } else {
    asm volatile("bar.sync %0;" ::"n"(kMeetingBarrier) : "memory");
  }
}

DEVICE void copy_shared_buffers(u32* to, const u32* from) {
  for (u32 word = threadIdx.x; word < kSharedBufferBytes / 4; word += kThreads) to[word] = from[word];
}

DEVICE void pass_gate(u32* gate, u32 arrivals) {
  const u32 start = now();
  atomicAdd(gate, 1);
  while (*static_cast<volatile u32*>(gate) < arrivals) {
    if (now() - start > 2000000000u) __trap();
  }
}

__global__ void KERNEL_SHAPE replay(const __grid_constant__ Launch launch) {
  if (kCtas == 1 && blockIdx.x != launch.first_block) return;
  const u32 cta = kCtas == 1 ? 0 : blockIdx.x;
  // Without the shuffle, ptxas reads a slow special register to rebuild the base in every turn of a loop.
  const u32 base = __shfl_sync(~0u, u32(__cvta_generic_to_shared(shared_memory)), 0);
  const s32 warp_id = __shfl_sync(~0u, threadIdx.x / 32, 0);
  u32 took[kRegions + 1], sink = 0, start = 0;
  u32* const buffers = reinterpret_cast<u32*>(shared_memory + kBuffersAt);
  if (launch.shared_before) copy_shared_buffers(buffers, launch.shared_before);
#pragma unroll 1
  for (int pass = launch.first_pass; pass <= launch.last_pass; ++pass) {
    if (threadIdx.x == 0) initialise_barriers(base);
    asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async;" ::: "memory");
    __syncthreads();
    if (kCtas > 1 && launch.gate && threadIdx.x == 0) pass_gate(launch.gate, (pass - launch.first_pass + 1) * kCtas);
    meet_cluster();
    for (u32& cycles : took) cycles = 0;
    start = now();
    run_warps(launch, pass, base, cta, warp_id, took, sink);
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; cp.async.wait_all;" ::: "memory");
    took[kRegions] = now() - start;
    meet_cluster();
  }
  CtaTimes& times = launch.times[cta];
  if (threadIdx.x % 32 == 0) {
    for (int region = 0; region <= kRegions; ++region) atomicMax(&times.regions[region], took[region]);
  }
  if (threadIdx.x == 0) {
    asm volatile("mov.u32 %0, %%smid;" : "=r"(times.sm));
    times.start = start;
  }
  if (sink == 0x12345) times.sink = sink;
  if (launch.shared_after && cta == 0) copy_shared_buffers(launch.shared_after, buffers);
}

enum class Fill { kZero, kIota, kRandom, kData };

struct Buffer {
  const char* name;
  bool shared;
  s64 address, size;
  bool warm;
  bool steers;  // it holds flags or maps, so every launch must find it as it started
  bool summed;
  Fill fill;
  u32 seed;
  s64 data_size;
  const char* data;
};

struct Map {
  s64 address, base;
  bool im2col;
  int type, rank, interleave, swizzle, l2_promotion, oob_fill;
  cuuint64_t dims[5], strides[4];
  u32 box[5], element_strides[5];
  s32 lower[3], upper[3];
  u32 channels, pixels;
};
