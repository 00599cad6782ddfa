#include "models/amx/cpu.h"

#include "models/amx/tile_unit.h"

namespace tmasim::amx {
namespace {

class Socket : public intel::Processor {
 public:
  Socket(const Cpu& cpu, const Kernel& kernel) : cpu_(cpu), last_level_(cpu.last_level, cpu.clock_mhz, kernel) {}

  std::unique_ptr<intel::ThreadUnit> start_thread(intel::ThreadContext& context) override {
    const auto [core, fresh] = cores_.try_emplace(context.slot, cpu_.core, last_level_);
    if (fresh) core->second.warm(context.kernel());
    return std::make_unique<TileUnit>(cpu_.core, core->second, context);
  }

  void summarise(Outcome& outcome) const override {
    intel::add_busiest(outcome, "load pipe", cores_, &CoreTiming::load_pipe);
    intel::add_busiest(outcome, "store pipe", cores_, &CoreTiming::store_pipe);
    intel::add_busiest(outcome, "l2 link", cores_, &CoreTiming::l2_link);
    intel::add_busiest(outcome, "tile multiplier", cores_, &CoreTiming::multiplier);
    last_level_.summarise(outcome);
  }

 private:
  const Cpu& cpu_;
  intel::LastLevel last_level_;
  std::map<std::int64_t, CoreTiming> cores_;  // those that have run a thread
};

}  // namespace

void Cpu::declare(const ParameterSection& root) {
  root.add("cores", &cores, "cores", "each runs one hardware thread at a time", {1, 4096});
  thread.declare(root.section("thread"));
  core.declare(root);
  last_level.declare(root);
}

void Cpu::validate() const {
  core.l1.validate("l1");
  core.l2.validate("l2");
  last_level.cache.validate("l3");
}

Outcome Cpu::run(const Launch& launch) const {
  Socket socket(*this, launch.kernel);
  return intel::run_threads(launch, *this, {.threads = cores}, thread, socket);
}

}  // namespace tmasim::amx
