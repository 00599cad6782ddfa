#include "sim/check/global_archive.h"

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <fmt/core.h>

#include "sim/check/rect_index.h"
#include "sim/check/rules.h"

namespace tmasim::check {
namespace {

// Members are spelt out for one band of the buffer at a time, so that memory does not grow with their number.
constexpr std::int64_t kMembersPerBand = 8192;
// Each band looks at every run, so it must have enough members to pay for that.
constexpr std::int64_t kMembersPerRun = 2;

// Where flags hand the same bytes along a whole grid, comparing every pair would take quadratic time.
constexpr int kMostRivals = 1024;

enum Role : std::uint8_t { kRead, kStrongRead, kWrite, kRepeatedWrite, kStrongWrite, kRoles };
constexpr auto kRivalRoles = std::to_array<std::pair<Role, Role>>({{kWrite, kWrite},
                                                                   {kWrite, kRead},
                                                                   {kWrite, kStrongRead},
                                                                   {kWrite, kRepeatedWrite},
                                                                   {kWrite, kStrongWrite},
                                                                   {kRepeatedWrite, kRead},
                                                                   {kRepeatedWrite, kStrongRead},
                                                                   {kRepeatedWrite, kStrongWrite},
                                                                   {kStrongWrite, kRead}});

Role role_of(const Run& run) {
  const Mode mode = run.access.mode;
  if (!mode.writes) return mode.strong ? kStrongRead : kRead;
  if (mode.strong) return kStrongWrite;
  return run.unchanged ? kRepeatedWrite : kWrite;
}

// Whether `write` stored what `other` had stored before it.
bool repeats_value(const ClosedRun& write, const ClosedRun& other) {
  const Mode mode = other.model->access.mode;
  return write.model->unchanged && write.ended > other.began && mode.writes && !mode.asynchronous();
}

}  // namespace

// A quick way to tell, for tiles which lie in rows, that no cluster touches what another writes. False says nothing.
bool GlobalArchive::lie_apart(std::vector<Claim> claims) const {
  constexpr std::int32_t kSeveral = -1;
  const auto corner = [pitch = pitch_](const Claim& claim) { return claim.rect.top * pitch + claim.rect.left; };
  if (!std::ranges::is_sorted(claims, {}, corner))
    boost::sort::pdqsort_branchless(claims.begin(), claims.end(), [&](const Claim& first, const Claim& second) {
      return corner(first) < corner(second);
    });
  // The claims so far that overlap each other, in the latest row of tiles.
  std::optional<Claim> heap;
  for (const Claim& claim : claims) {
    const Rect& next = claim.rect;
    const bool below = !heap || next.top >= heap->rect.bottom;
    if (!below && (next.top != heap->rect.top || next.bottom != heap->rect.bottom)) return false;
    if (below || next.left >= heap->rect.right) {
      heap = claim;
      continue;
    }
    heap = {heap->rect.hull(next), heap->cluster == claim.cluster ? claim.cluster : kSeveral,
            heap->writes || claim.writes};
    if (heap->cluster == kSeveral && heap->writes) return false;
  }
  return true;
}

bool GlobalArchive::admit(const Access& access) {
  written_ |= access.mode.writes;
  plainly_accessed_ |= !access.mode.strong;
  if (store_.footprint() < kMostBytes) return true;
  if (!first_refused_) first_refused_ = access.origin;
  return false;
}

void GlobalArchive::report(const Access& earlier, const Access& later, const Rect& common, Epoch seen) const {
  report_.conflict({Space::kGlobal, buffer_.address + common.top * pitch_ + common.left, earlier, later, seen});
}

void GlobalArchive::finish() const {
  if (!written_ || !plainly_accessed_) return;
  if (first_refused_) {
    report_.log.found({&rules::kHistoryLimit,
                       fmt::format("from here on, '{}' was not checked for races: its accesses follow so few "
                                   "patterns that they fill {} MiB",
                                   buffer_.name, kMostBytes / kMiB),
                       "check a smaller problem, with fewer CTAs or iterations",
                       {{*first_refused_}}});
  }
  Outlines outlines;
  const std::vector<Suspect> all = suspects(outlines);
  if (all.empty()) return;
  Rect bounds = all[0].run->bounds();
  std::int64_t members = 0;
  for (const Suspect& suspect : all) {
    bounds = bounds.hull(suspect.run->bounds());
    members += suspect.bytes->members();
  }
  const std::int64_t bands = ceil_div(members, std::max(kMembersPerBand, kMembersPerRun * std::ssize(all)));
  const bool by_rows = bounds.bottom - bounds.top >= bands;
  const auto begin = by_rows ? &Rect::top : &Rect::left;
  const auto end = by_rows ? &Rect::bottom : &Rect::right;
  const std::int64_t thickness = ceil_div(bounds.*end - bounds.*begin, bands);
  // A race is met from both of its sides, and in each band that it reaches.
  Members reported;
  for (Rect band = bounds; band.*begin < bounds.*end; band.*begin += thickness) {
    band.*end = band.*begin + thickness;
    check_band(all, band, reported);
  }
}

// The runs of the clusters whose bounds meet another's.
std::vector<GlobalArchive::Suspect> GlobalArchive::suspects(Outlines& outlines) const {
  if (lie_apart(clusters_)) return {};
  std::vector<RectIndex::Entry> entries;
  entries.reserve(clusters_.size());
  for (const Claim& cluster : clusters_) entries.push_back({cluster.rect, static_cast<std::size_t>(cluster.cluster)});
  const RectIndex index(entries);
  std::vector<bool> suspected(std::ranges::max(entries, {}, &RectIndex::Entry::id).id + 1);
  for (const RectIndex::Entry& own : entries)
    suspected[own.id] =
        index.any_overlapping(own.rect, [&](const RectIndex::Entry& other) { return other.id != own.id; });
  std::vector<Suspect> suspects;
  suspects.reserve(store_.runs().size());
  for (const ClosedRun& run : store_.runs()) {
    if (!suspected[run.cluster]) continue;
    auto outline = outlines.find(run.model);
    if (outline == outlines.end()) outline = outlines.emplace(run.model, run.model->lattice.coalesced()).first;
    suspects.push_back({&run, &outline->second});
  }
  return suspects;
}

void GlobalArchive::check_band(const std::vector<Suspect>& suspects, const Rect& band, Members& reported) const {
  const auto for_each_member = [&](auto&& visit) {
    for (std::size_t id = 0; id < suspects.size(); ++id)
      suspects[id].run->for_each_rect(*suspects[id].bytes, band, [&](const Rect& rect) { visit(id, rect); });
  };
  std::vector<Claim> claims;
  claims.reserve(kMembersPerRun * suspects.size());
  for_each_member([&](std::size_t id, const Rect& rect) {
    claims.push_back({rect, suspects[id].run->cluster, suspects[id].run->model->access.mode.writes});
  });
  if (lie_apart(std::move(claims))) return;
  std::array<std::vector<RectIndex::Entry>, kRoles> members;
  for_each_member([&](std::size_t id, const Rect& rect) {
    members[role_of(*suspects[id].run->model)].push_back({rect, id});
  });
  for (const auto& [writer, rival] : kRivalRoles) {
    if (members[writer].empty() || members[rival].empty()) continue;
    const RectIndex writes(members[writer]);
    for (const RectIndex::Entry& query : members[rival]) {
      if (reported.contains({query.id, query.rect.top, query.rect.left})) continue;
      int rivals = 0;
      writes.any_overlapping(query.rect, [&](const RectIndex::Entry& write) {
        const ClosedRun& written = *suspects[write.id].run;
        const ClosedRun& queried = *suspects[query.id].run;
        if (written.cluster == queried.cluster) return false;
        if (!check_pair(written, queried, write.rect.common(query.rect))) return ++rivals == kMostRivals;
        for (const RectIndex::Entry& side : {write, query}) reported.emplace(side.id, side.rect.top, side.rect.left);
        return true;
      });
    }
  }
}

bool GlobalArchive::check_pair(const ClosedRun& one, const ClosedRun& other, const Rect& common) const {
  if (repeats_value(one, other) || repeats_value(other, one)) return false;
  // The newest members are the last to be ordered before anything.
  const Point one_member = *one.newest_member(common);
  const Rect narrowed = one.rect_at(one_member).common(common);
  const Point other_member = *other.newest_member(narrowed);
  const Rect contested = other.rect_at(other_member).common(narrowed);

  Access earlier = one.access_at(one_member);
  Access later = other.access_at(other_member);
  const bool reversed = one.model->remote.seen.of(other.cluster).knows(later.stamp);
  if (reversed) std::swap(earlier, later);
  const RemoteKnowledge& knowledge = reversed ? one.model->remote : other.model->remote;
  const std::int32_t cluster = reversed ? other.cluster : one.cluster;
  const LocalClock& seen = knowledge.seen.of(cluster);
  if (seen.knows({earlier.slot_for(later.mode), earlier.stamp.epoch}) ||
      knowledge.fenced.of(cluster).knows(earlier.stamp))
    return false;
  report(earlier, later, contested, seen.at(earlier.stamp.slot));
  return true;
}

}  // namespace tmasim::check
