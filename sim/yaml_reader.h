// YAML as a strict tree in which every node knows its place. Duplicate keys are errors.
// Every accessor throws InputError if the node is not what it asks for.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "models/core/names.h"
#include "models/core/units.h"
#include "sim/input_error.h"

namespace tmasim {

constexpr Bytes kLargestYaml = 8 * kMiB;

class YamlNode {
 public:
  enum class Kind : std::uint8_t { kNull, kScalar, kList, kMap };

  static YamlNode parse(const std::string& text, const std::string& file_name);

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::int64_t integer() const;  // also 0x10 and 4 KiB
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double number() const;
  template <class Enum>
  [[nodiscard]] Enum choice() const {
    return static_cast<Enum>(choose(names(Enum{})));
  }
  [[nodiscard]] std::size_t choose(Names known) const;

  [[nodiscard]] const std::vector<YamlNode>& items() const;
  // Of a map, in order; an empty node counts as an empty map.
  [[nodiscard]] const std::vector<YamlNode>& entries() const;
  [[nodiscard]] const YamlNode* find(std::string_view name) const;
  [[nodiscard]] const YamlNode& at(std::string_view name) const;
  void allow_only(std::initializer_list<std::string_view> known) const;

  [[noreturn]] void fail(const std::string& cause) const;

  Kind kind = Kind::kNull;
  Place place{};
  std::string key{};  // under which its map holds it
  Place key_place{};
  std::string scalar{};
  std::vector<YamlNode> children{};

 private:
  [[noreturn]] void fail_expecting(std::string_view wanted) const;
};

}  // namespace tmasim
