// Checks one cluster's accesses to one global buffer against each other, and compresses them into runs.
#pragma once

#include "sim/check/closed_runs.h"
#include "sim/check/global_archive.h"

namespace tmasim::check {

class GlobalHistory {
 public:
  GlobalHistory(GlobalArchive& archive, std::int32_t cluster) : archive_(archive), cluster_(cluster) {
    sources_.reserve(archive.usual_sources);
  }
  GlobalHistory(GlobalHistory&&) = default;

  [[nodiscard]] const GlobalArchive* archive() const { return &archive_; }
  // The rectangles of one access do not race with each other.
  void accessed(const Access& access, const Clock& clock, std::span<const Rect> rects, bool unchanged);
  // Hands everything to the archive.
  void close();

 private:
  // Accesses that may continue each other. Each open run has one level more than the one before, and takes it in
  // when that one's pattern breaks.
  struct Stream {
    struct Key {
      SiteId site;
      std::int32_t cta;
      std::int32_t warp;
      bool unchanged;
      std::int64_t height;
      std::int64_t width;
      bool operator==(const Key&) const = default;
    };
    Key key;
    Epoch newest;
    Rect bounds;
    std::vector<Run> open{};
    std::int32_t loose = 0;  // accesses that are still to be kept singly, before a pattern is looked for again
  };
  // The accesses of one slot in one mode.
  struct Source {
    Stamp newest;
    Mode mode;
    Slot echo;
    Rect bounds;
    std::vector<Stream> streams{};
    std::size_t latest_stream = 0;
    ClosedRuns closed{};
  };
  struct Query {
    const Access& access;
    const Rect& rect;
    Epoch known;  // of the source's slot, or of its echo if a fence is needed
    Epoch seen;
  };

  // These return whether they found a race.
  bool check(Source& source, const Query& query);
  // The run is open or closed, and `members` is its lattice or itself.
  template <class AnyRun, class Members>
  [[nodiscard]] bool check(const AnyRun& run, const Members& members, const Query& query) const;

  void record(Source& source, const Access& access, const Rect& rect, bool unchanged, const RemoteKnowledge& remote);
  Stream& stream_of(Source& source, const Stream::Key& key, const Rect& rect);
  void append(Source& source, Stream& stream, Run run);
  void close_stream(Source& source, Stream& stream);
  void close_run(Source& source, Run& run);

  GlobalArchive& archive_;
  std::int32_t cluster_;
  std::vector<Source> sources_;
};

}  // namespace tmasim::check
