// Times streams of AMX tile moves on this machine, in core cycles a tile. Reads lines of
//   kind,rows,bytes,stride,offset,tiles,across,registers
// and repeats each with the time appended. Tile t is at offset + t/across*rows*stride + t%across*64, in tile register
// t%registers. docs/intel.md describes the kinds.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>
#include <vector>
#include <x86intrin.h>

namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kHalf = std::size_t{256} << 20;  // copies go from the first half of the arena to the second
constexpr int kUnroll = 8;

struct Stream {
  std::string kind;
  long rows = 0, bytes = 0, stride = 0, offset = 0, tiles = 0, across = 0, registers = 0;
};

alignas(64) std::array<std::uint8_t, 64> config;

enum class Kind { kLoad, kLoadT1, kStore, kCopy, kZero, kMultiply, kLoadMultiply, kConfigure };

template <Kind kKind, int kTile>
inline void step(char* address, long stride) {
  if constexpr (kKind == Kind::kLoad || kKind == Kind::kCopy) {
    asm volatile("tileloadd (%0,%1,1), %%tmm%c2" ::"r"(address), "r"(stride), "i"(kTile));
  }
  if constexpr (kKind == Kind::kLoadT1) {
    asm volatile("tileloaddt1 (%0,%1,1), %%tmm%c2" ::"r"(address), "r"(stride), "i"(kTile));
  }
  if constexpr (kKind == Kind::kStore || kKind == Kind::kCopy) {
    char* target = kKind == Kind::kCopy ? address + kHalf : address;
    asm volatile("tilestored %%tmm%c2, (%0,%1,1)" ::"r"(target), "r"(stride), "i"(kTile));
  }
  if constexpr (kKind == Kind::kZero) asm volatile("tilezero %%tmm%c0" ::"i"(kTile));
  if constexpr (kKind == Kind::kLoadMultiply) {
    asm volatile("tileloadd (%0,%1,1), %%tmm%c2" ::"r"(address), "r"(stride), "i"(4 + kTile % 2));
  }
  if constexpr (kKind == Kind::kMultiply || kKind == Kind::kLoadMultiply) {
    asm volatile("tdpbf16ps %%tmm7, %%tmm%c1, %%tmm%c0" ::"i"(kTile % 4), "i"(4 + kTile % 2));
  }
  if constexpr (kKind == Kind::kConfigure) asm volatile("ldtilecfg %0" ::"m"(config));
}

template <Kind kKind, int kRegisters>
void run(const std::vector<char*>& addresses, long stride, long passes) {
  for (long pass = 0; pass < passes; ++pass) {
    for (char* const* next = addresses.data(); next != addresses.data() + addresses.size(); next += kUnroll) {
      [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) __attribute__((always_inline)) {
        (step<kKind, kIndex % kRegisters>(next[kIndex], stride), ...);
      }
      (std::make_integer_sequence<int, kUnroll>{});
    }
  }
}

using Runner = void (*)(const std::vector<char*>&, long, long);
template <Kind kKind>
std::map<long, Runner> runners() {
  return {{1, run<kKind, 1>}, {2, run<kKind, 2>}, {4, run<kKind, 4>}, {8, run<kKind, 8>}};
}
const std::map<std::string, std::map<long, Runner>> kRunners{{"load", runners<Kind::kLoad>()},
                                                             {"load_t1", runners<Kind::kLoadT1>()},
                                                             {"store", runners<Kind::kStore>()},
                                                             {"copy", runners<Kind::kCopy>()},
                                                             {"zero", runners<Kind::kZero>()},
                                                             {"multiply", runners<Kind::kMultiply>()},
                                                             {"load_multiply", runners<Kind::kLoadMultiply>()},
                                                             {"configure", runners<Kind::kConfigure>()}};

template <class Work>
double ticks_of(const Work& work) {
  _mm_mfence();
  _mm_lfence();
  const auto start = __rdtsc();
  _mm_lfence();
  work();
  _mm_mfence();
  _mm_lfence();
  return static_cast<double>(__rdtsc() - start);
}

// A virtual machine has no cycle counter, so a chain of 3-cycle multiplies gives the core's present clock.
double ticks_per_cycle() {
  constexpr int kMultiplies = 8000;
  return ticks_of([] {
           long value = 1;
           for (int turn = 0; turn < kMultiplies / 8; ++turn) asm volatile(".rept 8; imul %0, %0; .endr" : "+r"(value));
         }) /
         (3.0 * kMultiplies);
}

double tenth_percentile(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 10];
}

double cycles_per_tile(const Stream& stream, char* arena) {
  config = {1};
  for (int tile = 0; tile < 8; ++tile) {
    config[16 + 2 * tile] = stream.bytes;
    config[48 + tile] = stream.rows;
  }
  step<Kind::kConfigure, 0>(nullptr, 0);
  std::vector<char*> addresses;
  for (long index = 0; index < std::max<long>(stream.tiles, kUnroll); ++index) {
    const long tile = index % stream.tiles;
    addresses.push_back(arena + stream.offset + tile / stream.across * stream.rows * stream.stride +
                        tile % stream.across * 64);
  }
  const auto length = static_cast<long>(addresses.size());
  const long passes = std::max(4096 / length, 1L);
  const Runner runner = kRunners.at(stream.kind).at(stream.registers);
  run<Kind::kLoad, 8>(addresses, stream.stride, 1);
  std::vector<double> times;
  std::vector<double> clocks;
  for (int repeat = 0; repeat < (length > 8192 ? 4 : 15); ++repeat) {
    runner(addresses, stream.stride, std::max(passes / 8, 1L));
    times.push_back(ticks_of([&] { runner(addresses, stream.stride, passes); }));
    clocks.push_back(ticks_per_cycle());
  }
  return tenth_percentile(times) / tenth_percentile(clocks) / static_cast<double>(passes * length);
}

}  // namespace

int main() {
  constexpr int kRequestPermission = 0x1023;  // ARCH_REQ_XCOMP_PERM
  constexpr int kTileData = 18;
  if (syscall(SYS_arch_prctl, kRequestPermission, kTileData) != 0) {
    std::perror("this machine has no usable AMX");
    return 1;
  }
  auto* arena = static_cast<char*>(std::aligned_alloc(kHugePage, 2 * kHalf));
  madvise(arena, 2 * kHalf, MADV_HUGEPAGE);
  std::memset(arena, 1, 2 * kHalf);
  for (std::string line; std::getline(std::cin, line);) {
    std::string words = line;
    std::ranges::replace(words, ',', ' ');
    Stream stream;
    std::istringstream(words) >> stream.kind >> stream.rows >> stream.bytes >> stream.stride >> stream.offset >>
        stream.tiles >> stream.across >> stream.registers;
    std::printf("%s,%.2f\n", line.c_str(), cycles_per_tile(stream, arena));
  }
}
