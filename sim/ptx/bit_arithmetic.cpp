#include <algorithm>

#include "sim/ptx/arithmetic.h"

namespace tmasim::ptx {
namespace {

Word both(const Variant&, Word a, Word b) { return a & b; }
Word either(const Variant&, Word a, Word b) { return a | b; }
Word differing(const Variant&, Word a, Word b) { return a ^ b; }
Word complement(const Variant&, Word a) { return ~a; }
Word is_zero(const Variant& v, Word a) { return v.type.truncate(a) == 0 ? 1 : 0; }
Word choice(const Variant&, Word a, Word b, Word c) { return (c & 1) != 0 ? a : b; }

Word truth_table(const Variant&, Word a, Word b, Word c, Word table) {
  Word result = 0;
  for_each_bit(table & 0xFF, [&](int row) {
    result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  });
  return result;
}

Word left_shift(const Variant&, Word a, Word b) { return kU32.truncate(b) >= 64 ? 0 : a << (b & 63); }
Word right_shift(const Variant& v, Word a, Word b) {
  const Word amount = kU32.truncate(b);
  if (v.type.is_signed()) return static_cast<std::int64_t>(v.type.extend(a)) >> std::min<Word>(amount, 63);
  return amount >= 64 ? 0 : v.type.truncate(a) >> amount;
}

// `mode` is 1 for .clamp and 0 for .wrap.
Word amount_of(const Variant& v, Word word) {
  return v.mode != 0 ? std::min<Word>(kU32.truncate(word), 32) : word & 31;
}
Word joined(Word low, Word high) { return high << 32 | kU32.truncate(low); }
Word funnel_left(const Variant& v, Word a, Word b, Word c) { return joined(a, b) << amount_of(v, c) >> 32; }
Word funnel_right(const Variant& v, Word a, Word b, Word c) { return joined(a, b) >> amount_of(v, c); }
Word bit_mask(const Variant& v, Word a, Word b) { return low_bits(amount_of(v, b)) << amount_of(v, a); }
Word extension(const Variant& v, Word a, Word b) {
  const auto width = static_cast<std::uint8_t>(amount_of(v, b));
  return width == 0 ? 0 : Type{v.type.format, width}.extend(a);
}

Word population(const Variant& v, Word a) { return std::popcount(v.type.truncate(a)); }
Word leading_zeros(const Variant& v, Word a) { return v.type.bits - std::bit_width(v.type.truncate(a)); }
// `mode` is 1 for .shiftamt.
Word highest_bit(const Variant& v, Word a) {
  const Word value = v.type.extend(a);
  const Word width = std::bit_width(v.type.is_signed() && value >> 63 != 0 ? ~value : value);
  return v.mode != 0 && width != 0 ? v.type.bits - width : width - 1;
}
// The place of the `offset`th set bit, counting up from `base`, or down if it is negative; all ones if there is none.
Word nth_set_bit(const Variant&, Word mask, Word base, Word offset) {
  const auto wanted = static_cast<std::int64_t>(kS32.extend(offset));
  std::int64_t left = std::max<std::int64_t>(std::abs(wanted), 1);
  for (Word place = kU32.truncate(base); place < 32; place += wanted < 0 ? ~Word{0} : 1) {
    if ((mask >> place & 1) != 0 && --left == 0) return place;
    if (wanted == 0) break;
  }
  return ~Word{0};
}
Word reversal(const Variant& v, Word a) {
  Word result = 0;
  for (int bit = 0; bit < v.type.bits; ++bit) result = result << 1 | (a >> bit & 1);
  return result;
}

Word extraction(const Variant& v, Word a, Word position, Word length) {
  const auto width = static_cast<std::uint8_t>(std::min<Word>(length & 0xFF, 64));
  return width == 0 ? 0 : Type{v.type.format, width}.extend(right_shift(v, a, position & 0xFF));
}
Word insertion(const Variant& v, Word field, Word into, Word position, Word length) {
  const Word mask = left_shift(v, low_bits(length & 0xFF), position & 0xFF);
  return (into & ~mask) | (left_shift(v, field, position & 0xFF) & mask);
}

Word permutation(const Variant&, Word a, Word b, Word selectors) {
  Word result = 0;
  for (int place = 0; place < 4; ++place, selectors >>= 4) {
    const Word byte = joined(a, b) >> (selectors & 7) * 8 & 0xFF;
    result |= ((selectors & 8) != 0 ? (byte >> 7) * 0xFF : byte) << place * 8;
  }
  return result;
}
Word fixed_permutation(const Variant& v, Word a, Word b, Word c) {
  constexpr std::array<std::array<std::uint16_t, 4>, 6> kSelectors{{{0x3210, 0x4321, 0x5432, 0x6543},
                                                                    {0x5670, 0x6701, 0x7012, 0x0123},
                                                                    {0x0000, 0x1111, 0x2222, 0x3333},
                                                                    {0x3210, 0x3211, 0x3222, 0x3333},
                                                                    {0x0000, 0x1110, 0x2210, 0x3210},
                                                                    {0x1010, 0x3232, 0x1010, 0x3232}}};
  return permutation(v, a, b, kSelectors[v.mode][c & 3]);
}

Word packing(const Variant& v, Word a, Word b, Word c, Word d) {
  const auto placed = [&](Word element, Word index) {
    return left_shift(v, v.type.truncate(element), index * v.type.bits);
  };
  return placed(a, 0) | placed(b, 1) | placed(c, 2) | placed(d, 3);
}

// The assembler merges about every other logic instruction or shift into a three-input neighbour.
constexpr op::Compute kMergeable = on_pipe(Pipe::kInteger, 0.7F, 0.7F);
constexpr op::Compute kBitCount = on_pipe(Pipe::kConvert, 1, 4);

}  // namespace

std::optional<Arithmetic> bit_instruction(Modifiers& modifiers) {
  const std::string_view name = modifiers.name();
  const auto typed = [&](int mode = 0) { return Variant{.type = modifiers.require_type(), .mode = mode}; };
  const auto clamped = [&] { return typed(modifiers.require_one_of({"wrap", "clamp"})); };
  if (name == "and") return arithmetic<both>(typed(), kMergeable);
  if (name == "or") return arithmetic<either>(typed(), kMergeable);
  if (name == "xor") return arithmetic<differing>(typed(), kMergeable);
  if (name == "not") return arithmetic<complement>(typed(), kMergeable);
  if (name == "cnot") return arithmetic<is_zero>(typed(), kSimple);
  if (name == "lop3") return arithmetic<truth_table>(typed(), kSimple);
  if (name == "selp") return arithmetic<choice>(typed(), kSimple);
  if (name == "shl") return arithmetic<left_shift>(typed(), kMergeable);
  if (name == "shr") return arithmetic<right_shift>(typed(), kSimple);
  if (name == "bmsk") return arithmetic<bit_mask>(clamped(), kSimple);
  if (name == "szext") return arithmetic<extension>(clamped(), kSimple);
  if (name == "popc") return arithmetic<population>(typed(), kBitCount);
  if (name == "clz") return arithmetic<leading_zeros>(typed(), kBitCount);
  if (name == "bfind") return arithmetic<highest_bit>(typed(modifiers.take("shiftamt") ? 1 : 0), kBitCount);
  if (name == "fns") return arithmetic<nth_set_bit>(typed(), kBitCount + on_pipe(Pipe::kInteger, 20, 20));
  if (name == "brev") return arithmetic<reversal>(typed(), kBitCount);
  if (name == "bfe") return arithmetic<extraction>(typed(), kSimple + kMergeable);
  if (name == "bfi") return arithmetic<insertion>(typed(), kSimple + kMergeable);
  if (name == "shf") {
    return modifiers.require_one_of({"l", "r"}) == 0 ? arithmetic<funnel_left>(clamped(), kSimple)
                                                     : arithmetic<funnel_right>(clamped(), kSimple);
  }
  if (name != "prmt") return std::nullopt;
  const auto mode = modifiers.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  return mode ? arithmetic<fixed_permutation>(typed(*mode), kSimple) : arithmetic<permutation>(typed(), kSimple);
}

namespace step {
Arithmetic logic(Logic logic) {
  if (logic == Logic::kAnd) return arithmetic<both>({}, kFree);
  return logic == Logic::kOr ? arithmetic<either>({}, kFree) : arithmetic<differing>({}, kFree);
}
Arithmetic select() { return arithmetic<choice>({}, kFree); }
Arithmetic shift_right() { return arithmetic<right_shift>({kU64}, kFree); }
Arithmetic pack(Type element) { return arithmetic<packing>({element}, element.bits < 32 ? kSimple : kFree); }
}  // namespace step

}  // namespace tmasim::ptx
