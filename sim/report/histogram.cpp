#include "sim/report/histogram.h"

#include <algorithm>

namespace tmasim {

void Histogram::widen(int first, int last) {
  if (counts_.empty()) first_ = first;
  if (first < first_) counts_.insert(counts_.begin(), std::exchange(first_, first) - first, 0);
  counts_.resize(std::max<std::size_t>(counts_.size(), last - first_ + 1));
}

void Histogram::merge(const Histogram& other) {
  if (other.count_ == 0) return;
  widen(other.first_, other.first_ + static_cast<int>(other.counts_.size()) - 1);
  for (std::size_t index = 0; index < other.counts_.size(); ++index)
    counts_[other.first_ - first_ + index] += other.counts_[index];
  count_ += other.count_;
  sum_ += other.sum_;
}

std::int64_t Histogram::value_of(int bucket) {
  const int shift = std::max((bucket >> kBits) - 1, 0);
  return (std::int64_t{bucket - (shift << kBits)} << shift) + (std::int64_t{1} << shift) / 2;
}

std::int64_t Histogram::quantile(double share) const {
  std::int64_t seen = 0;
  for (std::size_t index = 0; index < counts_.size(); ++index) {
    seen += counts_[index];
    if (static_cast<double>(seen) >= share * static_cast<double>(count_))
      return value_of(first_ + static_cast<int>(index));
  }
  return 0;
}

std::vector<std::pair<std::int64_t, std::int64_t>> Histogram::samples() const {
  std::vector<std::pair<std::int64_t, std::int64_t>> samples;
  for (std::size_t index = 0; index < counts_.size(); ++index) {
    if (counts_[index] != 0) samples.emplace_back(value_of(first_ + static_cast<int>(index)), counts_[index]);
  }
  return samples;
}

}  // namespace tmasim
