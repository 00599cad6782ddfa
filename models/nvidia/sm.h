// One streaming multiprocessor: it runs its warps' operations in time order, on the units below.
// One SC_METHOD serves the whole SM. Work that no other SM can see runs ahead of the SystemC kernel's time, so that
// only memory requests and messages to other SMs cost an event.
#pragma once

#include <queue>

#include "models/core/clock.h"
#include "models/nvidia/copy_unit.h"
#include "models/nvidia/load_store_unit.h"
#include "models/nvidia/map_unit.h"
#include "models/nvidia/mbarrier_unit.h"
#include "models/nvidia/meeting_unit.h"

namespace tmasim::nvidia {

struct RunContext;

class Sm : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Sm);
  Sm(const sc_core::sc_module_name& name, RunContext& run_context, const Clock& clock, int sm_index);

  RunContext& context;
  const int index;
  MapUnit maps;
  CopyUnit copies;
  MbarrierUnit mbarriers;
  MeetingUnit meetings;
  LoadStoreUnit lanes;
  Schedulers schedulers;
  MatrixUnit tensor_cores;

  void start(ResidentCta& cta, Cycles now);
  // Ends a warp's operation. Of the time since it began, what exceeds `cost` is a stall for that reason.
  // An operation that is not finished when it has been executed parks its warp.
  void finish(ResidentWarp& warp, Cycles end, Cycles cost, StallReason reason);
  void finish_after(ResidentWarp& warp, Cycles cost) { finish(warp, warp.start + cost, cost, StallReason::kNone); }
  void post(const Credit& credit, Cycles time);
  // Finishes the warp's wait for its groups, if it has one and they are now known to end.
  void retry_group_wait(ResidentWarp& warp);

 private:
  struct Task {
    enum class Kind : std::uint8_t { kFetch, kExecute, kExecuteOutward, kCredit };
    Cycles time;
    std::uint64_t order;
    Kind kind;
    std::uint32_t credit;
    ResidentWarp* warp;

    bool operator<(const Task& other) const { return time != other.time ? time > other.time : order > other.order; }
  };

  void wake();
  void run_due_tasks();
  void schedule(Task::Kind kind, Cycles time, ResidentWarp* warp, std::uint32_t credit = 0);
  void fetch(ResidentWarp& warp);
  void execute(ResidentWarp& warp);

  void execute(ResidentWarp& warp, const op::Exit& exit);
  void execute(ResidentWarp& warp, const op::Delay& delay);
  void execute(ResidentWarp& warp, const op::Region& region);
  void execute(ResidentWarp& warp, const op::Compute& compute);
  void execute(ResidentWarp& warp, const op::Commit& commit);
  void execute(ResidentWarp& warp, const op::GroupWait& wait);
  void execute(ResidentWarp& warp, const op::MatrixMultiply& multiply);
  static void execute(ResidentWarp& warp, const op::Intel& intel);

  Clock clock_;
  sc_core::sc_event wake_;
  std::priority_queue<Task> tasks_;
  std::vector<Credit> credits_;
  std::vector<std::uint32_t> free_credits_;
  std::uint64_t next_order_ = 0;
  int next_slot_ = 0;
  bool running_ = false;
  ResidentWarp* executing_ = nullptr;
  Origin blamed_;  // what a Fault thrown now is labelled with
};

}  // namespace tmasim::nvidia
