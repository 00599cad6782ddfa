// xegpu's gathers, scatters, atomics and matrices in shared local memory.
#include "sim/mlir/op_table.h"
#include "sim/mlir/xe_layout.h"
#include "sim/mlir/xe_scatter.h"

namespace tmasim::mlir {
namespace {

Value create_scattered(const Lane& lane) {
  View view = source_of(lane, lane.op.operands.front(), lane.type().element.bytes());
  view.position = lane.integers(lane.op.operands_from(1));
  return value_of(std::move(view));
}

Value update_scattered(const Lane& lane) {
  View view = lane.view(0);
  const Indices offsets = lane.integers(lane.op.operands_from(1));
  for (std::size_t index = 0; index < std::min(offsets.size(), view.position.size()); ++index) {
    view.position[index] = advance(view.position[index], offsets[index], 1);
  }
  return value_of(std::move(view));
}

// Skips the elements that the layout gives to other subgroups. A load leaves them unknown.
void keep_share(const Thread& thread, const Op& op, const Type& type, ElementAccess& access) {
  if (parameter(layout_of(op), "sg_layout").empty()) return;
  std::vector<bool> mine(type.elements);
  for (const Box& box : share_of(thread, op, type.shape, access.kind != AccessKind::kRead)) {
    for (std::int64_t index = 0; index < box.sizes.front() * dense_strides(box.sizes).front(); ++index) {
      Indices place = unflatten(index, span_of(box.sizes));
      std::ranges::transform(place, box.start, place.begin(), std::plus());
      mine[flatten(place, type.shape)] = true;
    }
  }
  for (ElementList& list : access.lists) {
    for (std::int64_t index = 0; index < type.elements; ++index) {
      if (mine[index]) continue;
      list.addresses[index] = ElementList::kSkipped;
      list.bytes.set_known(index * access.element_bytes, access.element_bytes, false);
    }
  }
}

// Which operands of a load, store, prefetch or atomic are which.
struct ScatterOp {
  explicit ScatterOp(const Op& op) {
    ValueRefs rest = op.operands;
    const auto take = [&] { return &std::exchange(rest, rest.subspan(1)).front(); };
    if (op.name == "xegpu.store") value = take();
    source = take();
    if (!source->type->is("!xegpu.tensor_desc")) offsets = take();
    if (!rest.empty()) mask = take();
    if (!rest.empty()) value = take();
    transfer = mask == nullptr      ? xe::Transfer::kPrefetch
               : value == nullptr   ? xe::Transfer::kLoad
               : op.results.empty() ? xe::Transfer::kStore
                                    : xe::Transfer::kAtomic;
    data = !op.results.empty()  ? &op.result_type()
           : value != nullptr   ? value->type
           : offsets != nullptr ? offsets->type
                                : source->type;
    const bool untyped = transfer == xe::Transfer::kPrefetch && source->type->kind == Type::Kind::kScalar;
    element_bytes =
        untyped
            ? 1
            : bytes_of(element_type_of(transfer == xe::Transfer::kPrefetch ? source->type->element : data->element));
    offset_bytes = untyped ? op.integer("offset_align_byte") : element_bytes;
  }

  xe::Transfer transfer;
  const ValueRef* source;
  const ValueRef* offsets = nullptr;
  const ValueRef* mask = nullptr;
  const ValueRef* value = nullptr;
  const Type* data;  // has an element for each that moves
  Bytes element_bytes;
  Bytes offset_bytes;  // of a pointer's offsets
};

// Masked elements load as zero, as MLIR lowers them.
void add_lane(const Lane& lane, const ScatterOp& form, Scatter& job) {
  const View view = source_of(lane, *form.source, form.offset_bytes);
  const Indices offsets = form.offsets != nullptr ? lane.integers({form.offsets, 1}) : view.position;
  const Indices mask = form.mask != nullptr ? lane.integers({form.mask, 1}) : Indices{1};
  const std::int64_t elements = form.data->elements;
  if (offsets.empty() || elements % std::ssize(offsets) != 0 || elements % std::ssize(mask) != 0) {
    not_modelled(
        "the op needs an offset and a mask bit for each of its lanes; at lane level, use offsets and no descriptor");
  }
  const std::int64_t chunk = elements / std::ssize(offsets);
  job.chunk = form.transfer == xe::Transfer::kAtomic ? 1 : chunk;
  job.elements.space = view.space;
  ElementList& list = job.elements.lists.emplace_back();
  list.bytes =
      form.value != nullptr ? block_of(lane[*form.value], *form.data) : ByteBlock(elements * form.element_bytes);
  for (std::int64_t index = 0; index < elements; ++index) {
    const std::int64_t address =
        advance(advance(view.address(), offsets[index / chunk], view.element_bytes), index % chunk, form.element_bytes);
    list.addresses.push_back(mask[index / (elements / std::ssize(mask))] != 0 ? address : ElementList::kSkipped);
  }
}

Task move_scattered(Thread& thread, const Op& op) {
  constexpr std::array kKinds{AccessKind::kRead, AccessKind::kWrite, AccessKind::kRead, AccessKind::kReduce};
  const auto& form = op.plan<ScatterOp>();
  Scatter job{
      message_of(op, form.transfer),
      1,
      {Space::kGlobal, kKinds[static_cast<std::size_t>(form.transfer)], form.element_bytes, thread.distinct_lanes(op)}};
  if (form.transfer == xe::Transfer::kAtomic) job.elements.reduction = atomic_reduction(op, form.data->element);
  for_each_bit(job.elements.lanes, [&](int lane) { add_lane(thread.lane(op, lane), form, job); });
  keep_share(thread, op, *form.data, job.elements);
  co_await scatter(thread, op, job);
  if (!op.results.empty()) define_result(thread, op, job.elements);
}

// The element's place in a mem_desc, whose blocks and their contents both follow the order of its strides.
std::int64_t matrix_offset(const Type& matrix, const Indices& strides, const Indices& block, const Indices& place) {
  if (block.empty()) return View{.strides = strides}.address_of(place);
  if (matrix.shape.size() != 2 || block.size() != 2 || std::ranges::min(block) < 1)
    not_modelled("a blocked mem_desc must have two dimensions");
  const std::size_t minor = strides[0] == 1 ? 0 : 1;
  const std::size_t major = 1 - minor;
  const std::int64_t number =
      advance(place[minor] / block[minor], place[major] / block[major], strides[major] / block[minor]);
  return advance(place[major] % block[major] * block[minor] + place[minor] % block[minor], number, block[0] * block[1]);
}

// A vector of the matrix's rank is a part of it. Any other is one lane's: neighbours in memory, or with
// subgroup_block_io every 16th element.
ElementList list_matrix(const Lane& lane, std::size_t operand, const Type& data) {
  const Op& op = lane.op;
  const Type& matrix = *op.operands[operand].type;
  const Indices block = integer_parameter(matrix.text, "block");
  Indices strides = integer_parameter(matrix.text, "stride");
  if (strides.empty()) strides = dense_strides(indices_of(matrix.shape));
  const Indices start = lane.mixed("const_offsets", op.operands_from(operand + 1));
  if (start.size() != matrix.shape.size() || strides.size() != start.size())
    not_modelled("the op needs an offset and a stride for each dimension");
  const bool shaped = data.shape.size() == start.size();
  const bool interleaved = op.has("subgroup_block_io");
  ElementList list{{}, operand == 0 ? ByteBlock(bytes_of(data)) : block_of(lane[0], data)};
  for (std::int64_t index = 0; index < data.elements; ++index) {
    Indices place = shaped ? unflatten(index, data.shape) : Indices(start.size());
    std::ranges::transform(place, start, place.begin(),
                           [](auto within, auto first) { return advance(first, within, 1); });
    const std::int64_t beyond = shaped ? 0 : interleaved ? index * xe::kSubgroupLanes + lane.lane : index;
    list.addresses.push_back(advance(lane.view(operand).address(),
                                     advance(matrix_offset(matrix, strides, block, place), beyond, 1),
                                     data.element.bytes()));
  }
  return list;
}

Task move_matrix(Thread& thread, const Op& op) {
  const bool loads = !op.results.empty();
  const Type& data = loads ? op.result_type() : *op.operands.front().type;
  const bool by_lane = op.has("subgroup_block_io") && data.shape.size() < 2;
  Scatter job{message_of(op, loads ? xe::Transfer::kLoad : xe::Transfer::kStore),
              1,
              {Space::kShared, loads ? AccessKind::kRead : AccessKind::kWrite, bytes_of(element_type_of(data.element)),
               by_lane ? thread.mask : thread.distinct_lanes(op)}};
  ElementAccess& access = job.elements;
  for_each_bit(access.lanes,
               [&](int lane) { access.lists.push_back(list_matrix(thread.lane(op, lane), loads ? 0 : 1, data)); });
  keep_share(thread, op, data, access);
  co_await scatter(thread, op, job);
  if (loads) define_result(thread, op, access);
}

}  // namespace

void add_xegpu_lane_ops(OpTable& table) {
  table.compute({"xegpu.create_tdesc"}, create_scattered);
  table.compute({"xegpu.update_offset"}, update_scattered);
  table.device_task({"xegpu.load", "xegpu.store", "xegpu.prefetch", "xegpu.atomic_rmw"}, move_scattered);
  table.free({"xegpu.create_mem_desc"}, forward);
  table.device_task({"xegpu.load_matrix", "xegpu.store_matrix"}, move_matrix);
}

}  // namespace tmasim::mlir
