// What the pictures need beyond the report: who did what when, and which banks were used. Its memory is bounded.
#pragma once

#include <map>
#include <unordered_map>

#include "sim/run.h"
#include "sim/views/activity.h"

namespace tmasim::views {

// One execution of a statement by a warp, or one copy from its issue to its last byte.
struct Span {
  Cycles start = 0;
  Cycles end = 0;
  float waited = 0;  // at its beginning: a warp's stall, or a copy's time in the queue
  SiteId site = 0;
  Bytes bytes = 0;
  std::int32_t row = 0;  // a warp; copies are spread over rows so that none overlap
  StallReason reason = StallReason::kNone;
  Direction direction = Direction::kLoad;
};

struct Phase {
  Cycles time = 0;
  std::int32_t barrier = 0;  // its shared address
};

struct CtaRecord {
  std::int32_t sm = 0;
  Cycles start = 0;
  Cycles end = 0;  // of the last thing recorded
  std::vector<Span> steps{};
  std::vector<Span> copies{};
  std::vector<Phase> phases{};
  std::int32_t copy_rows = 0;

  [[nodiscard]] std::int64_t size() const { return 1 + std::ssize(steps) + std::ssize(copies) + std::ssize(phases); }
};

struct BankUse {
  std::vector<std::int64_t> words;  // by bank, over all executions
  int worst_conflicts = -1;
  int worst_wavefronts = 0;
  Bytes width = 0;
  LaneIntegers worst{};  // the lanes' addresses in the execution with most conflicts; -1 for an inactive lane
};

struct RecordingLimits {
  static constexpr std::int64_t kDefaultSpans = 400'000;
  // Past this, every other CTA is dropped, again and again; the last one is cut short.
  std::int64_t max_spans = kDefaultSpans;
  std::set<std::int64_t> ctas{};  // all, if empty
};

class Recording final : public Observer {
 public:
  explicit Recording(RecordingLimits limits = {}) : limits_(std::move(limits)) {}

  // Makes the request's run fill this recording, which must outlive it. Call finish() afterwards.
  void attach(RunRequest& request);
  void finish();
  // Says what is missing from the timeline; empty if nothing is.
  [[nodiscard]] std::string omissions() const;

  std::map<std::int32_t, CtaRecord> ctas;
  std::map<SiteId, BankUse> banks;
  std::int64_t bank_count = 0;
  Activity bytes_moved;  // these two cover every CTA
  Activity cycles_waited;

 private:
  struct Resident {
    std::int32_t sm = 0;
    CtaRecord* record = nullptr;  // if it is kept
  };

  void start(const Program& program, const Config& config);
  CtaRecord* room_in(const Resident& cta, Cycles until);
  void thin_out();

  void cta_started(std::int32_t cta, std::int32_t sm, Cycles time) override;
  void cluster_ended(std::int32_t first_cta) override;
  void retired(const event::Retired& event) override;
  void copy_finished(const event::CopyFinished& copy) override;
  void phase_completed(const event::PhaseCompleted& phase) override;
  void shared_accessed(const event::SharedAccess& event) override;

  RecordingLimits limits_;
  std::int64_t cluster_size_ = 1;
  std::unordered_map<std::int32_t, Resident> residents_;
  std::int64_t candidates_ = 0;  // CTAs that would be recorded if there were room
  std::int64_t stride_ = 1;      // every such one of them is
  std::int64_t spans_ = 0;
  bool cut_short_ = false;
};

}  // namespace tmasim::views
