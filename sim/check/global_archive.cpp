#include "sim/check/global_archive.h"

#include <fmt/core.h>

#include "sim/check/rect_index.h"
#include "sim/check/rules.h"

namespace tmasim::check {
namespace {

// Members are spelt out for one band of the buffer at a time, so that memory does not grow with their number.
constexpr std::int64_t kMembersPerBand = 8192;
// Each band looks at every run, so there are only as many as the members of an average run pay for.
constexpr std::int64_t kBandsPerMember = 4;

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

// A quick way to tell that tiles which lie in rows do not overlap. False says nothing.
bool lie_apart(std::vector<Rect> rects) {
  std::ranges::sort(rects, {}, [](const Rect& rect) { return std::pair(rect.top, rect.left); });
  const auto may_overlap = [](const Rect& first, const Rect& next) {
    const bool beside = next.top == first.top && next.bottom == first.bottom && next.left >= first.right;
    return !beside && next.top < first.bottom;
  };
  return std::ranges::adjacent_find(rects, may_overlap) == rects.end();
}

// Whether `write` stored what `other` had stored before it.
bool repeats_value(const Run& write, const Run& other) {
  return write.unchanged && write.ended > other.began && other.access.mode.writes && !other.access.mode.asynchronous();
}

}  // namespace

std::optional<FindingLog::Moment> GlobalArchive::admit(const Access& access) {
  written_ |= access.mode.writes;
  plainly_accessed_ |= !access.mode.strong;
  if (runs_ < kMostRuns) return report_.log.now;
  if (!first_refused_) first_refused_ = access.origin;
  return std::nullopt;
}

void GlobalArchive::report(const Access& earlier, const Access& later, const Rect& common, Epoch seen) const {
  report_.conflict({Space::kGlobal, buffer_.address + common.top * pitch_ + common.left, earlier, later, seen});
}

void GlobalArchive::add_cluster(std::int32_t cluster, std::vector<Run> runs) {
  if (runs.empty()) return;
  Rect bounds = runs[0].lattice.bounds();
  for (const Run& run : runs) bounds = bounds.hull(run.lattice.bounds());
  runs.shrink_to_fit();
  clusters_.push_back({cluster, bounds, std::move(runs)});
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
  const std::int64_t bands = std::min(ceil_div(members, kMembersPerBand), kBandsPerMember * members / std::ssize(all));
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
  std::vector<RectIndex::Entry> entries;
  entries.reserve(clusters_.size());
  for (const ClusterRuns& cluster : clusters_) entries.push_back({cluster.bounds, entries.size()});
  const RectIndex index(entries);
  std::vector<Suspect> suspects;
  for (const RectIndex::Entry& own : entries) {
    if (!index.any_overlapping(own.rect, [&](const RectIndex::Entry& other) { return other.id != own.id; })) continue;
    const ClusterRuns& cluster = clusters_[own.id];
    for (const Run& run : cluster.runs) suspects.push_back({cluster.cluster, &run, run.lattice.coalesced()});
  }
  return suspects;
}

void GlobalArchive::check_band(const std::vector<Suspect>& suspects, const Rect& band, Members& reported) const {
  std::array<std::vector<RectIndex::Entry>, kRoles> members;
  std::vector<Rect> all;
  for (std::size_t id = 0; id < suspects.size(); ++id) {
    const Lattice& bytes = suspects[id].bytes;
    bytes.any_member(band, [&](const Point& member) {
      members[role_of(*suspects[id].run)].push_back({all.emplace_back(bytes.rect_at(member)), id});
      return false;
    });
  }
  if (lie_apart(std::move(all))) return;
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
