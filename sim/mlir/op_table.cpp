#include "sim/mlir/op_table.h"

namespace tmasim::mlir {

OpTable::OpTable() {
  for (const auto add_ops : {add_control_ops, add_branch_ops, add_arith_ops, add_vector_ops, add_view_ops,
                             add_memory_ops, add_gpu_ops, add_nvgpu_copy_ops, add_nvgpu_matrix_ops, add_xegpu_block_ops,
                             add_xegpu_lane_ops, add_xegpu_subgroup_ops, add_amx_ops}) {
    add_ops(*this);
  }
}

const Semantics* OpTable::find(std::string_view name) {
  static const OpTable table;
  const auto found = table.ops_.find(name);
  return found == table.ops_.end() ? nullptr : &found->second;
}

Value forward(const Lane& lane) { return lane[0]; }

}  // namespace tmasim::mlir
