// Converts between the models' cycles and SystemC's time. There is no clock signal: modules sleep until they have work.
#pragma once

#include <cmath>
#include <systemc>

#include "models/core/units.h"

namespace tmasim {

class Clock {
 public:
  explicit Clock(const sc_core::sc_time& period) : ticks_per_cycle_(static_cast<double>(period.value())) {}
  static Clock from_megahertz(double megahertz) { return Clock(sc_core::sc_time(1 / megahertz, sc_core::SC_US)); }

  [[nodiscard]] Cycles cycles(const sc_core::sc_time& time) const {
    return static_cast<double>(time.value()) / ticks_per_cycle_;
  }
  [[nodiscard]] Cycles now() const { return cycles(sc_core::sc_time_stamp()); }

  // The delay after which now() is at least `time`.
  [[nodiscard]] sc_core::sc_time until(Cycles time) const {
    const auto target = static_cast<sc_dt::uint64>(time * ticks_per_cycle_) + 1;
    const auto current = sc_core::sc_time_stamp().value();
    return sc_core::sc_time::from_value(target > current ? target - current : 0);
  }

 private:
  double ticks_per_cycle_;
};

}  // namespace tmasim
