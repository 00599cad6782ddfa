#include "models/core/names.h"

#include <cctype>
#include <fmt/format.h>
#include <numeric>

namespace tmasim {
namespace {

bool same_letter(char left, char right) {
  return std::tolower(static_cast<unsigned char>(left)) == std::tolower(static_cast<unsigned char>(right));
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column <= to.size(); ++column) {
      const std::size_t replaced = diagonal + (same_letter(letter, to[column - 1]) ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::size_t> find_name(Names known, std::string_view word) {
  for (std::size_t index = 0; index < known.size(); ++index) {
    if (std::ranges::equal(known[index], word, same_letter)) return index;
  }
  return std::nullopt;
}

std::string suggest_name(Names known, std::string_view word) {
  constexpr std::size_t kMostListed = 16;
  constexpr std::size_t kLongestCompared = 100;
  if (known.empty()) return "there are none here";
  word = word.substr(0, kLongestCompared);
  const auto nearest = *std::ranges::min_element(known, {}, [&](auto name) { return edit_distance(word, name); });
  const bool close = edit_distance(word, nearest) <= std::max<std::size_t>(2, word.size() / 3);
  if (close || known.size() > kMostListed) return fmt::format("did you mean '{}'?", nearest);
  return fmt::format("expected one of: {}", fmt::join(known, ", "));
}

}  // namespace tmasim
