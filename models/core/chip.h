// A device family's parameters, and the way to run a kernel on the machine that they describe.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models/core/byte_block.h"
#include "models/core/kernel.h"
#include "models/core/observer.h"
#include "models/core/parameters.h"

namespace tmasim {

class GlobalMemory;

struct Progress {
  std::int64_t steps = 0;
  Cycles cycles = 0;
  std::int64_t ctas_started = 0;
  std::int64_t ctas = 0;
};

struct RunLimits {
  static constexpr std::int64_t kDefaultSteps = 500'000'000;
  std::int64_t max_steps = kDefaultSteps;  // over all warps
  // Called many times a second. Whatever it throws ends the run and reaches the caller.
  std::function<void(const Progress&)> on_progress;
};

// Counts steps against the budget, and reports progress.
class StepCounter {
 public:
  explicit StepCounter(const RunLimits& limits) : limits_(limits) {}

  void add(std::int64_t steps, Cycles now) {
    progress.steps += steps;
    if (progress.steps > next_check_ || now > kLongestRun) check(now);
  }

  Progress progress;

 private:
  // SystemC's time, in picoseconds, holds twice this at the slowest clock.
  static constexpr auto kLongestRun = static_cast<Cycles>(std::int64_t{1} << 43);

  void check(Cycles now);

  const RunLimits& limits_;
  std::int64_t next_check_ = 0;
};

// Throws Fault for one that is negative or absurdly long.
Cycles checked_cycles(const op::Delay& delay);

struct ResourceUse {
  std::string name;
  double utilisation = 0;  // the share of the run for which the busiest one of its kind was busy
};

struct MemoryCounters {
  std::int64_t requests = 0;
  std::int64_t read_hits = 0;  // in the last-level cache; these two count requests
  std::int64_t read_misses = 0;
  Bytes dram_read_bytes = 0;
  Bytes dram_write_bytes = 0;
};

struct Outcome {
  Cycles cycles = 0;
  bool completed = true;  // false after a fault or a deadlock
  MemoryCounters memory;
  std::vector<ResourceUse> resources;
  std::map<std::string, ByteBlock> local_buffers;  // the final bytes of CTA 0's fully tracked non-global buffers
};

struct Launch {
  const Kernel& kernel;
  GlobalMemory& memory;
  const Observers& observers;
  const RunLimits& limits;
};

// What advice on bank conflicts needs to know of a chip.
struct SharedBanks {
  Bytes row_bytes = 0;    // one word of every bank
  bool swizzles = false;  // its copies can lay tiles out with a swizzle
  BankCounter cost_of;
};

class Chip {
 public:
  virtual ~Chip() = default;
  virtual void declare(const ParameterSection& root) = 0;
  // Throws ImpossibleConfig.
  virtual void validate() const = 0;
  // Builds the machine in the current SystemC context, which must be fresh, and runs it until nothing is left to do.
  [[nodiscard]] virtual Outcome run(const Launch& launch) const = 0;
  // A chip without shared memory has none.
  [[nodiscard]] virtual SharedBanks shared_banks() const { return {}; }

  // Every family has these keys, which the loader declares.
  std::string name;
  std::string family;
  std::string caveat;
  double clock_mhz = 0;
  std::vector<std::string> features;
};

}  // namespace tmasim
