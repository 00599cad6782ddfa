#include "sim/explain/nearest_map.h"

#include <utility>

#include "models/nvidia/map_rules.h"

namespace tmasim::explain {
namespace {

constexpr std::int64_t kLargestStep = 128;  // every rule that asks for a multiple asks for a power of two up to this

// Starts from a small legal map and moves one field after another as close to the wanted value as the rules allow. So
// it holds no copy of the rules, and its answer is legal by construction.
class Approach {
 public:
  Approach(const TensorMap& wanted, const nvidia::Features& features) : wanted_(wanted), features_(features) {}

  std::optional<TensorMap> run(bool swizzle_first) {
    if (!start()) return std::nullopt;
    // One corner of a window may have to move before the other can.
    for (int pass = 0; pass < 2; ++pass) {
      move_tensor();
      if (swizzle_first) move_swizzle();
      move_box();
      move_swizzle();
    }
    return map_;
  }

 private:
  [[nodiscard]] bool legal() const { return nvidia::check_map(map_, features_).empty(); }

  template <class Value>
  bool attempt(Value& field, Value value) {
    const Value before = std::exchange(field, value);
    if (legal()) return true;
    field = before;
    return false;
  }

  bool start() {
    for (const MapMode mode : {wanted_.mode, wanted_.wide() ? MapMode::kIm2col : wanted_.mode}) {
      for (const ElementType type : {wanted_.type, ElementType::kU8}) {
        map_ = {.mode = mode, .type = type, .rank = wanted_.rank};
        map_.dims[0] = kLargestStep;
        (mode == MapMode::kTiled ? map_.box[0] : map_.channels) = is_padded(type) ? 128 : 128 / bits_of(type);
        if (mode != MapMode::kTiled) map_.pixels = 1;
        if (map_.wide()) map_.swizzle = Swizzle::k128B;
        if (legal()) return true;
      }
    }
    return false;
  }

  // Rounding up keeps rows apart, and keeps every element that a box was to hold.
  void move(std::int64_t& field, std::int64_t wanted) {
    constexpr std::int64_t kFarAway = std::int64_t{1} << 60;
    const std::int64_t target = std::clamp(wanted, -kFarAway, kFarAway);
    for (std::int64_t step = 1; step <= kLargestStep; step *= 2) {
      if (attempt(field, step == 1 ? wanted : round_up(target, step))) return;
    }
    // The target is out of range: close in on the range's end.
    for (std::int64_t leap = kFarAway; leap > 0; leap /= 2) {
      const std::int64_t next = target > field ? (field & -leap) + leap : round_up(field, leap) - leap;
      if (std::abs(target - next) < std::abs(target - field)) attempt(field, next);
    }
  }

  void move_tensor() {
    attempt(map_.interleave, wanted_.interleave);
    attempt(map_.oob_fill, wanted_.oob_fill);
    attempt(map_.l2_promotion, wanted_.l2_promotion);
    for (std::int64_t step = 1; step <= kLargestStep && !attempt(map_.base, wanted_.base & -step);) step *= 2;
    for (int dim = 0; dim < map_.rank; ++dim) {
      move(map_.dims[dim], wanted_.dims[dim]);
      move(map_.element_strides[dim], wanted_.element_strides[dim]);
      if (dim > 0) move(map_.strides[dim - 1], wanted_.strides[dim - 1]);
    }
  }

  void move_box() {
    if (map_.mode == MapMode::kTiled) {
      for (int dim = 0; dim < map_.rank; ++dim) move(map_.box[dim], wanted_.box[dim]);
      return;
    }
    for (int index = 0; index < map_.corner_count(); ++index) {
      move(map_.upper[index], wanted_.upper[index]);
      move(map_.lower[index], wanted_.lower[index]);
    }
    move(map_.channels, wanted_.channels);
    move(map_.pixels, wanted_.pixels);
  }

  void move_swizzle() {
    if (attempt(map_.swizzle, wanted_.swizzle) || wanted_.swizzle == Swizzle::kNone) return;
    for (const Swizzle other : {Swizzle::k64B, Swizzle::k128B}) {
      if (swizzle_span(other) >= swizzle_span(wanted_.swizzle) && attempt(map_.swizzle, other)) return;
    }
  }

  const TensorMap& wanted_;
  const nvidia::Features& features_;
  TensorMap map_;
};

}  // namespace

std::vector<TensorMap> nearest_legal_maps(const TensorMap& wanted, const nvidia::Features& features) {
  std::vector<TensorMap> maps;
  for (const bool swizzle_first : {true, false}) {
    const auto map = Approach(wanted, features).run(swizzle_first);
    if (map && (maps.empty() || maps.front() != *map)) maps.push_back(*map);
  }
  return maps;
}

}  // namespace tmasim::explain
