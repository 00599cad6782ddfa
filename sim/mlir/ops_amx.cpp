// The amx dialect. Its tiles are values, which the compiler allocates and configures.
#include "models/amx/instruction.h"
#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

// `stride` is the op's optional operand, which counts elements of the memref and not of the tile.
amx::Move move_of(const Lane& lane, const Type& tile, ValueRefs stride, ByteBlock& bytes) {
  const View& view = lane.view(0);
  const std::int64_t elements = stride.empty() ? view.strides[view.strides.size() - 2] : lane.integer(stride.front());
  return {.tile = amx::CompilerTile{{tile.shape[0], tile.shape[1] * tile.element.bytes()}, &bytes},
          .address = view.address_of(lane.integers(lane.op.segment(1))),
          .stride = advance(0, elements, view.element_bytes)};
}

Task load(Thread& thread, const Op& op) {
  const bool moves = thread.kernel.tracks_bytes;
  ByteBlock bytes(moves ? amx::kTileBytes : 0);
  const amx::Instruction instruction = move_of(thread.first_lane(op), op.result_type(), op.segment(2), bytes);
  co_await thread.issue(op, op::Intel{.amx = &instruction});
  const Cycles ready = thread.result().ready;
  thread.define(op.results.front(), moves ? value_of(std::move(bytes), ready) : Value{std::nullopt, ready});
}

Task store(Thread& thread, const Op& op) {
  const ValueRef tile = op.segment(2).front();
  const Value& value = thread.first_lane(op)[tile];
  ByteBlock bytes;
  if (thread.kernel.tracks_bytes) bytes = value.elements ? *value.elements : unknown_block(amx::kTileBytes);
  amx::Move move = move_of(thread.first_lane(op), *tile.type, op.segment(3), bytes);
  move.stores = true;
  const amx::Instruction instruction = move;
  co_await thread.issue(op, op::Intel{.amx = &instruction});
}

Task multiply(Thread& thread, const Op& op) {
  const ValueRefs operands = op.operands;
  const amx::Instruction instruction = amx::Multiply{.sum_ready = thread.ready(operands.last(1))};
  co_await thread.issue(op, op::Intel{.amx = &instruction}, thread.ready(operands.first(2)));
  thread.define(op.results.front(), Value{std::nullopt, thread.result().ready});
}

}  // namespace

void add_amx_ops(OpTable& table) {
  table.compute({"amx.tile_zero"}, [](const Lane&) { return value_of(ByteBlock(amx::kTileBytes)); });
  table.device_task({"amx.tile_load"}, load);
  table.device_task({"amx.tile_store"}, store);
  table.device_task({"amx.tile_mulf", "amx.tile_muli"}, multiply);
}

}  // namespace tmasim::mlir
