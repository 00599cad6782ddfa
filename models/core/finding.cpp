#include "models/core/finding.h"

#include <fmt/core.h>

namespace tmasim {

void refuse_feature(std::string_view use, std::string_view feature, const Rule& rule) {
  throw Fault(Finding{.rule = &rule,
                      .message = fmt::format("{} needs the feature '{}', which this chip lacks", use, feature),
                      .missing_feature = std::string(feature)});
}

}  // namespace tmasim
