// PTX's fundamental types and state spaces.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "models/core/units.h"

namespace tmasim::ptx {

// A register's value in one lane. Bits above an instruction's type are arbitrary: whoever reads a word narrows it.
using Word = std::uint64_t;
using LaneWords = std::array<Word, kLanes>;

constexpr Word low_bits(Word count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }

enum class Format : std::uint8_t { kPredicate, kBits, kUnsigned, kSigned, kIeee, kBfloat, kTf32, kE4m3, kE5m2 };

struct Type {
  Format format = Format::kBits;
  std::uint8_t bits = 32;  // of one element
  std::uint8_t count = 1;  // 2 for packed pairs, such as f16x2

  bool operator==(const Type&) const = default;

  [[nodiscard]] bool is_float() const { return format >= Format::kIeee; }
  [[nodiscard]] bool is_signed() const { return format == Format::kSigned; }
  [[nodiscard]] Bytes bytes() const { return bits * count / 8; }
  [[nodiscard]] Word truncate(Word word) const { return word & (~Word{0} >> (64 - bits)); }
  // One element, widened as its signedness asks.
  [[nodiscard]] Word extend(Word word) const {
    const int spare = 64 - bits;
    return is_signed() ? static_cast<Word>(static_cast<std::int64_t>(word << spare) >> spare) : truncate(word);
  }
};

constexpr Type kPredicate{Format::kPredicate, 1};
constexpr Type kU32{Format::kUnsigned, 32};
constexpr Type kS32{Format::kSigned, 32};
constexpr Type kU64{Format::kUnsigned, 64};
constexpr Type kF32{Format::kIeee, 32};
constexpr Type kF64{Format::kIeee, 64};

// Both take the name without its dot.
std::optional<Type> parse_type(std::string_view name);

enum class StateSpace : std::uint8_t { kGeneric, kRegister, kGlobal, kShared, kLocal, kConstant, kParameter };
std::optional<StateSpace> parse_state_space(std::string_view name);

}  // namespace tmasim::ptx
