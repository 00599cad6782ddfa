#include "sim/trace/trace_kernel.h"

#include <utility>

namespace tmasim::trace {
namespace {

// Loads in a row take this many registers in turn, so each waits for the one that many before it.
constexpr std::size_t kUnrolledLoads = 8;

class TraceWarp final : public Warp {
 public:
  TraceWarp(const TraceKernel& kernel, const WarpBlock& block, const WarpPlace& place)
      : kernel_(kernel), steps_(block.steps), frame_(kernel.nodes, block.slot_count) {
    frame_.role = &kernel.warps[place.warp];
    frame_.slots[kCtaSlot] = place.cta;
    frame_.slots[kRankSlot] = place.cta % kernel.cluster_size;
    frame_.slots[kWarpSlot] = place.warp - block.first_warp;
  }

  Operation& next(Cycles /*now*/) override {
    if (frame_.result_slot) frame_.slots[*std::exchange(frame_.result_slot, std::nullopt)] = operation_.result.value;
    if (is_load(operation_.action)) {
      loads_ready_ = std::max(loads_ready_, operation_.result.ready);
      recent_loads_[load_count_++ % kUnrolledLoads] = operation_.result.ready;
    }
    operation_.work = {};
    operation_.steps = 0;
    const Step* step = nullptr;
    try {
      do {
        step = &steps_[next_++];
        operation_.site = step->site;
        operation_.work += step->work;
      } while (!run(*step));
    } catch (const ArithmeticError& error) {
      throw InputError(kernel_.sources.place_of(step->site),
                       error.what() + (" (in CTA " + std::to_string(frame_.slots[kCtaSlot]) + ")"));
    }
    // Address arithmetic overlaps the access before it, and is part of the cost of issuing one.
    if (std::holds_alternative<op::LaneAccess>(operation_.action)) operation_.work.operators = 0;
    // A loop of loads is taken to be unrolled, as it must be for them to overlap.
    if (is_load(operation_.action)) operation_.work.loop_turns = 0;
    // A trace has no registers, so whatever follows a run of loads is taken to need them.
    operation_.not_before = is_load(operation_.action) ? recent_loads_[load_count_ % kUnrolledLoads] : loads_ready_;
    return operation_;
  }

  [[nodiscard]] const Operation& current() const override { return operation_; }

 private:
  static bool is_load(const Action& action) {
    const auto* access = std::get_if<op::LaneAccess>(&action);
    return access != nullptr && access->kind == AccessKind::kRead;
  }

  void note_loops(const Step& step) {
    for (std::size_t loop = 0; loop < step.loop_slots.size(); ++loop)
      operation_.loops[loop] = static_cast<std::int32_t>(frame_.slots[step.loop_slots[loop]]);
  }

  [[nodiscard]] bool in_range(Slot slot) const {
    const auto& slots = frame_.slots;
    return slots[slot + 2] > 0 ? slots[slot] < slots[slot + 1] : slots[slot] > slots[slot + 1];
  }

  // Returns whether the operation is ready.
  bool run(const Step& step) {
    // A loop with no operation in it must still give the machine a chance to count its steps.
    constexpr std::int64_t kMostStepsAtOnce = 1 << 16;
    auto& slots = frame_.slots;
    ++operation_.steps;
    switch (step.kind) {
      case Step::Kind::kOperation:
        note_loops(step);
        step.build(frame_, operation_.action);
        return true;
      case Step::Kind::kAssign: slots[step.slot] = frame_.value(step.node); break;
      case Step::Kind::kAssignLanes:
        frame_.lanes(step.node, kAllLanes, frame_.lane_values[0]);
        std::ranges::copy(frame_.lane_values[0], slots.begin() + step.slot);
        break;
      case Step::Kind::kJumpUnless:
        if (frame_.value(step.node) == 0) next_ = step.target;
        break;
      case Step::Kind::kJump: next_ = step.target; break;
      case Step::Kind::kEnterLoop:
        if (slots[step.slot + 2] == 0) throw ArithmeticError("the loop's step is zero");
        if (!in_range(step.slot)) next_ = step.target;
        break;
      case Step::Kind::kRepeat:
        if (!__builtin_add_overflow(slots[step.slot], slots[step.slot + 2], &slots[step.slot]) && in_range(step.slot)) {
          next_ = step.target;
          ++operation_.work.loop_turns;
        }
        if (operation_.steps < kMostStepsAtOnce) break;
        note_loops(step);
        operation_.action = op::Delay{};
        return true;
    }
    return false;
  }

  const TraceKernel& kernel_;
  const std::vector<Step>& steps_;
  Frame frame_;
  Operation operation_;
  std::uint32_t next_ = 0;
  Cycles loads_ready_ = 0;
  std::array<Cycles, kUnrolledLoads> recent_loads_{};
  std::size_t load_count_ = 0;
};

}  // namespace

std::unique_ptr<Warp> TraceKernel::start_warp(const WarpPlace& place) const {
  const auto after = std::ranges::upper_bound(blocks, place.warp, {}, &WarpBlock::first_warp);
  return std::make_unique<TraceWarp>(*this, *std::prev(after), place);
}

}  // namespace tmasim::trace
