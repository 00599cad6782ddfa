// A fresh SystemC context for one run. SystemC cannot elaborate twice in one, so each run makes its own.
#pragma once

#include <memory>

namespace sc_core {
class sc_simcontext;
}

namespace tmasim {

// It is the current context while it lives; the one before it, such as a host platform's, is then restored.
class SimulationContext {
 public:
  SimulationContext();
  SimulationContext(const SimulationContext&) = delete;
  SimulationContext& operator=(const SimulationContext&) = delete;
  ~SimulationContext();

 private:
  sc_core::sc_simcontext* previous_;
  std::unique_ptr<sc_core::sc_simcontext> own_;
};

}  // namespace tmasim
