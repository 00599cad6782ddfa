#include "sim/trace/block_compiler.h"

#include <fmt/core.h>
#include <unordered_map>

namespace tmasim::trace {
namespace {

constexpr std::size_t kDeepestBlock = 64;

struct KnownInstruction {
  Form form;
  decltype(Instruction::compile) compile;
};
using InstructionTable = std::unordered_map<std::string_view, KnownInstruction>;

const InstructionTable& instruction_table() {
  static const InstructionTable table = [] {
    InstructionTable all;
    for (const auto family :
         {copy_instructions(), sync_instructions(), lane_instructions(), xe_instructions(), amx_instructions()}) {
      for (const auto& [name, form, compile] : family) all.emplace(name, KnownInstruction{Form(form), compile});
    }
    return all;
  }();
  return table;
}

Builder region_edge(std::size_t id, bool begins) {
  return [region = op::Region{static_cast<std::uint32_t>(id), begins}](Frame& /*frame*/, Action& action) {
    action = region;
  };
}

}  // namespace

bool is_instruction(std::string_view name) { return instruction_table().contains(name); }

BlockCompiler::BlockCompiler(Compilation& compilation, const Statement& header, WarpBlock& block)
    : unit_(compilation), block_(block), estimate_(compilation.kernel.nodes) {
  NodePool& nodes = unit_.kernel.nodes;
  push({Open::Kind::kWarp, header.text});
  unit_.scope.on_number = [this](NodeId node) { estimate_.add(node); };
  const auto builtin = [&](BuiltinSlot slot) {
    return Value{.node = nodes.leaf({.op = Operator::kVariable, .value = slot})};
  };
  unit_.scope.declare_builtin("cta", builtin(kCtaSlot));
  unit_.scope.declare_builtin("cluster_rank", builtin(kRankSlot));
  unit_.scope.declare_builtin("warp", builtin(kWarpSlot));
  unit_.scope.declare_builtin("lane", {.node = nodes.leaf({.op = Operator::kLane, .per_lane = true})});
}

Step& BlockCompiler::emit(Step::Kind kind, SiteId site) {
  Step& step = block_.steps.emplace_back(Step{.kind = kind, .site = site, .work = estimate_.take()});
  std::copy_n(loop_slots_.rbegin(), std::min(loop_slots_.size(), step.loop_slots.size()), step.loop_slots.begin());
  return step;
}

void BlockCompiler::push(Open open) {
  if (open_.size() > kDeepestBlock)
    unit_.scope.fail(open.header, fmt::format("blocks are nested more than {} deep", kDeepestBlock));
  open_.push_back(std::move(open));
  unit_.scope.enter();
}

void BlockCompiler::assign(Slot slot, NodeId node, SiteId site) {
  estimate_.add(node);
  Step& step = emit(unit_.kernel.nodes[node].per_lane ? Step::Kind::kAssignLanes : Step::Kind::kAssign, site);
  step.slot = slot;
  step.node = node;
}

NodeId BlockCompiler::new_variable(NodeId value, SiteId site, bool assignable) {
  NodePool& nodes = unit_.kernel.nodes;
  Node variable = nodes[value];
  variable.op = variable.per_lane ? Operator::kLaneVariable : Operator::kVariable;
  variable.parts = {};
  variable.value = static_cast<std::int64_t>(block_.slot_count);
  if (assignable) {
    variable.loop_depth = UINT8_MAX;
    variable.buffers = kAnyBuffer;
  }
  block_.slot_count += variable.per_lane ? kLanes : 1;
  if (block_.slot_count > kMostSlots)
    throw InputError(unit_.program.sources->place_of(site),
                     fmt::format("a warp block has room for {} variables", kMostSlots));
  assign(static_cast<Slot>(variable.value), value, site);
  return nodes.leaf(variable);
}

bool BlockCompiler::add(const Statement& statement) {
  const std::string_view head = statement.head;
  std::optional<Open> previous_if = std::exchange(closed_if_, std::nullopt);
  const bool continues = head == "else" || head.starts_with("else ") || head.starts_with("else\t");
  if (continues && !previous_if) unit_.scope.fail(head, "this 'else' follows no 'if' block");
  unit_.require_block(statement, continues || head == "for" || head == "if" || head == "region");
  if (head == "}") {
    close(statement);
  } else if (head.empty()) {
    add_assignment(statement);
  } else if (head == "let" || head == "var") {
    add_definition(statement);
  } else if (head == "for") {
    open_for(statement);
  } else if (head == "if" || continues) {
    open_branch(statement, continues ? std::move(previous_if) : std::nullopt);
  } else if (head == "region") {
    open_region(statement);
  } else {
    add_instruction(statement);
  }
  return !open_.empty();
}

void BlockCompiler::add_instruction(const Statement& statement) {
  const auto entry = instruction_table().find(statement.head);
  if (entry == instruction_table().end()) {
    std::vector<std::string_view> known{"for", "if", "else", "let", "var", "region"};
    for (const auto& [name, instruction] : instruction_table()) known.push_back(name);
    std::ranges::sort(known);
    unit_.scope.fail(statement.head,
                     fmt::format("unknown instruction '{}'; {}", statement.head, suggest_name(known, statement.head)));
  }
  Operands operands(statement, entry->second.form, unit_.scope);
  Builder build = entry->second.compile({operands, unit_.flow, unit_.kernel.nodes});
  emit(Step::Kind::kOperation, site_of(statement)).build = std::move(build);
}

void BlockCompiler::add_definition(const Statement& statement) {
  const Operand& definition = unit_.definition(statement);
  const SiteId site = site_of(statement);
  const auto hold = [&](NodeId node) {
    return unit_.kernel.nodes.is_constant(node) ? node : new_variable(node, site, false);
  };
  Value value;
  if (statement.head == "var") {
    value.node = new_variable(unit_.scope.number(definition.value), site, true);
  } else {
    value = unit_.scope.evaluate(definition.value);
    value.node = hold(value.node);
    std::ranges::transform(value.items, value.items.begin(), hold);
  }
  value.assignable = statement.head == "var";
  unit_.scope.declare(definition.key, std::move(value));
}

void BlockCompiler::add_assignment(const Statement& statement) {
  const Operand& assignment = statement.operands.front();
  const Value* variable = unit_.scope.find(assignment.key);
  if (variable == nullptr) unit_.scope.fail_unknown(assignment.key, assignment.key);
  if (!variable->assignable)
    unit_.scope.fail(assignment.key, fmt::format("'{}' cannot be assigned; declare it with `var`", assignment.key));
  const auto slot = static_cast<Slot>(unit_.kernel.nodes[variable->node].value);
  assign(slot, unit_.scope.number(assignment.value), site_of(statement));
}

void BlockCompiler::open_for(const Statement& statement) {
  Operands operands(statement, "NAME from= to= [step=]", unit_.scope);
  NodePool& nodes = unit_.kernel.nodes;
  const std::string_view name = statement.argument->text;
  auto& all_names = unit_.program.sources->loop_names;
  std::vector<std::string> names = all_names[loop_names_.back()];
  names.emplace(names.begin(), name);
  names.resize(std::min(names.size(), std::tuple_size_v<LoopValues>));

  const SiteId site = site_of(statement);
  const auto slot = static_cast<Slot>(block_.slot_count);
  const std::array bounds{operands.number("from"), operands.number("to"),
                          operands.optional("step").value_or(nodes.constant(1))};
  for (const NodeId bound : bounds) new_variable(bound, site, false);
  emit(Step::Kind::kEnterLoop, site).slot = slot;
  push({Open::Kind::kFor, statement.text, site, block_.steps.size() - 1});
  loop_slots_.push_back(slot);
  loop_names_.push_back(static_cast<std::uint32_t>(all_names.size()));
  all_names.push_back(std::move(names));
  estimate_.enter_loop();
  unit_.scope.declare(name, {.node = nodes.leaf({.op = Operator::kVariable,
                                                 .loop_depth = static_cast<std::uint8_t>(loop_slots_.size()),
                                                 .value = slot,
                                                 .buffers = nodes[bounds[0]].buffers})});
}

void BlockCompiler::open_branch(const Statement& statement, std::optional<Open> previous) {
  const bool conditional = statement.head != "else";
  const Operands checked(statement, conditional ? "CONDITION" : "", unit_.scope);
  Open open{conditional ? Open::Kind::kIf : Open::Kind::kElse, statement.text, site_of(statement)};
  if (previous) {
    open.exits = std::move(previous->exits);
    open.exits.push_back(block_.steps.size());
    emit(Step::Kind::kJump, open.site);
    jump_here(previous->step);
  }
  if (conditional) {
    const NodeId condition = unit_.scope.number(*statement.argument);
    open.step = block_.steps.size();
    Step& step = emit(Step::Kind::kJumpUnless, open.site);
    step.node = condition;
    step.work.branches = unit_.kernel.nodes.is_constant(condition) ? 0 : 1;
  }
  push(std::move(open));
}

void BlockCompiler::open_region(const Statement& statement) {
  const Operands operands(statement, "NAME", unit_.scope);
  auto& regions = unit_.program.regions;
  const std::string_view name = unit_.name_in(operands.argument());
  const std::size_t id = unit_.region_ids.try_emplace(name, regions.size()).first->second;
  if (id == regions.size()) regions.emplace_back(name);
  if (std::ranges::any_of(open_,
                          [&](const Open& open) { return open.kind == Open::Kind::kRegion && open.step == id; })) {
    unit_.scope.fail(name, fmt::format("the region '{}' is already open", name));
  }
  const SiteId site = site_of(statement);
  emit(Step::Kind::kOperation, site).build = region_edge(id, true);
  push({Open::Kind::kRegion, statement.text, site, id});
}

void BlockCompiler::close(const Statement& statement) {
  Open open = std::move(open_.back());
  open_.pop_back();
  unit_.scope.leave();
  for (const std::size_t exit : open.exits) jump_here(exit);
  switch (open.kind) {
    case Open::Kind::kWarp:
      emit(Step::Kind::kOperation, site_of(statement)).build = [](Frame& /*frame*/, Action& action) {
        action = op::Exit{};
      };
      unit_.scope.on_number = nullptr;
      break;
    case Open::Kind::kRegion: emit(Step::Kind::kOperation, open.site).build = region_edge(open.step, false); break;
    case Open::Kind::kElse: break;
    case Open::Kind::kIf:
      jump_here(open.step);
      closed_if_ = std::move(open);
      break;
    case Open::Kind::kFor: {
      const Slot slot = loop_slots_.back();
      loop_slots_.pop_back();
      loop_names_.pop_back();
      estimate_.leave_loop();
      Step& repeat = emit(Step::Kind::kRepeat, open.site);
      repeat.slot = slot;
      repeat.target = static_cast<std::uint32_t>(open.step + 1);
      jump_here(open.step);
    }
  }
}

}  // namespace tmasim::trace
