// What names mean in the blocks of one function.
#pragma once

#include <unordered_map>

#include "sim/ptx/instruction.h"

namespace tmasim::ptx {

struct Symbol {
  enum class Kind : std::uint8_t { kRegister, kVariable, kLabel, kBranchTargets };
  Kind kind = Kind::kRegister;
  Word value = 0;  // a register, an address within `space`, or a label's number
  StateSpace space = StateSpace::kRegister;
  Type type{};
  Bytes size = 0;                        // of a variable
  const Statement* statement = nullptr;  // of branch targets
};

class Scope {
 public:
  explicit Scope(Scope* outer) : outer_(outer) {}

  // False if this block already has the name.
  bool declare(std::string_view name, const Symbol& symbol) { return symbols_.emplace(name, symbol).second; }
  void declare_numbered(const Variable& registers) { numbered_.emplace(registers.name, &registers); }

  // A numbered register gets its number from `registers` when it is first used.
  const Symbol* find(std::string_view name, RegisterId& registers);

 private:
  Scope* outer_;
  std::unordered_map<std::string_view, Symbol> symbols_;
  std::unordered_map<std::string_view, const Variable*> numbered_;
};

}  // namespace tmasim::ptx
