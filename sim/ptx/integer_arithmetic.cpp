#include <algorithm>
#include <functional>

#include "sim/ptx/arithmetic.h"

namespace tmasim::ptx {
namespace {

using Wide = __int128;

Wide exact(Type type, Word word) {
  return type.is_signed() ? Wide{static_cast<std::int64_t>(type.extend(word))} : Wide{type.truncate(word)};
}

Word clamp_to_s32(Wide value) { return static_cast<Word>(std::clamp<Wide>(value, INT32_MIN, INT32_MAX)); }

Word copy(const Variant&, Word a) { return a; }
Word sum(const Variant&, Word a, Word b) { return a + b; }
Word difference(const Variant&, Word a, Word b) { return a - b; }
Word saturated_sum(const Variant&, Word a, Word b) { return clamp_to_s32(exact(kS32, a) + exact(kS32, b)); }
Word saturated_difference(const Variant&, Word a, Word b) { return clamp_to_s32(exact(kS32, a) - exact(kS32, b)); }
Word negation(const Variant&, Word a) { return 0 - a; }
Word magnitude(const Variant& v, Word a) { return exact(v.type, a) < 0 ? 0 - a : a; }

Word low_product(const Variant&, Word a, Word b) { return a * b; }
Word wide_product(const Variant& v, Word a, Word b) { return v.type.extend(a) * v.type.extend(b); }
Word high_product(const Variant& v, Word a, Word b) {
  using Unsigned = unsigned __int128;
  return static_cast<Word>(static_cast<Unsigned>(exact(v.type, a)) * exact(v.type, b) >> v.type.bits);
}
Word product_24(const Variant& v, Word a, Word b) {
  const Type narrow{v.type.format, 24};
  return narrow.extend(a) * narrow.extend(b) >> v.mode;
}
template <auto kProduct>
Word plus(const Variant& v, Word a, Word b, Word c) {
  return kProduct(v, a, b) + c;
}

// Dividing by zero gives all ones on an H100.
Word quotient(const Variant& v, Word a, Word b) {
  return v.type.truncate(b) == 0 ? ~Word{0} : static_cast<Word>(exact(v.type, a) / exact(v.type, b));
}
Word modulus(const Variant& v, Word a, Word b) {
  return v.type.truncate(b) == 0 ? ~Word{0} : static_cast<Word>(exact(v.type, a) % exact(v.type, b));
}

template <class Prefer>
Word extreme(const Variant& v, Word a, Word b) {
  const Word chosen = Prefer{}(exact(v.type, a), exact(v.type, b)) ? a : b;
  return v.relu && exact(v.type, chosen) < 0 ? 0 : chosen;
}

template <auto kFunction>
Word both_halves(const Variant& v, Word a, Word b) {
  return (kFunction(v, a, b) & 0xFFFF) | kFunction(v, a >> 16, b >> 16) << 16;
}

Word sum_of_distance(const Variant& v, Word a, Word b, Word c) {
  return c + (exact(v.type, a) < exact(v.type, b) ? b - a : a - b);
}

// dp4a and dp2a. `mode` is the first byte of b to use.
Word dot_product(const Variant& v, Word a, Word b, Word c) {
  for (int index = 0; index < 32 / v.type.bits; ++index) {
    c += v.type.extend(a >> index * v.type.bits) * v.from.extend(b >> (index + v.mode) * 8);
  }
  return c;
}

Word carry(const Variant& v, Word a, Word b, Word c) {
  return static_cast<Word>((Wide{v.type.truncate(a)} + v.type.truncate(b) + c) >> v.type.bits);
}
Word difference_with_borrow(const Variant&, Word a, Word b, Word c) { return a - b - c; }
Word borrow(const Variant& v, Word a, Word b, Word c) {
  return Wide{v.type.truncate(a)} < Wide{v.type.truncate(b)} + c ? 1 : 0;
}

// Multiplies use half of the floating-point pipe's lanes.
constexpr op::Compute multiplies(float count) {
  op::Compute cost = on_pipe(Pipe::kFloat, 2 * count, count);
  cost.instructions = count;
  return cost;
}

op::Compute simple(Type type) { return type.bits == 64 ? on_pipe(Pipe::kInteger, 2, 2) : kSimple; }

template <auto kFunction>
Arithmetic elementwise(const Variant& variant, const op::Compute& cost) {
  return variant.type.count == 2 ? arithmetic<both_halves<kFunction>>(variant, cost)
                                 : arithmetic<kFunction>(variant, cost);
}

template <auto kProduct>
Arithmetic multiply(bool adds, const Variant& variant) {
  const op::Compute cost = multiplies(variant.type.bits == 64 ? 3 : 1);
  return adds ? arithmetic<plus<kProduct>>(variant, cost) : arithmetic<kProduct>(variant, cost);
}

Arithmetic multiplication(Modifiers& modifiers, Variant variant) {
  const bool adds = modifiers.name().starts_with("mad");
  if (modifiers.name().ends_with("24")) {
    variant.mode = 16 * modifiers.require_one_of({"lo", "hi"});
    return multiply<product_24>(adds, variant);
  }
  switch (modifiers.require_one_of({"lo", "hi", "wide"})) {
    case 0: return multiply<low_product>(adds, variant);
    case 1: return multiply<high_product>(adds, variant);
    default: return multiply<wide_product>(adds, variant);
  }
}

Arithmetic dot(Modifiers& modifiers, Variant variant) {
  const bool pairs = modifiers.name() == "dp2a";
  variant.type.bits = pairs ? 16 : 8;
  variant.from = {modifiers.require_type().format, 8};
  if (pairs) variant.mode = 2 * modifiers.require_one_of({"lo", "hi"});
  return arithmetic<dot_product>(variant, multiplies(1));
}

// Division is a reciprocal estimate and its refinement.
op::Compute division_cost(Type type) {
  const float scale = type.bits == 64 ? 4 : 1;
  return kTranscendental + on_pipe(Pipe::kConvert, 2, 8) + multiplies(5 * scale) +
         on_pipe(Pipe::kInteger, 10 * scale, 6 * scale);
}

}  // namespace

std::optional<Arithmetic> integer_instruction(Modifiers& modifiers) {
  const std::string_view name = modifiers.name();
  const auto typed = [&] { return Variant{.type = modifiers.require_type()}; };
  if (name == "add" || name == "sub") {
    const Variant v = typed();
    if (modifiers.take("sat"))
      return name == "add" ? arithmetic<saturated_sum>(v, kSimple) : arithmetic<saturated_difference>(v, kSimple);
    return name == "add" ? elementwise<sum>(v, simple(v.type)) : elementwise<difference>(v, simple(v.type));
  }
  if (name == "min" || name == "max") {
    const Variant v{.type = modifiers.require_type(), .relu = modifiers.take("relu")};
    return name == "min" ? elementwise<extreme<std::less<>>>(v, simple(v.type))
                         : elementwise<extreme<std::greater<>>>(v, simple(v.type));
  }
  if (name == "div" || name == "rem") {
    const Variant v = typed();
    return name == "div" ? arithmetic<quotient>(v, division_cost(v.type))
                         : arithmetic<modulus>(v, division_cost(v.type));
  }
  if (name == "mul" || name == "mad" || name == "mul24" || name == "mad24") return multiplication(modifiers, typed());
  if (name == "dp4a" || name == "dp2a") return dot(modifiers, typed());
  if (name == "neg") return arithmetic<negation>(typed(), kSimple);
  if (name == "abs") return arithmetic<magnitude>(typed(), kSimple);
  if (name == "sad") return arithmetic<sum_of_distance>(typed(), kSimple);
  return std::nullopt;
}

namespace step {
Arithmetic move() { return arithmetic<copy>({}, kFree); }
Arithmetic add() { return arithmetic<sum>({}, kFree); }
Arithmetic product(Type type, bool high) {
  return high ? multiply<high_product>(false, {type}) : multiply<low_product>(false, {type});
}
Arithmetic carry_of_sum(Type type) { return arithmetic<carry>({type}, kFree); }
Arithmetic borrow_of_difference(Type type) { return arithmetic<borrow>({type}, kFree); }
Arithmetic sum_with_carry(bool subtracts) {
  return subtracts ? arithmetic<difference_with_borrow>({}, kSimple) : arithmetic<plus<sum>>({}, kSimple);
}
}  // namespace step

}  // namespace tmasim::ptx
