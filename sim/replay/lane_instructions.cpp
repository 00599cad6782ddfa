// The code of instructions with per-lane operands, and of wgmma.
#include <fmt/format.h>

#include "sim/replay/translation.h"

namespace tmasim::replay {
namespace {

std::string in_active_lanes(const Operands& operands, const std::string& code) {
  return operands.has("if") ? fmt::format("if ({}) {} __syncwarp();", operands.code("if").text, code) : code;
}

std::string stored_value(const Operands& operands) {
  return operands.has("value") ? operands.code("value").as("s64") : "0";
}

template <Space kSpace, bool kStores>
std::string access(Operands& operands) {
  const bool global = kSpace == Space::kGlobal;
  const std::string_view shared = operands.has("cta") ? "cluster" : "shared";
  const std::string call =
      fmt::format("{}<{}>({}", global ? "global" : shared, operands.constant("bytes"),
                  global ? operands.global_address("addr") : operands.shared_address("addr", true));
  return in_active_lanes(operands, kStores ? fmt::format("store_{}, {});", call, stored_value(operands))
                                           : fmt::format("sink ^= load_{});", call));
}

std::string matrix_form(const Operands& operands) {
  return fmt::format("{}, {}", operands.constant("count"), operands.has("trans") && operands.constant("trans") != 0);
}

std::string load_matrices(Operands& operands) {
  return fmt::format("sink ^= load_matrices<{}>({});", matrix_form(operands), operands.shared_address("addr"));
}

// A trace gives each row's bytes, whatever `trans` says, so only rows of zeros can be stored transposed.
std::string store_matrices(Operands& operands) {
  const std::string address = operands.shared_address("addr");
  if (!operands.has("value")) return fmt::format("store_matrices<{}>({}, {{}});", matrix_form(operands), address);
  return fmt::format("store_rows<{}>({}, {});", operands.constant("count"), address, stored_value(operands));
}

std::string lane_copy(Operands& operands) {
  const std::int64_t bytes = operands.constant("bytes");
  const std::string destination = operands.shared("dst");
  const std::string source = operands.global("src");
  return in_active_lanes(
      operands, operands.by_every_lane(
                    fmt::format("cp.async.{}.shared.global {}, {}, {}{}", bytes == 16 ? "cg" : "ca", destination,
                                source, bytes, operands.has("src_bytes") ? ", " + operands.word("src_bytes") : "")));
}

constexpr std::int64_t kMultiplyRows = 64;
constexpr Bytes kMultiplyDepth = 32;

// One wgmma instruction: 64 rows, and 32 bytes of K.
struct Multiply {
  std::string_view type;
  Bytes element = 2;
  std::int64_t n = 8;
  bool a_in_shared = false;

  [[nodiscard]] bool integer() const { return type == "s8" || type == "u8"; }
  [[nodiscard]] std::string name() const { return fmt::format("wgmma_{}_n{}_{}", type, n, a_in_shared ? "ss" : "rs"); }
  [[nodiscard]] std::string_view sum_type() const { return integer() ? "s32" : "f32"; }

  [[nodiscard]] std::string definition() const {
    const std::int64_t count = n / 2;
    std::vector<std::string> registers;
    std::vector<std::string> outputs;
    for (std::int64_t index = 0; index < count; ++index) {
      registers.push_back(fmt::format("%{}", index));
      outputs.push_back(fmt::format(R"("+{}"(d[{}]))", integer() ? 'r' : 'f', index));
    }
    const std::string a = a_in_shared
                              ? fmt::format("%{}", count + 1)
                              : fmt::format("{{%{}, %{}, %{}, %{}}}", count + 1, count + 2, count + 3, count + 4);
    std::string options = integer() ? "1" : "1, 1, 1";
    if (element == 2) options += a_in_shared ? ", 0, 0" : ", 0";
    return fmt::format(
        "DEVICE void {0}({1} (&d)[{2}], {3}, u64 b) {{\n"
        "  asm volatile(\"wgmma.mma_async.sync.aligned.m64n{4}k{5}.{1}.{6}.{6} {{{7}}}, {8}, %{2}, {9};\"\n"
        "               : {10}\n               : \"l\"(b), {11});\n}}\n",
        name(), sum_type(), count, a_in_shared ? "u64 a" : "const uint4& a", n, kMultiplyDepth / element, type,
        fmt::join(registers, ", "), a, options, fmt::join(outputs, ", "),
        a_in_shared ? R"("l"(a))" : R"("r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w))");
  }
};

// An operand with K along its rows, in panels as wide as the swizzle's span; without a swizzle, in 8 x 16-byte blocks.
struct MatrixOperand {
  std::string_view name;
  Swizzle swizzle;
  std::int64_t rows;
  Bytes k_bytes;

  [[nodiscard]] Bytes pitch() const { return swizzle == Swizzle::kNone ? k_bytes : swizzle_span(swizzle); }
  [[nodiscard]] std::string declare(const Operands& operands) const {
    const int mode = swizzle == Swizzle::kNone ? 0 : 4 - static_cast<int>(swizzle);
    return fmt::format("const u64 {} = matrix_descriptor({}, {}, {}); ", name, operands.shared_address(name),
                       8 * pitch(), mode);
  }
  [[nodiscard]] std::string at(std::int64_t row, Bytes column) const {
    const Bytes along = swizzle == Swizzle::kNone ? 8 * column : column / pitch() * pitch() * rows + column % pitch();
    return fmt::format("advance({}, {})", name, row * pitch() + along);
  }
};

std::string multiply(Operands& operands) {
  static constexpr auto kTypes = std::to_array<std::string_view>({"e4m3", "e5m2", "s8", "u8", "f16", "bf16", "tf32"});
  constexpr std::array<Bytes, kTypes.size()> kTypeBytes{1, 1, 1, 1, 2, 2, 4};
  const auto shape = operands.unit.scope.list(*operands.find("shape"));
  const auto extent = [&](int index) {
    return std::clamp<std::int64_t>(operands.constant(shape[index], "shape"), 8, 1024);
  };
  const std::size_t type = operands.choice("dtype", kTypes);
  const Multiply step{kTypes[type], kTypeBytes[type], extent(1), operands.has("a")};
  const MatrixOperand a{"a", operands.choice<Swizzle>("swizzle"), extent(0), extent(2) * step.element};
  const MatrixOperand b{"b", a.swizzle, step.n, a.k_bytes};
  operands.unit.functions.emplace(step.name(), step.definition());
  const std::string sums = fmt::format("{}_n{}", step.sum_type(), step.n);
  operands.unit.accumulators[sums] = step.n / 2;

  std::string code = "{ " + (step.a_in_shared ? a.declare(operands) : "") + b.declare(operands) +
                     operands.by_every_lane("wgmma.fence.sync.aligned");
  for (Bytes column = 0; column < a.k_bytes; column += kMultiplyDepth) {
    for (std::int64_t row = 0; row < a.rows; row += kMultiplyRows) {
      code += fmt::format(" {}({}, {}, {});", step.name(), sums, step.a_in_shared ? a.at(row, column) : "fragment",
                          b.at(0, column));
    }
  }
  return code + " }";
}

constexpr auto kInstructions = std::to_array<Instruction>({
    {"ld.shared", access<Space::kShared, false>},
    {"st.shared", access<Space::kShared, true>},
    {"ld.global", access<Space::kGlobal, false>},
    {"st.global", access<Space::kGlobal, true>},
    {"ldmatrix", load_matrices},
    {"stmatrix", store_matrices},
    {"cp.async", lane_copy},
    {"wgmma", multiply},
});

}  // namespace

std::span<const Instruction> lane_instructions() { return kInstructions; }

}  // namespace tmasim::replay
