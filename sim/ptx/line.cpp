#include "sim/ptx/line.h"

#include <fmt/core.h>

namespace tmasim::ptx {

using enum Operand::Kind;

Line::Line(Unit& owner, Scope& scope, const Statement& statement, SiteId site)
    : unit(owner), modifiers(owner.module, statement), scope_(scope), statement_(statement), site_(site) {
  if (!statement.guard) return;
  guard_ = symbol_of(*statement.guard, Symbol::Kind::kRegister).value;
  guard_negated_ = statement.guard->negated;
}

Value Line::guard() { return statement_.guard ? value_of(*statement_.guard) : constant(1); }

void Line::set_guard(RegisterId predicate) {
  guard_ = predicate;
  guard_negated_ = false;
}

const Operand& Line::peek() const {
  if (!has_more()) {
    unit.module.fail(statement_.at + statement_.length,
                     fmt::format("'{}' needs more operands than these {}", statement_.word, next_));
  }
  return statement_.operands[next_];
}

const Operand& Line::next() {
  const Operand& operand = peek();
  ++next_;
  return operand;
}

std::int64_t Line::immediate() {
  const Operand& operand = next();
  if (operand.kind != kInteger) fail(operand, "this operand must be a whole number");
  return static_cast<std::int64_t>(operand.value);
}

std::vector<RegisterId> Line::results() {
  const Operand& operand = next();
  if (operand.kind != kVector) return {result_of(operand)};
  std::vector<RegisterId> all;
  all.reserve(operand.items.size());
  for (const Operand& item : operand.items) all.push_back(result_of(item));
  return all;
}

std::vector<RegisterId> Line::result_pair() {
  const Operand& operand = next();
  if (operand.kind != kPair) return {result_of(operand), kNoRegister};
  return {result_of(operand.items[0]), result_of(operand.items[1])};
}

const Symbol* Line::find(const Operand& operand) {
  return operand.kind == kName ? scope_.find(operand.name, unit.listing.registers) : nullptr;
}

const Symbol& Line::symbol_of(const Operand& operand, Symbol::Kind kind) {
  constexpr auto kKinds = std::to_array<std::string_view>({"register", "variable", "label", "list of branch targets"});
  const Symbol* symbol = find(operand);
  if (symbol != nullptr && symbol->kind == kind) return *symbol;
  const std::string_view wanted = kKinds[static_cast<std::size_t>(kind)];
  fail(operand, operand.kind == kName ? fmt::format("'{}' is not a declared {}", operand.name, wanted)
                                      : fmt::format("this operand must be a {}", wanted));
}

Value Line::special_register(const Operand& operand) {
  const auto special = SpecialRegister::find(operand.name);
  if (!special) {
    fail(operand, fmt::format("'{}' is not a declared register or variable, nor a special register that is modelled",
                              operand.name));
  }
  const auto [entry, fresh] = unit.implicit.emplace(operand.name, unit.listing.registers);
  if (fresh) unit.listing.presets.push_back({temporary(), *special});
  return {entry->second};
}

Value Line::value_of(const Operand& operand, Type type) {
  if (!operand.items.empty() || operand.kind == kArguments)
    fail(operand, "this operand must be a register or a number");
  if (operand.kind != kName) return constant(operand.literal_as(type));
  const Symbol* symbol = find(operand);
  if (symbol != nullptr && symbol->kind == Symbol::Kind::kVariable) return constant(symbol->value + operand.value);
  if (const auto& functions = unit.module.functions; symbol == nullptr && functions.contains(operand.name))
    return constant(ptx::address_of(functions.at(operand.name)));
  const Value reg = symbol == nullptr ? special_register(operand) : Value{result_of(operand)};
  if (operand.negated) return compute(step::logic(step::Logic::kXor), {reg, constant(1)});
  return operand.value == 0 ? reg : compute(step::add(), {reg, constant(operand.value)});
}

std::vector<Value> Line::values_of(const Operand& operand, Type type) {
  if (operand.kind != kVector) return {value_of(operand, type)};
  std::vector<Value> all;
  all.reserve(operand.items.size());
  for (const Operand& item : operand.items) all.push_back(item.is_sink() ? Value{} : value_of(item, type));
  return all;
}

Value Line::address_of(const Operand& operand, std::size_t items) {
  if (operand.kind != kAddress || operand.items.size() != items) {
    fail(operand, items == 1 ? "this operand must be an address, such as [%rd1+16]"
                             : "this operand must be a tensor map and coordinates, such as [%rd1, {%r1, %r2}]");
  }
  const Operand& inner = operand.items[0];
  const Symbol* symbol = find(inner);
  if (symbol == nullptr || symbol->kind != Symbol::Kind::kVariable) {
    return inner.kind == kName ? Value{result_of(inner), inner.value} : value_of(inner);
  }
  // A window does no harm to an instruction that names its space.
  return constant(window_of(symbol->space) + symbol->value + inner.value);
}

RegisterId Line::result_of(const Operand& operand) {
  return operand.is_sink() ? kNoRegister : symbol_of(operand, Symbol::Kind::kRegister).value;
}

RegisterId Line::carry_flag() {
  const auto [entry, fresh] = unit.implicit.emplace("carry", unit.listing.registers);
  return fresh ? temporary() : entry->second;
}

Instruction& Line::emit(Opcode opcode, std::vector<Value> sources, std::vector<RegisterId> results) {
  unit.listing.instructions.push_back({.opcode = opcode,
                                       .guard_negated = guard_negated_,
                                       .guard = guard_,
                                       .sources = std::move(sources),
                                       .results = std::move(results),
                                       .site = site_,
                                       .arithmetic = {.cost = kIssueOnly}});
  return unit.listing.instructions.back();
}

Instruction& Line::emit_operation(Opcode opcode, const Action& action, std::vector<Value> sources,
                                  std::vector<RegisterId> results) {
  Instruction& instruction = emit(opcode, std::move(sources), std::move(results));
  instruction.action = action;
  return instruction;
}

void Line::assign(RegisterId result, const Arithmetic& arithmetic, std::vector<Value> sources) {
  const bool selects = arithmetic.function == step::select().function;
  emit(selects ? Opcode::kSelect : Opcode::kArithmetic, std::move(sources), {result}).arithmetic = arithmetic;
}

Value Line::compute(const Arithmetic& arithmetic, std::vector<Value> sources) {
  const RegisterId result = temporary();
  assign(result, arithmetic, std::move(sources));
  unit.listing.instructions.back().guard = kNoRegister;
  return {result};
}

void Line::spend(const op::Compute& cost) { emit(Opcode::kOpaque).arithmetic.cost = cost; }

void Line::finish() const {
  modifiers.require_all_taken();
  if (has_more())
    fail(peek(),
         fmt::format("'{}' takes {} operands here, not {}", statement_.word, next_, statement_.operands.size()));
}

void Line::fail(const Operand& operand, const std::string& cause) const { unit.module.fail(operand.at, cause); }

}  // namespace tmasim::ptx
