// Any elements, as the per-lane messages that an Xe compiler would make of them.
#pragma once

#include "models/xe/instruction.h"
#include "sim/mlir/element_access.h"

namespace tmasim::mlir {

// Moves the elements with gathers, scatters or atomics of 16 lanes, each lane taking `chunk` neighbours.
struct Scatter {
  xe::Message message;
  std::int64_t chunk = 1;
  ElementAccess elements;
};
Task scatter(Thread& thread, const Op& op, Scatter& job);

}  // namespace tmasim::mlir
