// A verified MLIR module as plain data. The plug-in makes it, so that nothing else needs MLIR's libraries.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tmasim::mlir {

using Integers = std::vector<std::int64_t>;
constexpr std::int64_t kDynamic = INT64_MIN;

struct Scalar {
  enum class Kind : std::uint8_t { kOpaque, kInteger, kIndex, kF16, kBf16, kF32, kF64, kOtherFloat };
  Kind kind = Kind::kOpaque;
  int bits = 64;

  [[nodiscard]] std::int64_t bytes() const { return (bits + 7) / 8; }
  [[nodiscard]] bool is_float() const { return kind >= Kind::kF16; }
};

struct Type {
  enum class Kind : std::uint8_t { kScalar, kVector, kMemRef, kUnrankedMemRef, kOther };
  Kind kind = Kind::kOther;
  std::string text;  // as MLIR prints it, without aliases
  Scalar element;    // of a scalar, itself
  Integers shape;
  std::int64_t elements = 1;  // of a static shape, saturating
  // Of a memref.
  bool strided = false;
  Integers strides;
  std::int64_t offset = 0;
  bool workgroup = false;
  const Type* inner = nullptr;  // an nvgpu type's `tensor` or `fragmented`

  [[nodiscard]] bool is(std::string_view name) const { return text.starts_with(name); }
};

// One step of an affine expression, in postfix order.
struct AffineTerm {
  enum class Kind : std::uint8_t { kConstant, kOperand, kAdd, kMultiply, kModulo, kFloorDivide, kCeilDivide };
  Kind kind = Kind::kConstant;
  std::int64_t value = 0;
};

struct Attribute {
  std::string text;   // a string's contents, or the attribute as MLIR prints it
  Integers integers;  // of an integer, a boolean or an array of them
  double real = 0;
  std::string elements;  // of a dense constant: all of them, or the one that it repeats
  const Type* type = nullptr;
  Integers group_sizes;  // of an array of arrays
  std::vector<std::vector<AffineTerm>> affine;
};

struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

struct ValueRef {
  std::uint32_t slot = 0;  // within its function
  const Type* type = nullptr;
};
using ValueRefs = std::span<const ValueRef>;

struct Op;
struct Semantics;

struct Block {
  std::vector<ValueRef> arguments;
  std::size_t first_op = 0;
  std::size_t end_op = 0;

  // Set by linking.
  std::uint32_t rank = 0;   // in flow order
  bool tests_loop = false;  // a loop comes back to it without a test of its own
};

// Its last op gives its results. So where there are several blocks, one more is added that every return branches to.
struct Region {
  std::vector<ValueRef> arguments;
  std::vector<Op> ops;        // block after block
  std::vector<Block> blocks;  // empty unless there are several

  [[nodiscard]] std::span<const Op> ops_of(const Block& block) const;
};

struct Op {
  std::string name;
  Location location;
  std::vector<ValueRef> operands;
  std::vector<ValueRef> results;
  std::map<std::string, Attribute, std::less<>> attributes;
  std::vector<Region> regions;
  std::vector<std::uint32_t> successors;  // of a branch: blocks of its region
  std::vector<std::size_t> segment_ends;  // of an op with several variadic groups of operands
  std::uint32_t slots = 0;                // of a function

  // Set by linking.
  const Semantics* semantics = nullptr;
  const Op* symbol = nullptr;  // the callee, or the global
  std::uint32_t site = 0;
  mutable std::shared_ptr<const void> cached_plan;

  // What the op's types and attributes mean, worked out at its first execution. An op has one type of plan.
  template <class Plan>
  [[nodiscard]] const Plan& plan() const {
    if (!cached_plan) cached_plan = std::make_shared<const Plan>(*this);
    return *static_cast<const Plan*>(cached_plan.get());
  }
  [[nodiscard]] const Attribute* find(std::string_view key) const {
    const auto found = attributes.find(key);
    return found == attributes.end() ? nullptr : &found->second;
  }
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  // An empty attribute if there is none.
  [[nodiscard]] const Attribute& attribute(std::string_view key) const {
    static const Attribute none;
    const Attribute* found = find(key);
    return found == nullptr ? none : *found;
  }
  [[nodiscard]] std::int64_t integer(std::string_view key, std::int64_t otherwise = 0) const {
    const Integers& integers = attribute(key).integers;
    return integers.empty() ? otherwise : integers.front();
  }
  [[nodiscard]] ValueRefs segment(std::size_t index) const {
    return ValueRefs(operands).first(segment_ends[index]).subspan(index == 0 ? 0 : segment_ends[index - 1]);
  }
  [[nodiscard]] ValueRefs operands_from(std::size_t first) const { return ValueRefs(operands).subspan(first); }
  [[nodiscard]] bool is_function() const { return name == "func.func" || name == "gpu.func"; }
  [[nodiscard]] const Type& result_type() const { return *results.front().type; }
};

inline std::span<const Op> Region::ops_of(const Block& block) const {
  return std::span(ops).first(block.end_op).subspan(block.first_op);
}

struct Diagnostic {
  Location location;
  std::string message;
};

struct Module {
  std::deque<Type> types;
  Op top;
  std::optional<Diagnostic> error;  // the parser's or a verifier's first; then there are no ops
};

// The plug-in's entry point.
using ParseFunction = void(std::string_view text, Module& module);
inline constexpr const char* kParseSymbol = "tmasim_parse_mlir";

}  // namespace tmasim::mlir
