#include "sim/simulation_context.h"

#include <systemc>

namespace tmasim {

SimulationContext::SimulationContext()
    : previous_(sc_core::sc_curr_simcontext), own_(std::make_unique<sc_core::sc_simcontext>()) {
  sc_core::sc_curr_simcontext = own_.get();
}

SimulationContext::~SimulationContext() {
  own_.reset();
  sc_core::sc_curr_simcontext = previous_;
}

}  // namespace tmasim

// SystemC's library refers to sc_main even when a program has its own main. A platform's own definition wins.
extern "C" [[gnu::weak, gnu::visibility("default")]] int sc_main(int /*argc*/, char* /*argv*/[]) { return 1; }
