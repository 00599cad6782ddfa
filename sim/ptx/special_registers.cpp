#include "sim/ptx/special_registers.h"

#include <algorithm>
#include <fmt/core.h>

namespace tmasim::ptx {
namespace {

struct Thread {
  const Geometry& geometry;
  const WarpPlace& place;
  int lane;
  int axis;

  [[nodiscard]] std::int64_t coordinate(std::int64_t index, const Extent& extent) const {
    for (int inner = 0; inner < axis; ++inner) index /= extent[inner];
    return index % extent[axis];
  }
  [[nodiscard]] Extent clusters() const {
    const auto& [grid, block, cluster, dynamic, shared] = geometry;
    return {grid[0] / cluster[0], grid[1] / cluster[1], grid[2] / cluster[2]};
  }
  [[nodiscard]] std::int64_t rank() const { return place.cta % volume(geometry.cluster); }
  [[nodiscard]] std::int64_t cluster_id() const { return coordinate(place.cta / volume(geometry.cluster), clusters()); }
  [[nodiscard]] std::int64_t id_in_cluster() const { return coordinate(rank(), geometry.cluster); }
  [[nodiscard]] std::int64_t lane_bit() const { return std::int64_t{1} << lane; }
};

enum Shape : std::uint8_t { kScalar = 0, kHasAxes = 1, kPerLane = 2 };

struct Definition {
  std::string_view name;
  int shape;
  std::int64_t (*value)(const Thread&);
};

constexpr auto kDefinitions = std::to_array<Definition>({
    {"%tid", kHasAxes | kPerLane,
     [](const Thread& t) { return t.coordinate(t.place.warp * kLanes + t.lane, t.geometry.block); }},
    {"%ntid", kHasAxes, [](const Thread& t) { return t.geometry.block[t.axis]; }},
    {"%ctaid", kHasAxes,
     [](const Thread& t) { return t.cluster_id() * t.geometry.cluster[t.axis] + t.id_in_cluster(); }},
    {"%nctaid", kHasAxes, [](const Thread& t) { return t.geometry.grid[t.axis]; }},
    {"%clusterid", kHasAxes, [](const Thread& t) { return t.cluster_id(); }},
    {"%nclusterid", kHasAxes, [](const Thread& t) { return t.clusters()[t.axis]; }},
    {"%cluster_ctaid", kHasAxes, [](const Thread& t) { return t.id_in_cluster(); }},
    {"%cluster_nctaid", kHasAxes, [](const Thread& t) { return t.geometry.cluster[t.axis]; }},
    {"%cluster_ctarank", kScalar, [](const Thread& t) { return t.rank(); }},
    {"%cluster_nctarank", kScalar, [](const Thread& t) { return volume(t.geometry.cluster); }},
    {"%is_explicit_cluster", kScalar,
     [](const Thread& t) { return std::int64_t{volume(t.geometry.cluster) > 1 ? 1 : 0}; }},
    {"%warpid", kScalar, [](const Thread& t) { return std::int64_t{t.place.warp}; }},
    {"%smid", kScalar, [](const Thread& t) { return std::int64_t{t.place.sm}; }},
    {"%dynamic_smem_size", kScalar, [](const Thread& t) { return t.geometry.dynamic_shared_bytes; }},
    {"%total_smem_size", kScalar, [](const Thread& t) { return t.geometry.shared_bytes; }},
    {kReservedSharedRegister, kScalar, [](const Thread&) { return kReservedSharedStart; }},
    {"WARP_SZ", kScalar, [](const Thread&) { return std::int64_t{kLanes}; }},
    {"%laneid", kPerLane, [](const Thread& t) { return std::int64_t{t.lane}; }},
    {"%lanemask_eq", kPerLane, [](const Thread& t) { return t.lane_bit(); }},
    {"%lanemask_lt", kPerLane, [](const Thread& t) { return t.lane_bit() - 1; }},
    {"%lanemask_le", kPerLane, [](const Thread& t) { return 2 * t.lane_bit() - 1; }},
    {"%lanemask_ge", kPerLane, [](const Thread& t) { return -t.lane_bit(); }},
    {"%lanemask_gt", kPerLane, [](const Thread& t) { return -2 * t.lane_bit(); }},
});

}  // namespace

std::string to_text(const Extent& extent) { return fmt::format("[{}, {}, {}]", extent[0], extent[1], extent[2]); }

std::optional<SpecialRegister> SpecialRegister::find(std::string_view text) {
  constexpr auto kAxes = std::to_array<std::string_view>({".x", ".y", ".z"});
  const auto* axis = std::ranges::find_if(kAxes, [&](std::string_view suffix) { return text.ends_with(suffix); });
  const bool has_axis = axis != kAxes.end();
  const auto* found =
      std::ranges::find(kDefinitions, text.substr(0, text.size() - (has_axis ? 2 : 0)), &Definition::name);
  if (found == kDefinitions.end() || has_axis != ((found->shape & kHasAxes) != 0)) return std::nullopt;
  return SpecialRegister{static_cast<std::uint8_t>(found - kDefinitions.begin()),
                         static_cast<std::uint8_t>(has_axis ? axis - kAxes.begin() : 0)};
}

bool SpecialRegister::varies_by_lane() const { return (kDefinitions[name].shape & kPerLane) != 0; }

Word SpecialRegister::value(const Geometry& geometry, const WarpPlace& place, int lane) const {
  return kDefinitions[name].value({geometry, place, lane, axis});
}

}  // namespace tmasim::ptx
