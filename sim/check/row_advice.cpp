#include "sim/check/row_advice.h"

#include <fmt/core.h>

#include "sim/check/rules.h"

namespace tmasim::check {
namespace {

constexpr Bytes kSectorBytes = 32;
constexpr Bytes kLineBytes = 128;
// Below these, a copy's fixed latency hides the loss.
constexpr std::int64_t kManyNarrowRows = 64;
constexpr std::int64_t kManyExtraSectors = 512;
constexpr double kLeastExtraShare = 0.125;

// Addresses and strides are multiples of 16, so a row lies in its sectors as the one two before it does.
std::int64_t sectors_touched(const GlobalBox& box) {
  const auto in_row = [&](GlobalAddress address) {
    return ceil_div(address % kSectorBytes + box.row_bytes, kSectorBytes);
  };
  return in_row(box.address) * ceil_div(box.rows, 2) + in_row(box.address + box.stride) * (box.rows / 2);
}

}  // namespace

RowAdvice::Tally& RowAdvice::count(std::map<SiteId, Tally>& tallies, const Origin& origin, Bytes row_bytes) {
  Tally& tally = tallies.try_emplace(origin.site, Tally{origin, row_bytes}).first->second;
  ++tally.copies;
  return tally;
}

void RowAdvice::copy_issued(const event::CopyIssued& copy) {
  if (copy.map == nullptr) return;
  const Bytes row_bytes = copy.map->inner_bytes();
  if (row_bytes < kSectorBytes && copy.bytes > row_bytes && copy.map->interleave == Interleave::kNone) {
    count(narrow_, copy.origin, row_bytes).rows += copy.bytes / row_bytes;
    return;
  }
  std::int64_t sectors = 0;
  std::int64_t needed = 0;
  for (const GlobalBox& box : copy.global) {
    if (((box.address | box.stride) & (kSectorBytes - 1)) == 0) continue;
    sectors += sectors_touched(box);
    needed += box.rows * ceil_div(box.row_bytes, kSectorBytes);
  }
  if (sectors == needed) return;
  Tally& tally = count(misaligned_, copy.origin, row_bytes);
  tally.sectors += sectors;
  tally.extra_sectors += sectors - needed;
}

void RowAdvice::finish(FindingLog& log) const {
  for (const auto& [site, tally] : narrow_) {
    if (tally.rows < kManyNarrowRows) continue;
    log.add(
        {&rules::kNarrowRows,
         fmt::format("this copy moves {} rows of only {} bytes, and each takes a request and a {}-byte sector",
                     tally.rows, tally.row_bytes, kSectorBytes),
         fmt::format("widen the box's innermost dimension, merging contiguous dimensions if need be: rows of {} bytes "
                     "move the same data in {} times fewer requests",
                     kLineBytes, kLineBytes / tally.row_bytes),
         {{tally.first}}},
        tally.copies);
  }
  for (const auto& [site, tally] : misaligned_) {
    const double share = static_cast<double>(tally.extra_sectors) / static_cast<double>(tally.sectors);
    if (tally.extra_sectors < kManyExtraSectors || share < kLeastExtraShare) continue;
    log.add(
        {&rules::kMisalignedRows,
         fmt::format("this copy's rows of {} bytes do not all start on a {}-byte sector, so they touch {} sectors "
                     "where {} would do",
                     tally.row_bytes, kSectorBytes, tally.sectors, tally.sectors - tally.extra_sectors),
         fmt::format("make the base, the strides and the first coordinate multiples of {} bytes, or better {}: that "
                     "saves about {:.0f}% of its traffic",
                     kSectorBytes, kLineBytes, 100 * share),
         {{tally.first}}},
        tally.copies);
  }
}

}  // namespace tmasim::check
