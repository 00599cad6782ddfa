// The rules that the GPU itself enforces. Those that need happens-before are the checker's.
#pragma once

#include "models/core/finding.h"

namespace tmasim::rules {

inline constexpr Rule kIllegalMap{"illegal-tensor-map", FindingKind::kDescriptor, Severity::kError, Basis::kMeasured};
inline constexpr Rule kIllegalCoordinate{"illegal-coordinate", FindingKind::kFault, Severity::kError, Basis::kMeasured};
inline constexpr Rule kIllegalReduction{"illegal-reduction", FindingKind::kFault, Severity::kError, Basis::kMeasured};
inline constexpr Rule kOutsideCluster{"outside-cluster", FindingKind::kFault, Severity::kError, Basis::kDocumented};
inline constexpr Rule kBarrierUninitialised{"barrier-uninitialised", FindingKind::kBarrier, Severity::kError,
                                            Basis::kUndefined};
inline constexpr Rule kBarrierBusy{"barrier-busy", FindingKind::kBarrier, Severity::kError, Basis::kUndefined};
inline constexpr Rule kCountRange{"count-out-of-range", FindingKind::kBarrier, Severity::kError, Basis::kDocumented};
inline constexpr Rule kExcessArrival{"arrival-excess", FindingKind::kBarrier, Severity::kError, Basis::kUndefined};
inline constexpr Rule kExcessBytes{"tx-count-excess", FindingKind::kBarrier, Severity::kError, Basis::kUndefined};

inline constexpr std::array kNvidia{&kIllegalMap,     &kIllegalCoordinate,    &kIllegalReduction,
                                    &kOutsideCluster, &kBarrierUninitialised, &kBarrierBusy,
                                    &kCountRange,     &kExcessArrival,        &kExcessBytes};

}  // namespace tmasim::rules
