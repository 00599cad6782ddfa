// arith, index, math and affine's arithmetic, on scalars and element by element.
#include <cmath>
#include <fmt/core.h>

#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

using Signed = std::int64_t;
using Unsigned = std::uint64_t;

// Two known integers of one width.
struct Pair {
  Signed a;
  Signed b;
  int bits;

  [[nodiscard]] Unsigned ua() const { return zero_extend(a, bits); }
  [[nodiscard]] Unsigned ub() const { return zero_extend(b, bits); }
  [[nodiscard]] bool shifts_out() const { return ub() >= static_cast<Unsigned>(bits); }
};

using IntegerRule = Element (*)(Pair);
using RealRule = double (*)(double, double);

Signed quotient(Pair p) { return p.b == -1 ? advance(0, p.a, -1) : p.a / p.b; }
Signed remainder(Pair p) { return p.b == -1 ? 0 : p.a % p.b; }
bool inexact(Pair p, bool negative) { return remainder(p) != 0 && ((p.a < 0) != (p.b < 0)) == negative; }
Signed floor_quotient(Pair p) { return quotient(p) - (inexact(p, true) ? 1 : 0); }
Signed ceil_quotient(Pair p) { return quotient(p) + (inexact(p, false) ? 1 : 0); }

void check_divisor(Signed divisor) {
  if (divisor == 0) throw Fault(rules::kIllegalOperand, "the divisor is 0");
}

double extreme(double a, double b, bool least) {
  if (std::isnan(a) || std::isnan(b)) return NAN;
  return (a < b || (a == b && std::signbit(a))) == least ? a : b;
}

struct IntegerOp {
  std::string_view arith;
  std::string_view index;
  std::string_view kind;  // in the vector dialect
  IntegerRule rule;
  bool divides = false;
};
constexpr std::array<IntegerOp, 20> kIntegerOps{{
    {"arith.addi", "index.add", "add", [](Pair p) -> Element { return p.ua() + p.ub(); }},
    {"arith.subi", "index.sub", "", [](Pair p) -> Element { return p.ua() - p.ub(); }},
    {"arith.muli", "index.mul", "mul", [](Pair p) -> Element { return p.ua() * p.ub(); }},
    {"arith.andi", "index.and", "and", [](Pair p) -> Element { return p.a & p.b; }},
    {"arith.ori", "index.or", "or", [](Pair p) -> Element { return p.a | p.b; }},
    {"arith.xori", "index.xor", "xor", [](Pair p) -> Element { return p.a ^ p.b; }},
    {"arith.minsi", "index.mins", "minsi", [](Pair p) -> Element { return std::min(p.a, p.b); }},
    {"arith.maxsi", "index.maxs", "maxsi", [](Pair p) -> Element { return std::max(p.a, p.b); }},
    {"arith.minui", "index.minu", "minui", [](Pair p) -> Element { return std::min(p.ua(), p.ub()); }},
    {"arith.maxui", "index.maxu", "maxui", [](Pair p) -> Element { return std::max(p.ua(), p.ub()); }},
    {"arith.shli", "index.shl", "", [](Pair p) { return p.shifts_out() ? std::nullopt : Element(p.ua() << p.ub()); }},
    {"arith.shrui", "index.shru", "", [](Pair p) { return p.shifts_out() ? std::nullopt : Element(p.ua() >> p.ub()); }},
    {"arith.shrsi", "index.shrs", "", [](Pair p) { return p.shifts_out() ? std::nullopt : Element(p.a >> p.ub()); }},
    {"arith.divsi", "index.divs", "", [](Pair p) -> Element { return quotient(p); }, true},
    {"arith.remsi", "index.rems", "", [](Pair p) -> Element { return remainder(p); }, true},
    {"arith.divui", "index.divu", "", [](Pair p) -> Element { return p.ua() / p.ub(); }, true},
    {"arith.remui", "index.remu", "", [](Pair p) -> Element { return p.ua() % p.ub(); }, true},
    {"arith.floordivsi", "index.floordivs", "", [](Pair p) -> Element { return floor_quotient(p); }, true},
    {"arith.ceildivsi", "index.ceildivs", "", [](Pair p) -> Element { return ceil_quotient(p); }, true},
    {"arith.ceildivui", "index.ceildivu", "",
     [](Pair p) -> Element { return p.a == 0 ? 0 : (p.ua() - 1) / p.ub() + 1; }, true},
}};

// An op with one operand gets it twice.
struct RealOp {
  std::string_view name;
  std::string_view kind;
  RealRule rule;
};
constexpr auto kRealOps = std::to_array<RealOp>({
    {"arith.addf", "add", [](double a, double b) { return a + b; }},
    {"arith.subf", "", [](double a, double b) { return a - b; }},
    {"arith.mulf", "mul", [](double a, double b) { return a * b; }},
    {"arith.divf", "", [](double a, double b) { return a / b; }},
    {"arith.remf", "", [](double a, double b) { return std::fmod(a, b); }},
    {"arith.minimumf", "minimumf", [](double a, double b) { return extreme(a, b, true); }},
    {"arith.maximumf", "maximumf", [](double a, double b) { return extreme(a, b, false); }},
    {"arith.minnumf", "minnumf", [](double a, double b) { return std::fmin(a, b); }},
    {"arith.maxnumf", "maxnumf", [](double a, double b) { return std::fmax(a, b); }},
    {"arith.negf", "", [](double a, double) { return -a; }},
    {"arith.extf", "", [](double a, double) { return a; }},
    {"math.absf", "", [](double a, double) { return std::abs(a); }},
    {"math.sqrt", "", [](double a, double) { return std::sqrt(a); }},
    {"math.floor", "", [](double a, double) { return std::floor(a); }},
    {"math.ceil", "", [](double a, double) { return std::ceil(a); }},
});

// Calls rule(first, last, operand type, result type) on the op's first and last operands, where both are known.
template <class Rule>
OpTable::Evaluate elementwise(Rule rule) {
  return [rule](const Lane& lane) {
    const Scalar from = lane.op.operands.front().type->element;
    const Value& left = lane[0];
    const Value& right = lane[lane.op.operands.back()];
    return build_value(lane.type(), [&](std::int64_t index) -> Element {
      const Element a = get_element(left, from, index);
      const Element b = get_element(right, from, index);
      return a && b ? rule(Pair{*a, *b, from.bits}, from, lane) : std::nullopt;
    });
  };
}

Element apply_real(RealRule rule, Pair pair, Scalar from, Scalar to) {
  const auto a = to_real(from, pair.a);
  return a ? from_real(to, rule(*a, *to_real(from, pair.b))) : std::nullopt;
}

// The predicates are eq and ne, then lt, le, gt and ge for signed integers, and the same for unsigned ones.
bool compare_integers(std::int64_t predicate, Pair p) {
  if (predicate < 2) return (p.a == p.b) == (predicate == 0);
  const std::strong_ordering order = predicate < 6 ? p.a <=> p.b : p.ua() <=> p.ub();
  return std::array{std::is_lt(order), std::is_lteq(order), std::is_gt(order),
                    std::is_gteq(order)}[(predicate - 2) % 4];
}

Element compare_indices(Pair pair, Scalar, const Lane& lane) {
  constexpr auto kPredicates =
      std::to_array<std::string_view>({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"});
  return compare_integers(static_cast<std::int64_t>(*find_name(kPredicates, enumerator(lane.op, "pred"))), pair);
}

// The predicates are false, six ordered comparisons, "ordered", the six unordered ones, "unordered" and true.
Element compare_reals(Pair pair, Scalar from, const Lane& lane) {
  const auto a = to_real(from, pair.a);
  const auto b = to_real(from, pair.b);
  if (!a) return std::nullopt;
  const std::int64_t predicate = lane.op.integer("predicate");
  if (std::isunordered(*a, *b)) return predicate >= 8;
  const bool equal = *a == *b;
  const bool less = *a < *b;
  const std::array answers{false, equal, !equal && !less, !less, less, less || equal, !equal, true};
  return predicate < 8 ? answers[predicate] : predicate == 15 || (predicate < 14 && answers[predicate - 7]);
}

Element narrow_real(Pair pair, Scalar from, const Lane& lane) {
  if (lane.op.integer("roundingmode") != 0) not_modelled("arith.truncf is modelled only with to_nearest_even");
  return apply_real([](double a, double) { return a; }, pair, from, lane.type().element);
}

Element real_to_integer(Pair pair, Scalar from, const Lane& lane) {
  const auto real = to_real(from, pair.a);
  const bool is_signed = lane.op.name == "arith.fptosi";
  const double limit = std::ldexp(1, lane.type().element.bits - (is_signed ? 1 : 0));
  if (!real || std::isnan(*real) || std::trunc(*real) < (is_signed ? -limit : 0) || *real >= limit)
    return std::nullopt;  // poison
  return is_signed ? static_cast<Signed>(*real) : static_cast<Signed>(static_cast<Unsigned>(std::abs(*real)));
}

Value constant(const Lane& lane) {
  const Attribute& value = lane.op.attribute("value");
  const Type& type = lane.type();
  if (type.kind == Type::Kind::kScalar) {
    return build_value(type, [&](std::int64_t) {
      return value.integers.empty() ? from_real(type.element, value.real) : value.integers.front();
    });
  }
  if (type.kind != Type::Kind::kVector || value.elements.empty())
    not_modelled("a constant of " + type.text + " in this form is not modelled");
  ByteBlock block(bytes_of(type));
  for (Bytes at = 0; at < block.size(); at += std::ssize(value.elements))
    std::memcpy(block.data() + at, value.elements.data(), value.elements.size());
  return value_of(std::move(block));
}

Value select(const Lane& lane) {
  const Type& condition = *lane.op.operands.front().type;
  if (condition.kind == Type::Kind::kScalar) {
    return lane[0].scalar ? lane[*lane[0].scalar != 0 ? 1 : 2] : unknown_value(lane.type());
  }
  return build_value(lane.type(), [&](std::int64_t index) {
    const Element first = get_element(lane[0], condition.element, index);
    return first ? get_element(lane[*first != 0 ? 1 : 2], lane.type().element, index) : std::nullopt;
  });
}

Value fused_multiply_add(const Lane& lane) {
  const Scalar scalar = lane.type().element;
  return build_value(lane.type(), [&](std::int64_t index) -> Element {
    std::array<double, 3> terms{};
    for (std::size_t term = 0; term < terms.size(); ++term) {
      const Element element = get_element(lane[term], scalar, index);
      if (!element || !to_real(scalar, *element)) return std::nullopt;
      terms[term] = *to_real(scalar, *element);
    }
    if (scalar.kind != Scalar::Kind::kF32) return from_real(scalar, std::fma(terms[0], terms[1], terms[2]));
    return from_real(
        scalar, std::fma(static_cast<float>(terms[0]), static_cast<float>(terms[1]), static_cast<float>(terms[2])));
  });
}

Signed affine_step(AffineTerm::Kind kind, Pair p) {
  if (kind == AffineTerm::Kind::kAdd) return advance(p.a, p.b, 1);
  if (kind == AffineTerm::Kind::kMultiply) return advance(0, p.a, p.b);
  check_divisor(p.b);
  if (kind == AffineTerm::Kind::kModulo) return advance(p.a, floor_quotient(p), advance(0, p.b, -1));
  return kind == AffineTerm::Kind::kFloorDivide ? floor_quotient(p) : ceil_quotient(p);
}

Value affine(const Lane& lane) {
  Indices stack;
  for (const auto& expression : lane.op.attribute("map").affine) {
    for (const AffineTerm& term : expression) {
      if (term.kind == AffineTerm::Kind::kConstant || term.kind == AffineTerm::Kind::kOperand) {
        stack.push_back(term.kind == AffineTerm::Kind::kConstant ? term.value : lane.integer(term.value));
        continue;
      }
      const Signed right = stack.back();
      stack.pop_back();
      stack.back() = affine_step(term.kind, {stack.back(), right, 64});
    }
  }
  return {lane.op.name == "affine.max" ? std::ranges::max(stack) : std::ranges::min(stack)};
}

void add_conversions(OpTable& table) {
  table.free({"arith.extsi", "arith.trunci", "arith.index_cast", "arith.bitcast", "index.casts"},
             elementwise([](Pair p, Scalar, const Lane&) -> Element { return p.a; }));
  table.free({"arith.extui", "arith.index_castui", "index.castu"},
             elementwise([](Pair p, Scalar, const Lane&) -> Element { return p.ua(); }));
  table.compute({"arith.sitofp"}, elementwise([](Pair p, Scalar, const Lane& lane) {
                  return from_real(lane.type().element, static_cast<double>(p.a));
                }));
  table.compute({"arith.uitofp"}, elementwise([](Pair p, Scalar, const Lane& lane) {
                  return from_real(lane.type().element, static_cast<double>(p.ua()));
                }));
  table.compute({"arith.truncf"}, elementwise(narrow_real));
  table.compute({"arith.fptosi", "arith.fptoui"}, elementwise(real_to_integer));
}

}  // namespace

Element combine(std::string_view kind, Scalar scalar, Element left, Element right) {
  if (!left || !right) return std::nullopt;
  const Pair pair{*left, *right, scalar.bits};
  if (scalar.is_float())
    return apply_real(std::ranges::find(kRealOps, kind, &RealOp::kind)->rule, pair, scalar, scalar);
  return sign_extend(*std::ranges::find(kIntegerOps, kind, &IntegerOp::kind)->rule(pair), scalar.bits);
}

void add_arith_ops(OpTable& table) {
  for (const IntegerOp& op : kIntegerOps) {
    const auto rule = [&op](Pair pair, Scalar, const Lane&) {
      if (op.divides) check_divisor(pair.b);
      return op.rule(pair);
    };
    table.add({op.arith, op.index}, {.evaluate = elementwise(rule),
                                     .cost = op.divides ? Semantics::Cost::kDivision : Semantics::Cost::kOperator});
  }
  for (const RealOp& op : kRealOps) {
    table.compute({op.name}, elementwise([&op](Pair pair, Scalar from, const Lane& lane) {
                    return apply_real(op.rule, pair, from, lane.type().element);
                  }));
  }
  add_conversions(table);
  table.free({"arith.constant", "index.constant", "index.bool.constant", "llvm.mlir.constant"}, constant);
  table.compute({"arith.cmpi"}, elementwise([](Pair pair, Scalar, const Lane& lane) -> Element {
                  return compare_integers(lane.op.integer("predicate"), pair);
                }));
  table.compute({"index.cmp"}, elementwise(compare_indices));
  table.compute({"arith.cmpf"}, elementwise(compare_reals));
  table.compute({"arith.select"}, select);
  table.compute({"math.fma", "vector.fma"}, fused_multiply_add);
  table.compute({"affine.apply", "affine.min", "affine.max"}, affine);
  // Each device approximates these in its own way.
  table.compute({"math.exp", "math.exp2", "math.log", "math.log2", "math.rsqrt", "math.tanh", "math.erf", "math.sin",
                 "math.cos", "math.powf", "nvgpu.rcp"},
                [](const Lane& lane) { return unknown_value(lane.type()); });
  table.free({"ub.poison", "llvm.mlir.poison", "llvm.mlir.undef"},
             [](const Lane& lane) { return unknown_value(lane.type()); });
}

}  // namespace tmasim::mlir
