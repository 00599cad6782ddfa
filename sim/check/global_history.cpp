#include "sim/check/global_history.h"

#include <ranges>

namespace tmasim::check {
namespace {

// Streams are searched one by one, so past this many they are closed, and found through the index.
constexpr std::size_t kMostStreams = 256;
// Once a stream has shown no pattern, so many of its accesses are not searched for one.
constexpr std::int32_t kLooseAccesses = 1024;

// Any two accesses form a run.
bool is_chance(const Run& run) { return run.lattice.members() <= 2; }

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
    if (std::ranges::any_of(stream.open, [&](const Run& run) { return check(run, run.lattice, query); })) return true;
  }
  return source.closed.any_after(query.known, query.rect, [&](const ClosedRun& run) { return check(run, run, query); });
}

template <class AnyRun, class Members>
bool GlobalHistory::check(const AnyRun& run, const Members& members, const Query& query) const {
  if (!members.bounds().overlaps(query.rect)) return false;
  const std::optional<Point> member = members.newest_member(query.rect);
  if (!member) return false;
  const Access earlier = run.access_at(*member);
  if (earlier.stamp.epoch <= query.known) return false;
  archive_.report(earlier, query.access, members.rect_at(*member).common(query.rect), query.seen);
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
  Run single{{rect, Run::tags_of(access)}, access, unchanged, remote, now, now};
  if (stream.loose == 0) return append(source, stream, std::move(single));
  --stream.loose;
  close_run(source, single);
}

GlobalHistory::Stream& GlobalHistory::stream_of(Source& source, const Stream::Key& key, const Rect& rect) {
  std::vector<Stream>& streams = source.streams;
  // Statements come in the same order each time.
  for (std::size_t left = streams.size(); left > 0; --left) {
    if (streams[source.latest_stream].key == key) return streams[source.latest_stream];
    if (++source.latest_stream == streams.size()) source.latest_stream = 0;
  }
  if (streams.size() == kMostStreams) {
    for (Stream& stream : streams) close_stream(source, stream);
    streams.clear();
  }
  source.latest_stream = streams.size();
  return streams.emplace_back(Stream{key, 0, rect});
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
  if (stream.open.size() < Lattice::kMostLevels) {
    run.lattice.nest();
    stream.open.push_back(std::move(run));
    return;
  }
  close_run(source, run);
  if (is_chance(run) && std::ranges::all_of(stream.open, is_chance)) {
    close_stream(source, stream);
    stream.loose = kLooseAccesses;
  }
}

void GlobalHistory::close_stream(Source& source, Stream& stream) {
  for (Run& run : std::views::reverse(stream.open)) close_run(source, run);
  stream.open.clear();
}

void GlobalHistory::close_run(Source& source, Run& run) {
  run.lattice.trim();
  source.closed.add(archive_.add(cluster_, run));
}

void GlobalHistory::close() {
  if (sources_.empty()) return;
  Rect bounds = sources_[0].bounds;
  for (Source& source : sources_) {
    bounds = bounds.hull(source.bounds);
    for (Stream& stream : source.streams) {
      for (Run& run : stream.open) {
        run.lattice.trim();
        archive_.add(cluster_, run);
      }
    }
  }
  archive_.usual_sources = sources_.size();
  archive_.cluster_ended(cluster_, bounds);
  sources_.clear();
}

}  // namespace tmasim::check
