// What a device family supplies to the thread scheduler: the units that execute each hardware thread's memory and
// matrix instructions.
#pragma once

#include <memory>

#include "models/core/chip.h"
#include "models/core/in_flight.h"
#include "models/intel/thread_context.h"

namespace tmasim::intel {

struct Issue {
  Cycles now = 0;
  Cycles operands_ready = 0;  // of values that the front end holds
};

struct Step {
  Cycles end = 0;    // when the thread can go on
  Cycles ready = 0;  // when the instruction is complete
  StallReason reason = StallReason::kNone;
};

// When an instruction can start. Booking a shared resource before then, for that later time, would shut out the other
// threads.
struct Admission {
  Cycles operands_ready = 0;  // in its registers
  Cycles room = 0;            // among the thread's unfinished instructions
};

// Its methods throw Fault.
class ThreadUnit {
 public:
  virtual ~ThreadUnit() = default;
  // Comes before each execute(), for an op::Intel or an op::LaneAccess. It depends only on this thread's past.
  virtual Admission admit(const Operation& operation) = 0;
  virtual Step execute(const op::Intel& instruction, Issue issue) = 0;
  virtual Step execute(const op::LaneAccess& access, Issue issue) = 0;
  // Adds the final bytes of the thread's own tracked buffers.
  virtual void snapshot(std::map<std::string, ByteBlock>&) {}
};

class Processor {
 public:
  virtual ~Processor() = default;
  virtual std::unique_ptr<ThreadUnit> start_thread(ThreadContext& context) = 0;
  // Adds counters and utilisations to an outcome whose cycles are set.
  virtual void summarise(Outcome& outcome) const = 0;
};

// A CTA's threads all run on one site: an Xe core, or a whole CPU.
struct Topology {
  std::int64_t sites = 1;
  std::int64_t threads = 1;  // of one site
  Bytes shared_bytes = 0;    // of one site
};

struct ThreadCosts {
  Cycles instruction = 0;
  Cycles division = 0;
  Cycles barrier = 0;

  void declare(const ParameterSection& section) {
    section.cycles("instruction", &instruction, "one operator, branch or loop turn of a thread's scalar code");
    section.cycles("division", &division, "a division by anything but a power of two");
    section.cycles("barrier", &barrier, "from a barrier's last arrival until its waiters go on");
  }
};

// Runs the kernel to its end in the current SystemC context.
Outcome run_threads(const Launch& launch, const Chip& chip, const Topology& topology, const ThreadCosts& costs,
                    Processor& processor);

}  // namespace tmasim::intel
