// An initiator's end of the link to the memory system.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "models/core/clock.h"
#include "models/memory/request_batch.h"

namespace tmasim {

// A mandatory extension, on a payload whose own command is TLM_IGNORE_COMMAND.
struct BatchExtension : tlm::tlm_extension<BatchExtension> {
  [[nodiscard]] tlm_extension_base* clone() const override { return new BatchExtension(*this); }
  void copy_from(const tlm_extension_base& other) override { *this = static_cast<const BatchExtension&>(other); }

  RequestBatch* batch = nullptr;
  Cycles start = 0;  // the initiator's own time, which may be a little ahead of the kernel's
};

class MemoryPort : public sc_core::sc_module {
 public:
  explicit MemoryPort(const sc_core::sc_module_name& name) : sc_module(name) { payload_.set_extension(&extension_); }
  ~MemoryPort() override { payload_.clear_extension(&extension_); }

  tlm_utils::simple_initiator_socket<MemoryPort> socket{"socket"};

  // Fills in the batch's answer.
  void send(RequestBatch& batch, Cycles start) {
    extension_.batch = &batch;
    extension_.start = start;
    sc_core::sc_time delay;
    socket->b_transport(payload_, delay);
  }

 private:
  tlm::tlm_generic_payload payload_;
  BatchExtension extension_;
};

}  // namespace tmasim
