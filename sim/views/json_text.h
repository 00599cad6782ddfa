// JSON that is written as text, since a tree of a million spans would take gigabytes.
#pragma once

#include <string>
#include <string_view>

namespace tmasim::views {

// With its quotes. Bytes that are not UTF-8 are replaced.
std::string json_string(std::string_view text);

// `write` gives an item's JSON.
template <class Items, class Write>
std::string json_array(const Items& items, Write write) {
  std::string text = "[";
  for (const auto& item : items) text.append(text.size() > 1 ? "," : "").append(write(item));
  return text + ']';
}

}  // namespace tmasim::views
