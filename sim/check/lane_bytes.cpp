#include "sim/check/lane_bytes.h"

#include <cstring>

#include "models/memory/address_hash.h"

namespace tmasim::check {
namespace {

constexpr int kTableBits = 13;
constexpr std::size_t kTablePlaces = 1 << kTableBits;
// The table starts afresh each time that it has taken this many.
constexpr std::uint64_t kMostPatterns = kTablePlaces / 2;

constexpr auto kLaneWeights = [] {
  std::array<std::uint32_t, kLanes> weights{};
  for (int lane = 0; lane < kLanes; ++lane) weights[lane] = static_cast<std::uint32_t>(scatter(lane + 1) >> 32) | 1;
  return weights;
}();

}  // namespace

// A lane's bytes are aligned to their size, so they lie in one word.
LanePattern::LanePattern(const Shape& of_lanes, std::uint64_t number) : serial(number), shape(of_lanes) {
  words.reserve(std::popcount(shape.lanes));
  for_each_bit(shape.lanes, [&](int lane) {
    const std::int64_t index = shape.offsets[lane] / Word::kBytes;
    auto word = std::ranges::find(words, index, &Word::index);
    if (word == words.end()) word = words.insert(word, {index, 0});
    word->bits |= ((std::uint64_t{1} << shape.bytes) - 1) << shape.offsets[lane] % Word::kBytes;
  });
}

LaneBytes LanePatterns::bytes_of(const op::LaneAccess& access, LaneMask lanes, ByteRange bounds) {
  LanePattern::Shape shape;
  const auto base = static_cast<std::uint32_t>(bounds.begin & -Word::kBytes);
  const LaneIntegers& addresses = *access.addresses;
  for (int lane = 0; lane < kLanes; ++lane) shape.offsets[lane] = static_cast<std::uint32_t>(addresses[lane]) - base;
  for_each_bit(~lanes, [&](int lane) { shape.offsets[lane] = 0; });
  shape.lanes = lanes;
  shape.bytes = static_cast<std::uint32_t>(access.bytes);

  std::uint32_t sum = shape.bytes;
  for (int lane = 0; lane < kLanes; ++lane) sum += shape.offsets[lane] * kLaneWeights[lane];
  if (table_.empty()) table_.resize(kTablePlaces);
  for (std::size_t index = scatter(std::uint64_t{lanes} << 32 | sum) >> (64 - kTableBits);; ++index) {
    Place& place = table_[index % kTablePlaces];
    if (place == nullptr) return {bounds, add(place, shape)};
    if (std::memcmp(&place->shape, &shape, sizeof shape) == 0) return {bounds, place};
  }
}

[[gnu::noinline]] const LanePatterns::Place& LanePatterns::add(Place& place, const LanePattern::Shape& shape) {
  if (++made_ % kMostPatterns == 0) std::ranges::fill(table_, nullptr);
  return place = new LanePattern(shape, made_);
}

}  // namespace tmasim::check
