#include "sim/check/silenced_lines.h"

#include <fmt/core.h>

#include "sim/check/rule_catalog.h"

namespace tmasim {
namespace {

constexpr std::string_view kMarker = "tmasim:";

// Removes `word`, and the blanks before it, from the front of `text`, if it is there.
bool consume(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

const Rule& rule_named(std::string_view name, const Place& place) {
  if (name.empty()) throw InputError(place, "'tmasim: ignore' needs the name of a rule, as shown in a finding");
  std::vector<std::string_view> known;
  for (const Rule* rule : all_rules()) known.push_back(rule->name);
  const auto index = find_name(known, name);
  if (!index) throw InputError(place, fmt::format("there is no rule '{}'; {}", name, suggest_name(known, name)));
  const Rule& rule = *all_rules()[*index];
  if (!can_be_silenced(rule)) {
    throw InputError(place, fmt::format("'{}' cannot be ignored: the run cannot go on past it", rule.name));
  }
  return rule;
}

}  // namespace

SilencedLines::SilencedLines(const SourceMap& sources) {
  for (std::uint32_t index = 0; index < sources.files.size(); ++index) {
    const SourceFile& file = sources.files[index];
    for (auto at = file.text().find(kMarker); at != std::string::npos; at = file.text().find(kMarker, at + 1)) {
      read_comment(index, file, at);
    }
  }
}

void SilencedLines::read_comment(std::uint32_t file_index, const SourceFile& file, std::size_t offset) {
  Place place = file.place_of(offset);
  const std::string_view line = file.line(place.line);
  const std::string_view before = line.substr(0, place.column - 1);
  if (before.size() == line.size()) return;
  if (before.find('#') == std::string_view::npos && before.find("//") == std::string_view::npos) return;
  std::string_view rest = line.substr(before.size() + kMarker.size());
  if (!consume(rest, "ignore")) return;
  do {
    consume(rest, "");
    place.column = static_cast<int>(line.size() - rest.size()) + 1;
    const std::string_view name = rest.substr(0, rest.find_first_of(" \t,;:("));
    entries_.emplace(file_index, place.line, &rule_named(name, place));
    rest.remove_prefix(name.size());
  } while (consume(rest, ","));
}

}  // namespace tmasim
