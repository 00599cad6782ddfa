#include "models/memory/lane_patterns.h"

#include "models/memory/address_hash.h"

namespace tmasim {
namespace {

using Shape = LanePattern::Shape;

constexpr std::size_t kTablePlaces = 2 * LanePatterns::kMost;

constexpr auto kLaneWeights = [] {
  std::array<std::uint32_t, kLanes> weights{};
  for (int lane = 0; lane < kLanes; ++lane) weights[lane] = static_cast<std::uint32_t>(scatter(lane + 1) >> 32) | 1;
  return weights;
}();

Shape shape_of(const op::LaneAccess& access, std::int64_t lowest) {
  Shape shape;
  const auto base = static_cast<std::uint32_t>(lowest & -LanePattern::kPeriod);
  const LaneIntegers& addresses = *access.addresses;
  for (int lane = 0; lane < kLanes; ++lane) shape.offsets[lane] = static_cast<std::uint32_t>(addresses[lane]) - base;
  for_each_bit(~access.mask, [&](int lane) { shape.offsets[lane] = 0; });
  shape.lanes = access.mask;
  shape.bytes = static_cast<std::uint8_t>(access.bytes);
  shape.kind = access.kind;
  shape.matrix = access.matrix;
  return shape;
}

std::size_t first_place(const Shape& shape) {
  std::uint32_t sum = shape.bytes * 4U + static_cast<std::uint32_t>(shape.kind);
  for (int lane = 0; lane < kLanes; ++lane) sum += shape.offsets[lane] * kLaneWeights[lane];
  return (scatter(std::uint64_t{shape.lanes} << 32 | sum) >> 32) % kTablePlaces;
}

// A call of memcmp would stall on the offsets that have just been stored.
bool same(const Shape& first, const Shape& second) {
  std::uint32_t difference = 0;
  for (int lane = 0; lane < kLanes; ++lane) difference |= first.offsets[lane] ^ second.offsets[lane];
  return difference == 0 && first.lanes == second.lanes && first.bytes == second.bytes && first.kind == second.kind &&
         first.matrix == second.matrix;
}

}  // namespace

const LanePattern& LanePatterns::of(const op::LaneAccess& access, std::int64_t lowest, const BankCounter& count) {
  if (table_.empty() || patterns_.size() == kMost) {
    table_.assign(kTablePlaces, 0);
    patterns_.clear();
  }
  const Shape shape = shape_of(access, lowest);
  std::size_t place = first_place(shape);
  for (; table_[place] != 0; place = (place + 1) % kTablePlaces) {
    if (const LanePattern& known = patterns_[table_[place] - 1]; same(known.shape, shape)) return known;
  }
  patterns_.push_back({shape, count(access), ++made_});
  table_[place] = static_cast<std::uint16_t>(patterns_.size());
  return patterns_.back();
}

}  // namespace tmasim
