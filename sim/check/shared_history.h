// Checks each access to one CTA's shared memory against the earlier ones, and against the CTA's exit.
#pragma once

#include "sim/check/defined_bytes.h"
#include "sim/check/lane_history.h"
#include "sim/check/notes.h"
#include "sim/check/race_report.h"
#include "sim/check/tile_history.h"

namespace tmasim::check {

class SharedHistory {
 public:
  SharedHistory(const RaceReport& report, TouchCatalog& catalog, DefinedBytes stated)
      : report_(report), catalog_(catalog), defined_(std::move(stated)) {}

  SharedHistory(SharedHistory&&) = default;

  // `clock` is that of the warp which issues the access.
  void lanes_accessed(const Access& access, const LocalClock& clock, const SharedLanes& lanes);
  void tile_read(const Access& access, const LocalClock& clock, const PackedTile& tile, bool wholly_used);
  void tile_written(const Access& access, const LocalClock& clock, const PackedTile& tile);
  void operands_read(const Origin& wgmma, Stamp stamp, const LocalClock& clock, std::span<const PackedTile> operands);
  void signalled(const Access& remote_update);
  // `clock` joins those of all its warps.
  void exited(const Origin& exit, const LocalClock& clock);

 private:
  // The ordinary reads, or writes.
  struct Lanes {
    std::uint64_t zones = 0;
    std::uint64_t version = 0;  // changes when a history starts an epoch, or enters a zone within one
    std::vector<LaneHistory> histories;
    std::array<std::uint8_t, 32> hints{};  // by slot, where its history was last found

    LaneHistory& history_of(const Access& access, const Kernel& kernel, const TouchCatalog& catalog);
    LaneHistory& find_history(const Access& access, const Kernel& kernel, const TouchCatalog& catalog);
  };

  // What a store need not be ordered with, among other ordinary stores.
  struct Excuses {
    LaneMask unchanged;  // writes of one known value do not race with each other
    bool blind;          // compilers store one value from several warps with one instruction
  };

  // A Shape is a LaneBytes or a PackedTile.
  template <class Shape>
  void check_tiles(const TileHistory& history, const Access& access, const LocalClock& clock, const Shape& shape) const;
  template <class Shape>
  void check_tile(const Access& earlier, const PackedTile& tile, const Access& access, const LocalClock& clock,
                  const Shape& shape) const;
  // Returns at least the zones in which the clock does not know all that could conflict with an access of this mode.
  template <class Shape>
  std::uint64_t check_lanes(const Lanes& lanes, const Access& access, const LocalClock& clock, const Shape& shape,
                            Excuses excuses = {}) const;
  void check_lanes_under(const Lanes& lanes, const Access& access, const LocalClock& clock,
                         const PackedTile& tile) const;
  template <class Shape>
  void check_history(const LaneHistory& history, Epoch known, const Access& access, const LocalClock& clock,
                     const Shape& shape, Excuses excuses) const;
  template <class Shape>
  void track_definition(const Access& access, const Shape& shape);

  std::optional<Origin> exit_;
  Lanes lane_writes_;
  Lanes lane_reads_;
  TileHistory tile_writes_;
  TileHistory tile_reads_;
  const RaceReport& report_;

  TouchCatalog& catalog_;
  DefinedBytes defined_;
  std::vector<Access> signals_;
};

}  // namespace tmasim::check
