#include "sim/yaml_reader.h"

#include <fmt/core.h>
#include <unordered_map>
#include <yaml-cpp/yaml.h>

#include "sim/number_text.h"

namespace tmasim {
namespace {

// Aliases can make a short file describe an endless or enormous tree.
constexpr int kDeepestNesting = 64;
constexpr int kMostNodes = 1'000'000;

struct Converter {
  const std::string& file_name;
  int nodes = 0;

  [[nodiscard]] Place place_of(const YAML::Mark& mark) const { return {file_name, mark.line + 1, mark.column + 1}; }

  YamlNode convert(const YAML::Node& source, int depth) {
    YamlNode node;
    node.place = place_of(source.Mark());
    if (depth > kDeepestNesting) node.fail(fmt::format("values are nested more than {} deep", kDeepestNesting));
    if (++nodes > kMostNodes) node.fail(fmt::format("the file holds more than {} values", kMostNodes));
    if (source.IsScalar()) {
      node.kind = YamlNode::Kind::kScalar;
      node.scalar = source.Scalar();
    } else if (source.IsSequence()) {
      node.kind = YamlNode::Kind::kList;
      for (const auto& item : source) node.children.push_back(convert(item, depth + 1));
    } else if (source.IsMap()) {
      node.kind = YamlNode::Kind::kMap;
      std::unordered_map<std::string, int> lines;
      for (const auto& entry : source) {
        const YamlNode key = convert(entry.first, depth + 1);
        if (const auto [first, fresh] = lines.try_emplace(key.text(), key.place.line); !fresh) {
          key.fail(fmt::format("duplicate key '{}'; it is already set on line {}", key.scalar, first->second));
        }
        YamlNode& child = node.children.emplace_back(convert(entry.second, depth + 1));
        child.key = key.scalar;
        child.key_place = key.place;
        if (child.kind == YamlNode::Kind::kNull) child.place = key.place;
      }
    }
    return node;
  }
};

}  // namespace

YamlNode YamlNode::parse(const std::string& text, const std::string& file_name) {
  Converter converter{file_name};
  try {
    const auto documents = YAML::LoadAll(text);
    if (documents.size() > 1 && !documents[1].IsNull()) {
      throw InputError(converter.place_of(documents[1].Mark()), "a second YAML document starts here; only one is read");
    }
    return converter.convert(documents.empty() ? YAML::Node() : documents[0], 0);
  } catch (const YAML::Exception& error) {
    throw InputError(converter.place_of(error.mark), "not valid YAML: " + error.msg);
  }
}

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
