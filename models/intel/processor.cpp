#include "models/intel/processor.h"

#include "models/core/clock.h"
#include "models/intel/scheduler.h"

namespace tmasim::intel {
namespace {

// Keeps SystemC's time in step with the scheduler, which orders the threads itself: the quantum changes no result.
class Cores : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Cores);
  Cores(const sc_core::sc_module_name& name, Clock clock, Scheduler& scheduler)
      : sc_module(name), clock_(clock), scheduler_(scheduler) {
    SC_METHOD(advance);
  }

  std::exception_ptr failure;  // an exception must not unwind through the kernel

 private:
  void advance() {
    constexpr Cycles kQuantum = 1024;
    constexpr Cycles kLongestSleep = 1e9;  // a huge delay would overflow sc_time
    try {
      const std::optional<Cycles> next = scheduler_.advance(due_ + kQuantum);
      if (!next) return;
      next_trigger(clock_.until(clock_.now() + std::min(*next - due_, kLongestSleep)));
      due_ = *next;
    } catch (...) {
      failure = std::current_exception();
    }
  }

  Clock clock_;
  Scheduler& scheduler_;
  Cycles due_ = 0;
};

}  // namespace

Outcome run_threads(const Launch& launch, const Chip& chip, const Topology& topology, const ThreadCosts& costs,
                    Processor& processor) {
  Scheduler scheduler(launch, topology, costs, processor);
  Cores cores("cores", Clock::from_megahertz(chip.clock_mhz), scheduler);
  sc_core::sc_start();
  if (cores.failure) std::rethrow_exception(cores.failure);
  return scheduler.finish();
}

}  // namespace tmasim::intel
