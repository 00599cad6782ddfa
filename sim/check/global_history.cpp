#include "sim/check/global_history.h"

namespace tmasim::check {
namespace {

// Streams are searched one by one, so past this many they are closed, and found through the index.
constexpr std::size_t kMostStreams = 256;
constexpr std::ptrdiff_t kMostRunsScanned = 32;
// Any two accesses form a run, whose bounds say little. Runs this short are indexed member by member.
constexpr std::int64_t kShortRun = 8;

}  // namespace

void GlobalHistory::accessed(const Access& access, const Clock& clock, std::span<const Rect> rects, bool unchanged) {
  if (rects.empty() || !archive_.admit(access)) return;
  Rect bounds = rects[0];
  for (const Rect& rect : rects.subspan(1)) bounds = bounds.hull(rect);
  Source* own = nullptr;
  for (Source& source : sources_) {
    if (source.newest.slot == access.stamp.slot && source.mode == access.mode) own = &source;
    if (!source.mode.conflicts_with(access.mode) || !source.bounds.overlaps(bounds)) continue;
    if (unchanged && source.mode.writes && !source.mode.asynchronous()) continue;
    const Slot slot = source.newest.slot;
    const Epoch known = clock.local.at(access.mode.asynchronous() ? source.echo : slot);
    if (known >= source.newest.epoch) continue;
    for (const Rect& rect : rects) {
      if (check(source, {access, rect, known, clock.local.at(slot)})) break;
    }
  }
  if (own == nullptr) own = &sources_.emplace_back(Source{access.stamp, access.mode, access.echo, bounds});
  own->newest = access.stamp;
  own->bounds = own->bounds.hull(bounds);
  for (const Rect& rect : rects) record(*own, access, rect, unchanged, clock.remote);
}

bool GlobalHistory::check(Source& source, const Query& query) {
  for (const Stream& stream : source.streams) {
    if (stream.newest <= query.known || !stream.bounds.overlaps(query.rect)) continue;
    if (std::ranges::any_of(stream.open, [&](const Run& run) { return check(run, query); })) return true;
  }
  return !source.closed.empty() && check_closed(source, query);
}

bool GlobalHistory::check_closed(Source& source, const Query& query) {
  const auto unknown = source.newest_closed.end() - std::ranges::upper_bound(source.newest_closed, query.known);
  if (unknown <= kMostRunsScanned) {
    return std::any_of(source.closed.rbegin(), source.closed.rbegin() + unknown,
                       [&](const Run& run) { return check(run, query); });
  }
  if (source.index == nullptr) source.index = std::make_unique<RectIndex>();
  for (; source.indexed < source.closed.size(); ++source.indexed) {
    const Lattice& lattice = source.closed[source.indexed].lattice;
    if (lattice.members() > kShortRun) {
      source.index->insert({lattice.bounds(), source.indexed});
      continue;
    }
    lattice.any_member(lattice.bounds(), [&](const Point& member) {
      source.index->insert({lattice.rect_at(member), source.indexed});
      return false;
    });
  }
  return source.index->any_overlapping(
      query.rect, [&](const RectIndex::Entry& entry) { return check(source.closed[entry.id], query); });
}

bool GlobalHistory::check(const Run& run, const Query& query) const {
  if (!run.lattice.bounds().overlaps(query.rect)) return false;
  const std::optional<Point> member = run.lattice.newest_member(query.rect);
  if (!member) return false;
  const Access earlier = run.access_at(*member);
  if (earlier.stamp.epoch <= query.known) return false;
  archive_.report(earlier, query.access, run.lattice.rect_at(*member).common(query.rect), query.seen);
  return true;
}

void GlobalHistory::record(Source& source, const Access& access, const Rect& rect, bool unchanged,
                           const RemoteKnowledge& remote) {
  const Origin& origin = access.origin;
  Stream& stream = stream_of(
      source, {origin.site, origin.cta, origin.warp, unchanged, rect.bottom - rect.top, rect.right - rect.left}, rect);
  stream.newest = access.stamp.epoch;
  stream.bounds = stream.bounds.hull(rect);
  const FindingLog::Moment now = archive_.now();
  // Most accesses continue the innermost run, and need none of their own.
  if (!stream.open.empty()) {
    Run& open = stream.open.front();
    if (open.remote == remote && open.lattice.extend(rect, Run::tags_of(access))) {
      open.ended = now;
      return;
    }
  }
  append(source, stream, {{rect, Run::tags_of(access)}, access, unchanged, remote, now, now});
}

GlobalHistory::Stream& GlobalHistory::stream_of(Source& source, const Stream::Key& key, const Rect& rect) {
  std::vector<Stream>& streams = source.streams;
  // Statements come in the same order each time.
  for (std::size_t left = streams.size(); left > 0; --left) {
    if (streams[source.latest_stream].key == key) return streams[source.latest_stream];
    if (++source.latest_stream == streams.size()) source.latest_stream = 0;
  }
  if (streams.size() == kMostStreams) close_streams(source);
  source.latest_stream = streams.size();
  return streams.emplace_back(Stream{key, 0, rect, {}});
}

void GlobalHistory::append(Source& source, Stream& stream, Run run) {
  for (Run& open : stream.open) {
    if (open.remote == run.remote && open.lattice.extend(run.lattice)) {
      open.ended = run.ended;
      return;
    }
    run.lattice.nest();
    std::swap(open, run);
  }
  if (stream.open.size() == Lattice::kMostLevels) return close_run(source, std::move(run));
  run.lattice.nest();
  stream.open.push_back(std::move(run));
}

void GlobalHistory::close_streams(Source& source) {
  for (Stream& stream : source.streams) {
    for (Run& run : stream.open) close_run(source, std::move(run));
  }
  source.streams.clear();
}

void GlobalHistory::close_run(Source& source, Run run) {
  const Epoch newest = run.access_at(run.lattice.last()).stamp.epoch;
  source.newest_closed.push_back(source.closed.empty() ? newest : std::max(newest, source.newest_closed.back()));
  run.lattice.trim();
  source.closed.push_back(std::move(run));
  archive_.count_run();
}

void GlobalHistory::close(std::int32_t cluster) {
  for (Source& source : sources_) {
    for (Run& run : source.closed) archive_.add(cluster, std::move(run));
    for (Stream& stream : source.streams) {
      for (Run& run : stream.open) {
        archive_.count_run();
        archive_.add(cluster, std::move(run));
      }
    }
  }
  sources_.clear();
}

}  // namespace tmasim::check
