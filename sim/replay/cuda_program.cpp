#include "sim/replay/cuda_program.h"

#include <bit>
#include <fmt/format.h>

#include "sim/replay/recording.h"
#include "sim/replay/warp_writer.h"
#include "sim/trace/trace_kernel.h"

namespace tmasim::replay {
namespace {

constexpr Bytes kMostEmbeddedBytes = 16 * kMiB;
// Hopper's limits.
constexpr std::size_t kMostWarps = 32;
constexpr std::int64_t kMostSpreadCtas = 132;
constexpr Bytes kMostSharedBytes = 227 * kKiB;

std::string_view embedded(std::string_view name) {
  static const std::map<std::string_view, std::string_view> sources{
#include "generated/replay_sources.inc"
  };
  return sources.at(name);
}

// Any bytes as a C++ string literal.
std::string literal(std::string_view bytes) {
  constexpr std::size_t kLineBytes = 100;
  std::string text = "\"";
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const auto byte = static_cast<unsigned char>(bytes[index]);
    if (index % kLineBytes == kLineBytes - 1) text += "\"\n    \"";
    if (byte == '"' || byte == '\\' || byte == '?') text += '\\';
    text += byte >= ' ' && byte <= '~' ? std::string(1, bytes[index]) : fmt::format("\\{:03o}", byte);
  }
  return text + '"';
}

// On a GPU, a warp that has ended drops out of these barriers. In the program it lives on, for its second pass.
void require_even_meetings(const Program& program) {
  const Kernel& kernel = *program.kernel;
  using Meetings = std::array<std::int64_t, 2>;  // of the CTA, and of the cluster
  Meetings wanted{};
  for (std::int32_t cta = 0; cta < kernel.ctas; ++cta) {
    for (std::int32_t index = 0; index < std::ssize(kernel.warps); ++index) {
      const auto warp = kernel.start_warp({cta, index});
      Meetings met{};
      for (bool ended = false; !ended;) {
        Operation& operation = warp->next(0);
        operation.result.value = 1;
        if (const auto* local = std::get_if<op::CtaBarrier>(&operation.action)) met[0] += local->warps ? 0 : 1;
        if (const auto* wide = std::get_if<op::ClusterBarrier>(&operation.action)) met[1] += wide->waits ? 1 : 0;
        ended = std::holds_alternative<op::Exit>(operation.action);
      }
      if (index == 0) wanted = {met[0], cta % kernel.cluster_size == 0 ? met[1] : wanted[1]};
      if (met == wanted) continue;
      const std::size_t kind = met[0] != wanted[0] ? 0 : 1;
      throw InputError(program.sources->place_of(warp->current().site),
                       fmt::format("to be exported, every warp must reach every {}, but {} of CTA {} ends after {} and "
                                   "{} after {}",
                                   kind == 0 ? "sync.cta" : "sync.cluster", kernel.warps[index].name, cta, met[kind],
                                   kernel.warps[0].name, wanted[kind]));
    }
  }
}

Bytes shared_buffer_bytes(const Kernel& kernel) {
  Bytes end = kSharedBase;
  for (const Buffer& buffer : kernel.buffers) end = buffer.space == Space::kShared ? buffer.end() : end;
  return round_up(end - kSharedBase, kBarrierBytes);
}

std::string constants(const Translation& unit) {
  const Kernel& kernel = unit.kernel;
  Bytes barrier_bytes = 0;
  for (const DeclaredBarriers& group : kernel.barriers) barrier_bytes += group.length * kBarrierBytes;
  GlobalAddress global_end = kGlobalBase;
  for (const Buffer& buffer : kernel.buffers) global_end = std::max(global_end, buffer.end());
  // The barriers go first, as most kernels have them, unless the padding after them might cost the SM a CTA.
  const Bytes buffer_bytes = shared_buffer_bytes(kernel);
  const Bytes padded = round_up(barrier_bytes, kKiB);
  const bool barriers_first = kernel.ctas <= kMostSpreadCtas && padded + buffer_bytes <= kMostSharedBytes;
  return fmt::format(
      "#define KERNEL_SHAPE __launch_bounds__(kThreads, 1){}\n"
      "constexpr unsigned kBuffersAt = {}, kBarriersAt = {}, kMeetingBarrier = {};\n"
      "constexpr int kCtas = {}, kClusterSize = {}, kThreads = {}, kRegions = {}, kParameterMaps = {};\n"
      "constexpr unsigned kSharedBase = {}, kSharedBufferBytes = {}, kBarrierBase = {}, kBarrierBytes = {};\n"
      "constexpr long long kGlobalBase = {}, kGlobalBytes = {};\n",
      kernel.cluster_size > 1 ? " __cluster_dims__(kClusterSize, 1, 1)" : "", barriers_first ? padded : 0,
      barriers_first ? 0 : buffer_bytes, std::countr_one(unit.counted_barriers) % kNamedBarriers, kernel.ctas,
      kernel.cluster_size, std::max<std::size_t>(kernel.warps.size(), 1) * kLanes, unit.program.regions.size(),
      unit.maps_in_parameters ? kernel.maps.size() : 0, kSharedBase, buffer_bytes, trace::kDeclaredBarrierBase,
      barrier_bytes, kGlobalBase, round_up(global_end - kGlobalBase, 2 * kMiB));
}

std::string initialise_barriers(const Kernel& kernel) {
  std::string code = "DEVICE void initialise_barriers(u32 base) {\n";
  for (const DeclaredBarriers& group : kernel.barriers) {
    if (group.count)
      code += fmt::format("  initialise(barrier_at(base, {}), {}, {});\n", group.offset, group.length, *group.count);
  }
  return code + "}\n";
}

bool is_map(const Kernel& kernel, const Buffer& buffer) {
  return std::ranges::find(kernel.maps, buffer.address, &DeclaredMap::address) != kernel.maps.end();
}

std::string buffer_table(const Translation& unit) {
  std::string table = "const std::vector<Buffer> kBuffers = {\n";
  Bytes embedded_bytes = 0;
  for (std::size_t index = 0; index < unit.kernel.buffers.size(); ++index) {
    const Buffer& buffer = unit.kernel.buffers[index];
    if (is_map(unit.kernel, buffer)) continue;
    const std::string_view data = buffer.fill.data ? *buffer.fill.data : std::string_view();
    embedded_bytes += std::ssize(data);
    if (embedded_bytes > kMostEmbeddedBytes) {
      throw InputError(
          unit.program.sources->place_of(buffer.site),
          fmt::format("an exported program holds its files' bytes, at most {} MiB", kMostEmbeddedBytes / kMiB));
    }
    const trace::BufferSet bit = trace::buffer_bit(index);
    table += fmt::format("    {{{}, {}, {}ll, {}ll, {}, {}, {}, Fill({}), {}u, {}, {}}},\n", literal(buffer.name),
                         buffer.space == Space::kShared, buffer.address, buffer.size, buffer.warm,
                         (unit.steering & bit) != 0, !buffer.read_only && (unit.opaque & bit) == 0,
                         static_cast<int>(buffer.fill.pattern), buffer.fill.seed, data.size(), literal(data));
  }
  return table + "};\n";
}

std::string map_table(const Translation& unit) {
  std::string table = "const std::vector<Map> kMaps = {\n";
  const auto list = [](const auto& values, std::string_view type) {
    return fmt::format("{{{}({})}}", type, fmt::join(values, fmt::format("), {}(", type)));
  };
  for (const auto& [address, map, site] : unit.kernel.maps) {
    if (map.wide() || is_packed(map.type) || map.swizzle > Swizzle::k128B) {
      throw InputError(unit.program.sources->place_of(site),
                       fmt::format("{} cannot be exported: only Hopper's features can",
                                   map.wide() ? name_of(map.mode)
                                              : (is_packed(map.type) ? name_of(map.type) : name_of(map.swizzle))));
    }
    table += fmt::format("    {{{}ll, {}ll, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, u32({}), u32({})}},\n",
                         address, map.base, map.mode == MapMode::kIm2col, static_cast<int>(map.type), map.rank,
                         static_cast<int>(map.interleave), static_cast<int>(map.swizzle),
                         static_cast<int>(map.l2_promotion), static_cast<int>(map.oob_fill), list(map.dims, "u64"),
                         list(map.strides, "u64"), list(map.box, "u32"), list(map.element_strides, "u32"),
                         list(map.lower, "s32"), list(map.upper, "s32"), map.channels, map.pixels);
  }
  return table + fmt::format("}};\nconstexpr bool kMapsInGlobalMemory = {};\n", unit.needs_global_maps);
}

std::string host_tables(const Input& input, const Translation& unit) {
  const SourceFile& file = unit.program.sources->files.front();
  std::string regions;
  for (const std::string& name : unit.program.regions) regions += literal(name) + ", ";
  return fmt::format("{}{}const std::vector<const char*> kRegionNames = {{{}}};\nconst char kRecordingStart[] = {};\n",
                     buffer_table(unit), map_table(unit), regions,
                     literal(start_recording(file.name(), file.text(), input.params)));
}

}  // namespace

std::string write_cuda_program(const Input& input, const Program& program) {
  const Kernel& kernel = *program.kernel;
  if (dynamic_cast<const trace::TraceKernel*>(&kernel) == nullptr)
    throw InputError({input.path}, "only a trace can be exported");
  if (kernel.warps.size() > kMostWarps) {
    throw InputError(program.sources->place_of(kernel.launch_site),
                     fmt::format("the CTA has {} warps, but can have at most {}", kernel.warps.size(), kMostWarps));
  }
  Translation unit(program);
  const std::string warps = write_warps(unit, input.params);
  try {
    if (unit.has_meetings) require_even_meetings(program);
  } catch (const Fault& fault) {
    throw InputError({input.path}, fault.finding().message);
  }
  std::string functions;
  for (const auto& [name, definition] : unit.functions) functions += definition;
  return fmt::format(
      "// Written by `tmasim export cuda`. To record and compare:\n"
      "//   nvcc -gencode arch=compute_90a,code=sm_90a THIS.cu -o replay && ./replay > recording.json && tmasim "
      "compare recording.json\n"
      "{}\n{}\n// The trace.\n{}{}{}\n"
      "DEVICE void run_warps(const Launch& launch, int pass, u32 base, u32 cta, s32 warp_id, u32* took, u32& sink) {{\n"
      "  const u32 lane = threadIdx.x % 32, cluster_rank = cta % kClusterSize;\n"
      "  const s64 cold = launch.origin[pass], warm = launch.origin[1];\n{}}}\n\n{}\n{}\n{}",
      constants(unit), embedded("device.cuh"), unit.expressions.tables, functions, initialise_barriers(kernel), warps,
      embedded("kernel.cuh"), host_tables(input, unit), embedded("host.cuh"));
}

}  // namespace tmasim::replay
