#include "sim/trace/intel_instructions.h"

namespace tmasim::trace {

std::span<const Instruction> intel_instructions() {
  static const std::vector<Instruction> all = [] {
    std::vector<Instruction> both;
    for (const auto device : {xe_instructions(), amx_instructions()})
      both.insert(both.end(), device.begin(), device.end());
    return both;
  }();
  return all;
}

}  // namespace tmasim::trace
