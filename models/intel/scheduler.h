// Places CTAs, and steps their hardware threads in time order. It executes barriers, delays and regions itself, and
// hands the rest to the family's ThreadUnit.
#pragma once

#include <list>
#include <queue>

#include "models/intel/barrier.h"
#include "models/intel/processor.h"

namespace tmasim::intel {

class Scheduler {
 public:
  Scheduler(const Launch& launch, const Topology& topology, const ThreadCosts& costs, Processor& processor);

  // Runs every thread up to `limit`. Returns when there is next something to do, if ever. A fault ends the run.
  std::optional<Cycles> advance(Cycles limit);
  // Reports a deadlock, if threads are left.
  Outcome finish();

 private:
  struct Group;
  struct Thread {
    Thread(Group& of, RunContext& run, std::int64_t slot) : group(of), context(run, of.shared, of.site, slot) {}

    Group& group;
    ThreadContext context;
    std::unique_ptr<Warp> warp;
    std::unique_ptr<ThreadUnit> unit;
    Operation* operation = nullptr;            // fetched, and not yet retired
    Cycles start = 0;                          // of that operation
    Cycles drained = 0;                        // when all that it has issued is complete
    Cycles operand_stall = 0;                  // before that start
    StallReason held_by = StallReason::kNone;  // after that start
    std::optional<std::int64_t> waits_at;
    std::map<std::int64_t, std::int64_t> rounds;  // that it last joined, by barrier
  };
  struct Group {
    Group(const Kernel& kernel, std::int32_t number, std::int64_t on_site)
        : cta(number), site(on_site), shared(kernel) {}

    std::int32_t cta;
    std::int64_t site;
    SharedMemory shared;
    std::list<Thread> threads;
    std::int64_t live = 0;
    std::array<Barrier, Barrier::kCount> barriers{};
    std::list<Group>::iterator self;
  };
  struct Wake {
    Cycles time;
    std::int64_t sequence;
    Thread* thread;
    bool operator>(const Wake& other) const { return std::tie(time, sequence) > std::tie(other.time, other.sequence); }
  };

  void start();
  void check_launch() const;
  void start_group(std::int64_t site, std::int64_t first_slot, Cycles now);
  void end_thread(Thread& thread, Cycles now);
  void snapshot(Group& group);
  void wake(Thread& thread, Cycles time) { queue_.push({time, sequence_++, &thread}); }
  void fetch(Thread& thread, Cycles now);
  Cycles admit(Thread& thread);
  void execute(Thread& thread, Cycles now);
  void retire(Thread& thread, const Step& step);
  void arrive(Thread& thread, const op::CtaBarrier& barrier, Cycles now);
  void wait(Thread& thread, std::int64_t id, Cycles now);
  void release(Group& group, std::int64_t id, Cycles now);
  void leave(Thread& thread, std::int64_t id, Cycles now);
  void report_deadlock(const Group& group) const;

  const Launch& launch_;
  Topology topology_;
  const ThreadCosts& costs_;
  Processor& processor_;
  RunContext run_;
  StepCounter steps_;
  std::list<Group> groups_;
  std::priority_queue<Wake, std::vector<Wake>, std::greater<>> queue_;
  std::int64_t sequence_ = 0;
  bool started_ = false;
  Origin acting_;  // who is at fault, if a Fault is thrown now
  Outcome outcome_;
};

}  // namespace tmasim::intel
