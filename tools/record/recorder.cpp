#include "tools/record/recorder.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>
#include <vector>

namespace tmasim::record {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPointerBytes = 8;
// Larger buffers hold data, whose words must not be mistaken for pointers.
constexpr std::size_t kLargestTable = 64 * kKiB;

std::string setting(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

std::size_t count_setting(const char* name, const char* fallback) {
  const std::string text = setting(name, fallback);
  if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) {
    throw std::runtime_error(std::string(name) + " must be a whole number, not '" + text + "'");
  }
  return std::stoull(text);
}

struct Recording {
  std::mutex mutex;
  std::map<std::string, TensorMap, std::less<>> maps;  // by image
  std::size_t launches = 0;
};

Recording& recording() {
  static Recording the_recording;
  return the_recording;
}

template <class Numbers>
std::string list(const Numbers& numbers, int count) {
  std::string text = "[";
  for (int index = 0; index < count; ++index) text += (index == 0 ? "" : ", ") + std::to_string(numbers[index]);
  return text + ']';
}

std::uint64_t word_at(std::string_view bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return word;
}

class LaunchWriter {
 public:
  explicit LaunchWriter(fs::path folder) : folder_(std::move(folder)) {}

  void write(std::ostringstream& text, const std::vector<std::string_view>& arguments) {
    text << "args:\n";
    for (std::size_t index = 0; index < arguments.size(); ++index)
      text << "  - " << argument(arguments[index], index) << '\n';
    text << "buffers:\n";
    // A buffer may point to more.
    for (std::size_t index = 0; index < allocations_.size(); ++index) text << "  " << buffer(index) << '\n';
    save("launch.yaml", text.str());
  }

 private:
  struct Allocation {
    std::uint64_t base = 0;
    std::size_t size = 0;
    bool operator==(const Allocation&) const = default;
  };

  static std::string buffer_name(std::size_t index) { return "buffer" + std::to_string(index); }

  std::string save(const std::string& name, std::string_view bytes) const {
    if (!(std::ofstream(folder_ / name, std::ios::binary) << bytes << std::flush)) {
      throw std::runtime_error("cannot write " + (folder_ / name).string());
    }
    return name;
  }

  // The driver knows every allocation, whichever allocator made it.
  std::optional<std::string> address(std::uint64_t pointer) {
    Allocation allocation;
    if (pointer == 0 || call_driver("cuMemGetAddressRange_v2", &allocation.base, &allocation.size, pointer) != kSuccess)
      return std::nullopt;
    const std::size_t index = std::ranges::find(allocations_, allocation) - allocations_.begin();
    if (index == allocations_.size()) allocations_.push_back(allocation);
    return buffer_name(index) + (pointer == allocation.base ? "" : " + " + std::to_string(pointer - allocation.base));
  }

  std::optional<std::string> tensor_map(std::string_view image) {
    const auto found = recording().maps.find(image);
    if (found == recording().maps.end()) return std::nullopt;
    const TensorMap& map = found->second;
    std::ostringstream text;
    text << "{base: " << address(map.base).value_or("0") << ", dtype: " << name_of(map.type)
         << ", dims: " << list(map.dims, map.rank) << ", strides: " << list(map.strides, map.rank - 1);
    if (map.mode == MapMode::kTiled) {
      text << ", box: " << list(map.box, map.rank);
    } else {
      text << ", lower: " << list(map.lower, map.corner_count()) << ", upper: " << list(map.upper, map.corner_count())
           << ", channels: " << map.channels << ", pixels: " << map.pixels;
    }
    text << ", element_strides: " << list(map.element_strides, map.rank) << ", swizzle: " << name_of(map.swizzle)
         << ", interleave: " << name_of(map.interleave) << ", l2_promotion: " << name_of(map.l2_promotion)
         << ", oob_fill: " << name_of(map.oob_fill) << '}';
    return text.str();
  }

  std::string fields(std::string_view bytes) {
    std::string text;
    for (std::size_t offset = 0; offset + kPointerBytes <= bytes.size();) {
      const auto map = tensor_map(bytes.substr(offset, kTensorMapBytes));
      if (const auto value = map ? map : address(word_at(bytes.substr(offset)))) {
        text += "\n      {offset: " + std::to_string(offset) + ", value: " + *value + "},";
      }
      offset += map ? kTensorMapBytes : kPointerBytes;
    }
    return text.empty() ? "" : ", fields: [" + text + "]";
  }

  std::string argument(std::string_view bytes, std::size_t index) {
    if (const auto map = tensor_map(bytes)) return *map;
    if (bytes.size() == kPointerBytes) {
      return address(word_at(bytes))
          .value_or("{s64: " + std::to_string(static_cast<std::int64_t>(word_at(bytes))) + "}");
    }
    if (bytes.size() < kPointerBytes && std::has_single_bit(bytes.size())) {
      return "{u" + std::to_string(8 * bytes.size()) + ": " + std::to_string(word_at(bytes)) + "}";
    }
    return "{struct: {bytes: " + save("arg" + std::to_string(index) + ".bin", bytes) + fields(bytes) + "}}";
  }

  std::string buffer(std::size_t index) {
    const auto [base, size] = allocations_[index];
    const std::string text = buffer_name(index) + ": {size: " + std::to_string(size);
    if (size > count_setting("TMASIM_RECORD_BYTES", "268435456"))
      return text + "}  # larger than TMASIM_RECORD_BYTES, so not saved";
    std::string bytes(size, '\0');
    require_driver("cuMemcpyDtoH_v2", bytes.data(), base, size);
    if (bytes.find_first_not_of('\0') == std::string::npos) return text + ", fill: zero}";
    return text + ", fill: 'file(\"" + save(buffer_name(index) + ".bin", bytes) + "\")'" +
           (size <= kLargestTable ? fields(bytes) : "") + "}";
  }

  fs::path folder_;
  std::vector<Allocation> allocations_;
};

// Arguments come as an array of pointers, or packed in one buffer that `extra` names.
std::vector<std::string_view> read_arguments(void* function, void** parameters, void** extra) {
  constexpr std::uintptr_t kBufferPointer = 1;
  const char* packed = nullptr;
  for (; extra != nullptr && extra[0] != nullptr; extra += 2) {
    if (reinterpret_cast<std::uintptr_t>(extra[0]) == kBufferPointer) packed = static_cast<const char*>(extra[1]);
  }
  std::vector<std::string_view> arguments;
  std::size_t offset = 0;
  std::size_t size = 0;
  while ((parameters != nullptr || packed != nullptr) &&
         call_driver("cuFuncGetParamInfo", function, arguments.size(), &offset, &size) == kSuccess) {
    arguments.emplace_back(packed != nullptr ? packed + offset : static_cast<const char*>(parameters[arguments.size()]),
                           size);
  }
  return arguments;
}

// An earlier recording is never overwritten.
fs::path fresh_folder() {
  const fs::path root = setting("TMASIM_RECORD_DIR", "launches");
  fs::create_directories(root);
  std::size_t number = 0;
  while (!fs::create_directory(root / std::to_string(number))) ++number;
  return root / std::to_string(number);
}

void write_launch(void* function, const LaunchConfig& config, void** parameters, void** extra) {
  constexpr int kRegistersAttribute = 4;
  const char* name = nullptr;
  // The runtime passes a kernel, which stands for its function in every context.
  if (call_driver("cuFuncGetName", &name, function) != kSuccess) {
    require_driver("cuKernelGetFunction", &function, function);
    require_driver("cuFuncGetName", &name, function);
  }
  if (std::strstr(name, setting("TMASIM_RECORD_KERNEL", "").c_str()) == nullptr) return;
  if (recording().launches++ >= count_setting("TMASIM_RECORD_LAUNCHES", "16")) return;
  int capturing = 0;
  require_driver("cuStreamIsCapturing", config.stream, &capturing);
  if (capturing != 0) throw std::runtime_error("its stream is capturing a graph");
  require_driver("cuCtxSynchronize");
  int registers = 0;
  require_driver("cuFuncGetAttribute", &registers, kRegistersAttribute, function);

  const fs::path folder = fresh_folder();
  std::ostringstream text;
  text << "ptx: "
       << std::quoted(fs::relative(fs::absolute(setting("TMASIM_RECORD_PTX", "kernel.ptx")), folder).string())
       << "\nkernel: " << std::quoted(name) << "\ngrid: " << list(config.grid, 3)
       << "\nblock: " << list(config.block, 3) << '\n';
  for (unsigned index = 0; index < config.attribute_count; ++index) {
    const LaunchAttribute& attribute = config.attributes[index];
    if (attribute.id == LaunchAttribute::kClusterDimensions) text << "cluster: " << list(attribute.value, 3) << '\n';
  }
  text << "shared_bytes: " << config.shared_bytes << "\nregisters: " << registers << '\n';
  LaunchWriter(folder).write(text, read_arguments(function, parameters, extra));
  std::fprintf(stderr, "tmasim: recorded %s\n", (folder / "launch.yaml").c_str());
}

}  // namespace

void remember_map(const void* image, const TensorMap& map) {
  const std::scoped_lock lock(recording().mutex);
  recording().maps[std::string(static_cast<const char*>(image), kTensorMapBytes)] = map;
}

void remember_moved_map(const std::string& old_image, const void* image, GlobalAddress base) {
  std::unique_lock lock(recording().mutex);
  const auto found = recording().maps.find(old_image);
  if (found == recording().maps.end()) return;
  TensorMap map = found->second;
  lock.unlock();
  map.base = base;
  remember_map(image, map);
}

void record_launch(void* function, const LaunchConfig& config, void** parameters, void** extra) {
  const std::scoped_lock lock(recording().mutex);
  try {
    write_launch(function, config, parameters, extra);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tmasim: a launch was not recorded: %s\n", error.what());
  }
}

}  // namespace tmasim::record
