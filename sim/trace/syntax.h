// A trace's statements as they are written, before any name has a meaning.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/source_map.h"
#include "sim/trace/operators.h"

namespace tmasim::trace {

// Every string_view points into the source text, which gives it a place.
struct Expression {
  enum class Kind : std::uint8_t { kNumber, kName, kText, kOperator, kList, kIndex, kCall };
  Kind kind = Kind::kNumber;
  std::string_view text;  // its first token; a string without its quotes
  std::int64_t number = 0;
  Operator op = Operator::kConstant;
  int depth = 1;
  std::vector<Expression> parts{};
};

struct Operand {
  std::string_view key;
  Expression value;
};

// `let x = 1` has the operand x; `x = 1` has no head; `for i in A..B step C` has the operands from, to and step.
// A closing brace is a statement of its own.
struct Statement {
  std::string_view text;
  std::string_view head;
  std::optional<Expression> argument;
  std::vector<Operand> operands;
  bool opens_block = false;
};

// Hands over one statement at a time, so that a long trace is never held as a tree. Throws InputError.
void parse(const SourceFile& file, const std::function<void(const Statement&)>& consume);

// Throws InputError at the place of `token`, which must point into the file's text.
[[noreturn]] void fail_at(const SourceFile& file, std::string_view token, const std::string& cause);

}  // namespace tmasim::trace
