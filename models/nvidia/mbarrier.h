// The arithmetic of one mbarrier: a phase completes when no arrival and no byte is still owed.
#pragma once

#include <string>

#include "models/core/operation.h"

namespace tmasim::nvidia {

class Mbarrier {
 public:
  static constexpr std::int64_t kLargestCount = (1 << 20) - 1;

  // All of these throw Fault, in which the barrier is called `name`.
  Mbarrier(std::int64_t count, std::string name);
  // Both return whether the phase is now complete; the caller then calls next_phase().
  bool update(const op::BarrierUpdate& update);
  bool credit(Bytes bytes);
  void next_phase();

  // Whether a wait for `parity` passes: the phase in progress has the other parity.
  [[nodiscard]] bool passes(std::int64_t parity) const { return ((phase_ ^ parity) & 1) != 0; }
  [[nodiscard]] bool idle() const { return pending_ == count_ && expected_ == 0 && delivered_ == 0; }
  [[nodiscard]] Fault excess_bytes() const;
  // What the phase in progress still waits for.
  [[nodiscard]] std::string describe() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::int64_t phase() const { return phase_; }
  [[nodiscard]] std::int64_t pending_arrivals() const { return pending_; }
  [[nodiscard]] Bytes expected_bytes() const { return expected_; }
  [[nodiscard]] Bytes delivered_bytes() const { return delivered_; }

 private:
  void require_count(std::string_view what, std::int64_t value, std::int64_t least) const;
  [[nodiscard]] bool settled() const;

  std::string name_;
  std::int64_t count_;
  std::int64_t pending_;
  Bytes expected_ = 0;
  Bytes delivered_ = 0;
  std::int64_t phase_ = 0;
};

}  // namespace tmasim::nvidia
