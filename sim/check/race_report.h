// Puts races into words.
#pragma once

#include "sim/check/access.h"
#include "sim/check/finding_log.h"

namespace tmasim::check {

// Two conflicting accesses of one byte, of which the later does not know the earlier in the view that it needs.
struct Conflict {
  Space space;
  std::int64_t address;
  const Access& earlier;
  const Access& later;
  Epoch seen;  // what the later one knows of the earlier one's slot; if that is enough, only a fence is missing
};

class RaceReport {
 public:
  RaceReport(const Kernel& checked, FindingLog& findings) : kernel(checked), log(findings) {}

  void conflict(const Conflict& conflict) const;
  // `access` touches the shared memory of the CTA that ends at `exit`, and is not ordered before that.
  void outlives_cta(const Access& access, const Origin& exit) const;
  void unwritten_read(const Access& access, std::int64_t address) const;

  const Kernel& kernel;
  FindingLog& log;

 private:
  [[nodiscard]] std::string advice(const Conflict& conflict) const;
  [[nodiscard]] std::string how_to_await(const Access& access, Space space) const;
};

}  // namespace tmasim::check
