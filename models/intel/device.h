// What Intel's devices share: cores with caches of their own, before one L3 and DRAM.
#pragma once

#include "models/intel/last_level.h"
#include "models/intel/processor.h"

namespace tmasim::intel {

template <class CoreConfig>
class Device : public Chip {
 public:
  void declare(const ParameterSection& root) override {
    root.add("cores", &cores, "cores", CoreConfig::kWhatCoresAre, {1, 4096});
    thread.declare(root.section("thread"));
    core.declare(root);
    last_level.declare(root);
  }

  void validate() const override {
    core.validate();
    last_level.cache.validate("l3");
  }

  std::int64_t cores = 0;
  ThreadCosts thread;
  CoreConfig core;
  LastLevelConfig last_level;
};

// The state of a run. A core is built when it first runs a thread, whose `number` in ThreadContext names it.
template <class CoreConfig, class Core, class Unit>
class CoreSet : public Processor {
 public:
  CoreSet(const Device<CoreConfig>& device, const Kernel& kernel, const std::int64_t ThreadContext::*number)
      : config_(device.core), last_level_(device.last_level, device.clock_mhz, kernel), number_(number) {}

  std::unique_ptr<ThreadUnit> start_thread(ThreadContext& context) override {
    Core& core = cores_.try_emplace(context.*number_, config_, last_level_, context.kernel()).first->second;
    return std::make_unique<Unit>(config_, core, context);
  }

  void summarise(Outcome& outcome) const override {
    for (const auto& [number, core] : cores_) {
      const std::vector<ResourceUse> uses = core.utilisations(outcome.cycles);
      if (outcome.resources.empty()) outcome.resources = uses;
      for (std::size_t index = 0; index < uses.size(); ++index) {
        double& busiest = outcome.resources[index].utilisation;
        busiest = std::max(busiest, uses[index].utilisation);
      }
    }
    last_level_.summarise(outcome);
  }

 private:
  const CoreConfig& config_;
  LastLevel last_level_;
  const std::int64_t ThreadContext::*number_;
  std::map<std::int64_t, Core> cores_;
};

}  // namespace tmasim::intel
