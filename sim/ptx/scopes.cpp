#include "sim/ptx/scopes.h"

#include <charconv>

namespace tmasim::ptx {

const Symbol* Scope::find(std::string_view name, RegisterId& registers) {
  if (const auto found = symbols_.find(name); found != symbols_.end()) return &found->second;
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto family = numbered_.find(name.substr(0, digits));
  std::int64_t number = 0;
  if (family != numbered_.end() && std::from_chars(name.begin() + digits, name.end(), number).ec == std::errc() &&
      number < family->second->numbered) {
    return &(symbols_[name] = {.value = registers++, .type = family->second->type});
  }
  return outer_ == nullptr ? nullptr : outer_->find(name, registers);
}

}  // namespace tmasim::ptx
