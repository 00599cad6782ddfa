#include "sim/check/layout_traps.h"

#include <fmt/core.h>

#include "sim/check/rules.h"

namespace tmasim::check {
namespace {

Finding off_period(const Kernel& kernel, const SharedTile& tile) {
  const Bytes period = swizzle_period(tile.swizzle);
  const Bytes past = tile.offset % period;
  return {
      .message = fmt::format("the tile at {} starts {} bytes into the {}-byte period of its {} swizzle, which shifts "
                             "the pattern",
                             kernel.describe_address(Space::kShared, tile.offset), past, period, name_of(tile.swizzle)),
      .help = fmt::format("the swizzle acts on the absolute shared address: put the tile on a multiple of {} bytes, "
                          "such as {}",
                          period, kernel.describe_address(Space::kShared, tile.offset - past))};
}

Finding past_row_end(const TensorMap& map, Bytes overrun) {
  const Bytes row = map.dims[0] * bits_of(map.type) / 8;
  return {.message = fmt::format("the store writes {} bytes past dims[0] in each row: a row of {} bytes is clipped at "
                                 "the next multiple of 16",
                                 overrun, row),
          .help = fmt::format("keep those bytes as padding, or make the row {} bytes", row + overrun)};
}

Finding narrow_box(const SharedTile& tile) {
  const std::string matching =
      tile.row_bytes == 32 || tile.row_bytes == 64 ? fmt::format("{}B", tile.row_bytes) : "none";
  return {.message = fmt::format("rows of {} bytes lie {} bytes apart under the {} swizzle, so the tile spans {} bytes "
                                 "of shared memory and not {}",
                                 tile.row_bytes, tile.pitch, name_of(tile.swizzle), tile.rows * tile.pitch,
                                 tile.rows * tile.row_bytes),
          .help = fmt::format("use swizzle={}, or widen the box to {} bytes", matching, tile.pitch)};
}

// An address that two of the rows hold.
std::optional<GlobalAddress> first_overlap(std::span<const GlobalBox> boxes) {
  bool ascending = true;
  GlobalAddress end = INT64_MIN;
  for (const GlobalBox& box : boxes) {
    if (box.rows > 1 && box.stride < box.row_bytes) return box.address + box.stride;
    ascending &= box.address >= std::exchange(end, box.end());
  }
  if (ascending) return std::nullopt;
  std::vector<GlobalBox> rows;
  for (const GlobalBox& box : boxes) {
    for (std::int64_t row = 0; row < box.rows; ++row) rows.push_back({box.address + row * box.stride, box.row_bytes});
  }
  std::ranges::sort(rows, {}, &GlobalBox::address);
  const auto pair =
      std::ranges::adjacent_find(rows, [](const auto& low, const auto& high) { return high.address < low.end(); });
  return pair == rows.end() ? std::nullopt : std::optional(pair[1].address);
}

Finding overlapping_rows(const Kernel& kernel, GlobalAddress address, Bytes row_bytes) {
  return {.message = fmt::format(
              "this store's rows of {} bytes overlap, as at {}, and it is not defined which row's bytes remain",
              row_bytes, kernel.describe_address(Space::kGlobal, address)),
          .help = "make each of the map's strides at least the extent of the dimensions inside it"};
}

}  // namespace

void check_layout(const Kernel& kernel, const event::CopyIssued& copy, FindingLog& log) {
  const std::optional<SharedTile>& tile = copy.source ? copy.source : copy.destination;
  if (copy.map == nullptr || !tile) return;
  const auto warn = [&](const Rule& rule, auto&& describe) {
    log.report(rule, copy.origin.site, copy.origin.site, [&] {
      Finding finding = describe();
      finding.labels = {{copy.origin}};
      return finding;
    });
  };
  if (copy.overrun > 0) warn(rules::kStorePastRowEnd, [&] { return past_row_end(*copy.map, copy.overrun); });
  if (const auto address = copy.source && !copy.reduces ? first_overlap(copy.global) : std::nullopt) {
    warn(rules::kOverlappingRows, [&] { return overlapping_rows(kernel, *address, copy.global[0].row_bytes); });
  }
  if (tile->swizzle == Swizzle::kNone) return;
  // Four gathered rows are half a period, so every second gather into a tile has to start off it.
  if (!copy.four_rows && (tile->offset & (swizzle_period(tile->swizzle) - 1)) != 0) {
    warn(rules::kSwizzleOffPeriod, [&] { return off_period(kernel, *tile); });
  }
  if (tile->rows > 1 && tile->row_bytes < tile->pitch) {
    warn(rules::kNarrowSwizzledBox, [&] { return narrow_box(*tile); });
  }
}

}  // namespace tmasim::check
