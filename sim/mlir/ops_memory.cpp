// The memref and vector ops that read or write memory.
#include <fmt/core.h>

#include "sim/mlir/element_access.h"
#include "sim/mlir/host.h"
#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

// Which operands are which. A null one is absent.
struct Form {
  AccessKind kind = AccessKind::kRead;
  const ValueRef* memref = nullptr;
  ValueRefs indices{};
  const ValueRef* value = nullptr;  // what is stored, or what skipped elements load as
  const ValueRef* mask = nullptr;
  const ValueRef* offsets = nullptr;  // of a gather or scatter
};

const ValueRef* optional(ValueRefs segment) { return segment.empty() ? nullptr : segment.data(); }

Form form_of(const Op& op) {
  const ValueRefs all = op.operands;
  const auto trimmed = [&](std::size_t first, std::size_t after) {
    return all.subspan(first, all.size() - first - after);
  };
  const auto from_end = [&](std::size_t place) { return &all[all.size() - place]; };
  const std::string_view name = std::string_view(op.name).substr(op.name.find('.') + 1);
  const AccessKind kind = op.results.empty() ? AccessKind::kWrite : AccessKind::kRead;
  if (name == "load") return {kind, all.data(), trimmed(1, 0)};
  if (name == "store") return {kind, &all[1], trimmed(2, 0), all.data()};
  if (name == "atomic_rmw") return {AccessKind::kReduce, &all[1], trimmed(2, 0), all.data()};
  if (name == "transfer_read") return {kind, all.data(), op.segment(1), op.segment(2).data(), optional(op.segment(3))};
  if (name == "transfer_write") return {kind, &all[1], op.segment(2), all.data(), optional(op.segment(3))};
  if (name == "gather" || name == "scatter")
    return {kind, all.data(), trimmed(1, 3), from_end(1), from_end(2), from_end(3)};
  return {kind, all.data(), trimmed(1, 2), from_end(1), from_end(2)};  // maskedload and maskedstore
}

// For each dimension of the vector, the memref's dimension that it runs along; negative for a broadcast.
Indices dimensions_along(const Op& op, std::size_t vector_rank, std::size_t memref_rank) {
  Indices along;
  for (const auto& result : op.attribute("permutation_map").affine) {
    along.push_back(result.front().kind == AffineTerm::Kind::kOperand ? result.front().value : -1);
  }
  while (along.size() < vector_rank)
    along.push_back(static_cast<std::int64_t>(memref_rank + along.size() - vector_rank));
  return along;
}

struct MemoryOp : Form {
  explicit MemoryOp(const Op& op)
      : Form(form_of(op)),
        type(op.results.empty() ? *value->type : op.result_type()),
        along(dimensions_along(op, type.shape.size(), indices.size())),
        pads(op.has("permutation_map")) {
    if (memref->type->kind != Type::Kind::kMemRef) not_modelled(op.name + " is modelled only on memrefs");
    if (mask != nullptr && (mask->type->shape != type.shape || !std::ranges::is_sorted(along)))
      not_modelled("a mask on a transfer that permutes or broadcasts is not modelled");
    element_bytes = bytes_of(element_type_of(memref->type->element));
    if (kind == AccessKind::kReduce) reduction = atomic_reduction(op, type.element);
  }

  // Lanes that load or store the same values count once, but every lane's atomic takes effect.
  [[nodiscard]] ElementAccess access(const Thread& thread, const Op& op) const {
    return {.space = thread.first_lane(op).view(*memref).space,
            .kind = kind,
            .element_bytes = element_bytes,
            .lanes = kind == AccessKind::kReduce ? thread.mask : thread.distinct_lanes(op),
            .reduction = reduction};
  }

  const Type& type;  // that moves
  Indices along;
  bool pads;
  Bytes element_bytes = 1;
  Reduction reduction{};
};

std::int64_t scalar_address(const Lane& lane, const MemoryOp& form) {
  const View& view = lane.view(*form.memref);
  std::int64_t linear = view.offset;
  for (std::size_t dimension = 0; dimension < form.indices.size(); ++dimension) {
    const std::int64_t index = lane.integer(form.indices[dimension]);
    if (index < 0 || index >= view.sizes[dimension]) {
      throw Fault(rules::kOutOfBounds,
                  fmt::format("index {} is outside dimension {} of the memref, which has {} elements", index, dimension,
                              view.sizes[dimension]));
    }
    linear = advance(linear, index, view.strides[dimension]);
  }
  return advance(view.base, linear, view.element_bytes);
}

// An element a lane is one instruction, and needs no lists.
Task access_scalars(Thread& thread, const Op& op, const MemoryOp& form) {
  const int bits = form.type.element.bits;
  const auto all_bytes = static_cast<std::uint16_t>((1U << form.element_bytes) - 1);
  LaneIntegers addresses{};
  LaneData data;
  const op::LaneAccess action = instruction_of(form.access(thread, op), form.element_bytes, addresses, data);
  for_each_bit(action.mask, [&](int number) {
    const Lane lane = thread.lane(op, number);
    addresses[number] = scalar_address(lane, form);
    if (form.value == nullptr) return;
    const Element stored = lane[*form.value].scalar;
    const std::uint64_t word = zero_extend(stored.value_or(0), bits);
    std::memcpy(data.bytes[number].data(), &word, sizeof word);
    data.unknown[number] = stored ? 0 : all_bytes;
  });
  co_await thread.issue(op, action);
  if (op.results.empty()) co_return;
  thread.define(op.results.front(), action.mask, [&](int lane) {
    std::uint64_t word = 0;
    std::memcpy(&word, data.bytes[lane].data(), sizeof word);
    const bool known = (data.unknown[lane] & all_bytes) == 0;
    return Value{known ? Element(sign_extend(word, bits)) : std::nullopt, thread.result().ready};
  });
}

ElementList list_elements(const Lane& lane, const MemoryOp& form) {
  const Type& type = form.type;
  const View& view = lane.view(*form.memref);
  const Indices start = lane.integers(form.indices);
  const Indices mask = form.mask != nullptr ? lane.integers({form.mask, 1}) : Indices{};
  const Indices offsets = form.offsets != nullptr ? lane.integers({form.offsets, 1}) : Indices{};
  ElementList list{{}, ByteBlock(bytes_of(type))};
  Indices within(offsets.empty() ? type.shape.size() : 0);
  Indices place = start;
  for (std::int64_t index = 0; index < type.elements; ++index) {
    if (form.value != nullptr)
      set_element(list.bytes, type.element, index, get_element(lane[*form.value], type.element, index));
    for (std::size_t dimension = 0; dimension < within.size(); ++dimension) {
      if (const std::int64_t along = form.along[dimension]; along >= 0)
        place[along] = advance(start[along], within[dimension], 1);
    }
    const bool skipped = (!mask.empty() && mask[index] == 0) || (form.pads && !view.contains(place));
    list.addresses.push_back(
        skipped ? ElementList::kSkipped
                : advance(view.address_of(place), offsets.empty() ? 0 : offsets[index], view.element_bytes));
    next_index(within, type.shape);
  }
  return list;
}

Task access_vectors(Thread& thread, const Op& op, const MemoryOp& form) {
  ElementAccess access = form.access(thread, op);
  access.lists.reserve(std::popcount(access.lanes));
  for_each_bit(access.lanes, [&](int lane) { access.lists.push_back(list_elements(thread.lane(op, lane), form)); });
  co_await access_elements(thread, op, access);
  if (!op.results.empty()) define_result(thread, op, access);
}

Task access_memory(Thread& thread, const Op& op) {
  const auto& form = op.plan<MemoryOp>();
  return form.type.kind == Type::Kind::kScalar ? access_scalars(thread, op, form) : access_vectors(thread, op, form);
}

// The number of elements, which the two must agree on.
std::int64_t copy_size(const View& from, const View& to) {
  if (from.sizes != to.sizes)
    throw Fault(rules::kIllegalOperand, "the source and the target of the copy differ in shape");
  std::int64_t count = 1;
  for (const std::int64_t size : from.sizes) count = advance(0, count, std::max<std::int64_t>(size, 0));
  return count;
}

Task copy(Thread& thread, const Op& op) {
  constexpr std::int64_t kElementsAtOnce = 4096;
  const bool gpu = op.name == "gpu.memcpy";
  const ValueRef source = gpu ? op.operands.back() : op.operands.front();
  const ValueRef target = gpu ? op.operands[op.operands.size() - 2] : op.operands.back();
  for (const int lane : lanes_in(thread.distinct_lanes(op))) {
    const View& from = thread.lane(op, lane).view(source);
    const View& to = thread.lane(op, lane).view(target);
    const std::int64_t count = copy_size(from, to);
    if (thread.host != nullptr && thread.host->copy_whole(from, to, count)) continue;
    for (std::int64_t first = 0; first < count; first += kElementsAtOnce) {
      ElementAccess access{from.space, AccessKind::kRead, bytes_of(element_type_of(source.type->element)),
                           LaneMask{1} << lane};
      ElementList& list = access.lists.emplace_back();
      decltype(list.addresses) targets;
      for (std::int64_t index = first; index < std::min(count, first + kElementsAtOnce); ++index) {
        const Indices place = unflatten(index, span_of(from.sizes));
        list.addresses.push_back(from.address_of(place));
        targets.push_back(to.address_of(place));
      }
      list.bytes = ByteBlock(std::ssize(targets) * access.element_bytes);
      co_await access_elements(thread, op, access);
      thread.steered_at = std::max(thread.steered_at, access.ready);
      access.space = to.space;
      access.kind = AccessKind::kWrite;
      list.addresses = std::move(targets);
      co_await access_elements(thread, op, access);
    }
  }
}

}  // namespace

Reduction atomic_reduction(const Op& op, Scalar scalar) {
  using enum ReduceOp;
  struct Kind {
    std::string_view name;
    std::optional<ReduceOp> op;
  };
  // In the order of arith's AtomicRMWKind. The rest become compare-and-swap loops.
  constexpr auto kKinds = std::to_array<Kind>({{"addf", kAdd},
                                               {"addi", kAdd},
                                               {"andi", kAnd},
                                               {"assign", kExchange},
                                               {"maximumf", {}},
                                               {"maxnumf", kMax},
                                               {"maxs", kMax},
                                               {"maxu", kMax},
                                               {"minimumf", {}},
                                               {"minnumf", kMin},
                                               {"mins", kMin},
                                               {"minu", kMin},
                                               {"mulf", {}},
                                               {"muli", {}},
                                               {"ori", kOr},
                                               {"xori", kXor}});
  const Kind& kind = kKinds[op.integer("kind")];
  if (!kind.op || (kind.name.ends_with('s') && scalar.bits < 32)) {
    not_modelled(
        fmt::format("{} {} of {} bits is not modelled: no instruction does it", op.name, kind.name, scalar.bits));
  }
  return {*kind.op, element_type_of(scalar, kind.name.ends_with('s'))};
}

void add_memory_ops(OpTable& table) {
  table.task({"memref.load", "memref.store", "memref.atomic_rmw", "vector.load", "vector.store", "vector.transfer_read",
              "vector.transfer_write", "vector.maskedload", "vector.maskedstore", "vector.gather", "vector.scatter"},
             access_memory);
  table.task({"memref.copy", "gpu.memcpy"}, copy);
}

}  // namespace tmasim::mlir
