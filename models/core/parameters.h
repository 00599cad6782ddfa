// A config key is declared once, beside the field that it fills. Parsing, checking, `tmasim config` and the reference
// page all come from that declaration; models never see YAML.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tmasim {

struct Range {
  double least = 0;
  double most = 1e12;
};

struct Parameter {
  using Field =
      std::variant<std::int64_t*, double*, std::string*, std::vector<std::int64_t>*, std::vector<std::string>*>;
  std::string key;  // dotted
  Field field;
  std::string_view unit;
  std::string_view meaning;
  Range range;  // of a number, or of each number in a list
};

class ParameterSection {
 public:
  explicit ParameterSection(std::vector<Parameter>& all, std::string prefix = {})
      : all_(all), prefix_(std::move(prefix)) {}

  [[nodiscard]] ParameterSection section(std::string_view name) const {
    return ParameterSection(all_, prefix_ + std::string(name) + '.');
  }
  void add(std::string_view key, Parameter::Field field, std::string_view unit, std::string_view meaning,
           Range range = {}) const;
  void cycles(std::string_view key, double* field, std::string_view meaning) const {
    add(key, field, "cycles", meaning, {0, 1e6});
  }

 private:
  std::vector<Parameter>& all_;
  std::string prefix_;
};

// Values that are each in range, but impossible together. The loader adds the place where `key` was set.
class ImpossibleConfig : public std::runtime_error {
 public:
  ImpossibleConfig(std::vector<std::string> involved, const std::string& cause)
      : std::runtime_error(cause), keys(std::move(involved)) {}
  std::vector<std::string> keys;
};

}  // namespace tmasim
