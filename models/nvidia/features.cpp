#include "models/nvidia/features.h"

#include <fmt/core.h>

#include "models/core/parameters.h"

namespace tmasim::nvidia {

Features::Features(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto index = find_name(kFeatureNames, name);
    if (!index)
      throw ImpossibleConfig({"features"},
                             fmt::format("unknown feature '{}'; {}", name, suggest_name(kFeatureNames, name)));
    present_.set(*index);
  }
}

void Features::require(Feature feature, std::string_view use, const Rule& rule) const {
  if (!present_[static_cast<std::size_t>(feature)]) refuse_feature(use, name_of(feature), rule);
}

}  // namespace tmasim::nvidia
