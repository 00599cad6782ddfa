// What the checker keeps for the whole run, and with it the making of notes on events.
#pragma once

#include "sim/check/defined_bytes.h"
#include "sim/check/flag_order.h"
#include "sim/check/map_history.h"
#include "sim/check/notes.h"
#include "sim/check/touch_catalog.h"

namespace tmasim::check {

class Grid {
 public:
  Grid(const Kernel& checked, FindingLog& log)
      : kernel(checked),
        report(checked, log),
        maps(checked, log),
        stated_bytes(checked),
        archives_(checked.buffers.size()) {}

  Copy note(const event::CopyIssued& copy);
  SharedLanes note(const event::SharedAccess& lanes) {
    const op::LaneAccess& access = lanes.access;
    const bool strong = access.kind == AccessKind::kReduce || access.ordering != op::Ordering::kPlain;
    return {lanes.origin,
            static_cast<std::uint8_t>(lanes.rank),
            {lanes.lane_copy ? Agent::kLaneCopy : Agent::kWarp, access.kind != AccessKind::kRead, strong},
            kernel.compiled && access.kind == AccessKind::kWrite && has_unknown_values(access),
            lanes.unchanged,
            {{lanes.lowest, lanes.end}, words_.of(lanes.pattern)}};
  }
  GlobalLanes note(const event::GlobalAccess& lanes) {
    return {lanes.origin,
            {lanes.lane_copy ? Agent::kLaneCopy : Agent::kWarp, lanes.kind != AccessKind::kRead,
             lanes.strong || lanes.kind == AccessKind::kReduce},
            lanes.unchanged,
            &archive_of(lanes.buffer, lanes.box, nullptr),
            lanes.box};
  }
  // Reports the races between clusters.
  void finish() const;

  const Kernel& kernel;
  RaceReport report;
  MapHistory maps;
  DefinedBytes stated_bytes;
  TouchCatalog touches;
  Flags flags;
  std::vector<Rect> rects;  // scratch

 private:
  static bool has_unknown_values(const op::LaneAccess& store);
  GlobalArchive& archive_of(const Buffer& buffer, const GlobalBox& box, const TensorMap* map);

  LaneWordCache words_;
  std::vector<std::unique_ptr<GlobalArchive>> archives_;  // by buffer
};

}  // namespace tmasim::check
