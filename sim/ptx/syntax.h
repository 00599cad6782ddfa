// A PTX module as it is written. Names are views of the source text, and `at` is an offset into it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/ptx/types.h"
#include "sim/source_map.h"

namespace tmasim::ptx {

struct Operand {
  enum class Kind : std::uint8_t { kName, kInteger, kFloat32, kFloat64, kVector, kArguments, kAddress, kPair };
  Kind kind = Kind::kName;
  std::size_t at = 0;
  std::string_view name{};
  Word value = 0;                // a literal's bits, or what is added to a name
  bool negated = false;          // !p
  std::vector<Operand> items{};  // of {a, b}, (a, b), [a, b] and a|b

  [[nodiscard]] bool is_sink() const { return name == "_"; }
  // A literal's bits as a value of that type.
  [[nodiscard]] Word literal_as(Type type) const;
};

struct Variable {
  std::size_t at = 0;
  std::string_view name{};
  StateSpace space = StateSpace::kRegister;
  Type type{};
  Bytes alignment = 1;
  Bytes size = 0;  // 0 for an array of unstated length
  bool array = false;
  bool pointer = false;            // a parameter marked .ptr
  std::int64_t numbered = 0;       // %r<N> declares %r0 to %r(N-1)
  std::vector<Operand> initial{};  // flattened
  std::string_view unsupported{};  // such as .b128: an error only in the kernel that is launched
};

struct UserLine {
  std::int64_t file = 0;
  std::int64_t line = 0;
  std::int64_t inlined_at = -1;  // an index into Module::user_lines
};

struct Statement {
  enum class Kind : std::uint8_t { kInstruction, kLabel, kBranchTargets, kVariables, kBlock };
  Kind kind = Kind::kInstruction;
  std::size_t at = 0;
  std::size_t length = 0;
  std::string_view word{};  // the opcode with its modifiers, or the label
  std::optional<Operand> guard{};
  std::vector<Operand> operands{};
  std::vector<Variable> variables{};
  std::vector<Statement> body{};
  std::int64_t user_line = -1;  // an index into Module::user_lines
};

struct Function {
  std::size_t at = 0;
  std::string_view name{};
  bool entry = false;
  std::vector<Variable> results{};
  std::vector<Variable> parameters{};
  std::map<std::string_view, std::vector<std::int64_t>> directives{};  // such as .reqntid 128
  std::vector<Statement> body{};
  std::int64_t user_line = -1;  // its first
};

struct Module {
  const SourceFile& source;
  std::vector<Variable> variables{};
  std::map<std::string_view, Function> functions{};  // those with a body
  std::map<std::int64_t, std::string> user_files{};
  std::vector<UserLine> user_lines{};

  [[noreturn]] void fail(std::size_t at, const std::string& cause) const {
    throw InputError(source.place_of(at), cause);
  }
  void require_supported(const Variable& variable) const {
    if (!variable.unsupported.empty())
      fail(variable.at, "a variable with '" + std::string(variable.unsupported) + "' is not supported");
  }
};

// Throws InputError.
Module parse_module(const SourceFile& source);

}  // namespace tmasim::ptx
