// What the checker keeps of the events that point into the machine, until their turn to be checked.
#pragma once

#include "models/core/observer.h"
#include "sim/check/access.h"
#include "sim/check/global_archive.h"
#include "sim/check/lane_bytes.h"

namespace tmasim::check {

struct SharedLanes {
  Origin origin;
  std::uint8_t rank;
  Mode mode;
  bool blind_store;    // a compiled store of values that were not computed
  LaneMask unchanged;  // lanes that wrote known values which were already there
  LaneBytes bytes;
};

struct GlobalLanes {
  Origin origin;
  Mode mode;
  bool unchanged;
  GlobalArchive* archive;
  GlobalBox box;
};

// It comes with lists of its tiles, the source first; of its landings; and of its global rows, if anything may write
// their buffer.
struct Copy {
  Origin origin;
  Direction direction;
  bool reduces;
  bool wholly_used;  // a store that is clipped to its tensor uses only a part of what it reads
  std::int32_t bytes;
  GlobalArchive* archive;      // of the global rows
  GlobalAddress editable_map;  // 0 if it uses none
};

}  // namespace tmasim::check
