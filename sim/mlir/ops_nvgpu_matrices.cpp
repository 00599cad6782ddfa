// nvgpu's ldmatrix and matrix multiplies. A multiply takes time and reads its operands; its result is unknown.
#include "sim/mlir/element_access.h"
#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

constexpr int kMatrixRows = 8;
constexpr std::int64_t kWarpgroupRows = 64;
constexpr Bytes kStepBytes = 32;  // of K, in one wgmma

void require_whole_warp(const Thread& thread, const Op& op) {
  if (thread.mask == kAllLanes) return;
  throw Fault(rules::kIllegalOperand, op.name + " needs all 32 lanes of the warp, and " +
                                          std::to_string(std::popcount(thread.mask)) + " are here");
}

// A lane gets two 16-bit elements of each matrix: neighbours in row lane/4, or if transposed, in that column.
Value fragment(const LaneData& rows, int lane, std::int64_t matrices, bool transposed, Cycles ready) {
  ByteBlock block(4 * matrices);
  for (std::int64_t half = 0; half < 2 * matrices; ++half) {
    const std::int64_t across = lane % 4 * 2 + half % 2;
    const std::int64_t row = half / 2 * kMatrixRows + (transposed ? across : lane / 4);
    const Bytes column = 2 * (transposed ? lane / 4 : across);
    block.write_lane(2 * half, 2, &rows.bytes[row][column], static_cast<std::uint16_t>(rows.unknown[row] >> column));
  }
  return value_of(std::move(block), ready);
}

Task load_matrices(Thread& thread, const Op& op) {
  require_whole_warp(thread, op);
  const std::int64_t matrices = op.integer("numTiles");
  if (matrices != 1 && matrices != 2 && matrices != 4) {
    throw Fault(rules::kIllegalOperand, "ldmatrix cannot load " + std::to_string(matrices) + " matrices",
                "use 1, 2 or 4; MLIR's verifier does not check this");
  }
  LaneIntegers addresses{};
  LaneData rows;
  const op::LaneAccess access{.bytes = LaneData::kMostBytes,
                              .matrix = true,
                              .mask = kAllLanes >> (kLanes - kMatrixRows * matrices),
                              .addresses = &addresses,
                              .data = &rows};
  for_each_bit(access.mask, [&](int number) {
    const Lane lane = thread.lane(op, number);
    addresses[number] = lane.view(0).address_of(lane.integers(op.operands_from(1)));
  });
  co_await thread.issue(op, access);
  thread.define(op.results.front(), kAllLanes, [&](int lane) {
    return fragment(rows, lane, matrices, op.integer("transpose") != 0, thread.result().ready);
  });
}

Task multiply_in_warp(Thread& thread, const Op& op) {
  constexpr double kBytesPerCycle = 1024;  // M x N x K bytes: 4 cycles for m16n8k16 of f16
  require_whole_warp(thread, op);
  const Integers& shape = op.attribute("mmaShape").integers;
  op::Compute compute{.instructions = 1, .chain = 1};
  compute.by_pipe[static_cast<std::size_t>(Pipe::kTensor)] =
      static_cast<float>(static_cast<double>(shape[0] * shape[1] * shape[2] * op.operands.front().type->element.bits) /
                         8 / kBytesPerCycle);
  co_await thread.issue(op, compute);
  thread.define(op.results.front(), unknown_value(op.result_type()));
}

SharedTile tile_of(const Lane& lane, std::size_t operand) {
  const Bytes size = bytes_of(*lane.op.operands[operand].type->inner);
  return {lane.view(operand).address(), size, 1, size};
}

// As MLIR lowers it: a wgmma for every 64 rows and 32 bytes of K, a commit, and a wait for `waitGroup`.
Task multiply_in_warpgroup(Thread& thread, const Op& op) {
  require_whole_warp(thread, op);
  const Type& left = *op.operands.front().type->inner;
  const Integers& sum = op.result_type().inner->shape;
  const std::array tiles{tile_of(thread.first_lane(op), 0), tile_of(thread.first_lane(op), 1)};
  const op::MatrixMultiply multiply{kWarpgroupRows, sum[1], kStepBytes, true, tiles};
  for (std::int64_t left_to_do = ceil_div(bytes_of(left), kWarpgroupRows * kStepBytes); left_to_do > 0; --left_to_do) {
    co_await thread.issue(op, multiply);
  }
  co_await thread.issue(op, op::Commit{GroupKind::kMatrix});
  co_await thread.issue(op, op::GroupWait{GroupKind::kMatrix, op.integer("waitGroup", 1)});
  thread.define(op.results.front(), Value{std::nullopt});
}

// Of every 64 rows a warp holds 16, and in each 8 x 8 part a lane holds two neighbours.
Task store_accumulator(Thread& thread, const Op& op) {
  require_whole_warp(thread, op);
  const Type& sum = *op.operands.front().type->inner;
  const bool zeros = thread.first_lane(op)[0].scalar.has_value();
  ElementAccess access{thread.first_lane(op).view(1).space, AccessKind::kWrite, sum.element.bytes(), kAllLanes};
  for (int lane = 0; lane < kLanes; ++lane) {
    const View& view = thread.lane(op, lane).view(1);
    ElementList& list = access.lists.emplace_back();
    for (std::int64_t top = thread.place.warp % 4 * 16; top < sum.shape[0];
         top += top % 16 == 0 ? kMatrixRows : kWarpgroupRows - kMatrixRows) {
      for (std::int64_t column = lane % 4 * 2; column < sum.shape[1]; column += column % 2 == 0 ? 1 : kMatrixRows - 1) {
        list.addresses.push_back(view.address_of({top + lane / 4, column}));
      }
    }
    const Bytes size = std::ssize(list.addresses) * access.element_bytes;
    list.bytes = zeros ? ByteBlock(size) : unknown_block(size);
  }
  co_await access_elements(thread, op, access);
}

}  // namespace

void add_nvgpu_matrix_ops(OpTable& table) {
  table.device_task({"nvgpu.ldmatrix"}, load_matrices);
  table.device_task({"nvgpu.mma.sync", "nvgpu.mma.sp.sync"}, multiply_in_warp);
  table.compute({"nvgpu.warpgroup.generate.descriptor"}, forward);
  table.free({"nvgpu.warpgroup.mma.init.accumulator"}, [](const Lane&) { return Value{}; });
  table.device_task({"nvgpu.warpgroup.mma"}, multiply_in_warpgroup);
  table.device_task({"nvgpu.warpgroup.mma.store"}, store_accumulator);
}

}  // namespace tmasim::mlir
