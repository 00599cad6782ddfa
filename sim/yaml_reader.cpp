#include "sim/yaml_reader.h"

#include <array>
#include <fmt/core.h>

#include "sim/number_text.h"

namespace tmasim {

void YamlNode::fail(const std::string& cause) const { throw InputError(place, cause); }

void YamlNode::fail_expecting(std::string_view wanted) const {
  constexpr std::array kDescriptions{"nothing", "", "a list", "a map"};
  const std::string found = kind == Kind::kScalar ? "'" + scalar + "'" : kDescriptions[static_cast<std::size_t>(kind)];
  fail(fmt::format("expected {}{}, but found {}", wanted, key.empty() ? "" : " for '" + key + "'", found));
}

const std::string& YamlNode::text() const {
  if (kind != Kind::kScalar) fail_expecting("a single value");
  return scalar;
}

std::int64_t YamlNode::integer() const {
  const auto value = parse_integer(scalar);
  if (!value) fail_expecting("a whole number (sizes may use KiB, MiB or GiB)");
  return *value;
}

std::int64_t YamlNode::integer(std::int64_t least, std::int64_t most) const {
  const std::int64_t value = integer();
  if (value < least || value > most) fail_expecting(fmt::format("a whole number from {} to {}", least, most));
  return value;
}

double YamlNode::number() const {
  const auto value = parse_number(scalar);
  if (!value) fail_expecting("a number");
  return *value;
}

std::size_t YamlNode::choose(Names known) const {
  const auto index = find_name(known, text());
  if (!index) fail(fmt::format("unknown {} '{}'; {}", key.empty() ? "name" : key, scalar, suggest_name(known, scalar)));
  return *index;
}

const std::vector<YamlNode>& YamlNode::items() const {
  if (kind != Kind::kList) fail_expecting("a list");
  return children;
}

const std::vector<YamlNode>& YamlNode::entries() const {
  if (kind != Kind::kMap && kind != Kind::kNull) fail_expecting("a map of keys and values");
  return children;
}

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto entry = std::ranges::find(entries(), name, &YamlNode::key);
  return entry == children.end() ? nullptr : &*entry;
}

const YamlNode& YamlNode::at(std::string_view name) const {
  const YamlNode* entry = find(name);
  if (entry == nullptr) fail(fmt::format("the key '{}' is missing", name));
  return *entry;
}

void YamlNode::allow_only(std::initializer_list<std::string_view> known) const {
  for (const YamlNode& entry : entries()) {
    if (std::ranges::find(known, entry.key) != known.end()) continue;
    throw InputError(entry.key_place, fmt::format("unknown key '{}'; {}", entry.key, suggest_name(known, entry.key)));
  }
}

}  // namespace tmasim
