#include "models/amx/cpu.h"

#include "models/amx/tile_unit.h"

namespace tmasim::amx {

Outcome Cpu::run(const Launch& launch) const {
  intel::CoreSet<CoreConfig, CoreTiming, TileUnit> socket(*this, launch.kernel, &intel::ThreadContext::slot);
  return intel::run_threads(launch, *this, {.threads = cores}, thread, socket);
}

}  // namespace tmasim::amx
