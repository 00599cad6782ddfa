// A warp runs its arithmetic at once, and hands the machine the cost of it before each operation.
#include <algorithm>
#include <fmt/core.h>

#include "sim/ptx/issuer.h"
#include "sim/ptx/paths.h"

namespace tmasim::ptx {
namespace {

// A position is twice a run's index, plus one once its arithmetic is done.
constexpr std::uint32_t start_of(std::uint32_t run) { return 2 * run; }

// A loop of pure arithmetic must still meet the step budget.
constexpr std::int64_t kMostStepsAtOnce = 100'000;
// How often lanes poll before those that wait for them at a join go on alone, as the hardware lets them in the end.
constexpr int kPollsBeforeYield = 64;
// Lanes that have all polled in vain this often are taken to be blocked, so that a deadlock is reported as one.
constexpr int kPollsBeforeBlocking = 20'000;

// Less arithmetic than this is charged along with the next.
constexpr float kLeastWorthAnOperation = 4;

constexpr Rule kTrapRule{"trap", FindingKind::kFault, Severity::kError, Basis::kDocumented};
constexpr op::Compute kSkippedOperation{1, {}, 0};

LaneMask lanes_of(const Geometry& geometry, int warp) {
  return static_cast<LaneMask>(low_bits(volume(geometry.block) - warp * kLanes));
}

class CompiledWarp : public Warp {
 public:
  CompiledWarp(const CompiledKernel& kernel, const WarpPlace& place)
      : runs_(kernel.code.runs),
        paths_(lanes_of(kernel.geometry, place.warp)),
        registers_(kernel.code.registers),
        scoreboard_(kernel.code.scoreboard_entries),
        issuer_(kernel, registers_, kernel.warps[place.warp].quarter) {
    for (const auto& [reg, special] : kernel.code.presets) {
      LaneWords words;
      words.fill(special.value(kernel.geometry, place, 0));
      for (int lane = 1; lane < kLanes && special.varies_by_lane(); ++lane)
        words[lane] = special.value(kernel.geometry, place, lane);
      registers_.write(reg, kAllLanes, words);
    }
  }

  Operation& next(Cycles now) override {
    now_ = now;
    operation_.steps = 0;
    if (issued_ != 0) complete();
    while (!advance()) {
    }
    return operation_;
  }

  [[nodiscard]] const Operation& current() const override { return operation_; }

 private:
  [[nodiscard]] const Run& run_at(const Path& path) const { return runs_[path.position / 2]; }
  [[nodiscard]] const Run& run() const { return run_at(paths_.current()); }

  // Each of these returns whether it has made an operation.
  bool advance() {
    if (paths_.alive() == 0) {
      if (!flush()) operation_.action = op::Exit{};
      return true;
    }
    if (paths_.current().position % 2 == 0) {
      do_arithmetic();
      return operation_.steps > kMostStepsAtOnce && flush(true);
    }
    const Instruction& instruction = run().last;
    operation_.site = instruction.site;
    if (waiting_ == 0 && !begin(instruction)) return false;
    return instruction.is_operation() ? issue(instruction) : execute(instruction);
  }

  // Yields the arithmetic since the last operation.
  bool flush(bool even_if_free = false) {
    if (owed_.instructions == 0 && !even_if_free) return false;
    operation_.action = std::exchange(owed_, {});
    operation_.not_before = operands_ready_;
    operation_.site = owed_site_;
    return true;
  }

  bool issue(const Instruction& instruction) {
    const bool put_off =
        operands_ready_ > now_ ? instruction.hoistable : owed_.instructions + owed_.chain < kLeastWorthAnOperation;
    if (!put_off && flush()) return true;
    const auto [lanes, to_machine] = issuer_.issue(instruction, waiting_, operation_.action);
    issued_ = lanes;
    operation_.result = {};
    if (!to_machine) {
      owed_ += kSimple;
      complete();
      return false;
    }
    operation_.not_before = std::max(ready(instruction.awaits), instruction.hoistable ? 0 : operands_ready_);
    if (auto* wait = std::get_if<op::BarrierWait>(&operation_.action)) {
      wait->blocking &= !paths_.others_can_run() || vain_polls_ > kPollsBeforeBlocking;
    }
    return true;
  }

  bool execute(const Instruction& instruction) {
    const bool waits_for_loads = instruction.opcode == Opcode::kBranch && operands_ready_ > now_;
    if ((waits_for_loads || instruction.opcode == Opcode::kClock) && flush()) return true;
    const LaneMask lanes = std::exchange(waiting_, 0);
    switch (instruction.opcode) {
      case Opcode::kBranch: branch(instruction, lanes); return false;
      case Opcode::kExit: paths_.end(lanes); break;
      case Opcode::kTrap: trap(instruction, lanes);
      case Opcode::kClock: registers_.write(instruction.results[0], lanes, static_cast<Word>(now_)); break;
      case Opcode::kActiveMask: registers_.write(instruction.results[0], lanes, lanes); break;
      case Opcode::kWarpSync: break;
      default: exchange(instruction, lanes, registers_);
    }
    move_on();
    return false;
  }

  [[nodiscard]] Cycles ready(const std::vector<std::uint32_t>& entries) const {
    Cycles latest = 0;
    for (const std::uint32_t entry : entries) latest = std::max(latest, scoreboard_[entry]);
    return latest;
  }

  void do_arithmetic() {
    const Path& path = paths_.current();
    const Run& run = run_at(path);
    for (const Instruction& instruction : run.arithmetic) registers_.execute(instruction, path.lanes);
    if (owed_.instructions == 0 || run.cost.instructions > owed_.instructions) owed_site_ = run.site;
    owed_ += run.cost;
    operands_ready_ = std::max(operands_ready_, ready(run.awaits));
    operation_.steps += std::ssize(run.arithmetic) + 1;
    paths_.move_to(path.position + 1);
  }

  void move_on() { paths_.move_to(start_of(run().next)); }

  // Finds the lanes that pass the guard. False if there are none, or if they must wait for others.
  bool begin(const Instruction& instruction) {
    LaneMask lanes = paths_.current().lanes;
    if (instruction.guard != kNoRegister) {
      issuer_.require_known({instruction.guard}, lanes, instruction.transfers_control() ? "the branch" : "the guard");
      lanes = registers_.truth({instruction.guard}, lanes) ^ (instruction.guard_negated ? lanes : 0);
    }
    if (lanes == 0) {
      if (instruction.is_operation()) owed_ += kSkippedOperation;
      move_on();
      return false;
    }
    if (!paths_.others().empty() && !gather(instruction, lanes)) return false;
    waiting_ = lanes;
    return true;
  }

  [[nodiscard]] LaneMask members_of(const Instruction& instruction, LaneMask lanes) const {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    if (opcode == kCtaBarrier || opcode == kClusterBarrier || opcode == kLoadMatrix || opcode == kStoreMatrix ||
        opcode == kMatrixMultiply) {
      return kAllLanes;
    }
    if (opcode != kWarpSync && !instruction.is_exchange()) return 0;
    issuer_.require_known(instruction.sources[0], lanes, "the mask");
    LaneMask members = 0;
    for_each_bit(lanes, [&](int lane) { members |= registers_.at(instruction.sources[0], lane); });
    return members;
  }

  // Parks the current lanes until the others that the instruction names have come. Barriers also meet across
  // statements.
  bool gather(const Instruction& instruction, LaneMask lanes) {
    const LaneMask missing = members_of(instruction, lanes) & paths_.alive() & ~paths_.current().lanes;
    if (missing == 0) return true;
    if (!paths_.stuck()) {
      paths_.park();
      return false;
    }
    const Opcode opcode = instruction.opcode;
    const bool is_barrier =
        opcode == Opcode::kWarpSync || opcode == Opcode::kCtaBarrier || opcode == Opcode::kClusterBarrier;
    for (const Path& other : paths_.others()) {
      if ((other.lanes & missing) == 0) continue;
      const Instruction& theirs = run_at(other).last;
      if (theirs.opcode != opcode) throw stranded(lanes, other.lanes, theirs.site);
      if (!is_barrier || !instruction.results.empty()) {
        throw Fault(rules::kNotModelled, "lanes of one warp exchange values between different statements",
                    "let them meet before it");
      }
      paths_.release(other, start_of(run_at(other).next));
    }
    return true;
  }

  [[nodiscard]] Fault stranded(LaneMask lanes, LaneMask others, SiteId their_site) const {
    return Fault(
        {&rules::kDeadlock,
         fmt::format(
             "lanes 0x{:08X} of a warp wait here for lanes 0x{:08X}, which wait for them at another instruction", lanes,
             others),
         "let every lane in the mask reach the same instruction, or narrow the mask",
         {{{their_site}, "the other lanes wait here"}}});
  }

  [[noreturn]] static void trap(const Instruction& instruction, LaneMask lanes) {
    const auto cause = static_cast<TrapCause>(instruction.mode);
    if (cause == TrapCause::kUnknownCallee) {
      throw Fault(rules::kNotModelled,
                  fmt::format("lane {} calls through a pointer that is recursive, or holds no function of this file "
                              "with these parameters",
                              std::countr_zero(lanes)));
    }
    const bool assertion = cause == TrapCause::kAssertion;
    throw Fault(
        kTrapRule,
        fmt::format("lane {} {}", std::countr_zero(lanes), assertion ? "fails an assertion" : "executes a trap"),
        "the kernel stops itself here: see the condition that leads to this line");
  }

  void branch(const Instruction& instruction, LaneMask lanes) {
    issuer_.require_known(instruction.sources[0], lanes, "the branch");
    std::uint32_t rest = run().next;
    while (lanes != 0) {
      const LaneMask group = issuer_.agreeing(instruction.sources, lanes);
      const auto index = static_cast<std::uint32_t>(registers_.at(instruction.sources[0], std::countr_zero(group)));
      if (index >= instruction.targets.size()) {
        throw Fault(rules::kIllegalOperand,
                    fmt::format("the branch's index is {}, but it has {} targets", index, instruction.targets.size()));
      }
      if (group == paths_.current().lanes) {
        rest = instruction.targets[index];
      } else {
        paths_.split(group, start_of(instruction.targets[index]));
      }
      lanes &= ~group;
    }
    paths_.move_to(start_of(rest));
  }

  void complete() {
    const Instruction& instruction = run().last;
    const LaneMask lanes = std::exchange(issued_, 0);
    const auto* wait = std::get_if<op::BarrierWait>(&operation_.action);
    const bool failed = wait != nullptr && !wait->blocking && operation_.result.value == 0;
    issuer_.complete(instruction, lanes, operation_);
    for (const std::uint32_t entry : instruction.signals)
      scoreboard_[entry] = std::max(scoreboard_[entry], operation_.result.ready);
    if (wait != nullptr) vain_polls_ = failed ? vain_polls_ + 1 : 0;
    waiting_ &= ~lanes;
    if (waiting_ != 0) return;
    const auto* access = std::get_if<op::LaneAccess>(&operation_.action);
    const bool polls = failed || (instruction.loads() && access->ordering != op::Ordering::kPlain);
    if (polls && paths_.others_can_run() && should_yield()) {
      paths_.yield_at(start_of(run().next));
    } else {
      move_on();
    }
  }

  // Lanes that poll may be waiting for others of their own warp.
  bool should_yield() {
    const auto has_work = [&](const Path& other) {
      return other.state != Path::State::kParked && !run_at(other).joins;
    };
    return std::ranges::any_of(paths_.others(), has_work) || ++polls_ % kPollsBeforeYield == 0;
  }

  const std::vector<Run>& runs_;
  Paths paths_;
  Registers registers_;
  std::vector<Cycles> scoreboard_;
  Cycles now_ = 0;

  op::Compute owed_;
  SiteId owed_site_ = 0;
  Cycles operands_ready_ = 0;  // of the arithmetic that is owed

  LaneMask waiting_ = 0;  // lanes that the current instruction has yet to serve
  LaneMask issued_ = 0;   // those of them in the operation that the machine has
  std::uint32_t polls_ = 0;
  int vain_polls_ = 0;
  Operation operation_;
  Issuer issuer_;
};

}  // namespace

std::unique_ptr<Warp> CompiledKernel::start_warp(const WarpPlace& place) const {
  return std::make_unique<CompiledWarp>(*this, place);
}

}  // namespace tmasim::ptx
