#include "sim/trace/operands.h"

#include <fmt/core.h>

namespace tmasim::trace {

Form::Form(std::string_view written) : text(written) {
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    if (word.front() == '[') word.remove_prefix(1);
    const auto equals = word.find('=');
    takes_argument |= equals == std::string_view::npos;
    if (equals != std::string_view::npos) keys.push_back(word.substr(0, equals));
  }
}

Operands::Operands(const Statement& statement, const Form& form, Scope& names)
    : scope(names), statement_(statement), form_(form.text) {
  const bool takes_argument = form.takes_argument;
  const std::vector<std::string_view>& keys = form.keys;
  if (takes_argument != statement.argument.has_value()) {
    scope.fail(takes_argument ? statement.text : statement.argument->text,
               fmt::format("{} {}; write: {} {}", statement.head,
                           takes_argument ? "needs an argument" : "takes no argument", statement.head, form_));
  }
  for (const Operand& operand : statement.operands) {
    if (std::ranges::find(keys, operand.key) == keys.end()) {
      scope.fail(operand.key,
                 fmt::format("{} has no key '{}'; {}", statement.head, operand.key, suggest_name(keys, operand.key)));
    }
    if (find(operand.key) != &operand.value) scope.fail(operand.key, fmt::format("duplicate key '{}'", operand.key));
  }
}

const Expression* Operands::find(std::string_view key) const {
  const auto operand = std::ranges::find(statement_.operands, key, &Operand::key);
  return operand == statement_.operands.end() ? nullptr : &operand->value;
}

const Expression& Operands::at(std::string_view key) const {
  const Expression* value = find(key);
  if (value == nullptr) fail(fmt::format("{0} needs {1}=; write: {0} {2}", statement_.head, key, form_));
  return *value;
}

std::vector<NodeId> Operands::list(std::string_view key, std::size_t most) {
  const Expression* expression = find(key);
  if (expression == nullptr) return {};
  auto items = scope.list(*expression);
  if (items.size() > most)
    scope.fail(expression->text, fmt::format("{} has {} values, but takes at most {}", key, items.size(), most));
  return items;
}

std::int64_t Operands::constant(std::string_view key, std::int64_t least, std::int64_t most,
                                std::optional<std::int64_t> fallback) {
  if (fallback && find(key) == nullptr) return *fallback;
  const std::int64_t value = scope.constant(at(key));
  if (value < least || value > most)
    scope.fail(at(key).text, fmt::format("{} is {}, but must be from {} to {}", key, value, least, most));
  return value;
}

}  // namespace tmasim::trace
