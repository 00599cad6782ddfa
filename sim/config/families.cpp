#include "sim/config/families.h"

#include "models/amx/cpu.h"
#include "models/nvidia/gpu.h"
#include "models/xe/gpu.h"

namespace tmasim {
namespace {

template <class Family>
std::unique_ptr<Chip> make() {
  return std::make_unique<Family>();
}

}  // namespace

std::unique_ptr<Chip> make_chip(const YamlNode& family) {
  static constexpr auto kNames = std::to_array<std::string_view>({"nvidia", "xe", "amx"});
  static constexpr std::array kMakers{make<nvidia::Gpu>, make<xe::Gpu>, make<amx::Cpu>};
  return kMakers[family.choose(kNames)]();
}

}  // namespace tmasim
