// Checks each access to one CTA's shared memory against the earlier ones, and against the CTA's exit.
#pragma once

#include "sim/check/lane_history.h"
#include "sim/check/race_report.h"

namespace tmasim::check {

class SharedHistory {
 public:
  // `defined` holds the bytes that may be read before anything writes them.
  SharedHistory(const RaceReport& report, ByteSet defined) : report_(report), defined_(std::move(defined)) {}

  // `clock` is that of the warp which issues the access.
  void lanes_accessed(const Access& access, const LocalClock& clock, const event::SharedAccess& lanes);
  // A store that is clipped to its tensor uses only a part of what it reads.
  void tile_accessed(const Access& access, const LocalClock& clock, const SharedTile& tile, bool wholly_used = true);
  void signalled(const Access& remote_update);
  // `clock` joins those of all its warps.
  void exited(const Origin& exit, const LocalClock& clock);

 private:
  struct TileRecord {
    TileBytes bytes;
    Access access;
  };
  struct TileRecords {
    std::vector<TileRecord> sorted;  // by first byte
    Bytes longest = 0;
  };

  template <class Shape>
  void check_tiles(const TileRecords& records, const Access& access, const LocalClock& clock, const Shape& shape) const;
  template <class Shape>
  void check_lanes(const LaneHistory& history, const Access& access, const LocalClock& clock, const Shape& shape) const;
  template <class Shape>
  void track_definition(const Access& access, const Shape& shape);
  // Returns whether the tile is new, as opposed to touched again.
  bool record(const Access& access, const TileBytes& bytes);
  LaneHistory& history_of(const Access& access);

  const RaceReport& report_;
  ByteSet defined_;
  TileRecords tile_writes_;
  TileRecords tile_reads_;
  std::vector<LaneHistory> lane_writes_;
  std::vector<LaneHistory> lane_reads_;
  std::vector<Access> signals_;
  std::optional<Origin> exit_;
};

// The bytes of the shared buffers whose fill the user has stated.
ByteSet stated_shared_bytes(const Kernel& kernel);

}  // namespace tmasim::check
