// All that the checker keeps for a cluster while it is resident.
#pragma once

#include <map>

#include "sim/check/barrier_history.h"
#include "sim/check/flag_order.h"
#include "sim/check/global_history.h"
#include "sim/check/map_history.h"
#include "sim/check/shared_history.h"

namespace tmasim::check {

// What outlives clusters.
struct Grid {
  Grid(const Kernel& checked, FindingLog& log)
      : kernel(checked), report(checked, log), maps(checked, log), stated_bytes(checked) {}

  const Kernel& kernel;
  RaceReport report;
  MapHistory maps;
  DefinedBytes stated_bytes;
  LanePatterns patterns;
  Flags flags;
  std::map<const Buffer*, GlobalArchive> archives;
  std::vector<Rect> rects;  // scratch
};

class Cluster {
 public:
  Cluster(Grid& grid, std::int32_t number);

  void copy_issued(const event::CopyIssued& copy);
  void shared_accessed(const event::SharedAccess& lanes);
  void global_accessed(const event::GlobalAccess& lanes);
  void matrix_issued(const Origin& origin, std::span<const SharedTile> operands);
  void barrier_updated(const event::BarrierUpdated& updated);
  void cta_ended(const Origin& last_exit);
  // Hands its global accesses to the archives.
  void close();

  BarrierHistory& barrier(BarrierId id) {
    BarrierHistory*& recent =
        recent_barriers_[(id.offset / kBarrierBytes ^ id.rank * kRankSpread) & (recent_barriers_.size() - 1)];
    if (recent == nullptr || recent->id() != id) recent = &find_barrier(id);
    return *recent;
  }
  FlagUser& flag_user(const Origin& origin);
  Flags& flags(Space space) { return space == Space::kGlobal ? grid_.flags : shared_flags_; }
  MapHistory::Actor actor(const Origin& origin) { return {origin, order.warp(origin), number_}; }

  WarpOrder order;

 private:
  static constexpr std::int32_t kRankSpread = 0b10101;

  BarrierHistory& find_barrier(BarrierId id);
  // The access that reads the copy's source.
  Access land(const event::CopyIssued& copy, WarpClock& warp);
  void touch_global(const Access& access, const Buffer& buffer, std::span<const GlobalBox> boxes, const TensorMap* map,
                    bool unchanged = false);
  template <class Shape>
  void overwrite_barriers(const Origin& write, std::int32_t rank, const Shape& shape);
  [[nodiscard]] std::int32_t rank_of(const Origin& origin) const { return origin.cta - first_cta_; }

  Grid& grid_;
  std::int32_t number_;
  std::int32_t first_cta_;
  std::vector<SharedHistory> shared_;                                         // by rank
  ByteRange barrier_span_{INT64_MAX, 0};                                      // holds the barriers of every rank
  std::array<BarrierHistory*, 64> recent_barriers_{};                         // by a hash
  std::map<std::pair<std::int32_t, std::int32_t>, BarrierHistory> barriers_;  // by rank and offset
  std::map<const Buffer*, GlobalHistory> global_;
  Flags shared_flags_;
  std::map<Slot, FlagUser> flag_users_;
};

}  // namespace tmasim::check
