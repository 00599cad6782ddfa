#include "sim/ptx/decoder.h"

#include <algorithm>
#include <fmt/core.h>

#include "sim/ptx/line.h"

namespace tmasim::ptx {
namespace {

constexpr std::int64_t kMostStatements = 1'000'000;
constexpr std::int64_t kMostOperands = 16 * kMostStatements;
constexpr int kDeepestNesting = 500;
constexpr op::Compute kBranchCost{1, {}, 4};
constexpr Bytes kMostLocalBytes = 64 * kKiB;

// The first words of the instructions that are modelled, for suggestions.
constexpr auto kInstructionNames = std::to_array<std::string_view>(
    {"abs",      "activemask", "add",       "and",        "atom",  "bar",  "barrier",  "bfe",    "bfi",
     "bra",      "call",       "cp",        "cvt",        "cvta",  "div",  "elect",    "exit",   "fence",
     "fma",      "ld",         "ldmatrix",  "mad",        "mapa",  "max",  "mbarrier", "membar", "min",
     "mma",      "mov",        "mul",       "nanosleep",  "not",   "or",   "prefetch", "prmt",   "red",
     "rem",      "ret",        "selp",      "setmaxnreg", "setp",  "shfl", "shl",      "shr",    "st",
     "stmatrix", "sub",        "tensormap", "vote",       "wgmma", "xor"});

// Most unknown names are real instructions that are not modelled, so only a near miss gets a suggestion.
std::string likely_meant(std::string_view name) {
  std::vector<std::string_view> alike;
  for (const std::string_view known : kInstructionNames) {
    if (known.starts_with(name.substr(0, 2))) alike.push_back(known);
  }
  const std::string suggestion = suggest_name(alike, name);
  return suggestion.starts_with("did you mean") && !find_name(alike, name) ? suggestion : "";
}

Word is_chosen(const Variant&, Word pointer, Word function, Word active) {
  return pointer == function ? active & 1 : 0;
}

std::int64_t operands_in(const std::vector<Operand>& operands) {
  std::int64_t count = std::ssize(operands);
  for (const Operand& operand : operands) count += operands_in(operand.items);
  return count;
}

class Decoder {
 public:
  explicit Decoder(const DecodeRequest& request)
      : request_(request), unit_{request.module, request.constants, request.clock_mhz} {}

  Listing decode() && {
    for (const Variable& variable : unit_.module.variables) {
      if (request_.addresses.contains(&variable)) declare(globals_, variable);
    }
    Scope parameters(&globals_);
    for (const Variable& parameter : request_.kernel.parameters) declare(parameters, parameter);
    calls_.push_back({&request_.kernel});
    block(parameters, request_.kernel.body);
    auto& instructions = unit_.listing.instructions;
    instructions.push_back({.opcode = Opcode::kExit, .site = instructions.empty() ? 0 : instructions.back().site});
    for (Instruction& instruction : instructions) {
      for (std::uint32_t& target : instruction.targets) target = labels_[target];
    }
    return std::move(unit_.listing);
  }

 private:
  struct Call {
    const Function* function;
    std::uint32_t return_label = 0;
    const UserLine* user_line = nullptr;  // of the call
  };

  std::uint32_t new_label() {
    labels_.push_back(0);
    return labels_.size() - 1;
  }
  void place_label(Word label) { labels_[label] = unit_.listing.instructions.size(); }

  void bind(Scope& scope, std::string_view name, std::size_t at, const Symbol& symbol) const {
    if (!scope.declare(name, symbol)) unit_.module.fail(at, fmt::format("'{}' is declared twice", name));
  }

  Symbol allocate(const Variable& variable) {
    if (const auto placed = request_.addresses.find(&variable); placed != request_.addresses.end()) {
      return {Symbol::Kind::kVariable, placed->second, variable.space, variable.type, variable.size};
    }
    if (variable.space == StateSpace::kRegister) return {.value = unit_.listing.registers++, .type = variable.type};
    const Bytes address = round_up(local_top_, variable.alignment);
    local_top_ = address + variable.size;
    if (local_top_ > kMostLocalBytes) {
      unit_.module.fail(variable.at, fmt::format("a thread needs {} bytes of local memory; the limit is {}", local_top_,
                                                 kMostLocalBytes));
    }
    unit_.listing.local_bytes = std::max(unit_.listing.local_bytes, local_top_);
    return {Symbol::Kind::kVariable, static_cast<Word>(address), StateSpace::kLocal, variable.type, variable.size};
  }

  void declare(Scope& scope, const Variable& variable) {
    if (variable.numbered > 0) return scope.declare_numbered(variable);
    bind(scope, variable.name, variable.at, allocate(variable));
  }

  void declare_labels(Scope& scope, const std::vector<Statement>& body) {
    for (const Statement& each : body) {
      if (each.kind == Statement::Kind::kLabel) bind(scope, each.word, each.at, {Symbol::Kind::kLabel, new_label()});
      if (each.kind == Statement::Kind::kBranchTargets)
        bind(scope, each.word, each.at, {.kind = Symbol::Kind::kBranchTargets, .statement = &each});
    }
  }

  void count_operands(std::int64_t more) {
    operands_ += more;
    if (operands_ <= kMostOperands) return;
    unit_.module.fail(request_.kernel.at,
                      fmt::format("with its calls inlined, the kernel has more than {} operands", kMostOperands));
  }

  void block(Scope& outer, const std::vector<Statement>& body) {
    Scope scope(&outer);
    const Bytes local_top = local_top_;
    ++depth_;
    declare_labels(scope, body);
    for (const Statement& each : body) {
      if (++statements_ > kMostStatements || depth_ > kDeepestNesting) {
        unit_.module.fail(request_.kernel.at,
                          fmt::format("with its calls inlined, the kernel has more than {} statements or {} levels",
                                      kMostStatements, kDeepestNesting));
      }
      count_operands(operands_in(each.operands) + std::ssize(each.variables));
      for (const Variable& variable : each.variables) declare(scope, variable);
      if (each.kind == Statement::Kind::kBlock) block(scope, each.body);
      if (each.kind == Statement::Kind::kLabel) place_label(scope.find(each.word, unit_.listing.registers)->value);
      if (each.kind == Statement::Kind::kInstruction) instruction(scope, each);
    }
    --depth_;
    local_top_ = local_top;
  }

  void instruction(Scope& scope, const Statement& statement) {
    user_line_ = request_.sites.user_line(statement, calls_.back().user_line);
    Line line(unit_, scope, statement, request_.sites.add(statement, user_line_));
    if (!control(line) && !decode_memory(line) && !decode_copy(line) && !decode_synchronisation(line) &&
        !decode_collective(line) && !decode_arithmetic(line)) {
      line.modifiers.refuse(likely_meant(line.modifiers.name()));
    }
    line.finish();
  }

  static std::uint32_t label_of(Line& line, const Operand& operand) {
    return line.symbol_of(operand, Symbol::Kind::kLabel).value;
  }
  static void jump(Line& line, std::vector<std::uint32_t> labels, Value index = {}) {
    Instruction& branch = line.emit(Opcode::kBranch, {index});
    branch.targets = std::move(labels);
    branch.arithmetic.cost = kBranchCost;
  }

  void indexed_jump(Line& line) {
    line.modifiers.require_one_of({"idx"});
    const Value index = line.value();
    std::vector<std::uint32_t> targets;
    for (const Operand& label : line.symbol_of(line.next(), Symbol::Kind::kBranchTargets).statement->operands) {
      targets.push_back(label_of(line, label));
    }
    count_operands(std::ssize(targets));
    jump(line, targets, index);
  }

  bool control(Line& line) {
    const std::string_view name = line.modifiers.name();
    if (name == "bra") {
      jump(line, {label_of(line, line.next())});
    } else if (name == "brx") {
      indexed_jump(line);
    } else if (name == "ret" && calls_.size() > 1) {
      jump(line, {calls_.back().return_label});
    } else if (name == "ret" || name == "exit") {
      line.emit(Opcode::kExit);
    } else if (name == "trap" || name == "brkpt") {
      line.emit(Opcode::kTrap);
    } else if (name == "call") {
      call(line);
    } else {
      return false;
    }
    line.modifiers.take("uni");
    return true;
  }

  void call(Line& line) {
    const auto list = [&] {
      const bool present = line.has_more() && line.peek().kind == Operand::Kind::kArguments;
      return present ? line.next().items : std::vector<Operand>{};
    };
    const std::vector<Operand> results = list();
    const Operand& callee = line.next();
    const std::vector<Operand> arguments = list();
    if (const auto found = unit_.module.functions.find(callee.name); found != unit_.module.functions.end()) {
      inline_call(line, found->second, results, arguments);
    } else if (line.find(callee) != nullptr) {
      indirect_call(line, line.value_of(callee), results, arguments);
    } else if (callee.name == "__assertfail") {
      line.emit(Opcode::kTrap).mode = static_cast<int>(TrapCause::kAssertion);
    } else if (callee.name == "vprintf") {
      line.spend(kIssueOnly);
    } else {
      line.modifiers.refuse(fmt::format("'{}' is not a function defined in this file", callee.name));
    }
  }

  [[nodiscard]] bool is_running(const Function& function) const {
    return std::ranges::find(calls_, &function, &Call::function) != calls_.end();
  }

  // Each function that the pointer could hold is inlined, for the lanes in which it does.
  void indirect_call(Line& line, Value pointer, const std::vector<Operand>& results,
                     const std::vector<Operand>& arguments) {
    const auto fits = [&](const Variable& declared, const Operand& given) {
      const Symbol* symbol = line.find(given);
      return declared.space == StateSpace::kRegister || (symbol != nullptr && symbol->size == declared.size);
    };
    line.next();  // the prototype, or a list of targets
    const Value callee = line.compute(step::move(), {pointer});
    Value uncalled = line.guard();
    for (const Function* function : request_.used.pointed_functions) {
      count_operands(1 + std::ssize(results) + std::ssize(arguments));
      if (is_running(*function) || !std::ranges::equal(function->results, results, fits) ||
          !std::ranges::equal(function->parameters, arguments, fits)) {
        continue;
      }
      const Value calls =
          line.compute(arithmetic<is_chosen>({}, kFree), {callee, constant(address_of(*function)), uncalled});
      uncalled = line.compute(step::logic(step::Logic::kXor), {uncalled, calls});
      line.set_guard(calls.reg);
      inline_call(line, *function, results, arguments);
    }
    line.set_guard(uncalled.reg);
    line.emit(Opcode::kTrap).mode = static_cast<int>(TrapCause::kUnknownCallee);
  }

  // A .param is the caller's own variable; a .reg is copied in or out.
  void bind_parameters(Line& line, Scope& scope, const std::vector<Variable>& declared,
                       const std::vector<Operand>& given) {
    if (declared.size() != given.size()) line.modifiers.refuse("its operands do not match the function's");
    for (std::size_t index = 0; index < given.size(); ++index) {
      const Variable& variable = declared[index];
      const bool copied = variable.space == StateSpace::kRegister;
      const Symbol symbol = copied ? allocate(variable) : line.symbol_of(given[index], Symbol::Kind::kVariable);
      bind(scope, variable.name, variable.at, symbol);
      if (copied) line.assign(symbol.value, step::move(), {line.value_of(given[index], variable.type)});
    }
  }

  void inline_call(Line& line, const Function& function, const std::vector<Operand>& results,
                   const std::vector<Operand>& arguments) {
    if (function.entry || is_running(function))
      line.modifiers.refuse("recursion and calls of kernels are not modelled");
    Scope parameters(&globals_);
    bind_parameters(line, parameters, function.results, results);
    bind_parameters(line, parameters, function.parameters, arguments);
    const std::uint32_t start = new_label();
    const std::uint32_t end = new_label();
    // The lanes that fail the guard take the second jump.
    jump(line, {start});
    jump(line, {end});
    unit_.listing.instructions.back().guard = kNoRegister;
    place_label(start);
    calls_.push_back({&function, end, user_line_});
    block(parameters, function.body);
    user_line_ = calls_.back().user_line;
    calls_.pop_back();
    place_label(end);
    for (std::size_t index = 0; index < results.size(); ++index) {
      const Symbol& result = *parameters.find(function.results[index].name, unit_.listing.registers);
      if (result.kind == Symbol::Kind::kRegister)
        line.assign(line.result_of(results[index]), step::move(), {{static_cast<RegisterId>(result.value)}});
    }
  }

  const DecodeRequest& request_;
  Unit unit_;
  Scope globals_{nullptr};
  std::vector<std::uint32_t> labels_;  // the instruction at each
  std::vector<Call> calls_;
  const UserLine* user_line_ = nullptr;  // of the statement being decoded
  Bytes local_top_ = 0;
  std::int64_t statements_ = 0;
  std::int64_t operands_ = 0;
  int depth_ = 0;
};

}  // namespace

Listing decode_kernel(const DecodeRequest& request) { return Decoder(request).decode(); }

}  // namespace tmasim::ptx
