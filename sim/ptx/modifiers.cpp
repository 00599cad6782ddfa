#include "sim/ptx/modifiers.h"

#include <algorithm>
#include <fmt/core.h>

namespace tmasim::ptx {

Modifiers::Modifiers(const Module& module, const Statement& statement) : module_(module), statement_(statement) {
  std::string_view rest = statement.word;
  for (auto dot = rest.rfind('.'); dot != std::string_view::npos; dot = rest.rfind('.')) {
    if (constexpr std::size_t kMostWords = 32; words_.size() == kMostWords) refuse("it has too many modifiers");
    words_.push_back(rest.substr(dot + 1));
    rest = rest.substr(0, dot);
  }
  std::ranges::reverse(words_);
  name_ = rest;
}

template <class Parse>
auto Modifiers::take_first(Parse parse) {
  decltype(parse(name_)) parsed;
  const auto found =
      std::ranges::find_if(words_, [&](std::string_view word) { return (parsed = parse(word)).has_value(); });
  if (parsed) words_.erase(found);
  return parsed;
}

bool Modifiers::has(std::string_view word) const { return std::ranges::find(words_, word) != words_.end(); }

bool Modifiers::has_float_type() const {
  return std::ranges::any_of(words_, [](std::string_view word) { return parse_type(word).value_or(kU32).is_float(); });
}

bool Modifiers::take(std::string_view word) { return take_one_of({word}).has_value(); }

std::optional<int> Modifiers::take_one_of(Words words) {
  return take_first([&](std::string_view word) {
    const auto* found = std::ranges::find(words, word);
    return found == words.end() ? std::nullopt : std::optional<int>(found - words.begin());
  });
}

std::optional<std::string_view> Modifiers::take_prefixed(std::string_view prefix) {
  return take_first([&](std::string_view word) {
    return word.starts_with(prefix) ? std::optional(word.substr(prefix.size())) : std::nullopt;
  });
}

std::optional<StateSpace> Modifiers::take_space() { return take_first(parse_state_space); }
std::optional<Type> Modifiers::take_type() { return take_first(parse_type); }

void Modifiers::allow(Words words) {
  for (const std::string_view word : words) take(word);
}

int Modifiers::require_one_of(Words words) {
  if (const auto index = take_one_of(words)) return *index;
  std::string choices;
  for (const std::string_view word : words) choices += fmt::format(" .{}", word);
  refuse((words.size() > 1 ? "it needs one of" : "it needs") + choices);
}

Type Modifiers::require_type() {
  if (const auto type = take_type()) return *type;
  refuse("it lacks a type that is modelled");
}

void Modifiers::require_all_taken() const {
  if (!words_.empty()) refuse(fmt::format("'.{:.40}' is not modelled here", words_.front()));
}

void Modifiers::refuse(const std::string& why) const {
  module_.fail(statement_.word.data() - module_.source.text().data(),
               fmt::format("unsupported instruction '{:.160}'{}{}", statement_.word, why.empty() ? "" : ": ", why));
}

}  // namespace tmasim::ptx
