#include "sim/check/rule_catalog.h"

#include "models/intel/rules.h"
#include "models/nvidia/rules.h"
#include "sim/check/rules.h"
#include "sim/expectations.h"

namespace tmasim {
namespace {

template <class... Lists>
std::vector<const Rule*> joined(const Lists&... lists) {
  std::vector<const Rule*> all;
  (all.insert(all.end(), lists.begin(), lists.end()), ...);
  return all;
}

}  // namespace

std::span<const Rule* const> all_rules() {
  static const std::vector<const Rule*> kAll =
      joined(rules::kCommon, std::array{&rules::kExpectFailed}, rules::kNvidia, rules::kIntel, rules::kChecker);
  return kAll;
}

bool can_be_silenced(const Rule& rule) {
  return rule.severity == Severity::kWarning || std::ranges::count(rules::kChecker, &rule) != 0;
}

}  // namespace tmasim
