// Checks each access to one CTA's shared memory against the earlier ones, and against the CTA's exit.
#pragma once

#include "sim/check/defined_bytes.h"
#include "sim/check/lane_history.h"
#include "sim/check/race_report.h"
#include "sim/check/tile_history.h"

namespace tmasim::check {

class SharedHistory {
 public:
  SharedHistory(const RaceReport& report, LanePatterns& patterns, DefinedBytes stated)
      : report_(report), patterns_(patterns), defined_(std::move(stated)) {}

  // `clock` is that of the warp which issues the access.
  void lanes_accessed(const Access& access, const LocalClock& clock, const event::SharedAccess& lanes);
  // A store that is clipped to its tensor uses only a part of what it reads.
  void tile_accessed(const Access& access, const LocalClock& clock, const SharedTile& tile, bool wholly_used = true);
  void operands_read(const Origin& wgmma, Stamp stamp, const LocalClock& clock, std::span<const SharedTile> operands);
  void signalled(const Access& remote_update);
  // `clock` joins those of all its warps.
  void exited(const Origin& exit, const LocalClock& clock);

 private:
  // The bounds of a warp's latest two wgmma operands, if it knows every copy into them. The next wgmma usually reads
  // other columns of the same rows.
  using AwaitedOperands = std::array<std::pair<std::int32_t, std::int32_t>, 2>;

  void forget_awaited(ByteRange written);
  // Returns whether the shape's bounds hold any access that the clock does not know.
  template <class Shape>
  bool check_tiles(const TileHistory& history, const Access& access, const LocalClock& clock, const Shape& shape) const;
  template <class Shape>
  void check_tile(const Access& earlier, const TileBytes& tile, const Access& access, const LocalClock& clock,
                  const Shape& shape) const;
  // `compiled_store` is given if the access is one.
  template <class Shape>
  void check_lanes(const CompactVector<LaneHistory>& histories, const Access& access, const LocalClock& clock,
                   const Shape& shape, const op::LaneAccess* compiled_store = nullptr) const;
  template <class Shape>
  void track_definition(const Access& access, const Shape& shape);
  LaneHistory& history_of(const Access& access);

  // What every access reads comes first.
  CompactVector<LaneHistory> lane_writes_;
  CompactVector<LaneHistory> lane_reads_;
  std::unique_ptr<Origin> exit_;
  CompactVector<AwaitedOperands> awaited_;  // by warp
  TileHistory tile_writes_;
  TileHistory tile_reads_;
  const RaceReport& report_;
  LanePatterns& patterns_;
  DefinedBytes defined_;
  std::vector<Access> signals_;
};

}  // namespace tmasim::check
