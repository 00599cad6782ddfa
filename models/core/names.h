// Enumerations that users spell out. Each has a `names(Enum)` overload that lists its values in order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tmasim {

using Names = std::span<const std::string_view>;

// Ignores case: people write `BF16` and `128b`.
std::optional<std::size_t> find_name(Names known, std::string_view word);

// "did you mean 'x'?" if a known name is close to `word`, else a list of the known ones.
std::string suggest_name(Names known, std::string_view word);

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names(Enum{})[static_cast<std::size_t>(value)];
}

template <class Enum>
std::optional<Enum> parse_name(std::string_view word) {
  const auto index = find_name(names(Enum{}), word);
  return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
}

}  // namespace tmasim
