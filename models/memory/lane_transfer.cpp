#include "models/memory/lane_transfer.h"

#include "models/memory/reduce.h"

namespace tmasim {
namespace {

void apply_atomic(const op::LaneAccess& access, int lane, ByteBlock& block, Bytes offset) {
  constexpr Bytes kSwapValueOffset = 8;
  auto& bytes = access.data->bytes[lane];
  const auto operands = bytes;
  const bool operands_known = access.data->unknown[lane] == 0;
  access.data->unknown[lane] = block.read_lane(offset, access.bytes, bytes.data());
  if (access.reduction.op == ReduceOp::kCompareAndSwap) {
    if (std::memcmp(bytes.data(), operands.data(), access.bytes) == 0) {
      std::memcpy(block.data() + offset, &operands[kSwapValueOffset], access.bytes);
    }
  } else {
    ByteBlock operand(access.bytes);
    operand.write_lane(0, access.bytes, operands.data(), 0);
    reduce_bytes(access.reduction, block, offset, operand, 0, access.bytes);
  }
  if (!operands_known) block.set_known(offset, access.bytes, false);
}

}  // namespace

bool transfer_lane(const op::LaneAccess& access, int lane, ByteBlock& block, Bytes offset) {
  if (access.data == nullptr) {
    if (access.kind != AccessKind::kRead) block.set_known(offset, access.bytes, false);
    return false;
  }
  std::byte* bytes = access.data->bytes[lane].data();
  std::uint16_t& unknown = access.data->unknown[lane];
  switch (access.kind) {
    case AccessKind::kRead: unknown = block.read_lane(offset, access.bytes, bytes); return false;
    case AccessKind::kReduce: apply_atomic(access, lane, block, offset); return false;
    case AccessKind::kWrite: break;
  }
  if (unknown == 0 && std::memcmp(block.data() + offset, bytes, access.bytes) == 0 &&
      block.known(offset, access.bytes)) {
    return true;
  }
  block.write_lane(offset, access.bytes, bytes, unknown);
  return false;
}

bool transfer_lane(const op::LaneAccess& access, int lane, GlobalMemory& memory, const Buffer& buffer,
                   ByteBlock& scratch) {
  const bool writes = access.kind != AccessKind::kRead;
  if (writes && buffer.tracking == Tracking::kNothing) memory.forget(buffer);
  if (access.data == nullptr && (!writes || memory.forgotten(buffer))) return false;
  const GlobalAddress address = (*access.addresses)[lane];
  memory.read(buffer, address, access.bytes, scratch, 0);
  const bool unchanged = transfer_lane(access, lane, scratch, 0);
  if (writes && !unchanged) memory.write(buffer, address, access.bytes, scratch, 0);
  return unchanged;
}

}  // namespace tmasim
