// What only some GPUs can do. A chip's YAML lists the features that it has.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "models/core/finding.h"

namespace tmasim::nvidia {

enum class Feature : std::uint8_t {
  kTma,
  kWgmma,
  kGather4,
  kIm2colWide,
  kCtaPair,
  kSwizzleAtoms,
  kPackedTypes,
  kByteMask
};
inline constexpr auto kFeatureNames = std::to_array<std::string_view>(
    {"tma", "wgmma", "gather4", "im2col_w", "cta_group", "swizzle_atoms", "packed_types", "cp_mask"});
constexpr Names names(Feature) { return kFeatureNames; }

class Features {
 public:
  // Throws ImpossibleConfig for an unknown name.
  explicit Features(const std::vector<std::string>& names);

  // Throws Fault unless the chip has the feature. `use` is what asked for it, such as "dtype b4x16".
  void require(Feature feature, std::string_view use, const Rule& rule = rules::kMissingFeature) const;

 private:
  std::bitset<kFeatureNames.size()> present_;
};

}  // namespace tmasim::nvidia
