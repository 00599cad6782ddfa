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
  if (tile->swizzle == Swizzle::kNone) return;
  if ((tile->offset & (swizzle_period(tile->swizzle) - 1)) != 0) {
    warn(rules::kSwizzleOffPeriod, [&] { return off_period(kernel, *tile); });
  }
  if (tile->rows > 1 && tile->row_bytes < tile->pitch) {
    warn(rules::kNarrowSwizzledBox, [&] { return narrow_box(*tile); });
  }
}

}  // namespace tmasim::check
