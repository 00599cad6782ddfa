#include "models/intel/barrier.h"

#include <fmt/core.h>

#include "models/core/finding.h"

namespace tmasim::intel {
namespace {

std::string describe(std::optional<std::int64_t> participants) {
  return participants ? fmt::format("{} threads", *participants) : "the whole workgroup";
}

}  // namespace

std::int64_t Barrier::arrive(std::optional<std::int64_t> participants) {
  if (arrived_ > 0 && participants != participants_) {
    throw Fault(rules::kIllegalOperand,
                fmt::format("this arrival expects {}, but the barrier's earlier ones expect {}", describe(participants),
                            describe(participants_)),
                "give every arrival the same count, or use another barrier");
  }
  participants_ = participants;
  ++arrived_;
  return round_;
}

bool Barrier::try_complete(std::int64_t live_threads) {
  if (arrived_ == 0 || arrived_ < expected(live_threads)) return false;
  arrived_ = 0;
  ++round_;
  return true;
}

}  // namespace tmasim::intel
