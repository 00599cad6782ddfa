// cvt, and the comparisons: the instructions whose operands may be of any type.
#include <algorithm>

#include "sim/ptx/float_formats.h"

namespace tmasim::ptx {
namespace {

Word largest(Type type) { return low_bits(type.bits - (type.is_signed() ? 1 : 0)); }
Word least(Type type) { return type.is_signed() ? ~largest(type) : 0; }

Word integer_to_integer(const Variant& v, Word a) { return v.type.extend(v.from.extend(a)); }

Word clamped_integer(const Variant& v, Word a) {
  const Word value = v.from.extend(a);
  if (!v.from.is_signed() || value >> 63 == 0) return std::min(value, largest(v.type));
  return v.type.is_signed() ? std::max(value, least(v.type)) : 0;
}

// cvt.pack: two clamped values, below what is left of c.
Word clamped_pair(const Variant& v, Word a, Word b, Word c) {
  const auto narrow = [&](Word word) { return v.type.truncate(clamped_integer(v, word)); };
  return (c << v.type.bits | narrow(a)) << v.type.bits | narrow(b);
}
Word clamped_halves(const Variant& v, Word a, Word b) { return clamped_pair(v, a, b, 0); }

Word integer_to_float(const Variant& v, Word a) {
  const Word value = v.from.extend(a);
  const auto convert = [&](auto integer) {
    return encode(v, v.type == kF32 ? static_cast<float>(integer) : static_cast<double>(integer));
  };
  return v.from.is_signed() ? convert(static_cast<std::int64_t>(value)) : convert(value);
}

Word float_to_integer(const Variant& v, Word a) {
  const double value = std::nearbyint(decode(v.from, a, v.flush));
  if (std::isnan(value)) return v.from == kF64 || v.type.bits == 64 ? v.type.extend(Word{1} << (v.type.bits - 1)) : 0;
  if (value >= static_cast<double>(largest(v.type))) return largest(v.type);
  if (value <= static_cast<double>(static_cast<std::int64_t>(least(v.type)))) return least(v.type);
  return value < 0 ? static_cast<std::int64_t>(value) : static_cast<Word>(value);
}

enum Adjustment : std::uint8_t { kNone, kToIntegral, kTiesAway };

// Most conversions make every NaN the same, but these keep its leading bits.
std::optional<Word> kept_nan(const Variant& v, Word a) {
  constexpr Word kTf32Bits = 0xFFFFE000;
  if (v.mode == kTiesAway) return a & kTf32Bits;
  if (v.from.format == Format::kBfloat && v.type == kF32) return a << 16;
  if (v.from != kF64 || v.type == kF64 || v.type.format != Format::kIeee || v.saturate) return std::nullopt;
  const int fraction_bits = v.type == kF32 ? 23 : 10;
  const Word quiet_nan = low_bits(v.type.bits - 1) & ~low_bits(fraction_bits - 1);
  return a >> 63 << (v.type.bits - 1) | quiet_nan | (a & low_bits(52)) >> (52 - fraction_bits);
}

// Here .ftz concerns f32 alone.
Word float_to_float(const Variant& v, Word a) {
  double value = decode(v.from, a, v.flush && v.from == kF32);
  if (const auto nan = std::isnan(value) ? kept_nan(v, a) : std::nullopt) return *nan;
  if (v.mode == kToIntegral) value = std::nearbyint(value);
  if (v.mode == kTiesAway && std::isfinite(value) && value != 0) value = std::nextafter(value, 2 * value);
  Variant result = v;
  result.flush = v.flush && v.type == kF32;
  return encode(result, value);
}
Word two_to_pair(const Variant& v, Word high, Word low) {
  return float_to_float(v, high) << v.type.bits | float_to_float(v, low);
}
Word pair_to_pair(const Variant& v, Word a) { return two_to_pair(v, a >> v.from.bits, a); }

// A comparison's `mode` is the set of these outcomes for which it holds.
enum Outcome : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

template <class Number>
Word holds(const Variant& v, Number a, Number b) {
  const int outcome = (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
  return ((outcome == 0 ? kUnordered : outcome) & v.mode) != 0 ? 1 : 0;
}
Word compare_integers(const Variant& v, Word a, Word b) {
  const Word bias = v.type.is_signed() ? Word{1} << 63 : 0;
  return holds(v, v.type.extend(a) ^ bias, v.type.extend(b) ^ bias);
}
Word compare_floats(const Variant& v, Word a, Word b) {
  const auto compare = [&](int shift) {
    return holds(v, decode(v.type, a >> shift, v.flush), decode(v.type, b >> shift, v.flush));
  };
  return v.type.count == 1 ? compare(0) : compare(0) | compare(16) << 1;
}

constexpr op::Compute kSlowConversion = on_pipe(Pipe::kConvert, 1, 4);

}  // namespace

Arithmetic conversion(Modifiers& modifiers) {
  Variant v = take_float_modifiers(modifiers, modifiers.require_type());
  v.from = modifiers.require_type();
  if (modifiers.take("pack")) {
    if (v.type.bits > 16) modifiers.refuse("it packs values of at most 16 bits");
    return modifiers.take("b32") ? arithmetic<clamped_pair>(v, kSimple) : arithmetic<clamped_halves>(v, kSimple);
  }
  if (const auto integral = modifiers.take_one_of({"rni", "rzi", "rmi", "rpi"})) {
    v.rounding = kRoundings[*integral];
    v.mode = kToIntegral;
  }
  if (modifiers.take("rna")) v.mode = kTiesAway;
  if (!v.from.is_float() && !v.type.is_float()) {
    if (v.saturate) return arithmetic<clamped_integer>(v, kSimple);
    return arithmetic<integer_to_integer>(v, v.from.is_signed() && v.type.bits > v.from.bits ? kSimple : kFree);
  }
  if (!v.from.is_float())
    return arithmetic<integer_to_float>(v, v.from.bits == 32 && v.type == kF32 ? kSimple : kSlowConversion);
  if (!v.type.is_float()) return arithmetic<float_to_integer>(v, kSlowConversion);
  if (v.type.count == 2)
    return v.from.count == 2 ? arithmetic<pair_to_pair>(v, kSimple) : arithmetic<two_to_pair>(v, kSimple);
  return arithmetic<float_to_float>(
      v, v.mode == kToIntegral || v.type == kF64 || v.from == kF64 ? kSlowConversion : kSimple);
}

Arithmetic comparison(Modifiers& modifiers, Type type) {
  Variant v{.type = type, .flush = modifiers.take("ftz")};
  if (const auto unsigned_test = modifiers.take_one_of({"lo", "ls", "hi", "hs"})) {
    v.mode = std::array<int, 4>{kLess, kLess | kEqual, kGreater, kGreater | kEqual}[*unsigned_test];
  } else {
    // In the order of their sets of outcomes.
    v.mode = 1 + modifiers.require_one_of(
                     {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  }
  return type.is_float() ? arithmetic<compare_floats>(v, kSimple) : arithmetic<compare_integers>(v, kSimple);
}

}  // namespace tmasim::ptx
