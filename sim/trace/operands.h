// A statement's operands, checked against the keys that it takes. Everything throws InputError.
#pragma once

#include "sim/trace/scope.h"

namespace tmasim::trace {

// A number that may be left out.
using OptionalNode = std::optional<NodeId>;

// A statement as the manual writes it, such as "MAP coords= [offsets=]". A word without `=` is its argument.
struct Form {
  explicit Form(std::string_view written);

  std::string_view text;
  std::vector<std::string_view> keys;
  bool takes_argument = false;
};

class Operands {
 public:
  Operands(const Statement& statement, const Form& form, Scope& names);
  Operands(const Statement& statement, std::string_view form, Scope& names) : Operands(statement, Form(form), names) {}

  Scope& scope;

  [[nodiscard]] const Expression& argument() const { return *statement_.argument; }
  [[nodiscard]] const Expression* find(std::string_view key) const;
  [[nodiscard]] const Expression& at(std::string_view key) const;

  NodeId number(std::string_view key) { return scope.number(at(key)); }
  OptionalNode optional(std::string_view key) {
    return find(key) != nullptr ? OptionalNode(number(key)) : std::nullopt;
  }
  NodeId per_lane(std::string_view key) { return scope.per_lane(at(key)); }
  OptionalNode optional_per_lane(std::string_view key) {
    return find(key) != nullptr ? OptionalNode(per_lane(key)) : std::nullopt;
  }
  // Empty if the key is absent.
  std::vector<NodeId> list(std::string_view key, std::size_t most);
  std::int64_t constant(std::string_view key, std::int64_t least, std::int64_t most,
                        std::optional<std::int64_t> fallback = {});

  template <class Enum>
  Enum choice(std::string_view key, std::optional<Enum> fallback = {}) {
    if (fallback && find(key) == nullptr) return *fallback;
    return static_cast<Enum>(scope.choose(at(key), names(Enum{}), key));
  }

  [[noreturn]] void fail(const std::string& cause) const { scope.fail(statement_.text, cause); }

 private:
  const Statement& statement_;
  std::string_view form_;
};

}  // namespace tmasim::trace
