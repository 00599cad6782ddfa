// The arithmetic of a workgroup's barrier, whole or named.
#pragma once

#include <cstdint>
#include <optional>

namespace tmasim::intel {

class Barrier {
 public:
  static constexpr std::int64_t kCount = 32;  // in a workgroup

  // Without `participants`, every thread that has not ended takes part. Returns the round that the arrival joins.
  // Throws Fault if the round's arrivals disagree on the count.
  std::int64_t arrive(std::optional<std::int64_t> participants);
  // Ends the round if everyone has arrived.
  bool try_complete(std::int64_t live_threads);

  [[nodiscard]] bool completed(std::int64_t round) const { return round < round_; }
  [[nodiscard]] bool whole() const { return !participants_; }
  [[nodiscard]] std::int64_t arrived() const { return arrived_; }
  [[nodiscard]] std::int64_t expected(std::int64_t live_threads) const { return participants_.value_or(live_threads); }

 private:
  std::optional<std::int64_t> participants_;
  std::int64_t arrived_ = 0;
  std::int64_t round_ = 0;
};

}  // namespace tmasim::intel
