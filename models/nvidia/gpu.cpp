#include "models/nvidia/gpu.h"

#include "models/nvidia/dispatcher.h"
#include "models/nvidia/map_image.h"
#include "models/nvidia/map_rules.h"
#include "models/nvidia/wavefronts.h"

namespace tmasim::nvidia {
namespace {

// What the host does before a launch. Returns how many CTAs fit on an SM, or nothing if it reported an error.
std::optional<std::int64_t> prepare(const Launch& launch, const GpuConfig& config, const Features& features) {
  const Kernel& kernel = launch.kernel;
  bool legal = true;
  const auto reject = [&](const Fault& fault, SiteId site) {
    launch.observers(&Observer::found, fault.at({.site = site}));
    legal = false;
  };
  ByteBlock image(kTensorMapBytes);
  for (const DeclaredMap& declared : kernel.maps) {
    if (const auto findings = check_map(declared.map, features); !findings.empty()) {
      reject(Fault(merge_findings(findings)), declared.site);
      continue;
    }
    encode_map(declared.map, image, 0);
    launch.memory.write(*kernel.find_buffer(Space::kGlobal, declared.address), declared.address, kTensorMapBytes, image,
                        0);
  }
  SiteId site = 0;
  try {
    for (const DeclaredBarriers& group : kernel.barriers) {
      site = group.site;
      if (group.count) [[maybe_unused]]
        const Mbarrier checked(*group.count, group.name);
    }
    if (const auto image = std::ranges::find(kernel.buffers, Space::kRegisters, &Buffer::space);
        image != kernel.buffers.end()) {
      site = image->site;
      refuse_feature("a register image", "xe");
    }
    site = kernel.launch_site;
    const std::int64_t fit = ctas_per_sm(kernel, config);
    if (legal) return fit;
  } catch (const Fault& fault) {
    reject(fault, site);
  }
  return std::nullopt;
}

}  // namespace

void Gpu::validate() const {
  [[maybe_unused]] const Features known(features);
  config.validate();
}

SharedBanks Gpu::shared_banks() const { return {kBanks * kBankBytes, true, count_wavefronts}; }

Outcome Gpu::run(const Launch& launch) const {
  const Features chip_features(features);
  const auto fit = prepare(launch, config, chip_features);
  if (!fit || launch.kernel.warps.empty()) {
    return {0, fit.has_value(), {}, {}, SharedMemory(launch.kernel).snapshot()};
  }
  RunContext context(config, chip_features, launch);
  Dispatcher gpu("gpu", context, clock_mhz, *fit);
  gpu.launch();
  sc_core::sc_start();
  return gpu.conclude();
}

}  // namespace tmasim::nvidia
