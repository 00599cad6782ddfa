// A time in the top bits of a word. The bits that are left are enough to tell the near future from the past.
#pragma once

#include "models/core/units.h"

namespace tmasim {

template <int kShift>
std::uint32_t pack_time(Cycles time) {
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(time)) << kShift;
}

template <int kShift>
int cycles_ahead(std::uint32_t packed, Cycles now) {
  return static_cast<std::int32_t>(packed - pack_time<kShift>(now)) >> kShift;
}

}  // namespace tmasim
