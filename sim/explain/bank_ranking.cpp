#include "sim/explain/bank_ranking.h"

#include <fmt/core.h>

#include "models/nvidia/copy_rules.h"
#include "models/nvidia/map_rules.h"
#include "models/nvidia/wavefronts.h"
#include "sim/explain/copy_cost.h"
#include "sim/explain/subject.h"

namespace tmasim::explain {
namespace {

// Bits that a value takes in shared memory.
int shared_bits(ElementType type) { return is_padded(type) ? 8 : bits_of(type); }

LaneIntegers evaluate(LoneStatement& asked, const trace::Expression& expression, LaneMask mask) {
  const trace::NodeId node = asked.scope.per_lane(expression);
  LaneIntegers values{};
  try {
    trace::Evaluator(asked.nodes, 0).lanes(node, mask, values);
  } catch (const trace::ArithmeticError& error) {
    asked.scope.fail(expression.text, error.what());
  }
  return values;
}

op::LaneAccess read_shape(LoneStatement& asked, trace::Operands& operands, bool matrix) {
  const std::string_view key = matrix ? "count" : "bytes";
  const std::int64_t size = operands.constant(key, 1, matrix ? 4 : LaneData::kMostBytes);
  if (!std::has_single_bit(static_cast<std::uint64_t>(size)))
    asked.scope.fail(operands.at(key).text, fmt::format("{} is {}, but must be a power of two", key, size));
  op::LaneAccess shape{.kind = asked.statement.head.starts_with("ld") ? AccessKind::kRead : AccessKind::kWrite,
                       .bytes = matrix ? LaneData::kMostBytes : size,
                       .matrix = matrix,
                       .mask = matrix ? kAllLanes >> (kLanes - 8 * size) : kAllLanes};
  if (const trace::Expression* condition = operands.find("if")) {
    const LaneIntegers active = evaluate(asked, *condition, kAllLanes);
    for (int lane = 0; lane < kLanes; ++lane) shape.mask &= ~(LaneMask{active[lane] == 0} << lane);
  }
  return shape;
}

// `tile` is the first of the panels.
LaneIntegers place(const BoxAccess& access, const SharedTile& tile) {
  const Bytes panel_stride = round_up(span_of(tile), swizzle_period(tile.swizzle));
  LaneIntegers addresses{};
  for_each_bit(access.shape.mask, [&](int lane) {
    const Bytes column = access.columns[lane];
    addresses[lane] = swizzled(tile.swizzle, tile.offset + column / tile.row_bytes * panel_stride +
                                                 access.rows[lane] * tile.pitch + column % tile.row_bytes) &
                      -access.shape.bytes;
  });
  return addresses;
}

bool can_load(const TensorMap& map, const op::TensorCopy& copy, const nvidia::Features& features) {
  if (!nvidia::check_map(map, features).empty()) return false;
  try {
    nvidia::check_tensor_copy(map, copy, features);
    return true;
  } catch (const Fault&) {
    return false;
  }
}

LayoutChoice measure(const TensorMap& map, std::int64_t elements, op::TensorCopy copy,
                     std::span<const BoxAccess> accesses) {
  LayoutChoice choice{map, ceil_div(elements, map.inner_elements())};
  nvidia::CopyLayout layout;
  for (std::int64_t panel = 0; panel < choice.copies; ++panel) {
    nvidia::walk_box(map, copy, layout);
    choice.requests += CopyCost(layout).requests;
    choice.shared_bytes = round_up(choice.shared_bytes, swizzle_period(map.swizzle)) + span_of(layout.tile);
    copy.coordinates[0] += map.inner_elements();
  }
  for (const BoxAccess& access : accesses) {
    const LaneIntegers addresses = place(access, layout.tile);
    op::LaneAccess placed = access.shape;
    placed.addresses = &addresses;
    const BankCost cost = nvidia::count_wavefronts(placed);
    choice.wavefronts += cost.wavefronts;
    choice.conflicts += cost.conflicts;
  }
  return choice;
}

}  // namespace

BoxAccess read_access(const std::string& text, const TensorMap& map, const SharedTile& tile) {
  static constexpr auto kHeads = std::to_array<std::string_view>({"ld.shared", "st.shared", "ldmatrix", "stmatrix"});
  LoneStatement asked("--access", text);
  const std::string_view head = asked.statement.head;
  if (std::ranges::count(kHeads, head) == 0)
    asked.scope.fail(asked.statement.text, fmt::format("'{}' is no access; {}", head, suggest_name(kHeads, head)));
  const bool matrix = head.ends_with("matrix");
  trace::Operands operands(asked.statement, matrix ? "count= row= col= [trans=]" : "bytes= row= col= [if=]",
                           asked.scope);
  BoxAccess access{read_shape(asked, operands, matrix)};
  access.rows = evaluate(asked, operands.at("row"), access.shape.mask);
  const LaneIntegers elements = evaluate(asked, operands.at("col"), access.shape.mask);
  const int bits = shared_bits(map.type);
  const std::int64_t width = tile.row_bytes * 8 / bits;
  for_each_bit(access.shape.mask, [&](int lane) {
    if (access.rows[lane] < 0 || access.rows[lane] >= tile.rows || elements[lane] < 0 || elements[lane] >= width) {
      operands.fail(fmt::format("lane {} is at row {}, col {}, but the box has {} rows of {} elements", lane,
                                access.rows[lane], elements[lane], tile.rows, width));
    }
    if (elements[lane] * bits % (access.shape.bytes * 8) != 0) {
      operands.fail(fmt::format("lane {} is at col {}, which is not a multiple of {} bytes into its row", lane,
                                elements[lane], access.shape.bytes));
    }
    access.columns[lane] = elements[lane] * bits / 8;
  });
  return access;
}

std::set<std::int64_t> addresses_of(const BoxAccess& access, const SharedTile& tile) {
  const LaneIntegers addresses = place(access, tile);
  std::set<std::int64_t> touched;
  for_each_bit(access.shape.mask, [&](int lane) {
    for (Bytes at = 0; at < access.shape.bytes; ++at) touched.insert(addresses[lane] + at);
  });
  return touched;
}

std::vector<LayoutChoice> rank_layouts(const TensorMap& map, const op::TensorCopy& copy,
                                       std::span<const BoxAccess> accesses, const nvidia::Features& features) {
  std::vector<LayoutChoice> choices;
  const std::int64_t elements = map.inner_elements();
  // An interleaved row is not bound by the swizzle's span, and cannot be padded.
  const bool plain_rows = map.interleave == Interleave::kNone;
  const auto consider = [&](Swizzle swizzle, std::int64_t inner) {
    TensorMap other = map;
    other.swizzle = swizzle;
    (map.mode == MapMode::kTiled ? other.box[0] : other.channels) = inner;
    if (can_load(other, copy, features)) choices.push_back(measure(other, elements, copy, accesses));
  };
  const auto elements_in = [&](Bytes bytes) { return bytes * 8 / shared_bits(map.type); };
  for (std::size_t index = 0; index < kSwizzleNames.size(); ++index) {
    const auto swizzle = static_cast<Swizzle>(index);
    const bool bound = plain_rows && swizzle != Swizzle::kNone;
    consider(swizzle, bound ? std::min(elements, elements_in(swizzle_span(swizzle))) : elements);
  }
  if (plain_rows) consider(Swizzle::kNone, elements + elements_in(SharedTile::kChunkBytes));
  std::ranges::stable_sort(choices, {}, [](const LayoutChoice& choice) {
    return std::tuple(choice.wavefronts, choice.shared_bytes, choice.requests, choice.copies);
  });
  return choices;
}

}  // namespace tmasim::explain
