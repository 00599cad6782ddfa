#include "sim/explain/intel_subjects.h"

#include <fmt/core.h>

namespace tmasim::explain {

Explanation refusal(const Fault& fault) {
  const Finding finding = fault.at({});
  return {false, "Illegal: " + finding.message, {{"Rule", {{"name", std::string(finding.rule->name)}}, finding.help}}};
}

void shorten(Picture& picture, std::int64_t lines) {
  const std::int64_t more = std::ssize(picture.rows) - lines;
  if (more <= 0) return;
  picture.rows.erase(picture.rows.begin() + lines, picture.rows.end());
  picture.legend.push_back(fmt::format("{} more lines follow; --lines shows them", more));
}

std::span<const Subject> intel_subjects() {
  static constexpr std::array kSubjects{Subject{"xe.load2d", "pvc", explain_xe_block},
                                        Subject{"xe.store2d", "pvc", explain_xe_block},
                                        Subject{"amx.load", "sapphire-rapids", explain_amx_move},
                                        Subject{"amx.store", "sapphire-rapids", explain_amx_move}};
  return kSubjects;
}

}  // namespace tmasim::explain
