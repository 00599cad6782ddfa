// Programs reach the driver by linking to it, by dlsym, or by cuGetProcAddress. All three lead here.
#include <algorithm>
#include <string_view>

#include "tools/record/recorder.h"

#define TMASIM_HOOK extern "C" __attribute__((visibility("default")))

using namespace tmasim;
using namespace tmasim::record;

namespace {

void* hook_for(std::string_view name);

// A versioned or per-thread function is asked for by its plain name.
void substitute(std::string name, void** function, int version, std::uint64_t flags) {
  constexpr int kVersionOfSecondFinder = 12000;
  constexpr std::uint64_t kPerThreadStream = 2;
  if (name == "cuGetProcAddress" && version >= kVersionOfSecondFinder) name += "_v2";
  if (name.starts_with("cuLaunchKernel") && (flags & kPerThreadStream) != 0) name += "_ptsz";
  if (void* hook = hook_for(name); hook != nullptr && *function != nullptr) *function = hook;
}

TensorMap common_fields(int type, unsigned rank, void* base, const std::uint64_t* dims, const std::uint64_t* strides,
                        const unsigned* steps, const std::array<int, 4>& choices) {
  TensorMap map{.type = static_cast<ElementType>(type),
                .rank = static_cast<int>(rank),
                .base = reinterpret_cast<GlobalAddress>(base),
                .interleave = static_cast<Interleave>(choices[0]),
                .swizzle = static_cast<Swizzle>(choices[1]),
                .l2_promotion = static_cast<L2Promotion>(choices[2]),
                .oob_fill = static_cast<OobFill>(choices[3])};
  std::copy_n(dims, rank, map.dims.begin());
  std::copy_n(strides, rank - 1, map.strides.begin());
  std::copy_n(steps, rank, map.element_strides.begin());
  return map;
}

Status launch(const char* name, void* function, const LaunchConfig& c, void** parameters, void** extra) {
  record_launch(function, c, parameters, extra);
  return call_driver(name, function, c.grid[0], c.grid[1], c.grid[2], c.block[0], c.block[1], c.block[2],
                     c.shared_bytes, c.stream, parameters, extra);
}

Status launch_extended(const char* name, const LaunchConfig* config, void* function, void** parameters, void** extra) {
  if (config != nullptr) record_launch(function, *config, parameters, extra);
  return call_driver(name, config, function, parameters, extra);
}

}  // namespace

TMASIM_HOOK Status cuTensorMapEncodeTiled(void* image, int type, unsigned rank, void* base, const std::uint64_t* dims,
                                          const std::uint64_t* strides, const unsigned* box, const unsigned* steps,
                                          int interleave, int swizzle, int promotion, int fill) {
  const Status status =
      call_driver(__func__, image, type, rank, base, dims, strides, box, steps, interleave, swizzle, promotion, fill);
  if (status != kSuccess) return status;
  TensorMap map = common_fields(type, rank, base, dims, strides, steps, {interleave, swizzle, promotion, fill});
  std::copy_n(box, rank, map.box.begin());
  remember_map(image, map);
  return status;
}

TMASIM_HOOK Status cuTensorMapEncodeIm2col(void* image, int type, unsigned rank, void* base, const std::uint64_t* dims,
                                           const std::uint64_t* strides, const int* lower, const int* upper,
                                           unsigned channels, unsigned pixels, const unsigned* steps, int interleave,
                                           int swizzle, int promotion, int fill) {
  const Status status = call_driver(__func__, image, type, rank, base, dims, strides, lower, upper, channels, pixels,
                                    steps, interleave, swizzle, promotion, fill);
  if (status != kSuccess) return status;
  TensorMap map = common_fields(type, rank, base, dims, strides, steps, {interleave, swizzle, promotion, fill});
  map.mode = MapMode::kIm2col;
  std::copy_n(lower, map.corner_count(), map.lower.begin());
  std::copy_n(upper, map.corner_count(), map.upper.begin());
  map.channels = channels;
  map.pixels = pixels;
  remember_map(image, map);
  return status;
}

TMASIM_HOOK Status cuTensorMapReplaceAddress(void* image, void* base) {
  const std::string old_image(static_cast<const char*>(image), kTensorMapBytes);
  const Status status = call_driver(__func__, image, base);
  if (status == kSuccess) remember_moved_map(old_image, image, reinterpret_cast<GlobalAddress>(base));
  return status;
}

TMASIM_HOOK Status cuLaunchKernel(void* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                  unsigned bz, unsigned shared, void* stream, void** parameters, void** extra) {
  return launch(__func__, function, {{gx, gy, gz}, {bx, by, bz}, shared, stream, nullptr, 0}, parameters, extra);
}
TMASIM_HOOK Status cuLaunchKernel_ptsz(void* function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                       unsigned bz, unsigned shared, void* stream, void** parameters, void** extra) {
  return launch(__func__, function, {{gx, gy, gz}, {bx, by, bz}, shared, stream, nullptr, 0}, parameters, extra);
}
TMASIM_HOOK Status cuLaunchKernelEx(const LaunchConfig* config, void* function, void** parameters, void** extra) {
  return launch_extended(__func__, config, function, parameters, extra);
}
TMASIM_HOOK Status cuLaunchKernelEx_ptsz(const LaunchConfig* config, void* function, void** parameters, void** extra) {
  return launch_extended(__func__, config, function, parameters, extra);
}

TMASIM_HOOK Status cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) {
  const Status status = call_driver(__func__, name, function, version, flags);
  if (status == kSuccess) substitute(name, function, version, flags);
  return status;
}
TMASIM_HOOK Status cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags,
                                       void* outcome) {
  const Status status = call_driver(__func__, name, function, version, flags, outcome);
  if (status == kSuccess) substitute(name, function, version, flags);
  return status;
}

TMASIM_HOOK void* dlsym(void* handle, const char* name) {
  if (void* hook = hook_for(name); hook != nullptr && real_dlsym()(handle, name) != nullptr) return hook;
  return real_dlsym()(handle, name);
}

namespace {

void* hook_for(std::string_view name) {
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  if (name == "cuTensorMapEncodeTiled") return address(cuTensorMapEncodeTiled);
  if (name == "cuTensorMapEncodeIm2col") return address(cuTensorMapEncodeIm2col);
  if (name == "cuTensorMapReplaceAddress") return address(cuTensorMapReplaceAddress);
  if (name == "cuLaunchKernel") return address(cuLaunchKernel);
  if (name == "cuLaunchKernel_ptsz") return address(cuLaunchKernel_ptsz);
  if (name == "cuLaunchKernelEx") return address(cuLaunchKernelEx);
  if (name == "cuLaunchKernelEx_ptsz") return address(cuLaunchKernelEx_ptsz);
  if (name == "cuGetProcAddress") return address(cuGetProcAddress);
  return name == "cuGetProcAddress_v2" ? address(cuGetProcAddress_v2) : nullptr;
}

}  // namespace
