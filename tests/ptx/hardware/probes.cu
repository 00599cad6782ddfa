// Kernels that each repeat one thing, for fitting the `compiled` keys of a config. Their launches are recorded with
// libtmasim_record.so and timed by Nsight Compute, as docs/kernels.md shows.
#include <cstdint>
#include <cstdio>

constexpr int kTurns = 200;
extern __shared__ __align__(1024) uint32_t shared[];

// The body may use `x` and `f`, which are stored so that they are computed.
#define PROBE(name, ...)                                                          \
  extern "C" __global__ void p_##name(uint32_t* out, int turns) {                 \
    const uint32_t base = __cvta_generic_to_shared(shared);                       \
    const uint32_t own = base + 1024 + threadIdx.x * 16;                          \
    uint32_t x = threadIdx.x;                                                     \
    float f[128];                                                                 \
    _Pragma("unroll") for (int i = 0; i < 128; ++i) f[i] = 0;                     \
    if (threadIdx.x == 0) ASM("mbarrier.init.shared.b64 [%0], 1;" ::"r"(base));   \
    __syncthreads();                                                              \
    _Pragma("unroll 1") for (int turn = 0; turn < turns; ++turn) { __VA_ARGS__; } \
    _Pragma("unroll") for (int i = 0; i < 128; ++i) x ^= __float_as_uint(f[i]);   \
    out[(blockIdx.x * blockDim.x + threadIdx.x) + 65536] = x;                     \
  }
#define ASM asm volatile
#define TIMES(n) _Pragma("unroll") for (int i = 0; i < n; ++i)
#define F4(i) "+f"(f[i]), "+f"(f[i + 1]), "+f"(f[i + 2]), "+f"(f[i + 3])
#define F16(i) F4(i), F4(i + 4), F4(i + 8), F4(i + 12)
#define R32                                                                                                            \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30," \
  "%31"
#define R64                                                                                                            \
  R32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%" \
      "59,%60,%61,%62,%63"
#define DESCRIPTOR "l"((base + 1024 + i % 4 * 32) >> 4 | 64ULL << 32 | 1ULL << 62)
#define WGMMA "wgmma.mma_async.sync.aligned.m64n"
#define SS16 \
  ASM(WGMMA "16k16.f32.bf16.bf16 {%0,%1,%2,%3,%4,%5,%6,%7}, %8, %8, 1, 1, 1, 0, 0;" : F4(0), F4(4) : DESCRIPTOR)
#define SS64 ASM(WGMMA "64k16.f32.bf16.bf16 {" R32 "}, %32, %32, 1, 1, 1, 0, 0;" : F16(0), F16(16) : DESCRIPTOR)
#define RS64 \
  ASM(WGMMA "64k16.f32.bf16.bf16 {" R32 "}, {%33,%33,%33,%33}, %32, 1, 1, 1, 0;" : F16(0), F16(16) : DESCRIPTOR, "r"(x))
#define SS128 \
  ASM(WGMMA "128k16.f32.bf16.bf16 {" R64 "}, %64, %64, 1, 1, 1, 0, 0;" : F16(0), F16(16), F16(32), F16(48) : DESCRIPTOR)
#define BATCH(n, product)           \
  ASM("wgmma.fence.sync.aligned;"); \
  TIMES(n) product;                 \
  ASM("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")
#define MMA(j)                                                                                                    \
  ASM("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};" \
      : F4(j)                                                                                                     \
      : "r"(x))
#define WAIT \
  ASM("{.reg .pred p; W: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra W;}" ::"r"(base), "r"(turn & 1))
#define ARRIVE \
  ASM("{.reg .pred p; setp.eq.u32 p, %1, 0; @p mbarrier.arrive.shared.b64 _, [%0];}" ::"r"(base), "r"(threadIdx.x))

#define PROBES(P)                                                                                                      \
  P(loop, ASM("" : "+r"(x)); x = x * x + turn)                                                                         \
  P(chain, TIMES(16) x = x * x + turn)                                                                                 \
  P(fma, TIMES(64) f[i] = f[i] * f[i] + __uint_as_float(x + i / 32))                                                   \
  P(exp, TIMES(32) ASM("ex2.approx.ftz.f32 %0, %1;" : "=f"(f[i]) : "f"(f[i] + __uint_as_float(x))))                    \
  P(memory_fence, out[threadIdx.x] = x; __threadfence())                                                               \
  P(cluster_sync, ASM("barrier.cluster.arrive; barrier.cluster.wait;"))                                                \
  P(shuffle, TIMES(8) x += __shfl_xor_sync(~0U, x, 1))                                                                 \
  P(sync, TIMES(4) __syncthreads())                                                                                    \
  P(load_chain, TIMES(4) x += shared[256 + (x & 31)])                                                                  \
  P(                                                                                                                   \
      loads, TIMES(16) {                                                                                               \
        uint32_t v;                                                                                                    \
        ASM("ld.volatile.shared.b32 %0, [%1];" : "=r"(v) : "r"(base + 1024 + i * 128 + threadIdx.x * 4));              \
        x ^= v;                                                                                                        \
      })                                                                                                               \
  P(stores, TIMES(16) ASM("st.volatile.shared.b32 [%0], %1;" ::"r"(base + 1024 + i * 2048 + threadIdx.x * 4), "r"(x))) \
  P(store_sync, ASM("st.shared.v4.b32 [%0], {%1,%1,%1,%1};" ::"r"(own), "r"(x)); __syncthreads())                      \
  P(fence, ASM("st.shared.v4.b32 [%0], {%1,%1,%1,%1}; fence.proxy.async.shared::cta;" ::"r"(own), "r"(x));             \
    __syncthreads())                                                                                                   \
  P(arrive_wait, ARRIVE; WAIT; __syncthreads())                                                                        \
  P(arrive_sync_wait, ARRIVE; __syncthreads(); WAIT; __syncthreads())                                                  \
  P(bulk_group, ASM("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"); __syncthreads())                  \
  P(global_chain, x += __ldcg(out + (x & 31)))                                                                         \
  P(cached_chain, x += out[x & 31])                                                                                    \
  P(mma, TIMES(16) MMA(4 * i))                                                                                         \
  P(mma_chain, TIMES(8) MMA(0))                                                                                        \
  P(ss16x8, BATCH(8, SS16))                                                                                            \
  P(ss64x1, BATCH(1, SS64))                                                                                            \
  P(ss64x8, BATCH(8, SS64))                                                                                            \
  P(rs64x8, BATCH(8, RS64))                                                                                            \
  P(ss128x1, BATCH(1, SS128))                                                                                          \
  P(ss128x8, BATCH(8, SS128))

PROBES(PROBE)

extern "C" __global__ void p_empty() {}

int main() {
  uint32_t* out = nullptr;
  cudaMalloc(&out, 1 << 22);
  cudaMemset(out, 0, 1 << 22);
  for (const int threads : {32, 128, 1024}) {
    for (const int ctas : {132, 132 * 256}) p_empty<<<ctas, threads>>>();
  }
  cudaFuncSetAttribute(p_chain, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 * 1024);
  for (const int threads : {128, 384}) {
    for (const int ctas : {132, 132 * 16}) p_chain<<<ctas, threads, 200 * 1024>>>(out, 10);
  }
  p_loop<<<1, 128, 40960>>>(out, 0);
#define LAUNCH(name, ...) \
  for (const int threads : {128, 512}) p_##name<<<1, threads, 40960>>>(out, kTurns);
  PROBES(LAUNCH)
  std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
