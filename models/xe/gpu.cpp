#include "models/xe/gpu.h"

#include "models/xe/message_unit.h"

namespace tmasim::xe {
namespace {

class Cores : public intel::Processor {
 public:
  Cores(const Gpu& gpu, const Kernel& kernel) : gpu_(gpu), last_level_(gpu.last_level, gpu.clock_mhz, kernel) {}

  std::unique_ptr<intel::ThreadUnit> start_thread(intel::ThreadContext& context) override {
    CoreTiming& core = cores_.try_emplace(context.site, gpu_.core, last_level_).first->second;
    return std::make_unique<MessageUnit>(gpu_.core, core, context);
  }

  void summarise(Outcome& outcome) const override {
    intel::add_busiest(outcome, "load and store unit", cores_, &CoreTiming::port);
    intel::add_busiest(outcome, "shared local memory", cores_, &CoreTiming::slm);
    intel::add_busiest(outcome, "l3 link", cores_, &CoreTiming::link);
    double multiplying = 0;
    for (const auto& [number, core] : cores_)
      multiplying = std::max(multiplying, core.multiplier_utilisation(outcome.cycles));
    outcome.resources.push_back({"matrix unit", multiplying});
    last_level_.summarise(outcome);
  }

 private:
  const Gpu& gpu_;
  intel::LastLevel last_level_;
  std::map<std::int64_t, CoreTiming> cores_;  // those that have run a thread
};

}  // namespace

void Gpu::declare(const ParameterSection& root) {
  root.add("cores", &cores, "cores", "Xe cores", {1, 4096});
  thread.declare(root.section("thread"));
  core.declare(root);
  last_level.declare(root);
}

void Gpu::validate() const {
  core.l1.validate("l1");
  last_level.cache.validate("l3");
}

Outcome Gpu::run(const Launch& launch) const {
  Cores machine(*this, launch.kernel);
  return intel::run_threads(launch, *this, {cores, core.vector_engines * core.threads_per_engine, core.slm_bytes},
                            thread, machine);
}

}  // namespace tmasim::xe
