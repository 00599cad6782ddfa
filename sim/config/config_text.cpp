#include <fmt/format.h>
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
  const auto first_places = [&](const Parameter& parameter) {
    std::vector<std::ptrdiff_t> places;
    const std::string key = parameter.key + '.';
    for (auto dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1)) {
      const auto within = [prefix = key.substr(0, dot + 1)](const Parameter& other) {
        return (other.key + '.').starts_with(prefix);
      };
      places.push_back(std::ranges::find_if(declared, within) - declared.begin());
    }
    return places;
  };
  std::vector<Parameter> grouped = declared;
  std::ranges::stable_sort(grouped, {}, first_places);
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
