// Every op that the simulator runs, by name. Each ops_*.cpp file adds its own.
#pragma once

#include <unordered_map>

#include "sim/mlir/kernel.h"
#include "sim/mlir/printed_text.h"

namespace tmasim::mlir {

class OpTable {
 public:
  using Names = std::initializer_list<std::string_view>;
  using Evaluate = std::function<Value(const Lane&)>;
  using Execute = Task (*)(Thread&, const Op&);

  // Null for an op that is not modelled.
  static const Semantics* find(std::string_view name);

  void add(Names names, const Semantics& semantics) {
    for (const std::string_view name : names) ops_.emplace(name, semantics);
  }
  void compute(Names names, Evaluate evaluate) { add(names, {std::move(evaluate)}); }
  // For what compiles to no instruction.
  void free(Names names, Evaluate evaluate) {
    add(names, {.evaluate = std::move(evaluate), .cost = Semantics::Cost::kFree});
  }
  void task(Names names, Execute execute) { add(names, {.execute = execute}); }
  void device_task(Names names, Execute execute) { add(names, {.execute = execute, .on_device = true}); }
  // For what has no effect on memory, order or time. Its results, if any, are tokens.
  void inert(Names names) { add(names, {}); }

 private:
  OpTable();

  std::unordered_map<std::string_view, Semantics> ops_;
};

void add_control_ops(OpTable& table);
void add_branch_ops(OpTable& table);
void add_arith_ops(OpTable& table);
void add_vector_ops(OpTable& table);
void add_view_ops(OpTable& table);
void add_memory_ops(OpTable& table);
void add_gpu_ops(OpTable& table);
void add_nvgpu_copy_ops(OpTable& table);
void add_nvgpu_matrix_ops(OpTable& table);
void add_xegpu_block_ops(OpTable& table);
void add_xegpu_lane_ops(OpTable& table);
void add_xegpu_subgroup_ops(OpTable& table);
void add_amx_ops(OpTable& table);

// Runs a region of several blocks, from op `first` of its first.
Task run_blocks(Thread& thread, const Region& region, std::size_t first);

// The op's first operand.
Value forward(const Lane& lane);

// A task that issues one fixed action.
template <auto kMake>
Task issue_one(Thread& thread, const Op& op) {
  const Action action = kMake(thread.first_lane(op));
  co_await thread.issue(op, action);
}

// Combines two elements as the vector dialect's `kind` says: add, mul, minsi, maximumf and so on.
Element combine(std::string_view kind, Scalar scalar, Element left, Element right);

// The reduction of an atomic_rmw op's `kind`.
Reduction atomic_reduction(const Op& op, Scalar scalar);

}  // namespace tmasim::mlir
