// All that the checker keeps for a cluster while it is resident.
#pragma once

#include <map>

#include "sim/check/barrier_history.h"
#include "sim/check/flag_order.h"
#include "sim/check/global_history.h"
#include "sim/check/grid.h"
#include "sim/check/shared_history.h"

namespace tmasim::check {

class Cluster {
 public:
  Cluster(Grid& grid, std::int32_t number);

  void copy_issued(const Copy& copy, std::span<const PackedTile> tiles, std::span<const event::Landing> landings,
                   std::span<const GlobalBox> rows);
  void shared_accessed(const SharedLanes& lanes);
  void global_accessed(const GlobalLanes& lanes);
  void matrix_issued(const Origin& origin, std::span<const PackedTile> operands);
  void barrier_updated(const Origin& origin, BarrierId id, const BarrierChange& change);
  void cta_ended(const Origin& last_exit);
  // Hands its global accesses to the archives.
  void close();
  [[nodiscard]] bool closed() const { return closed_; }
  [[nodiscard]] std::int32_t number() const { return number_; }

  BarrierHistory& barrier(BarrierId id) {
    BarrierHistory*& recent =
        recent_barriers_[(id.offset / kBarrierBytes ^ id.rank * kRankSpread) & (recent_barriers_.size() - 1)];
    if (recent == nullptr || recent->id() != id) recent = &find_barrier(id);
    return *recent;
  }
  Flags& flags(Space space) { return space == Space::kGlobal ? grid_.flags : shared_flags_; }
  void map_edited(const Origin& origin, GlobalAddress address) {
    grid_.maps.edited(actor(origin), order.echo(origin, Fence::kMap), address);
  }
  void map_acquired(const Origin& origin, GlobalAddress address) { grid_.maps.acquired(actor(origin), address); }

  WarpOrder order;
  FlagOrder flag_order;

 private:
  static constexpr std::int32_t kRankSpread = 0b10101;

  MapHistory::Actor actor(const Origin& origin) { return {origin, order.warp(origin), number_}; }
  BarrierHistory& find_barrier(BarrierId id);
  // The access that reads the copy's source.
  Access land(const Copy& copy, const PackedTile& destination, std::span<const event::Landing> landings,
              WarpClock& warp);
  void touch_global(const Access& access, GlobalArchive& archive, std::span<const GlobalBox> boxes,
                    bool unchanged = false);
  template <class Shape>
  void overwrite_barriers(const Origin& write, std::int32_t rank, const Shape& shape);
  [[nodiscard]] std::int32_t rank_of(const Origin& origin) const { return origin.cta - first_cta_; }

  Grid& grid_;
  std::int32_t number_;
  std::int32_t first_cta_;
  bool closed_ = false;
  Few<SharedHistory> shared_;                                                 // by rank
  ByteRange barrier_span_ = ByteRange::none();                                // holds the barriers of every rank
  std::array<BarrierHistory*, 64> recent_barriers_{};                         // by a hash
  std::map<std::pair<std::int32_t, std::int32_t>, BarrierHistory> barriers_;  // by rank and offset
  Few<GlobalHistory> global_;
  Flags shared_flags_;
};

}  // namespace tmasim::check
