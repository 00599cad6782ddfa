// Stands in for libcuda.so.1, with one kernel, `copy` of traces/kernels, and host memory for the device's.
#include <cstdint>
#include <cstring>
#include <map>
#include <vector>

namespace {
std::map<std::uint64_t, std::vector<char>> allocations;
}

extern "C" {

int cuMemAlloc_v2(void** pointer, std::size_t size) {
  std::vector<char> bytes(size);
  *pointer = bytes.data();
  allocations[reinterpret_cast<std::uint64_t>(*pointer)] = std::move(bytes);
  return 0;
}

int cuMemGetAddressRange_v2(std::uint64_t* base, std::size_t* size, std::uint64_t pointer) {
  for (const auto& [start, bytes] : allocations) {
    *base = start;
    *size = bytes.size();
    if (pointer - start < bytes.size()) return 0;
  }
  return 1;
}

int cuMemcpyDtoH_v2(void* to, const void* from, std::size_t size) {
  std::memcpy(to, from, size);
  return 0;
}

int cuTensorMapEncodeTiled(void* image, int /*type*/, unsigned /*rank*/, void* base) {
  std::memset(image, 1, 128);
  std::memcpy(image, static_cast<void*>(&base), sizeof base);
  return 0;
}

int cuFuncGetName(const char** name) {
  *name = "copy";
  return 0;
}

int cuFuncGetParamInfo(void* /*function*/, std::size_t index, std::size_t* offset, std::size_t* size) {
  *offset = 128 * index;
  *size = 128;
  return index < 2 ? 0 : 1;
}

int cuFuncGetAttribute(int* value) {
  *value = 24;
  return 0;
}

int cuStreamIsCapturing() { return 0; }
int cuCtxSynchronize() { return 0; }
int cuLaunchKernel() { return 42; }

int cuGetProcAddress_v2(const char* name, void** function) {
  *function = std::strcmp(name, "cuLaunchKernel") == 0 ? reinterpret_cast<void*>(cuCtxSynchronize) : nullptr;
  return 0;
}
}
