#include "sim/trace/compilation.h"

#include <fmt/core.h>

namespace tmasim::trace {

SiteId Compilation::add_site(const Statement& statement, std::uint32_t loop_names) {
  const SourceFile& file = program.sources->files.front();
  const auto [line, column] = file.line_and_column(statement.text.data() - file.text().data(), latest_line);
  latest_line = line;
  return program.sources->add(
      {.line = line, .column = column, .length = static_cast<int>(statement.text.size()), .loops = loop_names});
}

const Operand& Compilation::definition(const Statement& statement) const {
  if (statement.argument || statement.operands.size() != 1)
    scope.fail(statement.text, fmt::format("write: {} NAME = VALUE", statement.head));
  return statement.operands.front();
}

std::string_view Compilation::name_in(const Expression& argument) const {
  if (argument.kind != Expression::Kind::kName || argument.text.front() <= '9')
    scope.fail(argument.text, "expected a name");
  return argument.text;
}

void Compilation::require_block(const Statement& statement, bool opens) const {
  if (statement.opens_block == opens) return;
  scope.fail(statement.text, opens ? fmt::format("'{}' needs a block: end the line with '{{'", statement.head)
                                   : "this statement cannot have a block");
}

}  // namespace tmasim::trace
