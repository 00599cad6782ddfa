// Gives names their meaning, and turns expressions into nodes.
#pragma once

#include <map>
#include <memory>

#include "models/core/kernel.h"
#include "sim/trace/nodes.h"
#include "sim/trace/syntax.h"

namespace tmasim::trace {

struct Value {
  enum class Kind : std::uint8_t { kNumber, kList, kWord, kBarriers };
  Kind kind = Kind::kNumber;
  NodeId node = 0;              // a number, or the first barrier's address
  std::vector<NodeId> items{};  // of a list; for barriers, their count
  std::string word{};           // a name with no value, such as bf16
  bool assignable = false;
};

// Everything throws InputError at the expression's place.
class Scope {
 public:
  Scope(const SourceFile& file, NodePool& nodes, const Kernel& kernel) : file_(&file), nodes_(nodes), kernel_(kernel) {}

  std::function<void(NodeId)> on_number;  // told of each operand that is compiled

  void enter() { marks_.push_back(declared_.size()); }
  void leave();
  // An inner block may hide an outer name; one block may not declare a name twice.
  void declare(std::string_view name, Value value);
  // Replaces any earlier meaning that the name has as a built-in.
  void declare_builtin(std::string_view name, Value value);
  [[nodiscard]] bool was_used(std::string_view builtin) const { return bindings_.find(builtin)->second.front().used; }
  [[nodiscard]] const Value* find(std::string_view name) const;

  Value evaluate(const Expression& expression);
  // The same for an expression that lies in another text.
  Value evaluate(const Expression& expression, const SourceFile& file);
  void require_constant(const Value& value, const Expression& expression, const SourceFile& file);
  NodeId per_lane(const Expression& expression);
  NodeId number(const Expression& expression);
  std::int64_t constant(const Expression& expression);
  // A single number counts as a list of one.
  std::vector<NodeId> list(const Expression& expression);
  std::vector<std::int64_t> constants(const Expression& expression);
  std::size_t choose(const Expression& expression, Names known, std::string_view what);

  [[noreturn]] void fail(std::string_view token, const std::string& cause) const { fail_at(*file_, token, cause); }
  [[noreturn]] void fail_unknown(std::string_view token, std::string_view name) const;

 private:
  struct Binding {
    Value value;
    std::size_t depth = 0;
    mutable bool used = false;
    mutable std::optional<Node> stored_list{};
  };

  [[nodiscard]] const Binding* find_binding(std::string_view name) const;
  NodeId as_number(const Value& value, const Expression& expression) const;
  void require_uniform(NodeId node, const Expression& expression) const;
  std::int64_t as_constant(NodeId node, const Expression& expression) const;
  Value evaluate_operator(const Expression& expression);
  Value evaluate_index(const Expression& expression);
  NodeId evaluate_call(const Expression& call);
  Bytes bytes_of_map(const Expression& expression);

  const SourceFile* file_;
  NodePool& nodes_;
  const Kernel& kernel_;
  std::map<std::string, std::vector<Binding>, std::less<>> bindings_;
  std::vector<std::string> declared_;
  std::vector<std::size_t> marks_;
  std::size_t listed_ = 0;
};

}  // namespace tmasim::trace
