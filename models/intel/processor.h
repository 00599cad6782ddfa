// What a device family supplies to the thread scheduler: the units that execute each hardware thread's memory and
// matrix instructions.
#pragma once

#include <memory>

#include "models/core/chip.h"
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

// The completion times of a thread's latest instructions, of which only so many can be unfinished.
class InFlight {
 public:
  explicit InFlight(std::int64_t capacity) : completions_(static_cast<std::size_t>(capacity)) {}

  [[nodiscard]] Cycles room_at() const { return oldest_; }
  [[nodiscard]] Cycles drained_at() const { return latest_; }
  void add(Cycles completion) {
    completions_[next_] = completion;
    if (++next_ == completions_.size()) next_ = 0;
    oldest_ = completions_[next_];
    latest_ = std::max(latest_, completion);
  }

 private:
  std::vector<Cycles> completions_;
  std::size_t next_ = 0;
  Cycles oldest_ = 0;
  Cycles latest_ = 0;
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

// For an instruction that only another family has.
[[noreturn]] void refuse_feature(std::string_view use, std::string_view feature);

}  // namespace tmasim::intel
