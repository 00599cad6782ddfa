// The cp.async family, prefetches and tensor-map edits.
#include <fmt/core.h>

#include "sim/ptx/cache_policy.h"
#include "sim/ptx/line.h"

namespace tmasim::ptx {
namespace {

namespace source = copy_source;

Direction take_direction(Modifiers& modifiers) {
  const auto to = modifiers.take_space();
  if (modifiers.take("prefetch") && modifiers.take("L2") && to == StateSpace::kGlobal) return Direction::kPrefetch;
  const auto from = modifiers.take_space();
  if (to == StateSpace::kGlobal && from == StateSpace::kShared) {
    modifiers.require_one_of({"bulk_group"});
    return Direction::kStore;
  }
  if (to != StateSpace::kShared || (from != StateSpace::kGlobal && from != StateSpace::kShared)) {
    modifiers.refuse("a bulk copy goes from or to shared memory");
  }
  modifiers.require_one_of({"mbarrier::complete_tx::bytes"});
  return from == StateSpace::kGlobal ? Direction::kLoad : Direction::kPeer;
}

bool credits_barrier(Direction direction) { return direction == Direction::kLoad || direction == Direction::kPeer; }

// Reads the destination and the source, leaving the one that is not the copy's `shared` to `read_other`.
template <class ReadOther>
std::vector<Value> read_ends(Line& line, Direction direction, ReadOther read_other) {
  std::vector<Value> sources(source::kFirstCoordinate);
  if (credits_barrier(direction)) sources[source::kShared] = line.address();
  read_other(sources);
  if (direction == Direction::kStore) sources[source::kShared] = line.address();
  return sources;
}

void read_options(Line& line, op::CopyOperands& copy, std::vector<Value>& sources) {
  if (line.modifiers.take("multicast::cluster")) {
    copy.multicast = 0;
    sources[source::kMulticast] = line.value();
  }
  if (line.modifiers.take("L2::cache_hint")) sources[source::kPolicy] = line.value();
}

void take_tensor_mode(Modifiers& modifiers, op::TensorCopy& copy) {
  copy.mode =
      static_cast<MapMode>(modifiers.take_one_of({"tile", "im2col", "im2col::w", "im2col::w::128"}).value_or(0));
  if (modifiers.take("im2col_no_offs")) copy.mode = MapMode::kIm2col;
  copy.four_rows = modifiers.take_one_of({"tile::gather4", "tile::scatter4"}).has_value();
  copy.cta_group = 1 + modifiers.take_one_of({"cta_group::1", "cta_group::2"}).value_or(0);
  const int rank = 1 + modifiers.require_one_of({"1d", "2d", "3d", "4d", "5d"});
  copy.coordinate_count = copy.four_rows ? 5 : rank;
}

void tensor_copy(Line& line) {
  op::TensorCopy copy;
  copy.direction = take_direction(line.modifiers);
  if (copy.direction == Direction::kPeer) line.modifiers.refuse("a tensor lies in global memory");
  if (line.modifiers.take("reduce")) copy.reduce = take_reduce_op(line.modifiers);
  take_tensor_mode(line.modifiers, copy);
  std::vector<Value> sources = read_ends(line, copy.direction, [&](std::vector<Value>& all) {
    const Operand& tensor = line.next();
    all[source::kGlobal] = line.address_of(tensor, 2);
    const std::vector<Value> coordinates = line.values_of(tensor.items[1]);
    if (std::ssize(coordinates) != copy.coordinate_count) {
      line.fail(tensor.items[1],
                fmt::format("this copy takes {} coordinates, not {}", copy.coordinate_count, coordinates.size()));
    }
    all.insert(all.end(), coordinates.begin(), coordinates.end());
  });
  if (copy.direction == Direction::kLoad) sources[source::kBarrier] = line.address();
  if (line.has_more() && line.peek().kind == Operand::Kind::kVector) {
    if (line.peek().items.size() > kMaxSpatialRank) line.fail(line.peek(), "a copy has at most 3 offsets");
    const std::vector<Value> offsets = line.values();
    copy.offset_count = static_cast<int>(offsets.size());
    sources.insert(sources.end(), offsets.begin(), offsets.end());
  }
  read_options(line, copy, sources);
  line.emit_operation(Opcode::kCopy, copy, sources);
}

void bulk_copy(Line& line) {
  op::BulkCopy copy;
  copy.direction = take_direction(line.modifiers);
  if (line.modifiers.take("reduce")) {
    const Reduction reduction = take_reduction(line.modifiers, line.modifiers.require_type());
    copy.reduce = reduction.op;
    copy.type = reduction.type;
  }
  std::vector<Value> sources =
      read_ends(line, copy.direction, [&](std::vector<Value>& all) { all[source::kGlobal] = line.address(); });
  sources[source::kSize] = line.value();
  if (credits_barrier(copy.direction)) sources[source::kBarrier] = line.address();
  read_options(line, copy, sources);
  if (line.modifiers.take("cp_mask")) {
    copy.byte_mask = 0;
    sources[source::kByteMask] = line.value();
  }
  line.emit_operation(Opcode::kCopy, copy, sources);
}

void lane_copy(Line& line) {
  Modifiers& modifiers = line.modifiers;
  modifiers.require_one_of({"ca", "cg"});
  if (modifiers.take_space() != StateSpace::kShared || modifiers.take_space() != StateSpace::kGlobal) {
    modifiers.refuse("it copies from global to shared memory");
  }
  std::vector<Value> sources{line.address(), line.address()};
  const op::LaneCopy copy{.bytes = line.immediate()};
  const bool hinted = modifiers.take("L2::cache_hint");
  modifiers.take_prefixed("L2::");
  sources.push_back(constant(copy.bytes));
  if (line.has_more()) {
    const Symbol* symbol = line.find(line.peek());
    const Value first = line.value();
    if (!hinted || line.has_more()) {
      const bool ignores = symbol != nullptr && symbol->type == kPredicate;
      sources.back() = ignores ? line.compute(step::select(), {constant(0), sources.back(), first}) : first;
      if (hinted) line.value();
    }
  }
  line.emit_operation(Opcode::kLaneCopy, copy, sources);
}

void arrive_after_lane_copies(Line& line) {
  line.modifiers.allow({"arrive", "b64"});
  line.modifiers.take_space();
  const op::BarrierUpdate update{
      .arrivals = 0, .after_lane_copies = true, .adds_pending = !line.modifiers.take("noinc")};
  line.emit_operation(Opcode::kBarrierUpdate, update, {line.address(), {}, constant(1)});
}

void asynchronous_copy(Line& line) {
  Modifiers& modifiers = line.modifiers;
  modifiers.require_one_of({"async"});
  const GroupKind kind = modifiers.take("bulk") ? GroupKind::kBulk : GroupKind::kLaneCopy;
  if (modifiers.take("commit_group")) {
    line.emit_operation(Opcode::kOnceAWarp, op::Commit{kind});
  } else if (modifiers.take("wait_group")) {
    line.emit_operation(Opcode::kOnceAWarp, op::GroupWait{kind, line.immediate(), modifiers.take("read")});
  } else if (kind == GroupKind::kBulk) {
    modifiers.take("tensor") ? tensor_copy(line) : bulk_copy(line);
  } else if (modifiers.take("wait_all")) {
    line.emit_operation(Opcode::kOnceAWarp, op::Commit{kind});
    line.emit_operation(Opcode::kOnceAWarp, op::GroupWait{kind});
  } else {
    modifiers.take("mbarrier") ? arrive_after_lane_copies(line) : lane_copy(line);
  }
}

void replace_field(Line& line) {
  Modifiers& modifiers = line.modifiers;
  modifiers.allow({"tile", "b1024", "b32", "b64"});
  op::MapReplace replace;
  // In the order of MapField.
  replace.field = static_cast<MapField>(
      modifiers.require_one_of({"global_address", "rank", "box_dim", "global_dim", "global_stride", "element_stride",
                                "elemtype", "interleave_layout", "swizzle_mode", "swizzle_atomicity", "fill_mode"}));
  const Value address = line.address();
  if (replace.field >= MapField::kBox && replace.field <= MapField::kElementStride) replace.ordinal = line.immediate();
  const Value value = line.value();
  line.emit_operation(Opcode::kOnceAValue, replace, {address, value}).space =
      modifiers.take_space().value_or(StateSpace::kGeneric);
}

void publish_map(Line& line) {
  line.modifiers.allow({"global", "shared::cta", "tensormap::generic", "sync", "aligned"});
  take_ordering(line.modifiers, op::Ordering::kRelease);
  line.emit_operation(Opcode::kOnceAValue, op::MapPublish{}, {line.address(), line.address()});
  if (line.immediate() != kTensorMapBytes) line.modifiers.refuse("a tensor map has 128 bytes");
}

void prefetch(Line& line) {
  line.modifiers.take_space();
  const Value address = line.address();
  if (line.modifiers.take("tensormap")) {
    line.emit_operation(Opcode::kOnceAValue, op::MapPrefetch{}, {address});
    return;
  }
  line.modifiers.require_one_of({"L1", "L2", "L2::evict_last", "L2::evict_normal"});
  line.spend(kIssueOnly);
}

void create_policy(Line& line) {
  line.modifiers.allow({"fractional", "b64"});
  const int hint =
      line.modifiers.require_one_of({"L2::evict_normal", "L2::evict_first", "L2::evict_last", "L2::evict_unchanged"});
  line.modifiers.take_prefixed("L2::");
  line.assign(line.result(), step::move(), {constant(kCachePolicies[hint % kCachePolicies.size()])});
  line.value_or(0);
}

}  // namespace

bool decode_copy(Line& line) {
  const std::string_view name = line.modifiers.name();
  if (name == "cp") {
    asynchronous_copy(line);
  } else if (name == "tensormap") {
    line.modifiers.require_one_of({"replace", "cp_fenceproxy"}) == 0 ? replace_field(line) : publish_map(line);
  } else if (name == "prefetch" || name == "prefetchu") {
    prefetch(line);
  } else if (name == "createpolicy") {
    create_policy(line);
  } else {
    return false;
  }
  return true;
}

}  // namespace tmasim::ptx
