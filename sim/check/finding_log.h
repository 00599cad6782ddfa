// Gathers findings into one for each mistake, with a count.
#pragma once

#include <map>
#include <tuple>

#include "sim/check/silenced_lines.h"
#include "sim/program.h"
#include "sim/report/reported_finding.h"

namespace tmasim {

// A mistake is a rule and the sites of its first two labels, in either order. Generated statements that come from one
// line of the user's are one site.
class FindingLog : public Observer {
 public:
  // A place in the order of the run's events.
  using Moment = std::int64_t;

  // Throws InputError for a bad `tmasim: ignore` comment.
  explicit FindingLog(const Program& program);

  void found(const Finding& finding) override { add(finding, 1); }
  void add(const Finding& finding, std::int64_t count);

  // The moment of the event that is being checked. If that is done late, this is set back, so the delay never shows.
  Moment now = 0;

  // Calls `describe` for the Finding, whose rule may be left out, only if this is the mistake's earliest occurrence.
  template <class Describe>
  void report(const Rule& rule, SiteId first, SiteId second, Describe&& describe) {
    if (counted_as_repeat(rule, first, second, 1)) return;
    Finding finding = describe();
    finding.rule = &rule;
    record(std::move(finding), key_of(rule, first, second), 1);
  }

  [[nodiscard]] bool silenced(const Rule& rule, SiteId site) const;
  // The first site that comes from the same line of the user's.
  [[nodiscard]] SiteId representative(SiteId site) const {
    return site < representatives_.size() ? representatives_[site] : site;
  }

  // Errors first, and otherwise in the order found.
  std::vector<ReportedFinding> finish();

 private:
  using Key = std::tuple<const Rule*, SiteId, SiteId>;
  struct Entry {
    Finding finding;
    std::int64_t count = 0;
    std::pair<Moment, std::int64_t> order;  // the event's moment, then when it was recorded
  };

  [[nodiscard]] Key key_of(const Rule& rule, SiteId first, SiteId second) const;
  bool counted_as_repeat(const Rule& rule, SiteId first, SiteId second, std::int64_t count);
  void record(Finding finding, const Key& key, std::int64_t count);
  [[nodiscard]] ReportedLabel reported(const Label& label) const;
  [[nodiscard]] ReportedFinding reported(const Entry& entry) const;

  const Program& program_;
  SilencedLines silenced_;
  std::vector<SiteId> representatives_;
  std::map<Key, Entry> entries_;
  std::int64_t recorded_ = 0;
};

}  // namespace tmasim
