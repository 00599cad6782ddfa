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

struct Claim {
  Rect rect;
  std::int32_t cluster;
  bool writes;
};

// A quick way to tell, for tiles which lie in rows, that no cluster touches what another writes. False says nothing.
bool lie_apart(std::vector<Claim> claims) {
  constexpr std::int32_t kSeveral = -1;
  const auto corner = [](const Claim& claim) { return std::pair(claim.rect.top, claim.rect.left); };
  if (!std::ranges::is_sorted(claims, {}, corner))
    boost::sort::pdqsort(claims.begin(), claims.end(),
                         [&](const Claim& first, const Claim& second) { return corner(first) < corner(second); });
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

// Whether `write` stored what `other` had stored before it.
bool repeats_value(const Run& write, const Run& other) {
  return write.unchanged && write.ended > other.began && other.access.mode.writes && !other.access.mode.asynchronous();
}

}  // namespace

bool GlobalArchive::admit(const Access& access) {
  written_ |= access.mode.writes;
  plainly_accessed_ |= !access.mode.strong;
  if (counted_runs_ < kMostRuns) return true;
  if (!first_refused_) first_refused_ = access.origin;
  return false;
}

void GlobalArchive::report(const Access& earlier, const Access& later, const Rect& common, Epoch seen) const {
  report_.conflict({Space::kGlobal, buffer_.address + common.top * pitch_ + common.left, earlier, later, seen});
}

void GlobalArchive::add(std::int32_t cluster, Run&& run) {
  const Rect& bounds = run.lattice.bounds();
  if (clusters_.empty() || clusters_.back().cluster != cluster) clusters_.push_back({cluster, bounds, runs_.size(), 0});
  clusters_.back().bounds = clusters_.back().bounds.hull(bounds);
  runs_.emplace_back(std::move(run)).lattice.trim();
  clusters_.back().end = runs_.size();
}

void GlobalArchive::finish() const {
  if (!written_ || !plainly_accessed_) return;
  if (first_refused_) {
    report_.log.found({&rules::kHistoryLimit,
                       fmt::format("from here on, '{}' was not checked for races: its accesses form more than {} "
                                   "separate patterns",
                                   buffer_.name, kMostRuns),
                       "check a smaller problem, with fewer CTAs or iterations",
                       {{*first_refused_}}});
  }
  const std::vector<Suspect> all = suspects();
  if (all.empty()) return;
  Rect bounds = all[0].bytes.bounds();
  std::int64_t members = 0;
  for (const Suspect& suspect : all) {
    bounds = bounds.hull(suspect.bytes.bounds());
    members += suspect.bytes.members();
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
std::vector<GlobalArchive::Suspect> GlobalArchive::suspects() const {
  std::vector<Claim> claims;
  claims.reserve(clusters_.size());
  for (const ClusterRuns& cluster : clusters_) claims.push_back({cluster.bounds, cluster.cluster, true});
  if (lie_apart(std::move(claims))) return {};
  std::vector<RectIndex::Entry> entries;
  entries.reserve(clusters_.size());
  for (const ClusterRuns& cluster : clusters_) entries.push_back({cluster.bounds, entries.size()});
  const RectIndex index(entries);
  std::vector<Suspect> suspects;
  suspects.reserve(runs_.size());
  for (const RectIndex::Entry& own : entries) {
    if (!index.any_overlapping(own.rect, [&](const RectIndex::Entry& other) { return other.id != own.id; })) continue;
    const ClusterRuns& cluster = clusters_[own.id];
    for (std::size_t run = cluster.first; run < cluster.end; ++run)
      suspects.push_back({cluster.cluster, &runs_[run], runs_[run].lattice.coalesced()});
  }
  return suspects;
}

void GlobalArchive::check_band(const std::vector<Suspect>& suspects, const Rect& band, Members& reported) const {
  const auto for_each_member = [&](auto&& visit) {
    for (std::size_t id = 0; id < suspects.size(); ++id) {
      const Lattice& bytes = suspects[id].bytes;
      bytes.any_member(band, [&](const Point& member) {
        visit(id, bytes.rect_at(member));
        return false;
      });
    }
  };
  std::vector<Claim> claims;
  for_each_member([&](std::size_t id, const Rect& rect) {
    claims.push_back({rect, suspects[id].cluster, suspects[id].run->access.mode.writes});
  });
  if (lie_apart(std::move(claims))) return;
  std::array<std::vector<RectIndex::Entry>, kRoles> members;
  for_each_member([&](std::size_t id, const Rect& rect) { members[role_of(*suspects[id].run)].push_back({rect, id}); });
  for (const auto& [writer, rival] : kRivalRoles) {
    if (members[writer].empty() || members[rival].empty()) continue;
    const RectIndex writes(members[writer]);
    for (const RectIndex::Entry& query : members[rival]) {
      if (reported.contains({query.id, query.rect.top, query.rect.left})) continue;
      int rivals = 0;
      writes.any_overlapping(query.rect, [&](const RectIndex::Entry& write) {
        if (suspects[write.id].cluster == suspects[query.id].cluster) return false;
        if (!check_pair(suspects[write.id], suspects[query.id], write.rect.common(query.rect)))
          return ++rivals == kMostRivals;
        for (const RectIndex::Entry& side : {write, query}) reported.emplace(side.id, side.rect.top, side.rect.left);
        return true;
      });
    }
  }
}

bool GlobalArchive::check_pair(const Suspect& first, const Suspect& second, const Rect& common) const {
  const Run& one = *first.run;
  const Run& other = *second.run;
  if (repeats_value(one, other) || repeats_value(other, one)) return false;
  // The newest members are the last to be ordered before anything.
  const Point one_member = *one.lattice.newest_member(common);
  const Rect narrowed = one.lattice.rect_at(one_member).common(common);
  const Point other_member = *other.lattice.newest_member(narrowed);
  const Rect contested = other.lattice.rect_at(other_member).common(narrowed);

  Access earlier = one.access_at(one_member);
  Access later = other.access_at(other_member);
  const bool reversed = one.remote.seen.of(second.cluster).knows(later.stamp);
  if (reversed) std::swap(earlier, later);
  const RemoteKnowledge& knowledge = reversed ? one.remote : other.remote;
  const std::int32_t cluster = reversed ? second.cluster : first.cluster;
  const LocalClock& seen = knowledge.seen.of(cluster);
  if (seen.knows({earlier.slot_for(later.mode), earlier.stamp.epoch}) ||
      knowledge.fenced.of(cluster).knows(earlier.stamp))
    return false;
  report(earlier, later, contested, seen.at(earlier.stamp.slot));
  return true;
}

}  // namespace tmasim::check
