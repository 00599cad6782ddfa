#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <vector>

#pragma nv_diag_suppress 177, 186, 550  // what a trace leaves unused, and its pointless comparisons
#define DEVICE __device__ __forceinline__

extern __shared__ __align__(1024) char shared_memory[];

namespace {

using u16 = unsigned short;
using u32 = unsigned;
using s32 = int;
using u64 = unsigned long long;
using s64 = long long;
using f32 = float;

struct CtaTimes {
  u32 sm, start, sink;
  u32 regions[kRegions + 1];  // the last is the whole pass
};

// Pass 0 warms the caches, through its own maps and its own copies of the cold buffers. Pass 1 is timed.
struct Launch {
  CUtensorMap maps[2][kParameterMaps + 1];
  s64 origin[2];  // what turns the trace's global addresses into the device's
  int first_pass, last_pass;
  u32 first_block;  // blocks before it do nothing, which moves a lone CTA to another SM
  u32* gate;        // if set, the CTAs start each pass together
  CtaTimes* times;
  const u32* shared_before;
  u32* shared_after;
};

template <class T>
DEVICE T cdiv(T a, T b) { return a / b + (a % b != 0 && (a < 0) == (b < 0)); }

template <class T>
DEVICE T swizzle(T mode, T address) {
  const T line = address >> 7;
  if (mode <= 3) return address ^ (line & ((1 << mode) - 1)) << 4;
  return address ^ (mode == 6 ? (line & 1) << 6 : (line & 3) << 5 | (mode == 5 ? (line & 1) << 3 : 0));
}

DEVICE u32 buffer_at(u32 base, u32 address) { return base + kBuffersAt + (address - kSharedBase); }
DEVICE u32 barrier_at(u32 base, u32 address) { return base + kBarriersAt + (address - kBarrierBase); }
DEVICE u32 either_at(u32 base, u32 address) {
  return address < kBarrierBase ? buffer_at(base, address) : barrier_at(base, address);
}
DEVICE u32 in_cta(u32 address, u32 rank) {
  asm volatile("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  return address;
}

DEVICE bool elect() {
  u32 elected;
  asm volatile("{.reg .pred p; elect.sync _|p, -1; selp.u32 %0, 1, 0, p;}" : "=r"(elected));
  return elected;
}

DEVICE u32 now() {
  u32 cycle;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(cycle)::"memory");
  return cycle;
}

// The last turn of the loop overshoots by about 16 cycles.
DEVICE void delay(u32 cycles) {
  for (const u32 start = now(); now() - start + 16 < cycles;) {
  }
}

DEVICE void initialise(u32 first, int barriers, u32 count) {
  for (int index = 0; index < barriers; ++index)
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(first + 8 * index), "r"(count) : "memory");
}

#define BARRIER_TEST(name)                                                                                 \
  DEVICE bool name(u32 barrier, u32 parity) {                                                              \
    u32 done;                                                                                              \
    asm volatile("{.reg .pred p; mbarrier." #name ".parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}" \
                 : "=r"(done)                                                                              \
                 : "r"(barrier), "r"(parity)                                                               \
                 : "memory");                                                                              \
    return done;                                                                                           \
  }
BARRIER_TEST(try_wait)
BARRIER_TEST(test_wait)

constexpr u32 kMostPolls = 20000000;

DEVICE void wait(u32 barrier, u32 parity) {
  for (u32 polls = 0;; ++polls) {
    if (try_wait(barrier, parity)) return;
    if (polls > kMostPolls) __trap();
  }
}

DEVICE void wait_for_flag(s64 address, s64 value) {
  for (u32 polls = 0;; ++polls) {
    u32 flag;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(flag) : "l"(address) : "memory");
    if (flag >= value) return;
    if (polls > kMostPolls) __trap();
  }
}

#define EVICTION_POLICY(name)                                              \
  DEVICE u64 name() {                                                      \
    u64 policy;                                                            \
    asm("createpolicy.fractional.L2::" #name ".b64 %0;" : "=l"(policy)); \
    return policy;                                                         \
  }
EVICTION_POLICY(evict_first)
EVICTION_POLICY(evict_last)

// A load's value is folded into one word, which keeps the compiler from dropping it.
#define LANE_ACCESSES(name, space, Address, constraint)                                                           \
  template <int kBytes>                                                                                           \
  DEVICE u32 load_##name(Address at) {                                                                            \
    uint4 v{};                                                                                                    \
    if (kBytes == 1) asm volatile("ld" space ".u8 %0, [%1];" : "=r"(v.x) : constraint(at) : "memory");            \
    if (kBytes == 2) asm volatile("ld" space ".u16 %0, [%1];" : "=r"(v.x) : constraint(at) : "memory");           \
    if (kBytes == 4) asm volatile("ld" space ".u32 %0, [%1];" : "=r"(v.x) : constraint(at) : "memory");           \
    if (kBytes == 8)                                                                                              \
      asm volatile("ld" space ".v2.u32 {%0, %1}, [%2];" : "=r"(v.x), "=r"(v.y) : constraint(at) : "memory");      \
    if (kBytes == 16)                                                                                             \
      asm volatile("ld" space ".v4.u32 {%0, %1, %2, %3}, [%4];"                                                   \
                   : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)                                                   \
                   : constraint(at)                                                                               \
                   : "memory");                                                                                   \
    return v.x ^ v.y ^ v.z ^ v.w;                                                                                 \
  }                                                                                                               \
  template <int kBytes>                                                                                           \
  DEVICE void store_##name(Address at, s64 value) {                                                               \
    if (kBytes == 1) asm volatile("st" space ".u8 [%0], %1;" ::constraint(at), "r"(u32(value)) : "memory");       \
    if (kBytes == 2) asm volatile("st" space ".u16 [%0], %1;" ::constraint(at), "r"(u32(value)) : "memory");      \
    if (kBytes == 4) asm volatile("st" space ".u32 [%0], %1;" ::constraint(at), "r"(u32(value)) : "memory");      \
    if (kBytes == 8) asm volatile("st" space ".u64 [%0], %1;" ::constraint(at), "l"(value) : "memory");           \
    if (kBytes == 16) asm volatile("st" space ".v2.u64 [%0], {%1, 0};" ::constraint(at), "l"(value) : "memory"); \
  }
LANE_ACCESSES(shared, ".volatile.shared", u32, "r")
LANE_ACCESSES(cluster, ".volatile.shared::cluster", u32, "r")
LANE_ACCESSES(global, ".global", s64, "l")

#define LOAD_MATRICES(form)                                                                                      \
  if (kCount == 1) asm volatile("ldmatrix" form ".x1.b16 {%0}, [%1];" : "=r"(v.x) : "r"(at) : "memory");         \
  if (kCount == 2)                                                                                               \
    asm volatile("ldmatrix" form ".x2.b16 {%0, %1}, [%2];" : "=r"(v.x), "=r"(v.y) : "r"(at) : "memory");         \
  if (kCount == 4)                                                                                               \
    asm volatile("ldmatrix" form ".x4.b16 {%0, %1, %2, %3}, [%4];"                                               \
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)                                                    \
                 : "r"(at)                                                                                       \
                 : "memory");

template <int kCount, bool kTransposed>
DEVICE u32 load_matrices(u32 at) {
  uint4 v{};
  if (kTransposed) {
    LOAD_MATRICES(".sync.aligned.m8n8.trans.shared")
  } else {
    LOAD_MATRICES(".sync.aligned.m8n8.shared")
  }
  return v.x;
}

#define STORE_MATRICES(form)                                                                                     \
  if (kCount == 1) asm volatile("stmatrix" form ".x1.b16 [%0], {%1};" ::"r"(at), "r"(v.x) : "memory");           \
  if (kCount == 2) asm volatile("stmatrix" form ".x2.b16 [%0], {%1, %2};" ::"r"(at), "r"(v.x), "r"(v.y) : "memory"); \
  if (kCount == 4)                                                                                               \
    asm volatile("stmatrix" form ".x4.b16 [%0], {%1, %2, %3, %4};" ::"r"(at), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w) \
                 : "memory");

template <int kCount, bool kTransposed>
DEVICE void store_matrices(u32 at, uint4 v) {
  if (kTransposed) {
    STORE_MATRICES(".sync.aligned.m8n8.trans.shared")
  } else {
    STORE_MATRICES(".sync.aligned.m8n8.shared")
  }
}

// The lane that names a row has its value, but lanes 4 * row to 4 * row + 3 store it.
template <int kCount>
DEVICE void store_rows(u32 at, s64 value) {
  const u32 lane = threadIdx.x % 32;
  const auto word = [&](int matrix) {
    const u64 row = matrix < kCount ? __shfl_sync(~0u, value, 8 * matrix + lane / 4) : 0;
    return lane % 4 < 2 ? u32(row >> lane % 4 * 32) : 0;
  };
  store_matrices<kCount, false>(at, {word(0), word(1), word(2), word(3)});
}

DEVICE u64 matrix_descriptor(u32 address, u64 stride, u64 mode) {
  constexpr u64 kLeadingOffset = 128;
  return (address & 0x3FFFF) >> 4 | kLeadingOffset >> 4 << 16 | stride >> 4 << 32 | mode << 62;
}
DEVICE u64 advance(u64 descriptor, u32 bytes) { return descriptor >> 32 << 32 | (u32(descriptor) + (bytes >> 4)); }

// Values that the compiler cannot know, so that it keeps them in registers and does not serialise wgmma to set them.
DEVICE uint4 unknown_fragment() { return {now() >> 31, now() >> 31, now() >> 31, now() >> 31}; }
DEVICE void pin(f32& value) { asm volatile("" : "+f"(value)::"memory"); }
DEVICE void pin(s32& value) { asm volatile("" : "+r"(value)::"memory"); }

template <class T, int kCount>
DEVICE void clear(T (&sums)[kCount]) {
#pragma unroll
  for (T& sum : sums) pin(sum = 0);
}

template <class T, int kCount>
DEVICE u32 consume(T (&sums)[kCount]) {
  T total = 0;
#pragma unroll
  for (T& sum : sums) pin(sum), total += sum;
  return u32(total);
}
