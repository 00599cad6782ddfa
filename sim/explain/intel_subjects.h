// Explains Xe's 2D messages and AMX's tile moves.
#pragma once

#include "sim/explain/subject.h"

namespace tmasim::explain {

Explanation explain_xe_block(LoneStatement& asked, const Chip& chip, const Question& question);
Explanation explain_amx_move(LoneStatement& asked, const Chip& chip, const Question& question);

// The chip, which must be of that family. Throws InputError.
template <class Family>
const Family& chip_as(const Chip& chip, const LoneStatement& asked, std::string_view example) {
  const auto* family = dynamic_cast<const Family*>(&chip);
  if (family == nullptr) {
    asked.scope.fail(asked.statement.text,
                     chip.name + " has no such instruction; try --config " + std::string(example));
  }
  return *family;
}

Explanation refusal(const Fault& fault);

// Keeps the first `lines` rows, and says how many more there are.
void shorten(Picture& picture, std::int64_t lines);

}  // namespace tmasim::explain
