// Reaches the driver as the CUDA runtime does, and launches `copy` on one tile. Succeeds if the launch got through.
#include <array>
#include <cstdint>
#include <dlfcn.h>
#include <numeric>

template <class... Arguments>
int call(void* function, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

int main() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  constexpr std::array<std::uint64_t, 2> kDims{32, 32};
  constexpr std::uint64_t kStride = 128;
  constexpr std::array<unsigned, 2> kBox{32, 32};
  constexpr std::array<unsigned, 2> kSteps{1, 1};
  std::array<std::array<char, 128>, 2> maps{};
  for (auto& map : maps) {
    int* words = nullptr;
    call(dlsym(driver, "cuMemAlloc_v2"), &words, std::size_t{8192});
    std::iota(words, words + 2048, 0);
    call(dlsym(driver, "cuTensorMapEncodeTiled"), map.data(), 3, 2, words + 1024, kDims.data(), &kStride, kBox.data(),
         kSteps.data(), 0, 0, 0, 0);
  }
  void* launch = nullptr;
  call(dlsym(driver, "cuGetProcAddress_v2"), "cuLaunchKernel", &launch, 13000, std::uint64_t{0}, nullptr);
  std::array<void*, 2> parameters{maps[0].data(), maps[1].data()};
  return call(launch, driver, 1, 1, 1, 128, 1, 1, 0, nullptr, parameters.data(), nullptr) == 42 ? 0 : 1;
}
