#include "models/xe/gpu.h"

#include "models/xe/message_unit.h"

namespace tmasim::xe {

Outcome Gpu::run(const Launch& launch) const {
  intel::CoreSet<CoreConfig, CoreTiming, MessageUnit> machine(*this, launch.kernel, &intel::ThreadContext::site);
  return intel::run_threads(launch, *this, {cores, core.vector_engines * core.threads_per_engine, core.slm_bytes},
                            thread, machine);
}

}  // namespace tmasim::xe
