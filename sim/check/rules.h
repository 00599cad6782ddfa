// The rules that the checker applies. None of them ends the run.
#pragma once

#include "models/core/finding.h"

namespace tmasim::rules {

inline constexpr Rule kLappedWaiter{"lapped-waiter", FindingKind::kBarrier, Severity::kError, Basis::kDocumented};
inline constexpr Rule kStaleParity{"stale-parity", FindingKind::kBarrier, Severity::kError, Basis::kDocumented};
inline constexpr Rule kWrongPhase{"wrong-phase", FindingKind::kBarrier, Severity::kError, Basis::kDocumented};
inline constexpr Rule kLateExpectation{"late-expect-tx", FindingKind::kBarrier, Severity::kError, Basis::kDocumented};
inline constexpr Rule kUnorderedInit{"unordered-init", FindingKind::kBarrier, Severity::kError, Basis::kUndefined};
inline constexpr Rule kOverwrittenBarrier{"overwritten-barrier", FindingKind::kBarrier, Severity::kError,
                                          Basis::kUndefined};

inline constexpr Rule kSharedRace{"shared-race", FindingKind::kRace, Severity::kError, Basis::kUndefined};
inline constexpr Rule kGlobalRace{"global-race", FindingKind::kRace, Severity::kError, Basis::kUndefined};
inline constexpr Rule kMissingProxyFence{"missing-proxy-fence", FindingKind::kRace, Severity::kError,
                                         Basis::kDocumented};
inline constexpr Rule kUnfencedRefill{"unfenced-refill", FindingKind::kRace, Severity::kWarning, Basis::kUndefined};
inline constexpr Rule kUnfencedLaneCopy{"unfenced-cp-async", FindingKind::kRace, Severity::kWarning, Basis::kUndefined};
inline constexpr Rule kHistoryLimit{"history-limit", FindingKind::kFault, Severity::kWarning, Basis::kUndefined};
inline constexpr Rule kExitRace{"exit-race", FindingKind::kRace, Severity::kError, Basis::kUndefined};
inline constexpr Rule kMapRace{"tensormap-race", FindingKind::kRace, Severity::kError, Basis::kUndefined};
inline constexpr Rule kMissingMapFence{"missing-tensormap-fence", FindingKind::kRace, Severity::kError,
                                       Basis::kDocumented};

inline constexpr Rule kSwizzleOffPeriod{"swizzle-off-period", FindingKind::kLayout, Severity::kWarning,
                                        Basis::kMeasured};
inline constexpr Rule kStorePastRowEnd{"store-past-row-end", FindingKind::kLayout, Severity::kWarning,
                                       Basis::kMeasured};
inline constexpr Rule kNarrowSwizzledBox{"box-narrower-than-swizzle", FindingKind::kLayout, Severity::kWarning,
                                         Basis::kMeasured};
inline constexpr Rule kUnwrittenRead{"unwritten-read", FindingKind::kFault, Severity::kWarning, Basis::kUndefined};

inline constexpr Rule kBankConflict{"bank-conflict", FindingKind::kPerformance, Severity::kWarning, Basis::kMeasured};
inline constexpr Rule kNarrowRows{"narrow-rows", FindingKind::kPerformance, Severity::kWarning, Basis::kMeasured};
inline constexpr Rule kMisalignedRows{"misaligned-rows", FindingKind::kPerformance, Severity::kWarning,
                                      Basis::kMeasured};
inline constexpr Rule kFewBytesInFlight{"few-bytes-in-flight", FindingKind::kPerformance, Severity::kWarning,
                                        Basis::kMeasured};

inline constexpr std::array kChecker{
    &kLappedWaiter,  &kStaleParity,  &kWrongPhase,        &kLateExpectation,  &kUnorderedInit,    &kOverwrittenBarrier,
    &kSharedRace,    &kGlobalRace,   &kMissingProxyFence, &kUnfencedRefill,   &kUnfencedLaneCopy, &kHistoryLimit,
    &kExitRace,      &kMapRace,      &kMissingMapFence,   &kSwizzleOffPeriod, &kStorePastRowEnd,  &kNarrowSwizzledBox,
    &kUnwrittenRead, &kBankConflict, &kNarrowRows,        &kMisalignedRows,   &kFewBytesInFlight};

}  // namespace tmasim::rules
