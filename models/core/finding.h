// What the simulator has to say about a program, and the rules that it says it under.
#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "models/core/names.h"

namespace tmasim {

// An index into the program's table of source locations.
using SiteId = std::uint32_t;

// The values of the innermost enclosing loops' variables, innermost first.
using LoopValues = std::array<std::int32_t, 3>;

// One execution of one statement.
struct Origin {
  static constexpr std::int32_t kNoCta = -1;  // a declaration, which no warp executes
  SiteId site = 0;
  std::int32_t cta = kNoCta;
  std::int32_t warp = 0;  // within the CTA
  LoopValues loops{};
};

enum class Severity : std::uint8_t { kError, kWarning };
inline constexpr auto kSeverityNames = std::to_array<std::string_view>({"error", "warning"});
constexpr Names names(Severity) { return kSeverityNames; }

enum class FindingKind : std::uint8_t { kDescriptor, kFault, kBarrier, kRace, kLayout, kPerformance };
inline constexpr auto kFindingKindNames =
    std::to_array<std::string_view>({"descriptor", "fault", "barrier", "race", "layout", "performance"});
constexpr Names names(FindingKind) { return kFindingKindNames; }

// How a rule is known: seen on hardware, stated by the vendor, or left undefined by the vendor.
enum class Basis : std::uint8_t { kMeasured, kDocumented, kUndefined };
inline constexpr auto kBasisNames = std::to_array<std::string_view>({"measured", "documented", "undefined"});
constexpr Names names(Basis) { return kBasisNames; }

struct Rule {
  std::string_view name;  // stable: users silence rules by it
  FindingKind kind;
  Severity severity;
  Basis basis;
};

// A statement's part in a finding, such as "writes the bytes".
struct Label {
  Origin origin;
  std::string text{};
};

struct Finding {
  const Rule* rule = nullptr;
  std::string message{};
  std::string help{};
  std::vector<Label> labels{};    // the offending statement first
  std::string missing_feature{};  // set when another chip's config would allow the statement
};

// Ends the run: the hardware would trap here. Whoever executes the operation labels it, ahead of other labels.
class Fault : public std::exception {
 public:
  explicit Fault(Finding finding) : finding_(std::move(finding)) {}
  Fault(const Rule& rule, std::string message, std::string help = {})
      : finding_{&rule, std::move(message), std::move(help)} {}

  [[nodiscard]] const char* what() const noexcept override { return finding_.message.c_str(); }
  [[nodiscard]] const Finding& finding() const { return finding_; }
  [[nodiscard]] Finding at(const Origin& origin) const {
    Finding finding = finding_;
    finding.labels.insert(finding.labels.begin(), Label{origin});
    return finding;
  }

 private:
  Finding finding_;
};

// The rules that hold on every device family.
namespace rules {
inline constexpr Rule kOutOfBounds{"out-of-bounds", FindingKind::kFault, Severity::kError, Basis::kUndefined};
inline constexpr Rule kMisaligned{"misaligned-address", FindingKind::kFault, Severity::kError, Basis::kMeasured};
inline constexpr Rule kIllegalOperand{"illegal-operand", FindingKind::kFault, Severity::kError, Basis::kMeasured};
inline constexpr Rule kMissingFeature{"missing-feature", FindingKind::kFault, Severity::kError, Basis::kDocumented};
inline constexpr Rule kLaunchLimit{"launch-limit", FindingKind::kFault, Severity::kError, Basis::kDocumented};
inline constexpr Rule kStepBudget{"step-budget", FindingKind::kFault, Severity::kError, Basis::kUndefined};
inline constexpr Rule kDeadlock{"deadlock", FindingKind::kBarrier, Severity::kError, Basis::kDocumented};
inline constexpr Rule kOverlappingRows{"overlapping-rows", FindingKind::kLayout, Severity::kWarning, Basis::kUndefined};
// Never reported as a finding: the program may be right, so the run is refused as unusable input.
inline constexpr Rule kNotModelled{"not-modelled", FindingKind::kFault, Severity::kError, Basis::kUndefined};

inline constexpr std::array kCommon{&kOutOfBounds, &kMisaligned, &kIllegalOperand, &kMissingFeature,
                                    &kLaunchLimit, &kStepBudget, &kDeadlock,       &kOverlappingRows};
}  // namespace rules

// Throws the Fault for something that only another chip can do.
[[noreturn]] void refuse_feature(std::string_view use, std::string_view feature,
                                 const Rule& rule = rules::kMissingFeature);

}  // namespace tmasim
