// An SM's dealings with tensor maps: fetching them through its cache, and the instructions that edit and fence them.
#pragma once

#include "models/memory/resource.h"
#include "models/nvidia/descriptor_cache.h"
#include "models/nvidia/resident.h"

namespace tmasim::nvidia {

class MapUnit {
 public:
  explicit MapUnit(Sm& sm);

  // Applies the driver's checks to a map that it has to fetch, since the hardware makes none. Throws Fault.
  const DescriptorCache::Entry& fetch(GlobalAddress address, Cycles now);

  void execute(ResidentWarp& warp, const op::MapPrefetch& prefetch);
  void execute(ResidentWarp& warp, const op::MapReplace& replace);
  void execute(ResidentWarp& warp, const op::MapPublish& publish);
  void execute(ResidentWarp& warp, const op::MapRelease& release);
  void execute(ResidentWarp& warp, const op::MapAcquire& acquire);

 private:
  const Buffer& buffer_of(Space space, std::int64_t address) const;
  [[nodiscard]] TensorMap decode(Space space, std::int64_t address) const;
  void access_shared_image(ResidentWarp& warp, std::int64_t address, AccessKind kind);
  void write_global_image(ResidentWarp& warp, GlobalAddress address);

  Sm& sm_;
  DescriptorCache cache_;
  std::vector<GlobalAddress> acquired_;  // dropped from the cache, and not fetched since
  Resource invalidations_;               // the cache serves one acquire at a time
  ByteBlock image_{kTensorMapBytes};
};

}  // namespace tmasim::nvidia
