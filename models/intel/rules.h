// The rules of Intel's Xe block messages and AMX tiles.
#pragma once

#include "models/core/finding.h"

namespace tmasim::rules {

inline constexpr Rule kIllegalSurface{"illegal-surface", FindingKind::kDescriptor, Severity::kError, Basis::kUndefined};
inline constexpr Rule kIllegalMessage{"illegal-message", FindingKind::kFault, Severity::kError, Basis::kDocumented};
inline constexpr Rule kUnalignedBlock{"unaligned-block", FindingKind::kFault, Severity::kError, Basis::kUndefined};
inline constexpr Rule kUnguardedLeftEdge{"unguarded-left-edge", FindingKind::kLayout, Severity::kWarning,
                                         Basis::kDocumented};
inline constexpr Rule kSplitTile{"split-tile", FindingKind::kPerformance, Severity::kWarning, Basis::kDocumented};
inline constexpr Rule kIgnoredCacheHints{"ignored-cache-hints", FindingKind::kPerformance, Severity::kWarning,
                                         Basis::kDocumented};

inline constexpr Rule kIllegalTileConfig{"illegal-tile-config", FindingKind::kDescriptor, Severity::kError,
                                         Basis::kDocumented};
inline constexpr Rule kUnusableTile{"unusable-tile", FindingKind::kFault, Severity::kError, Basis::kDocumented};
inline constexpr Rule kSplitLines{"rows-split-lines", FindingKind::kPerformance, Severity::kWarning, Basis::kMeasured};
inline constexpr Rule kThrashingStride{"stride-thrashes-l1", FindingKind::kPerformance, Severity::kWarning,
                                       Basis::kMeasured};

inline constexpr std::array kIntel{&kIllegalSurface, &kIllegalMessage,    &kUnalignedBlock,    &kUnguardedLeftEdge,
                                   &kSplitTile,      &kIgnoredCacheHints, &kIllegalTileConfig, &kUnusableTile,
                                   &kSplitLines,     &kThrashingStride};

}  // namespace tmasim::rules
