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
  SharedLanes note(const event::SharedAccess& lanes);
  GlobalLanes note(const event::GlobalAccess& lanes);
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
  GlobalArchive& archive_of(const Buffer& buffer, const GlobalBox& box, const TensorMap* map);

  LaneWordCache words_;
  std::vector<std::unique_ptr<GlobalArchive>> archives_;  // by buffer
};

}  // namespace tmasim::check
