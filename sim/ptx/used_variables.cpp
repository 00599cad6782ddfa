#include <algorithm>
#include <unordered_set>

#include "sim/ptx/layout.h"

namespace tmasim::ptx {
namespace {

class Search {
 public:
  explicit Search(const Module& module) : module_(module) {
    for (const Variable& variable : module.variables) declared_.emplace(variable.name, &variable);
  }

  std::vector<const Variable*> from(const Function& kernel) && {
    visit(kernel.body);
    while (!pending_.empty()) {
      const std::string_view name = pending_.back();
      pending_.pop_back();
      if (const auto function = module_.functions.find(name); function != module_.functions.end())
        visit(function->second.body);
      if (const auto variable = declared_.find(name); variable != declared_.end()) add(*variable->second);
    }
    std::ranges::sort(found_, {}, &Variable::at);
    return std::move(found_);
  }

 private:
  void add(const Variable& variable) {
    using enum StateSpace;
    if (variable.space == kGlobal || variable.space == kConstant || variable.space == kShared)
      found_.push_back(&variable);
    visit(variable.initial);
  }

  void visit(const std::vector<Operand>& operands) {
    for (const Operand& operand : operands) {
      if (!operand.name.empty() && names_.insert(operand.name).second) pending_.push_back(operand.name);
      visit(operand.items);
    }
  }

  void visit(const std::vector<Statement>& body) {
    for (const Statement& statement : body) {
      for (const Variable& variable : statement.variables) add(variable);
      visit(statement.operands);
      visit(statement.body);
    }
  }

  const Module& module_;
  std::map<std::string_view, const Variable*> declared_;
  std::unordered_set<std::string_view> names_;
  std::vector<std::string_view> pending_;
  std::vector<const Variable*> found_;
};

}  // namespace

std::vector<const Variable*> used_variables(const Module& module, const Function& kernel) {
  return Search(module).from(kernel);
}

}  // namespace tmasim::ptx
