constexpr s64 kPageBytes = 2 << 20;
constexpr s64 kPlaces = 256;  // the buffers start at any of this many pages
constexpr int kDeadlineSeconds = 30;

[[noreturn]] void fail(const char* what, const char* why) {
  std::fprintf(stderr, "replay: %s: %s\n", what, why);
  std::_Exit(1);
}

void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) fail(what, cudaGetErrorString(status));
}

// Some barriers cannot time out on the device.
void await_device() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(kDeadlineSeconds);
  cudaError_t status;
  while ((status = cudaStreamQuery(nullptr)) == cudaErrorNotReady) {
    if (std::chrono::steady_clock::now() > deadline) fail("the kernel failed", "it did not end in time");
  }
  check(status, "the kernel failed");
}

template <class T>
struct DeviceArray {
  explicit DeviceArray(s64 count) : bytes(count * sizeof(T)) {
    check(cudaMalloc(&data, bytes + 1), "cannot allocate device memory");
    clear();
  }
  ~DeviceArray() { cudaFree(data); }
  void clear() { check(cudaMemsetAsync(data, 0, bytes), "cannot clear device memory"); }

  T* data = nullptr;
  s64 bytes;
};

void copy(void* to, const void* from, s64 bytes) { check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "a copy failed"); }

__global__ void fill_words(u32* words, s64 count, Fill fill, u32 seed) {
  for (s64 index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += gridDim.x * blockDim.x) {
    u32 word = u32(index) + seed * 0x9E3779B9u;
    word = (word ^ word >> 16) * 0x85EBCA6Bu;
    word = (word ^ word >> 13) * 0xC2B2AE35u;
    words[index] = fill == Fill::kRandom ? word ^ word >> 16 : fill == Fill::kIota ? u32(index) : 0;
  }
}

// Leaves L2 full of clean lines that have nothing to do with the trace.
__global__ void read_all(uint4* lines, s64 count) {
  for (s64 index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += gridDim.x * blockDim.x) {
    const uint4 value = __ldcg(lines + index);
    if (value.x | value.y | value.z | value.w) lines[index].x = 0;
  }
}

template <class Function>
Function driver_function(const char* name) {
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault), name);
  return reinterpret_cast<Function>(function);
}

CUtensorMap encode(const Map& map, s64 origin) {
  static const auto tiled = driver_function<decltype(&cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled");
  static const auto im2col = driver_function<decltype(&cuTensorMapEncodeIm2col)>("cuTensorMapEncodeIm2col");
  CUtensorMap image;
  void* base = reinterpret_cast<void*>(origin + map.base);
  const auto type = CUtensorMapDataType(map.type);
  const auto interleave = CUtensorMapInterleave(map.interleave);
  const auto swizzle = CUtensorMapSwizzle(map.swizzle);
  const auto promotion = CUtensorMapL2promotion(map.l2_promotion);
  const auto fill = CUtensorMapFloatOOBfill(map.oob_fill);
  const CUresult status =
      map.im2col ? im2col(&image, type, map.rank, base, map.dims, map.strides, map.lower, map.upper, map.channels,
                          map.pixels, map.element_strides, interleave, swizzle, promotion, fill)
                 : tiled(&image, type, map.rank, base, map.dims, map.strides, map.box, map.element_strides, interleave,
                         swizzle, promotion, fill);
  if (status != CUDA_SUCCESS) fail("a tensor map", "the driver rejects it");
  return image;
}

u32 crc32(const std::vector<unsigned char>& bytes) {
  u32 table[256];
  for (u32 index = 0; index < 256; ++index) {
    table[index] = index;
    for (int bit = 0; bit < 8; ++bit) table[index] = table[index] >> 1 ^ (table[index] & 1 ? 0xEDB88320u : 0);
  }
  u32 crc = ~0u;
  for (const unsigned char* byte = bytes.data(), *end = byte + bytes.size(); byte != end; ++byte)
    crc = crc >> 8 ^ table[(crc ^ *byte) & 0xFF];
  return ~crc;
}

// The mean of the middle 80%.
double trimmed_mean(std::vector<u32> values) {
  std::sort(values.begin(), values.end());
  const size_t dropped = values.size() / 10;
  double sum = 0;
  for (size_t index = dropped; index < values.size() - dropped; ++index) sum += values[index];
  return sum / (values.size() - 2 * dropped);
}

class Recorder {
 public:
  explicit Recorder(const cudaDeviceProp& device) : sms_(device.multiProcessorCount), filler_(device.l2CacheSize / 4) {
    const int most_shared = device.sharedMemPerBlockOptin;
    check(cudaFuncSetAttribute(replay, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared),
          "cannot load the kernel, which needs a Hopper GPU");
    check(cudaFuncSetAttribute(replay, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), "cannot allow large clusters");
    config_ = {dim3(kCtas == 1 ? sms_ : kCtas), dim3(kThreads), size_t(most_shared), nullptr, nullptr, 0};
    // Asking for all of an SM's shared memory gives each CTA an SM of its own, if there are enough.
    int clusters = sms_;
    if (kClusterSize > 1) check(cudaOccupancyMaxActiveClusters(&clusters, replay, &config_), "cannot place the clusters");
    spread_ = kCtas <= clusters * kClusterSize;
    if (!spread_) config_.dynamicSmemBytes = std::max(kBuffersAt + kSharedBufferBytes, kBarriersAt + kBarrierBytes);
    launch_.times = times_.data;
    launch_.gate = spread_ ? gate_.data : nullptr;
  }

  void print_cycles(int launches) {
    std::vector<u32> samples[kRegions + 1];
    for (int count = 0; count < launches; ++count) {
      prepare(false);
      read_all<<<1024, 512>>>(filler_.data, filler_.bytes / sizeof(uint4));
      // CTAs that run in waves cannot wait for each other between the passes.
      if (!spread_) run(0, 0);
      run(spread_ ? 0 : 1, 1);
      add_samples(samples);
    }
    std::printf(",\"cycles\":%.0f,\"regions\":{", trimmed_mean(samples[kRegions]));
    for (int region = 0; region < kRegions; ++region)
      std::printf("%s\"%s\":{\"cycles\":%.0f}", region ? "," : "", kRegionNames[region], trimmed_mean(samples[region]));
    std::printf("}");
  }

  void print_checksums(const char* dump_folder) {
    prepare(true);
    run(1, 1);
    std::printf(",\"buffers\":{");
    const char* separator = "";
    for (const Buffer& buffer : kBuffers) {
      if (!buffer.summed) continue;
      std::vector<unsigned char> bytes(buffer.size);
      copy(bytes.data(), place_of(buffer, 1, shared_after_.data), buffer.size);
      std::printf("%s\"%s\":{\"crc32\":%u}", separator, buffer.name, crc32(bytes));
      separator = ",";
      if (dump_folder) dump(dump_folder, buffer.name, bytes);
    }
    std::printf("}");
  }

 private:
  static void dump(const char* folder, const char* name, const std::vector<unsigned char>& bytes) {
    char path[4096];
    std::snprintf(path, sizeof path, "%s/%s.bin", folder, name);
    std::FILE* file = std::fopen(path, "wb");
    if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() || std::fclose(file) != 0)
      fail(path, "cannot write it");
  }

  u32* place_of(const Buffer& buffer, int pass, u32* shared) const {
    return buffer.shared ? shared + (buffer.address - kSharedBase) / 4
                         : reinterpret_cast<u32*>(launch_.origin[pass] + buffer.address);
  }

  // Moves the buffers, and fills those that matter: time does not depend on the bytes of the others.
  void prepare(bool fill_all) {
    const s64 first_page = (reinterpret_cast<s64>(arena_.data) + kPageBytes - 1) / kPageBytes;
    launch_.origin[1] = (first_page + std::rand() % kPlaces) * kPageBytes - kGlobalBase;
    launch_.origin[0] = launch_.origin[1] + kGlobalBytes;
    launch_.first_block = std::rand() % sms_;
    launch_.shared_before = nullptr;
    launch_.shared_after = fill_all ? shared_after_.data : nullptr;
    for (int pass = 0; pass < 2; ++pass) {
      for (const Buffer& buffer : kBuffers) {
        if (!fill_all && !buffer.steers) continue;
        u32* words = place_of(buffer, pass, shared_before_.data);
        fill_words<<<1024, 256>>>(words, (buffer.size + 3) / 4, buffer.fill, buffer.seed);
        if (buffer.data_size > 0) copy(words, buffer.data, buffer.data_size);
        if (buffer.shared) launch_.shared_before = shared_before_.data;
      }
      place_maps(pass, fill_all);
    }
  }

  void place_maps(int pass, bool as_data) {
    for (size_t index = 0; index < kMaps.size(); ++index) {
      Map map = kMaps[index];
      bool warm = false, steers = false;
      for (const Buffer& buffer : kBuffers) {
        if (map.base < buffer.address || map.base >= buffer.address + buffer.size) continue;
        steers = buffer.steers;
        warm = buffer.warm && !steers;
      }
      // The first pass must leave L2 as it found it, so its cold tensors shrink as far as their mode allows.
      if (pass == 0 && !warm && !steers) {
        std::fill_n(map.dims, !map.im2col ? map.rank : map.interleave == 0 ? 1 : 0, 1);
        std::fill_n(map.strides, 4, 0);
      }
      const CUtensorMap image = encode(map, launch_.origin[warm ? 1 : pass]);
      if (kParameterMaps > 0) launch_.maps[pass][index] = image;
      if (kMapsInGlobalMemory || as_data)
        copy(reinterpret_cast<void*>(launch_.origin[pass] + map.address), &image, sizeof image);
    }
  }

  void run(int first_pass, int last_pass) {
    times_.clear();
    gate_.clear();
    launch_.first_pass = first_pass;
    launch_.last_pass = last_pass;
    check(cudaLaunchKernelEx(&config_, replay, launch_), "cannot launch the kernel");
    await_device();
  }

  // Each SM has a clock of its own. The launch takes as long as the SM that is busy for longest.
  void add_samples(std::vector<u32>* samples) const {
    std::vector<CtaTimes> times(kCtas);
    copy(times.data(), times_.data, times_.bytes);
    std::vector<const CtaTimes*> first_on(2 * sms_);
    for (const CtaTimes& cta : times) {
      const CtaTimes*& first = first_on.at(cta.sm);
      if (!first || s32(cta.start - first->start) < 0) first = &cta;
    }
    for (int region = 0; region <= kRegions; ++region) {
      u32 longest = 0;
      for (const CtaTimes& cta : times)
        longest = std::max(longest, cta.regions[region] + (region == kRegions ? cta.start - first_on[cta.sm]->start : 0));
      samples[region].push_back(longest);
    }
  }

  int sms_;
  bool spread_ = true;
  DeviceArray<uint4> filler_;  // four times the size of L2
  DeviceArray<char> arena_{2 * kGlobalBytes + (kPlaces + 1) * kPageBytes};
  DeviceArray<u32> shared_before_{kSharedBufferBytes / 4};
  DeviceArray<u32> shared_after_{kSharedBufferBytes / 4};
  DeviceArray<u32> gate_{1};
  DeviceArray<CtaTimes> times_{kCtas};
  cudaLaunchConfig_t config_{};
  Launch launch_{};
};

}  // namespace

int main(int argc, char** argv) {
  int launches = 201;
  bool checksums = true;
  const char* dump_folder = nullptr;
  for (int index = 1; index < argc; ++index) {
    const auto is = [&](const char* option, int values) { return !std::strcmp(argv[index], option) && index + values < argc; };
    if (is("--launches", 1) && std::atoi(argv[index + 1]) > 0) {
      launches = std::atoi(argv[++index]);
    } else if (is("--dump", 1)) {
      dump_folder = argv[++index];
    } else if (is("--no-checksums", 0)) {
      checksums = false;
    } else {
      fail(argv[index], "the options are --launches COUNT, --dump FOLDER and --no-checksums");
    }
  }
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0), "no GPU");
  Recorder recorder(device);
  std::printf("%s,\"device\":\"%s\"", kRecordingStart, device.name);
  if (checksums) recorder.print_checksums(dump_folder);
  recorder.print_cycles(launches);
  std::printf("}\n");
  return std::fflush(stdout) == 0 ? 0 : 1;
}
