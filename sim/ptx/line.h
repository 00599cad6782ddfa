// One statement while it is decoded: its operands are read in order, and its instructions are emitted.
#pragma once

#include "sim/ptx/address_spaces.h"
#include "sim/ptx/scopes.h"

namespace tmasim::ptx {

// What all of a kernel's statements share.
struct Unit {
  const Module& module;
  const ConstantMemory& constants;
  double clock_mhz;
  Listing listing{};
  std::map<std::string_view, RegisterId> implicit{};  // special registers and the carry flag
};

// Every method throws InputError if the operands are not what it asks for.
class Line {
 public:
  Line(Unit& unit, Scope& scope, const Statement& statement, SiteId site);

  [[nodiscard]] bool has_more() const { return next_ < statement_.operands.size(); }
  [[nodiscard]] const Operand& peek() const;
  const Operand& next();

  Value value() { return value_of(next()); }
  Value value(Type type) { return value_of(next(), type); }
  Value value_or(Word fallback) { return has_more() ? value() : constant(fallback); }
  std::int64_t immediate();
  Value address() { return address_of(next(), 1); }
  RegisterId result() { return result_of(next()); }
  // A braced list, or one operand alone.
  std::vector<Value> values(Type type = kU32) { return values_of(next(), type); }
  std::vector<RegisterId> results();
  // d or d|p
  std::vector<RegisterId> result_pair();

  Value value_of(const Operand& operand, Type type = kU32);
  std::vector<Value> values_of(const Operand& operand, Type type = kU32);
  // The first item of [a, ...], which must have `items` of them.
  Value address_of(const Operand& operand, std::size_t items);
  RegisterId result_of(const Operand& operand);
  const Symbol& symbol_of(const Operand& operand, Symbol::Kind kind);
  // Null for anything but a declared name.
  const Symbol* find(const Operand& operand);

  RegisterId temporary() { return unit.listing.registers++; }
  RegisterId carry_flag();
  // Under the statement's guard.
  Instruction& emit(Opcode opcode, std::vector<Value> sources = {}, std::vector<RegisterId> results = {});
  Instruction& emit_operation(Opcode opcode, const Action& action, std::vector<Value> sources = {},
                              std::vector<RegisterId> results = {});
  void assign(RegisterId result, const Arithmetic& arithmetic, std::vector<Value> sources);
  Value compute(const Arithmetic& arithmetic, std::vector<Value> sources);
  // Emits an instruction whose only effect in the model is its time.
  void spend(const op::Compute& cost);
  // The statement's guard, as a predicate; and another in its place, for what is emitted from now on.
  Value guard();
  void set_guard(RegisterId predicate);

  // Checks that every modifier and operand was used.
  void finish() const;
  [[noreturn]] void fail(const Operand& operand, const std::string& cause) const;

  Unit& unit;
  Modifiers modifiers;

 private:
  Value special_register(const Operand& operand);

  Scope& scope_;
  const Statement& statement_;
  SiteId site_;
  RegisterId guard_ = kNoRegister;
  bool guard_negated_ = false;
  std::size_t next_ = 0;
};

// Each returns whether the statement was one of its family.
bool decode_arithmetic(Line& line);
bool decode_memory(Line& line);
bool decode_copy(Line& line);
bool decode_synchronisation(Line& line);
bool decode_collective(Line& line);

// Takes the memory order and the scope.
op::Ordering take_ordering(Modifiers& modifiers, op::Ordering fallback);
Reduction take_reduction(Modifiers& modifiers, Type type);
ReduceOp take_reduce_op(Modifiers& modifiers);

}  // namespace tmasim::ptx
