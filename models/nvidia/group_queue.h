// One warp's asynchronous work of one kind, committed in groups and waited for oldest first.
#pragma once

#include <algorithm>
#include <boost/container/deque.hpp>
#include <optional>

#include "models/core/units.h"

namespace tmasim::nvidia {

class GroupQueue {
 public:
  // Work of a kind finishes in the order that it began, so a group is just a count of the work before its commit.
  void begin_work() { ++begun_; }
  void finish_work(Cycles time) {
    last_finish_ = std::max(last_finish_, time);
    ++finished_;
    for (; settled_ < groups_.size() && groups_[settled_].work <= finished_; ++settled_)
      groups_[settled_].finishes = last_finish_;
  }
  void add_finished_work(Cycles time) {
    begin_work();
    finish_work(time);
  }

  void commit() {
    groups_.push_back({begun_, last_finish_});
    if (finished_ == begun_) settled_ = groups_.size();
    // No wait can name a group this old, so a loop that never waits keeps a bounded queue.
    if (settled_ > kMostPending) retire();
  }

  // When all but the newest `pending` groups are complete, or nothing if that is not known yet.
  std::optional<Cycles> wait(std::size_t pending) {
    if (groups_.size() - settled_ > pending) return std::nullopt;
    while (groups_.size() > pending) retire();
    return retired_finish_;
  }

  [[nodiscard]] Cycles last_finish() const { return last_finish_; }

  static constexpr std::size_t kMostPending = 65535;

 private:
  struct Group {
    std::int64_t work;
    Cycles finishes;
  };

  void retire() {
    retired_finish_ = groups_.front().finishes;
    groups_.pop_front();
    --settled_;
  }

  boost::container::deque<Group> groups_;  // unlike std::deque, it allocates nothing until used
  std::size_t settled_ = 0;                // the oldest groups, whose finish is known
  std::int64_t begun_ = 0;
  std::int64_t finished_ = 0;
  Cycles last_finish_ = 0;
  Cycles retired_finish_ = 0;
};

}  // namespace tmasim::nvidia
