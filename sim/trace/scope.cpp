#include "sim/trace/scope.h"

#include <fmt/core.h>
#include <utility>

#include "models/nvidia/box_walk.h"

namespace tmasim::trace {

using Syntax = Expression::Kind;

void Scope::leave() {
  for (; declared_.size() > marks_.back(); declared_.pop_back()) {
    const auto entry = bindings_.find(declared_.back());
    entry->second.pop_back();
    if (entry->second.empty()) bindings_.erase(entry);
  }
  marks_.pop_back();
}

void Scope::declare(std::string_view name, Value value) {
  // Naming a long list again and again would otherwise turn a short trace into gigabytes.
  constexpr std::size_t kMostListed = 1 << 26;
  listed_ += value.items.size();
  if (listed_ > kMostListed) fail(name, fmt::format("the named lists hold more than {} values in all", kMostListed));
  auto& stack = bindings_[std::string(name)];
  if (!stack.empty() && stack.back().depth == marks_.size()) fail(name, fmt::format("'{}' is already declared", name));
  stack.push_back({std::move(value), marks_.size()});
  declared_.emplace_back(name);
}

const Scope::Binding* Scope::find_binding(std::string_view name) const {
  const auto entry = bindings_.find(name);
  if (entry == bindings_.end()) return nullptr;
  entry->second.back().used = true;
  return &entry->second.back();
}

const Value* Scope::find(std::string_view name) const {
  const Binding* binding = find_binding(name);
  return binding != nullptr ? &binding->value : nullptr;
}

void Scope::declare_builtin(std::string_view name, Value value) {
  if (const auto entry = bindings_.find(name); entry != bindings_.end() && entry->second.front().depth == 0) {
    entry->second.front().value = std::move(value);
    return;
  }
  bindings_[std::string(name)].push_back({std::move(value), marks_.size()});
  declared_.emplace_back(name);
}

void Scope::fail_unknown(std::string_view token, std::string_view name) const {
  if (name.front() <= '9') fail(token, fmt::format("'{}' is not a number; sizes may use KiB, MiB or GiB", name));
  if (name == "cta" || name == "cluster_rank" || name == "warp" || name == "lane") {
    fail(token, fmt::format("'{}' has a value only inside a warp block", name));
  }
  std::vector<std::string_view> known;
  known.reserve(bindings_.size());
  for (const auto& [declared, stack] : bindings_) known.push_back(declared);
  fail(token, fmt::format("unknown name '{}'; {}", name, suggest_name(known, name)));
}

Value Scope::evaluate(const Expression& expression, const SourceFile& file) {
  const SourceFile* own = std::exchange(file_, &file);
  Value value = evaluate(expression);
  file_ = own;
  return value;
}

Value Scope::evaluate(const Expression& expression) {
  switch (expression.kind) {
    case Syntax::kNumber: return {.node = nodes_.constant(expression.number)};
    case Syntax::kName:
      if (const Value* bound = find(expression.text)) return *bound;
      return {.kind = Value::Kind::kWord, .word = std::string(expression.text)};
    case Syntax::kText: fail(expression.text, "a quoted text belongs only in fill=file(\"PATH\")");
    case Syntax::kOperator: return evaluate_operator(expression);
    case Syntax::kIndex: return evaluate_index(expression);
    case Syntax::kCall: return {.node = evaluate_call(expression)};
    case Syntax::kList: break;
  }
  Value list{.kind = Value::Kind::kList};
  for (const Expression& part : expression.parts) list.items.push_back(per_lane(part));
  return list;
}

Value Scope::evaluate_operator(const Expression& expression) {
  std::array<NodeId, 3> parts{per_lane(expression.parts[0])};
  // A constant condition may choose between names or lists too.
  if (expression.op == Operator::kConditional && nodes_.is_constant(parts[0]))
    return evaluate(expression.parts[nodes_[parts[0]].value != 0 ? 1 : 2]);
  for (std::size_t index = 1; index < expression.parts.size(); ++index)
    parts[index] = per_lane(expression.parts[index]);
  return {.node = nodes_.make(expression.op, parts[0], parts[1], parts[2])};
}

Value Scope::evaluate_index(const Expression& expression) {
  const Expression& indexed = expression.parts[0];
  const Binding* named = indexed.kind == Syntax::kName ? find_binding(indexed.text) : nullptr;
  const Binding unnamed{named == nullptr ? evaluate(indexed) : Value{}};
  const Binding& binding = named != nullptr ? *named : unnamed;
  const Value& whole = binding.value;
  const NodeId index = per_lane(expression.parts[1]);
  if (whole.kind == Value::Kind::kList) {
    if (!binding.stored_list) binding.stored_list = nodes_.store_list(whole.items);
    return {.node = nodes_.element(*binding.stored_list, index)};
  }
  if (whole.kind == Value::Kind::kWord) fail_unknown(expression.text, whole.word);
  if (whole.kind != Value::Kind::kBarriers)
    fail(expression.text, "only a list or an array of mbarriers can be indexed");
  const NodeId checked = nodes_.make(Operator::kBarrierIndex, index, whole.items.front());
  return {.node = nodes_.make(Operator::kAdd, whole.node,
                              nodes_.make(Operator::kMultiply, checked, nodes_.constant(kBarrierBytes)))};
}

Bytes Scope::bytes_of_map(const Expression& expression) {
  const auto declared = std::ranges::find(kernel_.maps, constant(expression), &DeclaredMap::address);
  if (declared == kernel_.maps.end()) fail(expression.text, "bytes() takes the name of a tensormap");
  // An illegal map is reported when the run starts, so here it only must not overflow.
  TensorMap map = declared->map;
  map.rank = std::min(map.rank, kMaxRank);
  const auto tame = [](std::int64_t& value) { value = std::clamp<std::int64_t>(value, 1, 1024); };
  std::ranges::for_each(map.box, tame);
  std::ranges::for_each(map.element_strides, tame);
  tame(map.channels);
  tame(map.pixels);
  nvidia::CopyLayout layout;
  nvidia::shape_copy(map, {}, layout);
  return layout.bytes();
}

NodeId Scope::evaluate_call(const Expression& call) {
  static constexpr auto kFunctions =
      std::to_array<std::string_view>({"sizeof", "bytes", "swizzle", "cdiv", "min", "max"});
  const std::string_view name = call.text;
  const auto& parts = call.parts;
  if (std::ranges::find(kFunctions, name) == kFunctions.end())
    fail(name, fmt::format("unknown function '{}'; {}", name, suggest_name(kFunctions, name)));
  const bool folds = name == "min" || name == "max";
  const std::size_t wanted = name == "sizeof" || name == "bytes" ? 1 : 2;
  if (folds ? parts.size() < wanted : parts.size() != wanted) {
    fail(name, fmt::format("{}() takes {}{} value{}, but has {}", name, folds ? "at least " : "", wanted,
                           wanted == 1 ? "" : "s", parts.size()));
  }
  if (name == "bytes") return nodes_.constant(bytes_of_map(parts[0]));
  if (name == "sizeof") {
    const auto type = static_cast<ElementType>(choose(parts[0], kElementTypeNames, "dtype"));
    if (is_packed(type))
      fail(name, fmt::format("a {} value is {} bits, not a whole number of bytes", name_of(type), bits_of(type)));
    return nodes_.constant(bytes_of(type));
  }
  if (name == "swizzle") {
    const auto swizzle = static_cast<std::int64_t>(choose(parts[0], kSwizzleNames, "swizzle"));
    return swizzle == 0 ? per_lane(parts[1])
                        : nodes_.make(Operator::kSwizzle, nodes_.constant(swizzle), per_lane(parts[1]));
  }
  const Operator extreme = name == "min" ? Operator::kMin : Operator::kMax;
  // Pairwise, so that many values make a shallow tree.
  std::vector<NodeId> values;
  values.reserve(2 * parts.size());
  for (const Expression& part : parts) values.push_back(per_lane(part));
  for (std::size_t next = 0; next + 1 < values.size(); next += 2) {
    values.push_back(nodes_.make(folds ? extreme : Operator::kCeilDivide, values[next], values[next + 1]));
  }
  return values.back();
}

NodeId Scope::as_number(const Value& value, const Expression& expression) const {
  if (value.kind == Value::Kind::kWord) fail_unknown(expression.text, value.word);
  if (value.kind == Value::Kind::kList) fail(expression.text, "expected a number, but found a list");
  if (value.kind == Value::Kind::kBarriers)
    fail(expression.text, fmt::format("'{0}' is an array of mbarriers; name one, as {0}[0]", expression.text));
  return value.node;
}

void Scope::require_uniform(NodeId node, const Expression& expression) const {
  if (nodes_[node].per_lane) fail(expression.text, "this value depends on 'lane', but is not a per-lane operand");
}

std::int64_t Scope::as_constant(NodeId node, const Expression& expression) const {
  if (nodes_.is_constant(node)) return nodes_[node].value;
  // Constants that could not be combined are still a tree; evaluating it says why.
  const std::function<bool(NodeId)> fixed = [&](NodeId id) {
    const Node& part = nodes_[id];
    if (part.op == Operator::kElement && !std::ranges::all_of(nodes_.list(part), fixed)) return false;
    return part.operand_count() == 0
               ? part.op == Operator::kConstant
               : std::all_of(part.parts.begin(), part.parts.begin() + part.operand_count(), fixed);
  };
  if (!fixed(node)) fail(expression.text, "this value must be a constant");
  try {
    return Evaluator(nodes_, 0).value(node);
  } catch (const std::exception& error) {
    fail(expression.text, error.what());
  }
}

void Scope::require_constant(const Value& value, const Expression& expression, const SourceFile& file) {
  const SourceFile* own = std::exchange(file_, &file);
  as_constant(value.node, expression);
  for (const NodeId item : value.items) as_constant(item, expression);
  file_ = own;
}

NodeId Scope::per_lane(const Expression& expression) {
  const NodeId node = as_number(evaluate(expression), expression);
  if (on_number) on_number(node);
  return node;
}

NodeId Scope::number(const Expression& expression) {
  const NodeId node = per_lane(expression);
  require_uniform(node, expression);
  return node;
}

std::int64_t Scope::constant(const Expression& expression) { return as_constant(number(expression), expression); }

std::vector<NodeId> Scope::list(const Expression& expression) {
  Value value = evaluate(expression);
  if (value.kind != Value::Kind::kList) value.items = {as_number(value, expression)};
  for (const NodeId item : value.items) require_uniform(item, expression);
  return std::move(value.items);
}

std::vector<std::int64_t> Scope::constants(const Expression& expression) {
  std::vector<std::int64_t> values;
  for (const NodeId item : list(expression)) values.push_back(as_constant(item, expression));
  return values;
}

std::size_t Scope::choose(const Expression& expression, Names known, std::string_view what) {
  const Value value = evaluate(expression);
  // A buffer or variable may share its name with a choice, such as `add`.
  const std::string_view word = value.kind == Value::Kind::kWord ? std::string_view(value.word) : expression.text;
  const auto index = find_name(known, word);
  if (!index || (value.kind != Value::Kind::kWord && expression.kind != Syntax::kName)) {
    fail(expression.text, fmt::format("unknown {} '{}'; {}", what, word, suggest_name(known, word)));
  }
  return *index;
}

}  // namespace tmasim::trace
