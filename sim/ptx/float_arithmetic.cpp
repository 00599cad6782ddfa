// Results are computed as doubles and rounded once more, which gives the same bits as rounding once.
// The .approx and .full forms give the correctly rounded value, which lies within their documented error.
#include <functional>

#include "sim/ptx/float_formats.h"

namespace tmasim::ptx {
namespace {

// Of operands that are NaN, an H100 passes on the last. Only doubles keep its bits.
template <class... Operands>
double unless_nan(double result, Operands... operands) {
  constexpr Word kQuiet = Word{1} << 51;
  if (std::isnan(result))
    ((result = std::isnan(operands) ? std::bit_cast<double>(std::bit_cast<Word>(operands) | kQuiet) : result), ...);
  return result;
}

// An inexact sum gets an odd last bit, so that it cannot pass for a tie when it is rounded again.
double sum_rounded_to_odd(double a, double b) {
  const double total = a + b;
  const double from_b = total - a;
  const double error = (a - (total - from_b)) + (b - from_b);
  const bool adjusts = std::isfinite(total) && error != 0 && std::bit_cast<Word>(total) % 2 == 0;
  return adjusts ? std::nextafter(total, error * INFINITY) : total;
}

double sum(const Variant&, double a, double b) { return unless_nan(a + b, a, b); }
double difference(const Variant&, double a, double b) { return unless_nan(a - b, a, b); }
double product(const Variant&, double a, double b) { return unless_nan(a * b, a, b); }
double quotient(const Variant&, double a, double b) { return unless_nan(a / b, b, a); }
double fused(const Variant& v, double a, double b, double c) {
  if (v.type == kF64) return unless_nan(std::fma(a, b, c), a, c, b);
  return v.rounding == FE_TONEAREST ? sum_rounded_to_odd(a * b, c) : a * b + c;
}
double magnitude(const Variant&, double a) { return unless_nan(std::abs(a), a); }
double negation(const Variant&, double a) { return unless_nan(-a, a); }
double reciprocal(const Variant&, double a) { return 1 / a; }
double root(const Variant&, double a) { return std::sqrt(a); }
double reciprocal_root(const Variant&, double a) { return 1 / std::sqrt(a); }
double sine(const Variant&, double a) { return std::sin(a); }
double cosine(const Variant&, double a) { return std::cos(a); }
double logarithm(const Variant&, double a) { return std::log2(a); }
double power_of_two(const Variant&, double a) { return std::exp2(a); }
double hyperbolic_tangent(const Variant&, double a) { return std::tanh(a); }

constexpr int kKeepsNan = 1;
constexpr int kXorsSigns = 2;

template <class Prefer>
double extreme(const Variant& v, double a, double b) {
  if ((v.mode & kKeepsNan) != 0 && std::isunordered(a, b)) return NAN;
  const bool signs_differ = std::signbit(a) != std::signbit(b);
  if ((v.mode & kXorsSigns) != 0)
    return std::copysign(extreme<Prefer>({}, std::abs(a), std::abs(b)), signs_differ ? -1 : 1);
  if (std::isunordered(a, b)) return std::isnan(a) ? b : a;
  // Negative zero is less than positive zero.
  return (signs_differ ? Prefer{}(std::signbit(b), std::signbit(a)) : Prefer{}(a, b)) ? a : b;
}

template <auto kFunction, class... Words>
Word on_elements(const Variant& v, Words... words) {
  const Word low = encode(v, kFunction(v, decode(v.type, words, v.flush)...));
  return v.type.count == 1 ? low : low | encode(v, kFunction(v, decode(v.type, words >> 16, v.flush)...)) << 16;
}

template <auto kFunction>
Arithmetic unary(const Variant& v, const op::Compute& cost) {
  return arithmetic<on_elements<kFunction, Word>>(v, cost);
}
template <auto kFunction>
Arithmetic binary(const Variant& v, const op::Compute& cost) {
  return arithmetic<on_elements<kFunction, Word, Word>>(v, cost);
}

Word with_sign(const Variant& v, Word sign, Word magnitude) {
  const Word rest = low_bits(v.type.bits - 1);
  return (sign & ~rest) | (magnitude & rest);
}

Word property(const Variant& v, Word a) {
  const double value = decode(v.type, a, false);
  const bool subnormal =
      (v.type == kF32 ? std::fpclassify(static_cast<float>(value)) : std::fpclassify(value)) == FP_SUBNORMAL;
  // Zero counts as normal.
  const std::array answers{std::isfinite(value),
                           std::isinf(value),
                           !std::isnan(value),
                           std::isnan(value),
                           std::isfinite(value) && !subnormal,
                           subnormal};
  return answers[v.mode] ? 1 : 0;
}

op::Compute basic(Type type, float count = 1) {
  return type == kF64 ? on_pipe(Pipe::kDouble, count, 2 * count) : on_pipe(Pipe::kFloat, count, count);
}

// One estimate from the special unit; the rounded forms refine it, and most others scale subnormals around it.
op::Compute estimated(Modifiers& modifiers, const Variant& v) {
  if (!modifiers.take_one_of({"approx", "full"})) return kTranscendental + basic(v.type, 7) + kSimple;
  if (v.type.count == 2) return kTranscendental + on_pipe(Pipe::kSpecial, 1, 0) + kSimple;
  return v.flush || v.type.bits == 16 ? kTranscendental : kTranscendental + basic(v.type, 2) + kSimple;
}

std::optional<Arithmetic> special_instruction(Modifiers& modifiers, const Variant& v) {
  const std::string_view name = modifiers.name();
  const op::Compute cost = estimated(modifiers, v);
  if (name == "div") return binary<quotient>(v, cost + basic(v.type));
  if (name == "rcp") return unary<reciprocal>(v, cost);
  if (name == "sqrt") return unary<root>(v, cost);
  if (name == "rsqrt") return unary<reciprocal_root>(v, cost);
  if (name == "sin") return unary<sine>(v, cost);
  if (name == "cos") return unary<cosine>(v, cost);
  if (name == "lg2") return unary<logarithm>(v, cost);
  if (name == "ex2") return unary<power_of_two>(v, cost);
  if (name == "tanh") return unary<hyperbolic_tangent>(v, kTranscendental);
  return std::nullopt;
}

}  // namespace

std::optional<Arithmetic> float_instruction(Modifiers& modifiers) {
  const std::string_view name = modifiers.name();
  Variant v = take_float_modifiers(modifiers, modifiers.require_type());
  if (name == "add") return binary<sum>(v, basic(v.type));
  if (name == "sub") return binary<difference>(v, basic(v.type));
  if (name == "mul") return binary<product>(v, basic(v.type));
  if (name == "fma" || name == "mad") return arithmetic<on_elements<fused, Word, Word, Word>>(v, basic(v.type));
  // These two become modifiers of the instruction that uses them.
  if (name == "abs") return unary<magnitude>(v, kFree);
  if (name == "neg") return unary<negation>(v, kFree);
  if (name == "copysign") return arithmetic<with_sign>(v, kSimple);
  if (name == "testp") {
    v.mode = modifiers.require_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    return arithmetic<property>(v, kSimple);
  }
  if (name != "min" && name != "max") return special_instruction(modifiers, v);
  if (modifiers.take("NaN")) v.mode |= kKeepsNan;
  if (modifiers.take("xorsign") && modifiers.take("abs")) v.mode |= kXorsSigns;
  return name == "min" ? binary<extreme<std::less<>>>(v, kSimple) : binary<extreme<std::greater<>>>(v, kSimple);
}

}  // namespace tmasim::ptx
