// Counts latencies in whole cycles: exactly below 512, and to within 0.4% above.
#pragma once

#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/core/units.h"

namespace tmasim {

class Histogram {
 public:
  void add(Cycles cycles) {
    const auto whole = static_cast<std::uint64_t>(
        static_cast<std::int64_t>(cycles + 0.5));  // NOLINT(bugprone-incorrect-roundings): never negative
    const int shift = static_cast<int>(std::bit_width(whole >> (kBits + 1)));
    const auto bucket = static_cast<int>((whole >> shift) + (shift << kBits));
    if (static_cast<std::size_t>(bucket - first_) >= counts_.size()) widen(bucket, bucket);
    ++counts_[bucket - first_];
    ++count_;
    sum_ += cycles;
  }
  void merge(const Histogram& other);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] Cycles mean() const { return count_ > 0 ? sum_ / static_cast<double>(count_) : 0; }
  // The least value that `share` of the samples do not exceed.
  [[nodiscard]] std::int64_t quantile(double share) const;
  // Each value that occurred, with its count, in order.
  [[nodiscard]] std::vector<std::pair<std::int64_t, std::int64_t>> samples() const;

 private:
  static constexpr int kBits = 8;

  void widen(int first, int last);
  static std::int64_t value_of(int bucket);

  boost::container::small_vector<std::int64_t, 1> counts_;  // most lines of a long trace run once
  int first_ = 0;
  std::int64_t count_ = 0;
  Cycles sum_ = 0;
};

}  // namespace tmasim
