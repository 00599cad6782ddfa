#include <fmt/core.h>

#include "sim/ptx/syntax.h"
#include "sim/ptx/tokens.h"

namespace tmasim::ptx {
namespace {

using enum Token::Kind;

constexpr int kDeepestNesting = 200;
constexpr Bytes kLargestVariable = 1024 * kGiB;
constexpr std::int64_t kLargestCount = INT32_MAX;

class Parser {
 public:
  explicit Parser(const SourceFile& source) : tokens_(source), module_{source} {}

  Module parse() && {
    if (tokens_.next_is(kEnd)) tokens_.fail(0, "the file holds no PTX");
    if (!tokens_.accept(".version")) tokens_.fail_expecting("'.version', with which PTX starts");
    tokens_.literal();
    while (!tokens_.next_is(kEnd)) top_level();
    return std::move(module_);
  }

 private:
  void top_level() {
    const Token word = tokens_.peek();
    if (tokens_.accept(".visible") || tokens_.accept(".extern") || tokens_.accept(".weak") || tokens_.accept(".common"))
      return;
    if (tokens_.accept(".target")) {
      do tokens_.expect(kWord, "a target");
      while (tokens_.accept(","));
    } else if (tokens_.accept(".address_size")) {
      if (tokens_.count("the address size", kLargestCount) != 64)
        tokens_.fail(word.at, "only 64-bit addresses are supported");
    } else if (word.text == ".entry" || word.text == ".func") {
      function();
    } else if (tokens_.accept(".section")) {
      while (!tokens_.accept("}")) skip("'}'");
    } else if (at_variable()) {
      for (Variable& variable : variables()) module_.variables.push_back(std::move(variable));
    } else if (!annotation()) {
      tokens_.fail_expecting("a kernel, function or variable");
    }
  }

  void skip(std::string_view wanted) {
    if (tokens_.next_is(kEnd)) tokens_.fail_expecting(wanted);
    tokens_.take();
  }

  // Directives that may stand anywhere and do not change what runs.
  bool annotation() {
    if (tokens_.accept(".loc")) {
      location();
    } else if (tokens_.accept(".file")) {
      const std::int64_t number = tokens_.count("a file number", kLargestCount);
      std::string path;
      // LLVM may give the folder and the name apart.
      do {
        const std::string_view quoted = tokens_.expect(kString, "a file name").text;
        path += (path.empty() ? "" : "/") + std::string(quoted.substr(1, quoted.size() - 2));
      } while (tokens_.next_is(kString));
      module_.user_files[number] = path;
      while (tokens_.accept(",")) tokens_.literal();
    } else if (tokens_.accept(".pragma")) {
      while (!tokens_.accept(";")) skip("';'");
    } else {
      return false;
    }
    return true;
  }

  using Position = std::array<std::int64_t, 3>;
  Position position() {
    return {tokens_.count("a file number", kLargestCount), tokens_.count("a line", kLargestCount),
            tokens_.count("a column", kLargestCount)};
  }

  void location() {
    const Position here = position();
    UserLine line{here[0], here[1]};
    while (tokens_.accept(",")) {
      if (tokens_.accept("inlined_at")) {
        const Position caller = position();
        if (!latest_line_at_.contains(caller)) add_user_line(caller, {caller[0], caller[1]});
        line.inlined_at = latest_line_at_[caller];
      } else {
        tokens_.expect("function_name");
        sum();
      }
    }
    user_line_ = add_user_line(here, line);
  }

  std::int64_t add_user_line(const Position& where, const UserLine& line) {
    module_.user_lines.push_back(line);
    return latest_line_at_[where] = std::ssize(module_.user_lines) - 1;
  }

  void function() {
    Function function{.entry = tokens_.take().text == ".entry"};
    if (tokens_.peek().text == "(") function.results = parameters();
    function.at = tokens_.peek().at;
    function.name = tokens_.expect(kWord, "the function's name").text;
    if (tokens_.peek().text == "(") function.parameters = parameters();
    while (tokens_.next_is(kDirective)) {
      if (annotation()) continue;
      auto& values = function.directives[tokens_.take().text];
      while (tokens_.next_is(kNumber) || tokens_.accept(",")) values.push_back(tokens_.count("a size", kLargestCount));
    }
    if (tokens_.accept(";")) return;
    user_line_ = -1;
    const auto first_line = std::ssize(module_.user_lines);
    function.body = block(0);
    if (first_line < std::ssize(module_.user_lines)) function.user_line = first_line;
    if (module_.functions.contains(function.name))
      tokens_.fail(function.at, fmt::format("'{}' is defined twice", function.name));
    module_.functions.emplace(function.name, std::move(function));
  }

  std::vector<Variable> parameters() {
    std::vector<Variable> all;
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      if (!all.empty()) tokens_.expect(",");
      if (!at_variable()) tokens_.fail_expecting("a parameter");
      all.push_back(declarator(qualifiers()));
    }
    return all;
  }

  [[nodiscard]] bool at_variable() const {
    return tokens_.next_is(kDirective) && parse_state_space(tokens_.peek().text.substr(1));
  }

  Variable qualifiers() {
    Variable variable{.space = *parse_state_space(tokens_.take().text.substr(1))};
    while (tokens_.next_is(kDirective)) {
      const Token word = tokens_.take();
      if (const auto type = parse_type(word.text.substr(1))) {
        variable.type = *type;
        variable.size = std::max<Bytes>(type->bytes(), 1);
      } else if (word.text == ".align") {
        // After .ptr it is the pointee's.
        const Bytes alignment = tokens_.count("an alignment", kMiB);
        if (!variable.pointer) variable.alignment = alignment;
      } else if (word.text == ".ptr") {
        variable.pointer = true;
      } else if (word.text == ".attribute") {
        // Managed and unified memory is global memory here.
        while (!tokens_.accept(")")) skip("')'");
      } else if (!variable.pointer || !parse_state_space(word.text.substr(1))) {
        variable.unsupported = word.text;
      }
    }
    if (variable.size == 0 && variable.unsupported.empty()) tokens_.fail_expecting("a type");
    variable.alignment = std::max(variable.alignment, variable.size);
    return variable;
  }

  Variable declarator(Variable variable) {
    variable.at = tokens_.peek().at;
    variable.name = tokens_.expect(kWord, "a name").text;
    if (tokens_.accept("<")) {
      variable.numbered = tokens_.count("a count", kLargestCount);
      tokens_.expect(">");
    }
    while (tokens_.accept("[")) {
      variable.array = true;
      const std::int64_t most = kLargestVariable / std::max<Bytes>(variable.size, 1);
      variable.size *= tokens_.next_is(kNumber) ? tokens_.count("a length", most) : 0;
      tokens_.expect("]");
    }
    if (tokens_.accept("=")) flatten(operand(0), variable.initial);
    if (variable.size == 0) variable.size = std::ssize(variable.initial) * variable.type.bytes();
    return variable;
  }

  static void flatten(Operand value, std::vector<Operand>& into) {
    for (Operand& item : value.items) flatten(std::move(item), into);
    if (value.items.empty()) into.push_back(std::move(value));
  }

  std::vector<Variable> variables() {
    const Variable common = qualifiers();
    std::vector<Variable> all;
    do all.push_back(declarator(common));
    while (tokens_.accept(","));
    tokens_.expect(";");
    return all;
  }

  void limit_depth(int depth) const {
    if (depth > kDeepestNesting)
      tokens_.fail(tokens_.peek().at, fmt::format("brackets nest more than {} deep", kDeepestNesting));
  }

  std::vector<Statement> block(int depth) {
    limit_depth(depth);
    std::vector<Statement> body;
    tokens_.expect("{");
    while (!tokens_.accept("}")) {
      if (!annotation() && !tokens_.accept(";")) body.push_back(statement(depth));
    }
    return body;
  }

  Statement statement(int depth) {
    using enum Statement::Kind;
    if (tokens_.peek().text == "{") return {.kind = kBlock, .body = block(depth + 1)};
    if (at_variable()) return {.kind = kVariables, .variables = variables()};
    Statement statement{.at = tokens_.peek().at, .user_line = user_line_};
    if (tokens_.accept("@")) statement.guard = sum();
    statement.word = tokens_.expect(kWord, "an instruction or '}'").text;
    if (!statement.guard && tokens_.accept(":")) {
      if (tokens_.peek().text == ".callprototype" || tokens_.peek().text == ".calltargets") {
        while (!tokens_.accept(";")) skip("';'");
      }
      statement.kind = tokens_.accept(".branchtargets") ? kBranchTargets : kLabel;
      if (statement.kind == kLabel) return statement;
    }
    if (tokens_.peek().text != ";") statement.operands = operands(0);
    statement.length = tokens_.expect(";").at - statement.at;
    return statement;
  }

  std::vector<Operand> operands(int depth) {
    std::vector<Operand> all;
    do all.push_back(operand(depth));
    while (tokens_.accept(","));
    return all;
  }

  Operand operand(int depth) {
    limit_depth(depth);
    using enum Operand::Kind;
    struct Brackets {
      std::string_view open, close;
      Operand::Kind kind;
    };
    const std::size_t at = tokens_.peek().at;
    for (const auto& [open, close, kind] :
         {Brackets{"{", "}", kVector}, {"[", "]", kAddress}, {"(", ")", kArguments}}) {
      if (!tokens_.accept(open)) continue;
      Operand list{kind, at};
      if (kind != kArguments || tokens_.peek().text != close) list.items = operands(depth + 1);
      tokens_.expect(close);
      return list;
    }
    Operand first = sum();
    if (!tokens_.accept("|")) return first;
    return {.kind = kPair, .at = at, .items = {std::move(first), sum()}};
  }

  // A name or a number, plus or minus numbers.
  Operand sum() {
    Operand total{.at = tokens_.peek().at, .negated = tokens_.accept("!")};
    if (tokens_.next_is(kWord)) {
      total.name = tokens_.take().text;
      if (total.name == "generic" && tokens_.accept("(")) {
        total.name = tokens_.expect(kWord, "a variable").text;
        tokens_.expect(")");
      }
    } else {
      if (total.negated) tokens_.fail_expecting("a predicate");
      total = product();
    }
    while (tokens_.accept("+") || tokens_.peek().text == "-") total.value += product().value;
    return total;
  }

  Operand product() {
    const bool negative = tokens_.accept("-");
    Operand number = tokens_.literal();
    while (tokens_.accept("*")) number.value *= tokens_.literal().value;
    if (negative && number.kind == Operand::Kind::kInteger) {
      number.value = 0 - number.value;
    } else if (negative) {
      number.value ^= Word{1} << (number.kind == Operand::Kind::kFloat32 ? 31 : 63);
    }
    return number;
  }

  Tokens tokens_;
  Module module_;
  std::int64_t user_line_ = -1;
  std::map<Position, std::int64_t> latest_line_at_;
};

}  // namespace

Word Operand::literal_as(Type type) const {
  if (kind == Kind::kFloat64 && type.bits == 32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(value)));
  }
  if (kind == Kind::kFloat32 && type == kF64) {
    return std::bit_cast<Word>(static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(value))));
  }
  return value;
}

Module parse_module(const SourceFile& source) { return Parser(source).parse(); }

}  // namespace tmasim::ptx
