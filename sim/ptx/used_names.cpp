#include "sim/ptx/used_names.h"

#include <algorithm>
#include <unordered_set>

#include "sim/ptx/special_registers.h"

namespace tmasim::ptx {
namespace {

class Search {
 public:
  explicit Search(const Module& module) : module_(module) {
    for (const Variable& variable : module.variables) declared_.emplace(variable.name, &variable);
  }

  UsedNames from(const Function& kernel) && {
    visit(kernel);
    while (!pending_.empty()) {
      const std::string_view name = pending_.back();
      pending_.pop_back();
      if (const auto function = module_.functions.find(name); function != module_.functions.end())
        visit(function->second);
      if (const auto variable = declared_.find(name); variable != declared_.end()) add(*variable->second);
    }
    for (const auto& [name, function] : module_.functions) {
      if (!function.entry && values_.contains(name)) found_.pointed_functions.push_back(&function);
    }
    found_.reserved_shared_memory = names_.contains(kReservedSharedRegister);
    std::ranges::sort(found_.variables, {}, &Variable::at);
    std::ranges::sort(found_.pointed_functions, {}, &Function::at);
    return std::move(found_);
  }

 private:
  void add(const Variable& variable) {
    using enum StateSpace;
    module_.require_supported(variable);
    if (variable.space == kGlobal || variable.space == kConstant || variable.space == kShared)
      found_.variables.push_back(&variable);
    visit(variable.initial);
  }

  void visit(const Function& function) {
    for (const auto* list : {&function.results, &function.parameters}) {
      for (const Variable& parameter : *list) module_.require_supported(parameter);
    }
    visit(function.body);
  }

  void visit(const std::vector<Operand>& operands, bool of_call = false) {
    for (const Operand& operand : operands) {
      if (!operand.name.empty() && names_.insert(operand.name).second) pending_.push_back(operand.name);
      if (!of_call && module_.functions.contains(operand.name)) values_.insert(operand.name);
      visit(operand.items);
    }
  }

  void visit(const std::vector<Statement>& body) {
    for (const Statement& statement : body) {
      for (const Variable& variable : statement.variables) add(variable);
      visit(statement.operands, statement.word.starts_with("call"));
      visit(statement.body);
    }
  }

  const Module& module_;
  std::map<std::string_view, const Variable*> declared_;
  std::unordered_set<std::string_view> names_;
  std::unordered_set<std::string_view> values_;  // the functions that are named but by a call
  std::vector<std::string_view> pending_;
  UsedNames found_;
};

}  // namespace

UsedNames find_used_names(const Module& module, const Function& kernel) { return Search(module).from(kernel); }

}  // namespace tmasim::ptx
