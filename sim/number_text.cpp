#include "sim/number_text.h"

#include <array>
#include <charconv>
#include <cmath>

#include "models/core/names.h"

namespace tmasim {

std::optional<std::int64_t> parse_integer(std::string_view text) {
  static constexpr auto kUnits = std::to_array<std::string_view>({"", "KiB", "MiB", "GiB"});
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  std::uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), magnitude, hex ? 16 : 10);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const auto unit = find_name(kUnits, text);
  if (!unit) return std::nullopt;
  if (hex && !negative && *unit == 0) return static_cast<std::int64_t>(magnitude);
  std::int64_t value = 0;
  if (__builtin_mul_overflow(magnitude, std::int64_t{negative ? -1 : 1} << (10 * *unit), &value)) return std::nullopt;
  return value;
}

std::optional<double> parse_number(std::string_view text) {
  if (const auto whole = parse_integer(text)) return static_cast<double>(*whole);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace tmasim
