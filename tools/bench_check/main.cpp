// What checking costs, in CPU time and in memory. Usage: bench_check TRACE...
// Each trace multiplies its iterations by `param scale`. The exit status is 1 if one misses a target.
#include <filesystem>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/run.h"

namespace {

constexpr int kRepeats = 7;
constexpr double kMostOverhead = 0.25;
constexpr double kMostGrowth = 0.10;  // as a share of the shorter run's memory

struct Cost {
  double seconds;
  double mebibytes;
};

int run_cleanly(const std::string& path, bool check, int scale) try {
  tmasim::RunRequest request{.input = {path}, .check = check};
  request.set("scale", std::to_string(scale));
  return tmasim::run(request).report.has(tmasim::Severity::kError) ? 1 : 0;
} catch (const tmasim::InputError& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}

// In a process of its own, so that the peak memory is this run's.
Cost measure(const std::string& path, bool check, int scale) {
  const pid_t child = fork();
  if (child == 0) _exit(run_cleanly(path, check, scale));
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
    throw std::runtime_error(path + " does not run cleanly");
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime), static_cast<double>(usage.ru_maxrss) / tmasim::kKiB};
}

bool meets_targets(const std::string& path) {
  Cost plain = measure(path, false, 1);
  Cost checked = measure(path, true, 1);
  for (int repeat = 1; repeat < kRepeats; ++repeat) {
    plain.seconds = std::min(plain.seconds, measure(path, false, 1).seconds);
    checked.seconds = std::min(checked.seconds, measure(path, true, 1).seconds);
  }
  const double overhead = checked.seconds / plain.seconds - 1;
  const double memory = checked.mebibytes - plain.mebibytes;
  const double longer_memory = measure(path, true, 10).mebibytes - measure(path, false, 10).mebibytes;
  fmt::print("{:20} {:9.0f} {:10.0f} {:+6.0f}% {:10.1f} {:7.1f}\n", std::filesystem::path(path).stem().string(),
             1e3 * plain.seconds, 1e3 * checked.seconds, 100 * overhead, memory, longer_memory);
  return overhead <= kMostOverhead && longer_memory - memory <= kMostGrowth * checked.mebibytes;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: bench_check TRACE...");
  fmt::print("{:20} {:>9} {:>10} {:>7} {:>10} {:>7}\n", "trace", "plain ms", "checked ms", "added", "added MiB",
             "at 10x");
  bool met = true;
  for (const char* path : std::span(argv + 1, argc - 1)) met &= meets_targets(path);
  return met ? 0 : 1;
} catch (const std::runtime_error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
