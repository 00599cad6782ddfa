// What the fuzzers share. Any outcome but a result or an InputError is a bug, which libFuzzer reports.
#pragma once

#include <algorithm>

#include "sim/files.h"
#include "sim/report/report_json.h"
#include "sim/report/report_text.h"
#include "sim/run.h"

// Each fuzzer defines this.
void fuzz(const std::string& text, tmasim::FileSnapshot::Files& files);

namespace tmasim::test {

// Loads the input, and runs it if that is sure to be quick.
inline void load_and_run(RunRequest request) {
  constexpr std::int64_t kFewWarps = 64;
  constexpr Bytes kSmallBuffer = 16 * kMiB;
  struct TooLarge {};
  request.limits.max_steps = 2000;
  request.prepare = [](const Program& program, const Config& /*config*/, Observers& /*observers*/) {
    const Kernel& kernel = *program.kernel;
    const auto large = [](const Buffer& buffer) { return buffer.size > kSmallBuffer; };
    if (kernel.ctas * (std::ssize(kernel.warps) + 1) > kFewWarps || std::ranges::any_of(kernel.buffers, large))
      throw TooLarge();
  };
  try {
    const Report report = run(request).report;
    render_text(report, false);
    render_json(report);
  } catch (const TooLarge&) {
    return;
  }
}

}  // namespace tmasim::test
