#include "models/nvidia/mbarrier.h"

#include <fmt/core.h>

#include "models/nvidia/rules.h"

namespace tmasim::nvidia {

Mbarrier::Mbarrier(std::int64_t count, std::string name) : name_(std::move(name)), count_(count), pending_(count) {
  require_count("arrival count", count, 1);
}

void Mbarrier::require_count(std::string_view what, std::int64_t value, std::int64_t least) const {
  if (value >= least && value <= kLargestCount) return;
  throw Fault(rules::kCountRange,
              fmt::format("the {} of {} is {}, but must be from {} to {}", what, name_, value, least, kLargestCount),
              "the hardware keeps each count in 20 bits");
}

bool Mbarrier::update(const op::BarrierUpdate& update) {
  if (update.expect_bytes) {
    require_count("byte count", *update.expect_bytes, 0);
    expected_ += *update.expect_bytes;
    require_count("total of bytes owed", expected_ - delivered_, -kLargestCount);
  }
  if (update.complete_bytes) {
    require_count("byte count", *update.complete_bytes, 0);
    delivered_ += *update.complete_bytes;
  }
  // An arrival that first raises the pending count leaves it as it was.
  if (update.arrivals && !update.adds_pending) {
    const std::int64_t arrivals = *update.arrivals;
    require_count("arrival count", arrivals, 1);
    if (arrivals > pending_) {
      throw Fault(rules::kExcessArrival,
                  fmt::format("{} more arrival{} on {}, but {}", arrivals, arrivals == 1 ? "" : "s", name_, describe()),
                  "make the barrier's count the number of arrivals in each phase, and wait for a phase before arriving "
                  "in the next");
    }
    pending_ -= arrivals;
    if (update.drop) count_ -= arrivals;
  }
  return settled();
}

bool Mbarrier::credit(Bytes bytes) {
  delivered_ += bytes;
  require_count("total of bytes owed", expected_ - delivered_, -kLargestCount);
  return settled();
}

bool Mbarrier::settled() const {
  if (pending_ == 0 && delivered_ > expected_) throw excess_bytes();
  return pending_ == 0 && delivered_ == expected_;
}

void Mbarrier::next_phase() {
  ++phase_;
  pending_ = count_;
  expected_ = delivered_ = 0;
}

Fault Mbarrier::excess_bytes() const {
  return {rules::kExcessBytes,
          fmt::format("phase {} of {} expects {} bytes, but {} were delivered", phase_, name_, expected_, delivered_),
          fmt::format("expect {} bytes: a copy delivers its whole box, filled rows included", delivered_)};
}

std::string Mbarrier::describe() const {
  std::string text = fmt::format("phase {} has {} of {} arrivals", phase_, count_ - pending_, count_);
  if (expected_ != 0 || delivered_ != 0)
    text += fmt::format(", {} bytes expected and {} delivered", expected_, delivered_);
  return text;
}

}  // namespace tmasim::nvidia
