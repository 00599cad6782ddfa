#include "sim/mlir/module_text.h"

#include <algorithm>
#include <fmt/core.h>
#include <optional>
#include <utility>

namespace tmasim::mlir {
namespace {

constexpr std::size_t kDeepestNesting = 256;
constexpr int kMostOperators = 2048;
constexpr std::size_t kMostModules = 4096;

bool is_any_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

// Whether an affine expression's operator starts at `at`. A minus may also be a list's negative number.
bool is_operator(const std::string& text, std::size_t at) {
  const auto is = [&](std::string_view word) { return text.compare(at, word.size(), word) == 0; };
  return text[at] == '-' ? !is("->") : is_any_of(text[at], "+*") || is("mod ") || is("floordiv") || is("ceildiv");
}

void blank(std::string& text, std::size_t begin, std::size_t end) {
  std::replace_if(
      text.begin() + begin, text.begin() + end, [](char letter) { return letter != '\n'; }, ' ');
}

// The end of the string or comment that starts at `at`, or else the next character.
std::size_t skip_token(const std::string& text, std::size_t at) {
  if (text.compare(at, 2, "//") == 0) return std::min(text.find('\n', at), text.size());
  if (text[at] != '"') return at + 1;
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) at += text[at] == '\\' ? 1 : 0;
  return std::min(at + 1, text.size());
}

// Where a location's text starts, if one opens at `at`: at `loc`, or at the alias that it defines.
std::optional<std::size_t> location_start(const std::string& text, std::size_t at) {
  if (at < 4 || text.compare(at - 4, 5, " loc(") != 0) return std::nullopt;
  if (at < 5 || text[at - 5] != '=') return at - 3;
  const std::size_t line = text.rfind('\n', at) + 1;
  return text[line] == '#' ? std::optional(line) : std::nullopt;
}

}  // namespace

void check_recursion(const SourceFile& file) {
  const std::string& text = file.text();
  std::vector<int> operators{0};  // for each open bracket, so far in the expression around it
  for (std::size_t at = 0; at < text.size(); at = skip_token(text, at)) {
    const bool compares = text[at + 1] == '=' || (text[at] == '>' && at > 0 && text[at - 1] == '-');
    if (is_any_of(text[at], "([{") || (text[at] == '<' && !compares)) {
      operators.push_back(operators.size() > 1 ? operators.back() : 0);
    } else if (is_any_of(text[at], ")]}") || (text[at] == '>' && !compares)) {
      if (operators.size() > 1) operators.pop_back();
    } else if (is_any_of(text[at], ",:=")) {
      operators.back() = 0;
    } else if (is_operator(text, at) && ++operators.back() > kMostOperators) {
      throw InputError(file.place_of(at), fmt::format("the expression has more than {} operators", kMostOperators));
    }
    if (operators.size() > kDeepestNesting + 1)
      throw InputError(file.place_of(at), fmt::format("brackets nest more than {} deep", kDeepestNesting));
  }
}

std::vector<LineRange> split_modules(const SourceFile& file) {
  std::vector<LineRange> parts(1);
  for (int line = 1; line <= file.line_count(); ++line) {
    if (file.line(line).starts_with("// -----")) parts.push_back({line});
    if (parts.size() > kMostModules)
      throw InputError({file.name(), line, 1}, fmt::format("the file has more than {} parts", kMostModules));
    parts.back().last = line;
  }
  return parts;
}

std::string module_text(const SourceFile& file, LineRange lines) {
  std::string text(lines.first - 1, '\n');
  for (int line = lines.first; line <= lines.last; ++line) (text += file.line(line)) += '\n';
  return text;
}

std::string without_locations(std::string text) {
  int depth = 0;  // within the location being skipped
  std::optional<std::size_t> location;
  for (std::size_t at = 0; at < text.size(); at = skip_token(text, at)) {
    if (text[at] == '(' && !location) location = location_start(text, at);
    if (!location) continue;
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) blank(text, *std::exchange(location, std::nullopt), at + 1);
  }
  return text;
}

}  // namespace tmasim::mlir
