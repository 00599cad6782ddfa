#include "sim/ptx/launch.h"

#include <fmt/core.h>

#include "sim/files.h"
#include "sim/ptx/kernel_choice.h"
#include "sim/ptx/launch_file.h"
#include "sim/ptx/layout.h"

namespace tmasim {
namespace ptx {
namespace {

constexpr std::int64_t kMostThreads = 1024;
constexpr std::int64_t kMostCtas = INT32_MAX;
constexpr std::int64_t kMostRegisters = 255;
constexpr int kWarpsInAGroup = 4;

std::string to_text(const Extent& extent) { return fmt::format("[{}, {}, {}]", extent[0], extent[1], extent[2]); }

// A number, or a list of up to three.
Extent read_extent(const YamlNode& node, std::int64_t most) {
  if (node.kind != YamlNode::Kind::kList) return {node.integer(1, most), 1, 1};
  Extent extent{1, 1, 1};
  if (node.items().empty() || node.items().size() > extent.size())
    node.fail(fmt::format("'{}' has one to three numbers", node.key));
  for (std::size_t axis = 0; axis < node.items().size(); ++axis) {
    extent[axis] = node.items()[axis].integer(1, most);
    if (volume(extent) > most) node.fail(fmt::format("the product of '{}' must be at most {}", node.key, most));
  }
  return extent;
}

void require_directive(const YamlNode& node, const Extent& stated, const Function& kernel, std::string_view directive) {
  const auto required = extent_directive(kernel, directive);
  if (required && required != stated) {
    node.fail(fmt::format("the kernel was compiled for {} {}, not {}", directive, to_text(*required), to_text(stated)));
  }
}

Geometry read_geometry(const YamlNode& launch, const Function& kernel) {
  Geometry geometry{read_extent(launch.at("grid"), kMostCtas), read_extent(launch.at("block"), kMostThreads)};
  require_directive(launch.at("block"), geometry.block, kernel, ".reqntid");
  if (const auto most = extent_directive(kernel, ".maxntid");
      most && static_cast<double>((*most)[0]) * (*most)[1] * (*most)[2] < volume(geometry.block)) {
    launch.at("block").fail(
        fmt::format("the kernel was compiled for .maxntid {}, not {} threads", to_text(*most), volume(geometry.block)));
  }
  geometry.cluster = extent_directive(kernel, ".reqnctapercluster").value_or(geometry.cluster);
  if (const YamlNode* cluster = launch.find("cluster")) {
    geometry.cluster = read_extent(*cluster, kMostCtas);
    require_directive(*cluster, geometry.cluster, kernel, ".reqnctapercluster");
  }
  for (std::size_t axis = 0; axis < geometry.grid.size(); ++axis) {
    if (geometry.cluster[axis] == 0 || geometry.grid[axis] % geometry.cluster[axis] != 0) {
      launch.at("grid").fail(fmt::format("the grid {} is not a whole number of clusters {}", to_text(geometry.grid),
                                         to_text(geometry.cluster)));
    }
  }
  if (const YamlNode* bytes = launch.find("shared_bytes")) geometry.dynamic_shared_bytes = bytes->integer(0, kGiB);
  return geometry;
}

void describe_grid(const YamlNode& launch, const Function& function, CompiledKernel& kernel) {
  kernel.geometry = read_geometry(launch, function);
  kernel.ctas = volume(kernel.geometry.grid);
  kernel.cluster_size = volume(kernel.geometry.cluster);
  for (int warp = 0; warp < ceil_div(volume(kernel.geometry.block), kLanes); ++warp) {
    kernel.warps.push_back(
        {fmt::format("warpgroup {}", warp / kWarpsInAGroup), warp / kWarpsInAGroup, warp % kWarpsInAGroup});
  }
  if (const YamlNode* registers = launch.find("registers"))
    kernel.registers_per_thread = registers->integer(1, kMostRegisters);
}

double read_clock(const YamlNode& launch, const Chip& chip, Program& program) {
  const YamlNode* clock = launch.find("clock_mhz");
  if (clock == nullptr) return chip.clock_mhz;
  if (clock->number() < 1 || clock->number() > 100'000) clock->fail("'clock_mhz' must be from 1 to 100000");
  program.config_overrides.emplace_back("clock_mhz", clock->text());
  return clock->number();
}

const SourceFile& add_file(Program& program, const std::string& path, std::string text) {
  return program.sources->files.emplace_back(path, std::move(text));
}

}  // namespace
}  // namespace ptx

Program load_launch(const LoadRequest& request) {
  using namespace ptx;
  const Input& input = request.input;
  if (!input.params.empty()) {
    throw InputError({input.path},
                     fmt::format("a launch has no param '{}'; a config key has a dot", input.params[0].first));
  }
  Program program;
  if (!input.text) program.files_read.push_back(input.path);
  const YamlNode launch = YamlNode::parse(
      add_file(program, input.path, input.text ? *input.text : read_file(input.path)).text(), input.path);
  launch.allow_only(
      {"ptx", "kernel", "grid", "block", "cluster", "shared_bytes", "registers", "clock_mhz", "buffers", "args"});

  const std::string ptx_path = resolve_path(launch.at("ptx").text(), input.path);
  program.files_read.push_back(ptx_path);
  const Module module =
      parse_module(add_file(program, ptx_path, read_file(ptx_path, kLargestTextInput, launch.at("ptx").place)));
  const YamlNode* name = launch.find("kernel");
  const Function& function =
      name != nullptr ? choose_kernel(module, name->text(), name->place) : choose_kernel(module, "", launch.place);

  program.kernel = std::make_unique<CompiledKernel>(*program.sources);
  auto& kernel = static_cast<CompiledKernel&>(*program.kernel);
  kernel.launch_site = add_site(*program.sources, launch.at("grid"));
  kernel.tracks_everything = request.track_everything || !request.observed.empty();
  describe_grid(launch, function, kernel);
  const Addresses addresses = lay_out(module, function, launch, program, kernel);
  Sites sites(*program.sources, 1, module, function);
  Listing listing =
      decode_kernel({module, function, addresses, kernel.constants, read_clock(launch, request.chip, program), sites});
  kernel.code = compile(std::move(listing), kernel, kernel.tracks_everything);
  return program;
}

}  // namespace tmasim
