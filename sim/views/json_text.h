// JSON that is written as text, since a tree of a million spans would take gigabytes.
#pragma once

#include <array>
#include <fmt/compile.h>
#include <map>
#include <string>
#include <string_view>

#include "models/core/kernel.h"

namespace tmasim::views {

// With its quotes. Bytes that are not UTF-8 are replaced.
std::string json_string(std::string_view text);

class BarrierNames {
 public:
  explicit BarrierNames(const Kernel& kernel) : kernel_(kernel) {}
  const std::string& json_name(std::int32_t address);

 private:
  const Kernel& kernel_;
  std::map<std::int32_t, std::string> names_;
};

// write(text, item) appends an item's JSON.
template <class Items, class Write>
void append_array(std::string& text, const Items& items, Write write) {
  text += '[';
  for (const auto& item : items) {
    write(text, item);
    text += ',';
  }
  if (text.back() == ',') text.pop_back();
  text += ']';
}

// write(item) gives an item's JSON.
template <class Items, class Write>
std::string json_array(const Items& items, Write write) {
  std::string text;
  append_array(text, items, [&](std::string& into, const auto& item) { into += write(item); });
  return text;
}

// For a short piece of numbers, of which there may be millions. `format` is from FMT_COMPILE.
template <class Format, class... Numbers>
void append_numbers(std::string& text, Format format, Numbers... numbers) {
  std::array<char, 512> piece;
  text.append(piece.data(), fmt::format_to(piece.data(), format, numbers...));
}

}  // namespace tmasim::views
