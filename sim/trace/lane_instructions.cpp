// Instructions with per-lane operands, and wgmma, which four warps issue together.
#include <cstring>
#include <fmt/core.h>

#include "sim/trace/instructions.h"

namespace tmasim::trace {

LaneMask Frame::active_lanes(OptionalNode condition, LaneMask among) const {
  if (!condition) return among;
  LaneIntegers values;
  lanes(*condition, among, values);
  LaneMask mask = 0;
  for_each_bit(among, [&](int lane) { mask |= LaneMask{values[lane] != 0} << lane; });
  return mask;
}

namespace {

LaneMask matrix_lanes(std::int64_t count) {
  if (count != 1 && count != 2 && count != 4)
    throw Fault(rules::kIllegalOperand, fmt::format("count is {}, but must be 1, 2 or 4", count));
  return kAllLanes >> (kLanes - 8 * count);
}

// Each lane's 64-bit value, with zeros above it.
void set_lane_data(Frame& frame, OptionalNode value, LaneMask mask) {
  frame.lane_data = {};
  if (!value) return;
  frame.lanes(*value, mask, frame.lane_values[1]);
  for_each_bit(mask, [&](int lane) {
    std::memcpy(frame.lane_data.bytes[lane].data(), &frame.lane_values[1][lane], sizeof(std::int64_t));
  });
}

Builder compile_access(const InstructionContext& context, Space space, AccessKind kind, bool matrix) {
  Operands& operands = context.operands;
  const NodeId address = operands.per_lane("addr");
  if (kind == AccessKind::kWrite) context.flow.store(address);
  // Transposing changes which register gets a value, which a trace does not have.
  operands.constant("trans", 0, 1, 0);
  return [=, size = operands.number(matrix ? "count" : "bytes"), condition = operands.optional_per_lane("if"),
          value = operands.optional_per_lane("value"), rank = operands.optional("cta")](Frame& frame, Action& action) {
    auto& access = action.emplace<op::LaneAccess>(
        op::LaneAccess{.space = space, .kind = kind, .matrix = matrix, .addresses = frame.lane_values.data()});
    access.bytes = matrix ? LaneData::kMostBytes : frame.value(size);
    access.mask = matrix ? matrix_lanes(frame.value(size)) : frame.active_lanes(condition);
    access.rank = frame.optional(rank).value_or(SharedAddress::kOwnCta);
    if (access.mask == 0) return;
    frame.lanes(address, access.mask, frame.lane_values[0]);
    if (kind == AccessKind::kRead) return;
    set_lane_data(frame, value, access.mask);
    access.data = &frame.lane_data;
  };
}

template <Space kSpace, AccessKind kKind, bool kMatrix = false>
Builder access(const InstructionContext& context) {
  return compile_access(context, kSpace, kKind, kMatrix);
}

Builder lane_copy(const InstructionContext& context) {
  Operands& operands = context.operands;
  const NodeId source = operands.per_lane("src");
  const NodeId destination = operands.per_lane("dst");
  context.flow.copy(source, destination);
  return [=, bytes = operands.number("bytes"), condition = operands.optional_per_lane("if"),
          source_bytes = operands.optional_per_lane("src_bytes")](Frame& frame, Action& action) {
    auto& [global, shared, sizes] = frame.lane_values;
    const auto& copy = action.emplace<op::LaneCopy>(op::LaneCopy{frame.value(bytes), frame.active_lanes(condition),
                                                                 &global, &shared, source_bytes ? &sizes : nullptr});
    if (copy.mask == 0) return;
    frame.lanes(source, copy.mask, global);
    frame.lanes(destination, copy.mask, shared);
    if (source_bytes) frame.lanes(*source_bytes, copy.mask, sizes);
  };
}

// Adds rows [first, first + count) of an operand of `rows` rows. K runs along each row; what exceeds the swizzle's
// span continues in the next panel of `rows` rows. Without a swizzle the operand is one dense block.
void add_operand(std::vector<SharedTile>& tiles, std::int64_t address, Swizzle swizzle, Bytes k_bytes,
                 std::int64_t rows, std::int64_t first, std::int64_t count) {
  if (address % SharedTile::kChunkBytes != 0 || address < 0 || address > INT32_MAX) {
    throw Fault(rules::kMisaligned,
                fmt::format("a wgmma operand's address is {}, but must be a multiple of 16 in shared memory", address));
  }
  const Bytes pitch = swizzle == Swizzle::kNone ? k_bytes : swizzle_span(swizzle);
  for (Bytes done = 0; done < k_bytes; done += pitch) {
    tiles.push_back({address + done * rows + first * pitch, std::min(pitch, k_bytes - done), count, pitch, swizzle});
  }
}

void require_dimension(char name, std::int64_t value, std::int64_t step, std::int64_t most) {
  if (value >= step && value <= most && value % step == 0) return;
  throw Fault(rules::kIllegalOperand,
              fmt::format("wgmma's {} is {}, but must be a multiple of {} up to {}", name, value, step, most));
}

Builder multiply(const InstructionContext& context) {
  constexpr std::int64_t kRows = 64;
  constexpr std::int64_t kWarpRows = 16;
  static constexpr auto kTypes = std::to_array<std::string_view>({"e4m3", "e5m2", "s8", "u8", "f16", "bf16", "tf32"});
  static constexpr std::array<Bytes, kTypes.size()> kTypeBytes{1, 1, 1, 1, 2, 2, 4};
  Operands& operands = context.operands;
  const auto shape = operands.scope.list(operands.at("shape"));
  if (shape.size() != 3) operands.fail("shape takes three values: [m, n, k]");
  const Bytes element = kTypeBytes[operands.scope.choose(operands.at("dtype"), kTypes, "wgmma dtype")];
  const auto swizzle = static_cast<Swizzle>(
      operands.scope.choose(operands.at("swizzle"), Names(kSwizzleNames).first(4), "wgmma swizzle"));
  return [=, a = operands.optional("a"), b = operands.number("b")](Frame& frame, Action& action) {
    const std::int64_t m = frame.value(shape[0]);
    const std::int64_t n = frame.value(shape[1]);
    const std::int64_t k = frame.value(shape[2]);
    require_dimension('m', m, kRows, 512);
    require_dimension('n', n, 8, 256);
    require_dimension('k', k, 32 / element, 1024);
    frame.tiles.clear();
    add_operand(frame.tiles, frame.value(b), swizzle, k * element, n, 0, n);
    for (std::int64_t row = frame.role->quarter * kWarpRows; a && row < m; row += kRows) {
      add_operand(frame.tiles, frame.value(*a), swizzle, k * element, m, row, kWarpRows);
    }
    action = op::MatrixMultiply{m, n, k * element, a.has_value(), frame.tiles};
  };
}

constexpr auto kInstructions = std::to_array<Instruction>({
    {"ld.shared", "addr= bytes= [if=] [cta=]", access<Space::kShared, AccessKind::kRead>},
    {"st.shared", "addr= bytes= [if=] [value=] [cta=]", access<Space::kShared, AccessKind::kWrite>},
    {"ldmatrix", "addr= count= [trans=]", access<Space::kShared, AccessKind::kRead, true>},
    {"stmatrix", "addr= count= [trans=] [value=]", access<Space::kShared, AccessKind::kWrite, true>},
    {"ld.global", "addr= bytes= [if=]", access<Space::kGlobal, AccessKind::kRead>},
    {"st.global", "addr= bytes= [if=] [value=]", access<Space::kGlobal, AccessKind::kWrite>},
    {"cp.async", "src= dst= bytes= [if=] [src_bytes=]", lane_copy},
    {"wgmma", "shape= dtype= [a=] b= swizzle=", multiply},
});

}  // namespace

std::span<const Instruction> lane_instructions() { return kInstructions; }

}  // namespace tmasim::trace
