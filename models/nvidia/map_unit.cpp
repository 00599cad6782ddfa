#include "models/nvidia/map_unit.h"

#include <fmt/core.h>

#include "models/nvidia/map_image.h"
#include "models/nvidia/map_rules.h"
#include "models/nvidia/rules.h"
#include "models/nvidia/run_context.h"
#include "models/nvidia/sm.h"
#include "models/nvidia/wavefronts.h"

namespace tmasim::nvidia {

MapUnit::MapUnit(Sm& sm) : sm_(sm), cache_(sm.context.config.tma.descriptor_cache) {}

const Buffer& MapUnit::buffer_of(Space space, std::int64_t address) const {
  constexpr Bytes kAlignment = 64;
  const Kernel& kernel = sm_.context.kernel;
  if (address % kAlignment != 0) {
    throw Fault(rules::kMisaligned, fmt::format("a tensor map at {} is not on a multiple of {} bytes",
                                                kernel.describe_address(space, address), kAlignment));
  }
  return kernel.require_inside(space, address, address,
                               std::min(address, INT64_MAX - kTensorMapBytes) + kTensorMapBytes);
}

TensorMap MapUnit::decode(Space space, std::int64_t address) const {
  if (!image_.known(0, kTensorMapBytes)) throw SkippedBytesNeeded();
  if (const auto map = decode_map(image_, 0)) return *map;
  throw Fault(
      rules::kIllegalMap,
      fmt::format("the 128 bytes at {} are not a tensor map", sm_.context.kernel.describe_address(space, address)),
      "copy a map there, or build one from zeros with tensormap.replace");
}

const DescriptorCache::Entry& MapUnit::fetch(GlobalAddress address, Cycles now) {
  if (const auto* entry = cache_.find(address)) return *entry;
  RunContext& context = sm_.context;
  context.memory.read(buffer_of(Space::kGlobal, address), address, kTensorMapBytes, image_, 0);
  const TensorMap map = decode(Space::kGlobal, address);
  if (const auto findings = check_map(map, context.features); !findings.empty()) {
    Finding finding = merge_findings(findings);
    finding.message = fmt::format("in the tensor map at {}, {}",
                                  context.kernel.describe_address(Space::kGlobal, address), finding.message);
    if (const auto edit = context.map_edits.find(address); edit != context.map_edits.end())
      finding.labels.push_back({edit->second, "last wrote the map"});
    throw Fault(std::move(finding));
  }
  const bool acquired = std::erase(acquired_, address) > 0;
  return cache_.insert(address, map,
                       now + context.config.tma.descriptor_miss + (acquired ? context.issue.map_refetch : 0));
}

void MapUnit::execute(ResidentWarp& warp, const op::MapPrefetch& prefetch) {
  // A prefetch is only a hint: a map that is not ready yet is judged when a copy uses it.
  buffer_of(Space::kGlobal, prefetch.map);
  try {
    fetch(prefetch.map, warp.start);
  } catch (const Fault&) {
    cache_.drop(prefetch.map);
  }
  sm_.finish_after(warp, sm_.context.issue.map_edit);
}

// The checker sees an image in shared memory as an ordinary access of eight lanes.
void MapUnit::access_shared_image(ResidentWarp& warp, std::int64_t address, AccessKind kind) {
  LaneIntegers addresses{};
  for (int lane = 0; lane < kLanes; ++lane) addresses[lane] = address + lane * LaneData::kMostBytes;
  const op::LaneAccess access{.kind = kind, .bytes = LaneData::kMostBytes, .mask = 0xFF, .addresses = &addresses};
  const LanePattern& pattern = sm_.context.patterns.of(access, address, count_wavefronts);
  sm_.context.observers(
      &Observer::shared_accessed,
      {warp.origin, access, pattern, warp.cta->rank, address, address + kTensorMapBytes, 0, false, {}});
}

void MapUnit::write_global_image(ResidentWarp& warp, GlobalAddress address) {
  RunContext& context = sm_.context;
  const Buffer& buffer = buffer_of(Space::kGlobal, address);
  context.memory.write(buffer, address, kTensorMapBytes, image_, 0);
  context.map_edits[address] = warp.origin;
  context.observers(&Observer::global_accessed, {warp.origin, buffer, {address, kTensorMapBytes}, AccessKind::kWrite});
  context.observers(&Observer::map_edited, warp.origin, address);
}

void MapUnit::execute(ResidentWarp& warp, const op::MapReplace& replace) {
  RunContext& context = sm_.context;
  const Buffer& buffer = buffer_of(replace.space, replace.address);
  if (replace.field == MapField::kSwizzleAtom)
    context.features.require(Feature::kSwizzleAtoms, "the field swizzle_atom");
  if (replace.space == Space::kGlobal) {
    context.memory.read(buffer, replace.address, kTensorMapBytes, image_, 0);
  } else {
    image_.copy_from(0, warp.cta->shared.bytes(), replace.address, kTensorMapBytes);
  }
  TensorMap map = decode(replace.space, replace.address);
  replace_field(map, replace.field, replace.ordinal, replace.value);
  encode_map(map, image_, 0);
  if (replace.space == Space::kGlobal) {
    write_global_image(warp, replace.address);
    warp.global_accesses.add(warp.start + context.config.l2_round_trip());
  } else {
    warp.cta->shared.bytes().copy_from(replace.address, image_, 0, kTensorMapBytes);
    access_shared_image(warp, replace.address, AccessKind::kWrite);
  }
  sm_.finish_after(warp, context.issue.map_edit);
}

void MapUnit::execute(ResidentWarp& warp, const op::MapPublish& publish) {
  buffer_of(Space::kShared, publish.shared);
  image_.copy_from(0, warp.cta->shared.bytes(), publish.shared, kTensorMapBytes);
  access_shared_image(warp, publish.shared, AccessKind::kRead);
  write_global_image(warp, publish.global);
  execute(warp, op::MapRelease{});
}

void MapUnit::execute(ResidentWarp& warp, const op::MapRelease& /*release*/) {
  sm_.context.observers(&Observer::map_released, warp.origin);
  sm_.finish(warp, warp.global_accesses.drained_at() + sm_.context.issue.map_fence, sm_.context.issue.map_fence,
             StallReason::kMemoryQueue);
}

void MapUnit::execute(ResidentWarp& warp, const op::MapAcquire& acquire) {
  buffer_of(Space::kGlobal, acquire.map);
  if (cache_.drop(acquire.map)) acquired_.push_back(acquire.map);
  sm_.context.observers(&Observer::map_acquired, warp.origin, acquire.map);
  const Cycles cost = sm_.context.issue.map_acquire;
  sm_.finish(warp, invalidations_.book(warp.start, cost), cost, StallReason::kCopyQueue);
}

}  // namespace tmasim::nvidia
