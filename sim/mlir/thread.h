// Interprets MLIR for one warp, subgroup or CPU thread. Its lanes move together, under a mask.
#pragma once

#include <functional>

#include "models/core/kernel.h"
#include "sim/mlir/task.h"
#include "sim/mlir/value.h"

namespace tmasim::mlir {

struct MlirKernel;
class Host;
class Thread;

// An SSA value in every lane.
struct Slot {
  Value uniform{};
  std::vector<Value> lanes{};  // empty while they agree

  [[nodiscard]] const Value& at(int lane) const { return lanes.empty() ? uniform : lanes[lane]; }
  // Takes the lanes of `mask` from `source`, and keeps the others of `active`.
  void merge(const Slot& source, LaneMask mask, LaneMask active);
  // Makes it uniform if the lanes of `mask` agree.
  void collapse(LaneMask mask);
};
using Frame = std::vector<Slot>;

// An op's operands, as one lane sees them.
struct Lane {
  const Thread& thread;
  const Op& op;
  int lane;
  std::size_t result = 0;  // that is wanted

  const Value& operator[](ValueRef operand) const;
  const Value& operator[](std::size_t operand) const { return (*this)[op.operands[operand]]; }
  [[nodiscard]] const View& view(ValueRef operand) const;
  [[nodiscard]] const View& view(std::size_t operand) const { return view(op.operands[operand]); }
  [[nodiscard]] const Type& type() const { return *op.results[result].type; }

  // Values that steer the program, and so must be known. A vector gives all its elements.
  [[nodiscard]] std::int64_t integer(ValueRef operand) const;
  [[nodiscard]] std::int64_t integer(std::size_t operand) const { return integer(op.operands[operand]); }
  [[nodiscard]] Indices integers(ValueRefs operands) const;
  // The attribute's list, with the operands in its dynamic places.
  [[nodiscard]] Indices mixed(const Integers& list, ValueRefs operands) const;
  [[nodiscard]] Indices mixed(std::string_view attribute, ValueRefs operands) const {
    return mixed(op.attribute(attribute).integers, operands);
  }
};

// An op either computes its results lane by lane, or runs as a task.
struct Semantics {
  std::function<Value(const Lane&)> evaluate{};
  Task (*execute)(Thread&, const Op&) = nullptr;
  enum class Cost : std::uint8_t { kFree, kOperator, kDivision } cost = Cost::kOperator;
  bool by_lane = false;    // its result differs between lanes even when its operands do not
  bool on_device = false;  // the host cannot run it
};

class Thread final : public Warp {
 public:
  // Runs the kernel's body.
  Thread(const MlirKernel& of, const WarpPlace& at);
  // For host code, which has one lane and takes no time. It runs what start() is given.
  Thread(const MlirKernel& of, Host& on, Frame initial) : kernel(of), host(&on), frame(std::move(initial)) {}
  void start(Task body);

  Operation& next(Cycles now) override;
  [[nodiscard]] const Operation& current() const override { return operation_; }

  // Both run under the current mask.
  Task run(std::span<const Op> ops);
  Task run(const Region& region, std::size_t first = 0);
  Task call(const Op& function, std::vector<Slot> arguments, ValueRefs results);

  // Awaiting this hands the action to the machine, once the op's operands are ready.
  Task::Pause issue(const Op& op, const Action& action);
  Task::Pause issue(const Op& op, const Action& action, Cycles not_before);
  [[nodiscard]] const Operation::Result& result() const { return operation_.result; }
  // Counts a loop's turn. It is true now and then, for the loop to pause so that the step budget can end it.
  bool turn();
  // Later operations wait for these values.
  void steer(ValueRefs conditions) { steered_at = std::max(steered_at, ready(conditions)); }

  Slot& operator[](ValueRef value) { return frame[value.slot]; }
  [[nodiscard]] Lane lane(const Op& op, int number) const { return {*this, op, number}; }
  [[nodiscard]] Lane first_lane(const Op& op) const { return {*this, op, std::countr_zero(mask)}; }
  [[nodiscard]] bool uniform(ValueRefs values) const;
  // The lanes that must each work the op out: the first alone, if all have the same operands.
  [[nodiscard]] LaneMask distinct_lanes(const Op& op) const { return uniform(op.operands) ? mask & -mask : mask; }
  // The active lanes in which an i1 operand, if there is one, is true.
  [[nodiscard]] LaneMask where(const Op& op, ValueRefs condition) const;
  [[nodiscard]] Cycles ready(ValueRefs values) const;

  // Sets a result from value_in(lane) for `lanes`; one lane speaks for all.
  template <class ValueIn>
  void define(ValueRef result, LaneMask lanes, ValueIn&& value_in) {
    Slot& slot = frame[result.slot];
    if (std::has_single_bit(lanes)) {
      slot.uniform = value_in(std::countr_zero(lanes));
      slot.lanes.clear();
      return;
    }
    slot.lanes.resize(kLanes);
    for_each_bit(lanes, [&](int number) { slot.lanes[number] = value_in(number); });
    slot.collapse(lanes);
  }
  void define(ValueRef result, Value value) {
    define(result, 1, [&](int) { return std::move(value); });
  }
  // Passes values in `lanes`, all at once, and keeps those of the other lanes of `active`.
  void assign(ValueRefs to, ValueRefs from, LaneMask lanes, LaneMask active);

  [[noreturn]] void refuse_unknown() const;

  const MlirKernel& kernel;
  Host* const host = nullptr;
  const WarpPlace place{};
  Frame frame;
  LaneMask mask = 1;
  LoopValues loops{};
  ScalarWork work;        // since the last operation
  Cycles steered_at = 0;  // when the conditions of the branches taken were ready

 private:
  void evaluate(const Op& op);

  Task::Runner runner_;
  Task body_;
  Operation operation_;
  std::int64_t steps_ = 0;
  int call_depth_ = 0;
};

inline const Value& Lane::operator[](ValueRef operand) const { return thread.frame[operand.slot].at(lane); }

inline const View& Lane::view(ValueRef operand) const {
  const Value& value = (*this)[operand];
  if (!value.view) thread.refuse_unknown();
  return *value.view;
}

inline std::int64_t Lane::integer(ValueRef operand) const {
  const Value& value = (*this)[operand];
  const Element element = value.elements ? get_element(value, operand.type->element, 0) : value.scalar;
  if (!element) thread.refuse_unknown();
  return *element;
}

// The lanes of a mask, for loops that await.
boost::container::small_vector<int, kLanes> lanes_in(LaneMask mask);

// For what the simulator cannot run. The program may be right, so it is refused as unusable input.
[[noreturn]] void not_modelled(const std::string& cause);

}  // namespace tmasim::mlir
