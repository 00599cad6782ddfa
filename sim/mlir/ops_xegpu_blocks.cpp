// xegpu's nd descriptors, and their loads, stores and prefetches.
#include <fmt/core.h>

#include "models/intel/rules.h"
#include "models/xe/tile_lowering.h"
#include "sim/mlir/op_table.h"
#include "sim/mlir/xe_layout.h"
#include "sim/mlir/xe_scatter.h"

namespace tmasim::mlir {
namespace {

// Offsets name the innermost dimensions.
void add_offsets(Indices& position, const Indices& offsets) {
  if (offsets.size() > position.size()) not_modelled("the descriptor has more dimensions than its source");
  std::transform(offsets.rbegin(), offsets.rend(), position.rbegin(), position.rbegin(),
                 [](std::int64_t offset, std::int64_t start) { return advance(start, offset, 1); });
}

Value create(const Lane& lane) {
  const Op& op = lane.op;
  View view = source_of(lane, op.operands.front(), lane.type().element.bytes());
  if (op.has("const_shape")) {
    view.sizes = lane.mixed("const_shape", op.segment(2));
    view.strides = lane.mixed("const_strides", op.segment(3));
  }
  if (view.strides.size() != view.sizes.size()) not_modelled("the descriptor needs a stride for each dimension");
  view.position = Indices(view.sizes.size());
  add_offsets(view.position, lane.mixed("const_offsets", op.segment(1)));
  return value_of(std::move(view));
}

Value update(const Lane& lane) {
  View view = lane.view(0);
  add_offsets(view.position, lane.mixed("const_offsets", lane.op.operands_from(1)));
  return value_of(std::move(view));
}

// What a load_nd, store_nd or prefetch_nd says, whichever lane runs it.
struct BlockOp {
  explicit BlockOp(const Op& of)
      : op(of),
        transfer(!of.results.empty()           ? xe::Transfer::kLoad
                 : of.name == "xegpu.store_nd" ? xe::Transfer::kStore
                                               : xe::Transfer::kPrefetch),
        operand(transfer == xe::Transfer::kStore ? 1 : 0),
        descriptor(*of.operands[operand].type),
        rank(descriptor.shape.size()),
        message(message_of(of, transfer)),
        offsets(of.attribute("const_offsets").integers),
        lane_level(is_lane_level(of)),
        checks_bounds(parameter(descriptor.text, "boundary_check") != "false") {
    slice = {bytes_of(element_type_of(descriptor.element)), descriptor.shape.back(),
             rank > 1 ? descriptor.shape[rank - 2] : 1, integer_parameter(descriptor.text, "array_length", 1), mode()};
    if (slice.count < 1 || slice.count > xe::kLargestTile || bytes_of(descriptor) * slice.count > xe::kLargestTile) {
      not_modelled(fmt::format("a tile of more than {} bytes, or of none, is not modelled", xe::kLargestTile));
    }
  }

  [[nodiscard]] xe::BlockMode mode() const {
    const Integers& permutation = op.attribute("transpose").integers;
    const bool transposed = rank > 1 && !std::ranges::is_sorted(permutation);
    if (transposed && op.has("packed"))
      throw Fault(rules::kIllegalMessage, "a load cannot be both transposed and packed", "drop one");
    if (transposed) return xe::BlockMode::kTranspose;
    return rank > 1 && op.has("packed") ? xe::BlockMode::kVnni : xe::BlockMode::kPlain;
  }
  [[nodiscard]] Bytes bytes() const { return bytes_of(descriptor) * slice.count; }
  [[nodiscard]] const std::vector<Box>& share(const Thread& thread) const {
    const std::pair subgroup(thread.place.warp, thread.kernel.warps.size());
    auto found = shares.find(subgroup);
    if (found == shares.end()) {
      const Integers shape = rank == 1 ? Integers{slice.width * slice.count} : descriptor.shape;
      found = shares.emplace(subgroup, share_of(thread, op, shape, transfer == xe::Transfer::kStore)).first;
    }
    return found->second;
  }

  const Op& op;
  xe::Transfer transfer;
  std::size_t operand;
  const Type& descriptor;
  std::size_t rank;
  xe::Message message;
  const Integers& offsets;
  bool lane_level;
  bool checks_bounds;
  xe::BlockShape slice;
  mutable std::map<std::pair<std::int32_t, std::size_t>, std::vector<Box>> shares;  // by subgroup and their number
  mutable ByteBlock no_bytes;
};

// One lane's tile: its source, and where in that it starts.
struct Placement {
  const View& view;
  Indices position;

  [[nodiscard]] Indices at(const Indices& offsets) const {
    Indices place = position;
    add_offsets(place, offsets);
    return place;
  }
  [[nodiscard]] bool holds(const Indices& start, Indices sizes) const {
    const Placement first{view, at(start)};
    for (std::int64_t& size : sizes) --size;
    return view.contains(first.position) && view.contains(first.at(sizes));
  }
};

Placement placement_of(const BlockOp& block, const Lane& lane) {
  const View& view = lane.view(block.operand);
  Placement tile{view, view.position};
  add_offsets(tile.position, lane.mixed(block.offsets, block.op.operands_from(block.operand + 1)));
  if (block.rank > view.sizes.size()) not_modelled("the descriptor has more dimensions than its source");
  if (block.checks_bounds) return tile;
  Indices sizes = indices_of(block.descriptor.shape);
  sizes.back() *= block.slice.count;
  if (!tile.holds({}, sizes)) {
    throw Fault(rules::kOutOfBounds,
                "the tile reaches outside its memref, and its descriptor has boundary_check = false",
                "keep the tile inside, or check bounds");
  }
  return tile;
}

xe::TileCopy tile_of(const BlockOp& block, const Placement& placement, const Box& box) {
  const View& view = placement.view;
  const std::size_t rank = view.sizes.size();
  if (rank > kMaxRank) not_modelled(fmt::format("a descriptor's source may have at most {} dimensions", kMaxRank));
  if (view.strides.back() != 1) {
    throw Fault(
        rules::kIllegalSurface,
        fmt::format("the innermost stride is {} elements; a surface's rows are contiguous", view.strides.back()),
        "describe the memory as it lies, and load it with transpose");
  }
  xe::TileCopy tile{block.message, view.address(), static_cast<int>(rank)};
  const Indices start = placement.at(box.start);
  for (std::size_t inner = 0; inner < rank; ++inner) {
    tile.dims[inner] = view.sizes[rank - 1 - inner];
    tile.coordinates[inner] = start[rank - 1 - inner];
    if (inner > 0) tile.strides[inner - 1] = advance(0, view.strides[rank - 1 - inner], block.slice.element_bytes);
    if (inner > 1 && inner < block.rank) tile.outer[inner - 2] = box.sizes[block.rank - 1 - inner];
  }
  tile.slice = block.slice;
  tile.slice.width = box.sizes.back();
  tile.slice.height = box.sizes[block.rank - 2];
  tile.realigns_base = false;
  tile.registers = {0, &block.no_bytes};
  return tile;
}

// Calls copy(offset in the whole tile, offset in the part, bytes) for the part's runs. Only a prefetch has more than
// two dimensions.
template <class Copy>
void for_each_run(const BlockOp& block, const xe::BlockShape& part, const Box& box, Copy&& copy) {
  const std::int64_t run = part.mode == xe::BlockMode::kPlain ? part.width : 1;
  for (std::int64_t y = 0; y < part.height; ++y) {
    for (std::int64_t x = 0; x < part.width * part.count; x += run) {
      const std::int64_t column = x / part.width * block.slice.width + box.start[1] + x % part.width;
      copy(xe::dense_offset(block.slice, box.start[0] + y, column), xe::dense_offset(part, y, x),
           run * part.element_bytes);
    }
  }
}

Task move_tile(Thread& thread, const BlockOp& block, Placement placement, ByteBlock& bytes, Cycles& ready) {
  for (const Box& box : block.share(thread)) {
    xe::Instruction instruction = tile_of(block, placement, box);
    auto& tile = std::get<xe::TileCopy>(instruction);
    const bool whole = std::ranges::equal(box.sizes, block.descriptor.shape);
    const bool copies = !whole && thread.kernel.tracks_bytes && tile.slice.height % xe::packed_rows(tile.slice) == 0;
    ByteBlock part(copies ? xe::slice_bytes(tile.slice) : 0);
    tile.registers = {0, whole ? &bytes : &part};
    if (copies && block.transfer == xe::Transfer::kStore) {
      for_each_run(block, tile.slice, box,
                   [&](Bytes in_tile, Bytes in_part, Bytes size) { part.copy_from(in_part, bytes, in_tile, size); });
    }
    co_await thread.issue(block.op, op::Intel{&instruction});
    ready = std::max(ready, thread.result().ready);
    if (copies && block.transfer == xe::Transfer::kLoad) {
      for_each_run(block, tile.slice, box,
                   [&](Bytes in_tile, Bytes in_part, Bytes size) { bytes.copy_from(in_tile, part, in_part, size); });
    }
  }
}

// A 1D block message has no bounds and moves whole words, so an edge or an odd size takes masked gathers instead.
Task move_masked(Thread& thread, const BlockOp& block, const Placement& placement, const Box& box, ByteBlock& bytes,
                 Cycles& ready) {
  const View& view = placement.view;
  const Bytes element = block.slice.element_bytes;
  Scatter job{block.message,
              1,
              {view.space, block.transfer == xe::Transfer::kStore ? AccessKind::kWrite : AccessKind::kRead, element}};
  ElementList& list = job.elements.lists.emplace_back(ElementList{{}, ByteBlock(box.sizes.front() * element)});
  if (block.transfer == xe::Transfer::kStore)
    list.bytes.copy_from(0, bytes, box.start.front() * element, list.bytes.size());
  for (std::int64_t index = 0; index < box.sizes.front(); ++index) {
    const Indices place = placement.at({box.start.front() + index});
    list.addresses.push_back(view.contains(place) ? view.address_of(place) : ElementList::kSkipped);
  }
  co_await scatter(thread, block.op, job);
  ready = std::max(ready, job.elements.ready);
  if (block.transfer == xe::Transfer::kLoad)
    bytes.copy_from(box.start.front() * element, list.bytes, 0, list.bytes.size());
}

Task move_row(Thread& thread, const BlockOp& block, Placement placement, ByteBlock& bytes, Cycles& ready) {
  const View& view = placement.view;
  const Bytes element = block.slice.element_bytes;
  for (const Box& box : block.share(thread)) {
    const std::int64_t address = view.address_of(placement.at(box.start));
    const Bytes size = box.sizes.front() * element;
    if (!placement.holds(box.start, box.sizes) || view.strides.back() != 1 || (address | size) % xe::kWordBytes != 0) {
      co_await move_masked(thread, block, placement, box, bytes, ready);
      continue;
    }
    for (Bytes done = 0; done < size;) {
      const auto words =
          std::min<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>((size - done) / xe::kWordBytes)), 64);
      xe::LinearMessage message{block.message, view.space, advance(address, done, 1), xe::kWordBytes, words};
      message.registers = {box.start.front() * element + done, &bytes};
      const xe::Instruction instruction = message;
      co_await thread.issue(block.op, op::Intel{&instruction});
      ready = std::max(ready, thread.result().ready);
      done += words * xe::kWordBytes;
    }
  }
}

Task move(Thread& thread, const BlockOp& block, int lane, ByteBlock& bytes, Cycles& ready) {
  return (block.rank == 1 ? move_row : move_tile)(thread, block, placement_of(block, thread.lane(block.op, lane)),
                                                  bytes, ready);
}

// Calls copy(lane, offset in its vector, offset in the tile) for each element, by the hardware's lane view.
template <class Copy>
void for_each_lane_element(const BlockOp& block, Copy&& copy) {
  const xe::BlockShape& slice = block.slice;
  const xe::RegisterImage image(slice);
  for (std::int64_t y = 0; y < slice.height; ++y) {
    for (std::int64_t x = 0; x < slice.width * slice.count; ++x) {
      const xe::LanePlace place = block.rank == 1 ? xe::LanePlace{x % xe::kSubgroupLanes, x / xe::kSubgroupLanes}
                                                  : image.lane_of({x / slice.width, y, x % slice.width});
      copy(static_cast<int>(place.lane), place.item * xe::packed_rows(slice) * slice.element_bytes + place.byte,
           xe::dense_offset(slice, y, x));
    }
  }
}

void check_lane_level(const Thread& thread, const BlockOp& block, const Type& vector) {
  const xe::BlockShape& slice = block.slice;
  if (std::popcount(thread.mask) != xe::kSubgroupLanes || !thread.uniform(block.op.operands_from(block.operand + 1))) {
    throw Fault(rules::kIllegalMessage,
                "a block message needs all 16 lanes of its subgroup, with the same offsets in each");
  }
  if (slice.mode == xe::BlockMode::kVnni && slice.element_bytes > 2) xe::limits_of(block.transfer, slice, {});
  const Bytes unit = xe::packed_rows(slice) * slice.element_bytes;
  const bool padded = block.rank > 1 && xe::RegisterImage(slice).block_bytes() * slice.count != block.bytes();
  if (padded || bytes_of(vector) * xe::kSubgroupLanes != block.bytes() ||
      bytes_of(block.descriptor) % (unit * xe::kSubgroupLanes) != 0) {
    throw Fault(rules::kIllegalMessage,
                fmt::format("{} is not what each of 16 lanes gets of {}", vector.text, block.descriptor.text));
  }
}

Task move_by_lane(Thread& thread, const BlockOp& block) {
  const Op& op = block.op;
  const bool loads = block.transfer == xe::Transfer::kLoad;
  const Type& vector = loads ? op.result_type() : *op.operands.front().type;
  if (thread.kernel.lanes == xe::kSubgroupLanes) check_lane_level(thread, block, vector);
  const Bytes element = block.slice.element_bytes;
  const bool copies = thread.kernel.tracks_bytes && thread.kernel.lanes == xe::kSubgroupLanes;
  ByteBlock bytes = unknown_block(block.bytes());
  if (copies && !loads) {
    for_each_lane_element(block, [&](int lane, Bytes at, Bytes in_tile) {
      bytes.copy_from(in_tile, *thread.lane(op, lane)[0].elements, at, element);
    });
  }
  Cycles ready = 0;
  co_await move(thread, block, 0, bytes, ready);
  if (!loads) co_return;
  std::vector<ByteBlock> parts(copies ? xe::kSubgroupLanes : 1, unknown_block(bytes_of(vector)));
  if (copies)
    for_each_lane_element(
        block, [&](int lane, Bytes at, Bytes in_tile) { parts[lane].copy_from(at, bytes, in_tile, element); });
  thread.define(op.results.front(), copies ? thread.mask : 1,
                [&](int lane) { return value_of(std::move(parts[lane]), ready); });
}

// An op on whole tiles runs once for the subgroup, or once for each lane if their operands differ.
Task move_whole(Thread& thread, const BlockOp& block) {
  const Op& op = block.op;
  const LaneMask lanes = thread.distinct_lanes(op);
  boost::container::small_vector<Value, 1> loaded;
  for (LaneMask left = lanes; left != 0; left &= left - 1) {
    const int lane = std::countr_zero(left);
    ByteBlock bytes =
        block.transfer == xe::Transfer::kStore ? *thread.lane(op, lane)[0].elements : unknown_block(block.bytes());
    Cycles ready = 0;
    co_await move(thread, block, lane, bytes, ready);
    if (block.transfer == xe::Transfer::kLoad) loaded.push_back(value_of(std::move(bytes), ready));
  }
  auto next = loaded.begin();
  if (block.transfer == xe::Transfer::kLoad) thread.define(op.results.front(), lanes, [&](int) { return *next++; });
}

// The usual case: one tile, whose bytes nothing can see.
Task time_tile(Thread& thread, const BlockOp& block) {
  const Op& op = block.op;
  const auto instruction_for = [&](const Box& box) -> xe::Instruction {
    return tile_of(block, placement_of(block, thread.first_lane(op)), box);
  };
  Cycles ready = 0;
  for (const Box& box : block.share(thread)) {
    const xe::Instruction instruction = instruction_for(box);
    co_await thread.issue(op, op::Intel{&instruction});
    ready = std::max(ready, thread.result().ready);
  }
  if (block.transfer == xe::Transfer::kLoad) thread.define(op.results.front(), unknown_value(op.result_type(), ready));
}

Task move_block(Thread& thread, const Op& op) {
  const auto& block = op.plan<BlockOp>();
  if (block.lane_level) return move_by_lane(thread, block);
  const bool only_time = block.rank > 1 && !thread.kernel.tracks_bytes && thread.uniform(op.operands);
  return only_time ? time_tile(thread, block) : move_whole(thread, block);
}

}  // namespace

void add_xegpu_block_ops(OpTable& table) {
  table.compute({"xegpu.create_nd_tdesc"}, create);
  table.compute({"xegpu.update_nd_offset"}, update);
  table.device_task({"xegpu.load_nd", "xegpu.store_nd", "xegpu.prefetch_nd"}, move_block);
}

}  // namespace tmasim::mlir
