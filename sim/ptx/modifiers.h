// The dotted words of an opcode. A decoder takes those that it understands; any left over is unsupported.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/ptx/syntax.h"

namespace tmasim::ptx {

class Modifiers {
 public:
  using Words = std::initializer_list<std::string_view>;

  Modifiers(const Module& module, const Statement& statement);

  // The opcode's first word.
  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] bool has(std::string_view word) const;
  [[nodiscard]] bool has_float_type() const;

  bool take(std::string_view word);
  // The position in `words` of one that is present.
  std::optional<int> take_one_of(Words words);
  std::optional<std::string_view> take_prefixed(std::string_view prefix);
  std::optional<StateSpace> take_space();
  std::optional<Type> take_type();
  // Takes words that change nothing in the model.
  void allow(Words words);

  // These throw InputError.
  int require_one_of(Words words);
  Type require_type();
  void require_all_taken() const;
  [[noreturn]] void refuse(const std::string& why = {}) const;

 private:
  template <class Parse>
  auto take_first(Parse parse);

  const Module& module_;
  const Statement& statement_;
  std::string_view name_;
  std::vector<std::string_view> words_;
};

}  // namespace tmasim::ptx
