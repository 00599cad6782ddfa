// MessageUnit's 1D blocks, gathers, scatters and atomics.
#include "models/intel/rules.h"
#include "models/xe/message_unit.h"

namespace tmasim::xe {
namespace {

constexpr Bytes kSwapValueOffset = 8;  // in a lane of LaneData

AccessKind kind_of(Transfer transfer) {
  if (transfer == Transfer::kStore) return AccessKind::kWrite;
  return transfer == Transfer::kAtomic ? AccessKind::kReduce : AccessKind::kRead;
}

LaneMask first_lanes(std::int64_t count) { return count >= kLanes ? kAllLanes : (LaneMask{1} << count) - 1; }

std::int64_t offset_address(std::int64_t address, Bytes offset) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(address) + offset);
}

std::int64_t operand_count(const LaneMessage& message) {
  if (message.transfer != Transfer::kAtomic) return message.vector;
  if (message.op == AtomicOp::kCompareAndSwap) return 2;
  return message.op <= AtomicOp::kLoad ? 0 : 1;
}

// Every atomic is one of the common reductions, on an adjusted operand.
ReduceOp reduction_of(AtomicOp op) {
  using enum ReduceOp;
  constexpr std::array kReductions{kAdd, kAdd, kOr,  kExchange, kAdd, kAdd,
                                   kMin, kMax, kAnd, kOr,       kXor, kCompareAndSwap};
  return kReductions[static_cast<std::size_t>(op)];
}

void adjust_operand(const LaneMessage& message, std::byte* operand) {
  const Bytes size = bytes_of(message.type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, operand, size);
  if (message.op == AtomicOp::kInc) bits = 1;
  if (message.op == AtomicOp::kDec) bits = ~std::uint64_t{0};
  if (message.op == AtomicOp::kSub) bits = is_float(message.type) ? bits ^ std::uint64_t{1} << (8 * size - 1) : -bits;
  std::memcpy(operand, &bits, size);
}

bool lanes_collide(const LaneIntegers& addresses, LaneMask mask) {
  LaneIntegers sorted{};
  auto* end = sorted.data();
  for_each_bit(mask, [&](int lane) { *end++ = addresses[lane]; });
  std::sort(sorted.data(), end);
  return std::adjacent_find(sorted.data(), end) != end;
}

void check_prefetch(const Message& message, Space space) {
  if (message.transfer != Transfer::kPrefetch || space == Space::kGlobal) return;
  throw Fault(rules::kIllegalMessage, "shared local memory cannot be prefetched");
}

}  // namespace

// Moves one element for each lane, between memory and the slots that start `offset` into the registers.
void MessageUnit::move_component(const LaneMessage& message, op::LaneAccess access, const RegisterSpan& source,
                                 const RegisterSpan& destination, Bytes offset) {
  const Bytes slot = message.slot_bytes();
  LaneData data;
  access.data = &data;
  for_each_bit(access.mask, [&](int lane) {
    std::byte* operand = data.bytes[lane].data();
    const Bytes at = source.offset + offset + lane * slot;
    if (source.bytes != nullptr) data.unknown[lane] = source.bytes->read_lane(at, access.bytes, operand);
    if (message.transfer != Transfer::kAtomic) return;
    adjust_operand(message, operand);
    if (message.op == AtomicOp::kCompareAndSwap) {
      data.unknown[lane] |=
          source.bytes->read_lane(at + message.component_bytes(), access.bytes, operand + kSwapValueOffset);
    }
  });
  add_lanes(access, message.transfer);
  if (destination.bytes == nullptr) return;
  for_each_bit(access.mask, [&](int lane) {
    destination.bytes->write_lane(destination.offset + offset + lane * slot, slot, data.bytes[lane].data(),
                                  data.unknown[lane]);
  });
}

void MessageUnit::prepare(const LaneMessage& message) {
  check_message(message);
  check_prefetch(message, message.space);
  const std::int64_t operands = operand_count(message);
  if (operands > 0) registers_ = registers_of(message, operands * message.component_bytes());
  if (message.old_values) old_values_ = file_.find(*message.old_values, message.component_bytes());
}

void MessageUnit::run(const LaneMessage& message) {
  const RegisterSpan& results = message.transfer == Transfer::kLoad ? registers_ : old_values_;
  LaneIntegers addresses = message.addresses;
  op::LaneAccess access{.space = message.space,
                        .kind = kind_of(message.transfer),
                        .bytes = bytes_of(message.type),
                        .mask = message.mask & first_lanes(message.lanes),
                        .addresses = &addresses};
  if (message.transfer == Transfer::kAtomic) {
    const bool bitwise = message.op == AtomicOp::kLoad && is_float(message.type);
    constexpr std::array kUnsigned{ElementType::kU16, ElementType::kU32, ElementType::kU64};
    access.reduction = {reduction_of(message.op), bitwise ? kUnsigned[access.bytes / 4] : message.type};
    access.ordering = op::Ordering::kRelaxed;
  }
  if (message.transfer == Transfer::kStore && lanes_collide(addresses, access.mask)) {
    context_.observers()(&Observer::assumed, context_.origin,
                         "of a scatter's lanes that name one address, the highest wins");
  }
  for (std::int64_t component = 0; component < message.vector; ++component) {
    move_component(message, access, message.transfer == Transfer::kLoad ? RegisterSpan{} : registers_, results,
                   component * message.component_bytes());
    for (std::int64_t& address : addresses) address = offset_address(address, access.bytes);
  }
  const MessageTime time = send(message.space, message.transfer, hints_for(message, message.space));
  release(registers_, message.transfer, time);
  release(results, Transfer::kLoad, time);
}

void MessageUnit::prepare(const LinearMessage& message) {
  check_message(message);
  check_prefetch(message, message.space);
  const Bytes size = message.elements * message.element_bytes;
  context_.kernel().require_inside(message.space, message.address, message.address,
                                   std::min(message.address, INT64_MAX - size) + size);
  registers_ = registers_of(message, size);
}

void MessageUnit::run(const LinearMessage& message) {
  LaneMessage lanes{message, message.space, message.element_bytes == 4 ? ElementType::kU32 : ElementType::kU64};
  for (std::int64_t first = 0; first < message.elements; first += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane)
      lanes.addresses[lane] = message.address + (first + lane) * message.element_bytes;
    const op::LaneAccess access{.space = message.space,
                                .kind = kind_of(message.transfer),
                                .bytes = message.element_bytes,
                                .mask = first_lanes(message.elements - first),
                                .addresses = &lanes.addresses};
    const bool loads = message.transfer == Transfer::kLoad;
    move_component(lanes, access, loads ? RegisterSpan{} : registers_, loads ? registers_ : RegisterSpan{},
                   first * message.element_bytes);
  }
  release(registers_, message.transfer, send(message.space, message.transfer, hints_for(message, message.space)));
}

}  // namespace tmasim::xe
