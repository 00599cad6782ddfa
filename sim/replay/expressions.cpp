#include "sim/replay/expressions.h"

#include <bit>
#include <fmt/core.h>

namespace tmasim::replay {
namespace {

using trace::Operator;
using enum trace::Operator;
using Wide = __int128;

constexpr Range kTruth{0, 1};

Range spanning(std::initializer_list<Wide> values) {
  const auto narrow = [](Wide value) {
    return static_cast<std::int64_t>(std::clamp<Wide>(value, INT64_MIN, INT64_MAX));
  };
  return {narrow(std::min(values)), narrow(std::max(values))};
}

Range product(Range a, Range b) {
  return spanning({Wide{a.least} * b.least, Wide{a.least} * b.most, Wide{a.most} * b.least, Wide{a.most} * b.most});
}

Wide magnitude(Range range) { return std::max(-Wide{range.least}, Wide{range.most}); }

Range powers_of_two(Range shift) {
  return spanning({Wide{1} << std::clamp<std::int64_t>(shift.least, 0, 63),
                   Wide{1} << std::clamp<std::int64_t>(shift.most, 0, 63)});
}

Range bitwise(Operator op, Range a, Range b) {
  if (op == kBitAnd && (a.least >= 0 || b.least >= 0))
    return {0, std::min(a.least >= 0 ? a.most : INT64_MAX, b.least >= 0 ? b.most : INT64_MAX)};
  const Wide limit = Wide{1} << std::bit_width(static_cast<std::uint64_t>(magnitude(a | b)));
  return spanning({(a | b).least < 0 ? -limit : 0, limit - 1});
}

Range quotient(Operator op, Range a, Range b) {
  if (a.least < 0 || b.least < 0) return spanning({-magnitude(a), magnitude(a)});
  return {0, trace::apply(op, a.most, std::max<std::int64_t>(b.least, 1))};
}

Range remainder(Range a, Range b) {
  const Wide limit = std::min(magnitude(a), std::max<Wide>(magnitude(b) - 1, 0));
  return spanning({a.least < 0 ? -limit : 0, limit});
}

Range result_of(Operator op, Range a, Range b) {
  switch (op) {
    case kNegate: return product(a, {-1, -1});
    case kComplement: return {~a.most, ~a.least};
    case kMultiply: return product(a, b);
    case kDivide:
    case kCeilDivide: return quotient(op, a, b);
    case kRemainder: return remainder(a, b);
    case kAdd: return a + b;
    case kSubtract: return spanning({Wide{a.least} - b.most, Wide{a.most} - b.least});
    case kShiftLeft: return product(a, powers_of_two(b));
    case kShiftRight: return a | Range{0, 0};
    case kBitAnd:
    case kBitXor:
    case kBitOr: return bitwise(op, a, b);
    case kMin: return {std::min(a.least, b.least), std::min(a.most, b.most)};
    case kMax: return {std::max(a.least, b.least), std::max(a.most, b.most)};
    case kSwizzle: return {b.least & ~127, b.most | 127};
    case kBarrierIndex: return {0, b.most - 1};
    default: return kTruth;
  }
}

std::string_view pattern_of(Operator op) {
  static constexpr auto kPatterns = std::to_array<std::string_view>(
      {"(-{0})",      "(!{0})",        "(~{0})",        "({0} * {1})",    "({0} / {1})",       "({0} % {1})",
       "({0} + {1})", "({0} - {1})",   "({0} << {1})",  "({0} >> {1})",   "({0} < {1})",       "({0} <= {1})",
       "({0} > {1})", "({0} >= {1})",  "({0} == {1})",  "({0} != {1})",   "({0} & {1})",       "({0} ^ {1})",
       "({0} | {1})", "min({0}, {1})", "max({0}, {1})", "cdiv({0}, {1})", "swizzle({0}, {1})", "({0} && {1})",
       "({0} || {1})"});
  return op == kBarrierIndex ? "{0}" : kPatterns.at(static_cast<int>(op) - static_cast<int>(kNegate));
}

std::string converted(std::string text, std::string_view from, std::string_view to) {
  return from == to ? std::move(text) : fmt::format("{}({})", to, text);
}

Code literal(std::int64_t value) {
  const Range range{value, value};
  if (value == INT64_MIN || value == INT32_MIN) return {fmt::format("{}({} - 1)", range.type(), value + 1), range};
  if (range.type() == "u32") return {fmt::format("{}u", value), range};
  return {fmt::format("({}{})", value, range.type() == "s64" ? "ll" : ""), range};
}

Code operate(Operator op, const Code& left, const Code& right) {
  const Range result = result_of(op, left.range, right.range);
  Range all = result | left.range | right.range;
  if (op == kShiftLeft || op == kShiftRight) all = all | powers_of_two(right.range);
  const std::string_view type = all.type();
  const bool truth = op == kNot || (op >= kLess && op <= kNotEqual) || op == kAnd || op == kOr;
  return {converted(fmt::format(fmt::runtime(pattern_of(op)), left.as(type), right.as(type)), truth ? "bool" : type,
                    result.type()),
          result};
}

Code choose(const std::string& condition, const Code& yes, const Code& no) {
  const Range range = yes.range | no.range;
  return {fmt::format("({} ? {} : {})", condition, yes.as(range.type()), no.as(range.type())), range};
}

}  // namespace

Range Range::operator+(const Range& other) const {
  return spanning({Wide{least} + other.least, Wide{most} + other.most});
}

std::string_view Range::type() const {
  if (least >= 0 && most <= UINT32_MAX) return "u32";
  return least >= INT32_MIN && most <= INT32_MAX ? "s32" : "s64";
}

std::string Code::as(std::string_view type) const { return converted(text, range.type(), type); }

trace::NodeId Expressions::add_variable(Code code, trace::NodeId like) {
  variables_.push_back(std::move(code));
  return nodes.leaf({.op = nodes[like].per_lane ? kLaneVariable : kVariable,
                     .per_lane = nodes[like].per_lane,
                     .value = std::ssize(variables_) - 1,
                     .buffers = nodes[like].buffers});
}

std::string Expressions::unique_name(std::string_view name) { return fmt::format("{}_{}", name, names_++); }

Code Expressions::element(const trace::Node& node) {
  constexpr std::size_t kLongestChain = 4;
  const std::string index = code(node.parts[0]).as("u32");
  const auto items = nodes.list(node);
  if (items.empty()) return literal(0);
  std::vector<Code> values;
  for (const trace::NodeId item : items) values.push_back(code(item));
  if (items.size() <= kLongestChain || !std::ranges::all_of(items, [&](auto id) { return nodes.is_constant(id); })) {
    Code chain = values.back();
    for (std::size_t at = values.size() - 1; at-- > 0;)
      chain = choose(fmt::format("{} == {}u", index, at), values[at], chain);
    return chain;
  }
  Range range = values.front().range;
  for (const Code& value : values) range = range | value.range;
  const std::string table = unique_name("list");
  tables += fmt::format("__device__ const {} {}[] = {{", range.type(), table);
  for (const Code& value : values) tables += value.as(range.type()) + ", ";
  tables += "};\n";
  return {fmt::format("{}[{}]", table, index), range};
}

Code Expressions::code(trace::NodeId id) {
  const trace::Node node = nodes[id];
  switch (node.op) {
    case kConstant: return literal(node.value);
    case kVariable:
    case kLaneVariable: return variables_[node.value];
    case kLane: return {"lane", {0, kLanes - 1}};
    case kElement: return element(node);
    case kConditional: return choose(code(node.parts[0]).text, code(node.parts[1]), code(node.parts[2]));
    default: return operate(node.op, code(node.parts[0]), code(node.parts[1]));
  }
}

}  // namespace tmasim::replay
