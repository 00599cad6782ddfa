#include "sim/mlir/printed_text.h"

#include <charconv>

namespace tmasim::mlir {

std::string_view parameter(std::string_view text, std::string_view key) {
  for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    if (at == 0 || (text[at - 1] != ' ' && text[at - 1] != '<') || !text.substr(at + key.size()).starts_with(" = "))
      continue;
    text.remove_prefix(at + key.size() + 3);
    text.remove_prefix(text.find_first_not_of(' '));
    return text.substr(0, text.starts_with('[') ? text.find(']') : text.find_first_of(", >"));
  }
  return {};
}

Indices integer_parameter(std::string_view text, std::string_view key) {
  const std::string_view list = parameter(text, key);
  Indices values;
  for (std::size_t at = 0; (at = list.find_first_of("-0123456789", at)) != std::string_view::npos;
       at = list.find(',', at)) {
    std::from_chars(list.data() + at, list.data() + list.size(), values.emplace_back());
  }
  return values;
}

std::int64_t integer_parameter(std::string_view text, std::string_view key, std::int64_t otherwise) {
  const Indices values = integer_parameter(text, key);
  return values.empty() ? otherwise : values.front();
}

std::string_view enumerator(const Op& op, std::string_view key) {
  std::string_view text = op.attribute(key).text;
  if (text.ends_with('>')) text.remove_suffix(1);
  return text.substr(text.find_last_of(" <") + 1);
}

}  // namespace tmasim::mlir
