#include "sim/mlir/xe_scatter.h"

namespace tmasim::mlir {
namespace {

xe::AtomicOp atomic_of(ReduceOp op) {
  return op == ReduceOp::kExchange ? xe::AtomicOp::kStore : *parse_name<xe::AtomicOp>(name_of(op));
}

// The unit that each lane moves: 4-byte words if narrower elements fill them, else the elements themselves.
Bytes unit_of(const Scatter& job, const std::vector<std::pair<ElementList*, std::int64_t>>& chunks) {
  const Bytes element = job.elements.element_bytes;
  const auto aligned = [](const auto& chunk) { return chunk.first->addresses[chunk.second] % 4 == 0; };
  return element < 4 && job.chunk * element % 4 == 0 && std::ranges::all_of(chunks, aligned) ? 4 : element;
}

std::int64_t vector_length(std::int64_t wanted, Bytes unit) {
  if (unit < 4) return 1;
  return wanted <= 4 ? wanted : std::min<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(wanted)), 64);
}

}  // namespace

Task scatter(Thread& thread, const Op& op, Scatter& job) {
  ElementAccess& access = job.elements;
  std::vector<std::pair<ElementList*, std::int64_t>> chunks;  // a list, and the chunk's first element in it
  for (std::int64_t first = 0; first < std::ssize(access.lists.front().addresses); first += job.chunk) {
    for (ElementList& list : access.lists) chunks.emplace_back(&list, first);
  }
  const Bytes unit = unit_of(job, chunks);
  const std::int64_t units = job.chunk * access.element_bytes / unit;
  const xe::Transfer transfer = job.message.transfer;
  xe::Instruction instruction =
      xe::LaneMessage{job.message, access.space, element_type_of({Scalar::Kind::kInteger, static_cast<int>(8 * unit)})};
  auto& message = std::get<xe::LaneMessage>(instruction);
  ByteBlock registers;
  message.registers = {0, &registers};
  if (transfer == xe::Transfer::kAtomic) {
    message.type = access.reduction.type;
    message.op = atomic_of(access.reduction.op);
    message.old_values = message.registers;
  }
  for (std::size_t first = 0; first < chunks.size(); first += xe::kSubgroupLanes) {
    for (std::int64_t done = 0; done < units; done += message.vector) {
      message.vector = vector_length(units - done, unit);
      message.mask = 0;
      for (std::size_t lane = 0; lane < std::min<std::size_t>(xe::kSubgroupLanes, chunks.size() - first); ++lane) {
        const std::int64_t address = chunks[first + lane].first->addresses[chunks[first + lane].second];
        message.addresses[lane] = advance(address, done, unit);
        message.mask |= address == ElementList::kSkipped ? 0 : LaneMask{1} << lane;
      }
      if (message.mask == 0) break;
      const auto for_each_unit = [&](auto&& copy) {
        for_each_bit(message.mask, [&](int lane) {
          const auto& [list, element] = chunks[first + lane];
          for (std::int64_t part = 0; part < message.vector; ++part) {
            copy(list->bytes, element * access.element_bytes + (done + part) * unit,
                 part * message.component_bytes() + lane * message.slot_bytes());
          }
        });
      };
      registers = ByteBlock(message.vector * message.component_bytes());
      if (access.kind != AccessKind::kRead)
        for_each_unit([&](ByteBlock& bytes, Bytes at, Bytes slot) { registers.copy_from(slot, bytes, at, unit); });
      co_await thread.issue(op, op::Intel{&instruction});
      access.ready = std::max(access.ready, thread.result().ready);
      if (access.kind != AccessKind::kWrite)
        for_each_unit([&](ByteBlock& bytes, Bytes at, Bytes slot) { bytes.copy_from(at, registers, slot, unit); });
    }
  }
}

}  // namespace tmasim::mlir
