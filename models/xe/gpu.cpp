#include "models/xe/gpu.h"

#include "models/xe/message_unit.h"

namespace tmasim::xe {

SharedBanks Gpu::shared_banks() const {
  const std::int64_t banks = core.slm_banks;
  return {banks * kWordBytes, false, [banks](const op::LaneAccess& access) { return count_passes(access, banks); }};
}

Outcome Gpu::run(const Launch& launch) const {
  intel::CoreSet<CoreConfig, CoreTiming, MessageUnit> machine(*this, launch.kernel, &intel::ThreadContext::site);
  return intel::run_threads(launch, *this, {cores, core.vector_engines * core.threads_per_engine, core.slm_bytes},
                            thread, machine);
}

}  // namespace tmasim::xe
