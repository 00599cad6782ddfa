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

[[noreturn]] void out_of_bounds(const View& view, const Indices& indices) {
  const auto [index, size] =
      std::ranges::mismatch(indices, view.sizes, [](auto at, auto limit) { return at >= 0 && at < limit; });
  throw Fault(rules::kOutOfBounds, fmt::format("index {} is outside dimension {} of the memref, which has {} elements",
                                               *index, index - indices.begin(), *size));
}

ElementList list_elements(const Lane& lane, const Form& form, const Type& type) {
  const View& view = lane.view(*form.memref);
  const Indices start = lane.integers(form.indices);
  const Indices along = dimensions_along(lane.op, type.shape.size(), start.size());
  const Indices mask = form.mask != nullptr ? lane.integers({form.mask, 1}) : Indices(type.elements, 1);
  const Indices offsets = form.offsets != nullptr ? lane.integers({form.offsets, 1}) : Indices{};
  const bool pads = lane.op.has("permutation_map");
  if (form.mask != nullptr && (form.mask->type->shape != type.shape || !std::ranges::is_sorted(along))) {
    not_modelled("a mask on a transfer that permutes or broadcasts is not modelled");
  }
  if (type.kind == Type::Kind::kScalar && !view.contains(start)) out_of_bounds(view, start);
  ElementList list{{}, ByteBlock(bytes_of(type))};
  for (std::int64_t index = 0; index < type.elements; ++index) {
    if (form.value != nullptr)
      set_element(list.bytes, type.element, index, get_element(lane[*form.value], type.element, index));
    Indices place = start;
    const Indices within = offsets.empty() ? unflatten(index, type.shape) : Indices{};
    for (std::size_t dimension = 0; dimension < within.size(); ++dimension) {
      if (along[dimension] >= 0) place[along[dimension]] = advance(place[along[dimension]], within[dimension], 1);
    }
    const bool skipped = mask[index] == 0 || (pads && !view.contains(place));
    list.addresses.push_back(
        skipped ? ElementList::kSkipped
                : advance(view.address_of(place), offsets.empty() ? 0 : offsets[index], view.element_bytes));
  }
  return list;
}

Task access_memory(Thread& thread, const Op& op) {
  const Form form = form_of(op);
  if (form.memref->type->kind != Type::Kind::kMemRef) not_modelled(op.name + " is modelled only on memrefs");
  const Type& type = op.results.empty() ? *form.value->type : op.result_type();
  // Lanes that load or store the same values count once, but every lane's atomic takes effect.
  ElementAccess access{thread.first_lane(op).view(*form.memref).space, form.kind,
                       bytes_of(element_type_of(form.memref->type->element)),
                       form.kind == AccessKind::kReduce ? thread.mask : thread.distinct_lanes(op)};
  if (form.kind == AccessKind::kReduce) access.reduction = atomic_reduction(op, type.element);
  for_each_bit(access.lanes,
               [&](int lane) { access.lists.push_back(list_elements(thread.lane(op, lane), form, type)); });
  co_await access_elements(thread, op, access);
  if (!op.results.empty()) define_result(thread, op, access);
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
      std::vector<std::int64_t> targets;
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
