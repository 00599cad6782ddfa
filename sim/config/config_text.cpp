#include <fmt/format.h>
#include <map>
#include <yaml-cpp/emitter.h>

#include "sim/config/config.h"

namespace tmasim {
namespace {

struct ValueText {
  std::string operator()(const std::string* text) const {
    YAML::Emitter quoted;
    quoted << *text;
    return quoted.c_str();
  }
  template <class Item>
  std::string operator()(const std::vector<Item>* items) const {
    return fmt::format("[{}]", fmt::join(*items, ", "));
  }
  template <class Number>
  std::string operator()(const Number* number) const {
    return fmt::format("{}", *number);
  }
};

// A section may be declared in several pieces, but YAML allows it only once.
std::vector<Parameter> grouped_by_section(const std::vector<Parameter>& declared) {
  std::map<std::string, std::size_t> first_index;  // of each section or key
  std::map<std::vector<std::size_t>, const Parameter*> ordered;
  for (const Parameter& parameter : declared) {
    const std::string key = parameter.key + '.';
    std::vector<std::size_t> places;
    for (auto dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1))
      places.push_back(first_index.try_emplace(key.substr(0, dot), ordered.size()).first->second);
    ordered[places] = &parameter;
  }
  std::vector<Parameter> grouped;
  grouped.reserve(ordered.size());
  for (const auto& [places, parameter] : ordered) grouped.push_back(*parameter);
  return grouped;
}

}  // namespace

std::string format_value(const Parameter& parameter) { return std::visit(ValueText{}, parameter.field); }

std::string format_config(const Config& config) {
  std::string text;
  std::string_view section;  // the previous key's, with its final dot
  for (const Parameter& parameter : grouped_by_section(config.parameters)) {
    const std::string_view key = parameter.key;
    std::size_t indent = 0;
    std::size_t begin = 0;
    for (auto dot = key.find('.'); dot != std::string_view::npos; dot = key.find('.', begin), indent += 2) {
      if (!section.starts_with(key.substr(0, dot + 1)))
        text += fmt::format("{}{:{}}{}:\n", indent == 0 ? "\n" : "", "", indent, key.substr(begin, dot - begin));
      begin = dot + 1;
    }
    section = key.substr(0, begin);
    const std::string line = fmt::format("{:{}}{}: {}", "", indent, key.substr(begin), format_value(parameter));
    text += fmt::format("{:38} # [{}] {}\n", line, parameter.unit, parameter.meaning);
  }
  return text;
}

}  // namespace tmasim
