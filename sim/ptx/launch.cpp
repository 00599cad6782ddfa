#include "sim/ptx/launch.h"

#include <fmt/core.h>

#include "sim/config/config.h"
#include "sim/files.h"
#include "sim/input_source.h"
#include "sim/ptx/kernel_choice.h"
#include "sim/ptx/launch_values.h"
#include "sim/ptx/layout.h"

namespace tmasim {
namespace ptx {
namespace {

constexpr std::int64_t kMostThreads = 1024;
constexpr std::int64_t kMostRegisters = 255;
constexpr int kWarpsInAGroup = 4;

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
  if (clock->number() < 1 || clock->number() > kFastestClockMhz)
    clock->fail(fmt::format("'clock_mhz' must be from 1 to {}", kFastestClockMhz));
  program.config_overrides.emplace_back("clock_mhz", clock->text());
  return clock->number();
}

}  // namespace
}  // namespace ptx

Program load_launch(const LoadRequest& request) {
  using namespace ptx;
  const Input& input = request.input;
  Program program;
  const SourceFile& file = add_input_source(input, program);
  const YamlNode launch = YamlNode::parse(file.text(), file.name());
  if (launch.find("ptx") == nullptr && launch.find("input") != nullptr)
    launch.fail("this is a sweep, not a kernel launch; use `tmasim sweep`");
  if (launch.find("extends") != nullptr || launch.find("family") != nullptr)
    launch.fail("this is a config, not a kernel launch; pass it with --config");
  launch.allow_only(
      {"ptx", "kernel", "grid", "block", "cluster", "shared_bytes", "registers", "clock_mhz", "buffers", "args"});

  const std::string ptx_path = resolve_path(launch.at("ptx").text(), input.path);
  program.files_read.push_back(ptx_path);
  const Module module = parse_module(
      program.sources->files.emplace_back(ptx_path, read_file(ptx_path, kLargestTextInput, launch.at("ptx").place)));
  const YamlNode* name = launch.find("kernel");
  const Function& function =
      name != nullptr ? choose_kernel(module, name->text(), name->place) : choose_kernel(module, "", launch.place);

  program.kernel = std::make_unique<CompiledKernel>(*program.sources);
  auto& kernel = static_cast<CompiledKernel&>(*program.kernel);
  kernel.launch_site = add_site(*program.sources, launch.at("grid"));
  kernel.tracks_everything = request.track_everything || !request.observed.empty();
  describe_grid(launch, function, kernel);
  const UsedNames used = find_used_names(module, function);
  const Addresses addresses = lay_out(module, function, used, launch, program, kernel);
  Sites sites(program, 1, module, function);
  Listing listing = decode_kernel(
      {module, function, used, addresses, kernel.constants, read_clock(launch, request.chip, program), sites});
  kernel.code = compile(std::move(listing), kernel, kernel.tracks_everything);
  return program;
}

}  // namespace tmasim
