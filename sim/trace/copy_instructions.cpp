// Tensor and bulk copies, and the instructions that work on tensor maps.
#include <boost/container/static_vector.hpp>

#include "sim/trace/instructions.h"

namespace tmasim::trace {
namespace {

using enum Direction;

// The operands that tensor and bulk copies share.
class CopyNodes {
 public:
  CopyNodes(Operands& operands, Direction direction, bool reduces)
      : direction_(direction),
        eviction_(operands.choice<EvictionHint>("evict", EvictionHint::kNormal)),
        multicast_(operands.optional("multicast")),
        rank_(direction == kPeer ? operands.number("cta") : operands.optional("cta")),
        barrier_rank_(operands.optional("mbar_cta")) {
    if (direction != kPrefetch) shared = operands.number(direction == kStore ? "src" : "dst");
    if (direction == kLoad || direction == kPeer) barrier_ = operands.number("mbar");
    if (reduces) reduce_ = operands.choice<ReduceOp>("op");
    if (multicast_ && rank_) operands.fail("give either multicast= or cta=, not both");
  }

  NodeId shared = 0;

  void evaluate(const Frame& frame, op::CopyOperands& copy) const {
    copy.direction = direction_;
    copy.shared = {frame.value(shared), frame.optional(rank_).value_or(SharedAddress::kOwnCta)};
    copy.barrier = {frame.value(barrier_), frame.optional(barrier_rank_).value_or(copy.shared.rank)};
    copy.multicast = frame.optional(multicast_);
    copy.reduce = reduce_;
    copy.eviction = eviction_;
  }

 private:
  Direction direction_;
  EvictionHint eviction_;
  std::optional<ReduceOp> reduce_;
  OptionalNode multicast_;
  OptionalNode rank_;
  OptionalNode barrier_rank_;
  NodeId barrier_ = 0;
};

template <std::size_t kMost>
class ShortList {
 public:
  ShortList(Operands& operands, std::string_view key) {
    for (const NodeId node : operands.list(key, kMost)) nodes_.push_back(node);
  }
  int evaluate(const Frame& frame, std::array<std::int64_t, kMost>& into) const {
    std::ranges::transform(nodes_, into.begin(), [&](NodeId node) { return frame.value(node); });
    return static_cast<int>(nodes_.size());
  }

 private:
  boost::container::static_vector<NodeId, kMost> nodes_;
};

Builder compile_tensor_copy(const InstructionContext& context, Direction direction, bool reduces, bool four_rows) {
  Operands& operands = context.operands;
  const NodeId map = operands.scope.number(operands.argument());
  [[maybe_unused]] const Expression& required = operands.at("coords");
  const CopyNodes common(operands, direction, reduces);
  if (direction == kLoad) context.flow.tensor_load(map, common.shared);
  if (direction == kStore) context.flow.tensor_store(common.shared, map);
  context.flow.observe(map);
  return [=, coordinates = ShortList<kMaxRank>(operands, "coords"),
          offsets = ShortList<kMaxSpatialRank>(operands, "offsets"),
          group = operands.optional("cta_group")](Frame& frame, Action& action) {
    auto& copy = action.emplace<op::TensorCopy>();
    common.evaluate(frame, copy);
    copy.map = frame.value(map);
    copy.four_rows = four_rows;
    copy.coordinate_count = coordinates.evaluate(frame, copy.coordinates);
    copy.offset_count = offsets.evaluate(frame, copy.offsets);
    copy.cta_group = frame.optional(group).value_or(1);
  };
}

template <Direction kDirection, bool kReduces = false, bool kFourRows = false>
Builder tensor_copy(const InstructionContext& context) {
  return compile_tensor_copy(context, kDirection, kReduces, kFourRows);
}

Builder compile_bulk_copy(const InstructionContext& context, Direction direction, bool reduces) {
  Operands& operands = context.operands;
  reduces |= operands.find("op") != nullptr || operands.find("dtype") != nullptr;
  const CopyNodes common(operands, direction, reduces);
  const NodeId other = operands.number(direction == kStore ? "dst" : "src");
  if (direction == kStore) context.flow.copy(common.shared, other);
  if (direction == kLoad || direction == kPeer) context.flow.copy(other, common.shared);
  const ElementType type = reduces ? operands.choice<ElementType>("dtype") : ElementType::kU32;
  return [=, size = operands.number("size"), mask = operands.optional("cp_mask")](Frame& frame, Action& action) {
    auto& copy = action.emplace<op::BulkCopy>();
    common.evaluate(frame, copy);
    (direction == kPeer ? copy.peer_source : copy.global) = frame.value(other);
    copy.size = frame.value(size);
    copy.type = type;
    copy.byte_mask = frame.optional(mask);
  };
}

template <Direction kDirection, bool kReduces = false>
Builder bulk_copy(const InstructionContext& context) {
  return compile_bulk_copy(context, kDirection, kReduces);
}

template <class Op>
Builder on_map(const InstructionContext& context) {
  const NodeId map = context.operands.scope.number(context.operands.argument());
  context.flow.observe(map);
  return [map](Frame& frame, Action& action) { action = Op{frame.value(map)}; };
}

// The names that a field's values have, if they have any.
Names value_names(MapField field) {
  switch (field) {
    case MapField::kType: return kElementTypeNames;
    case MapField::kInterleave: return kInterleaveNames;
    case MapField::kSwizzle: return kSwizzleNames;
    case MapField::kOobFill: return kOobFillNames;
    default: return {};
  }
}

Builder replace_field(const InstructionContext& context) {
  Operands& operands = context.operands;
  const NodeId map = operands.scope.number(operands.argument());
  context.flow.edit_map(map);
  const auto field = operands.choice<MapField>("field");
  const bool indexed = field >= MapField::kBox && field <= MapField::kElementStride;
  if (!indexed && operands.find("index") != nullptr) operands.fail("this field is not a list, so it takes no index=");
  const NodeId index = indexed ? operands.number("index") : 0;
  const Names known = value_names(field);
  const OptionalNode value = known.empty() ? OptionalNode(operands.number("value")) : std::nullopt;
  const auto named =
      static_cast<std::int64_t>(value ? 0 : operands.scope.choose(operands.at("value"), known, name_of(field)));
  return [=](Frame& frame, Action& action) {
    const std::int64_t address = frame.value(map);
    action =
        op::MapReplace{space_of(address), address, field, frame.value(index), frame.optional(value).value_or(named)};
  };
}

Builder publish_map(const InstructionContext& context) {
  const NodeId source = context.operands.number("src");
  const NodeId destination = context.operands.number("dst");
  context.flow.copy(source, destination);
  context.flow.edit_map(destination);
  return [=](Frame& frame, Action& action) { action = op::MapPublish{frame.value(source), frame.value(destination)}; };
}

constexpr auto kInstructions = std::to_array<Instruction>({
    {"tma.load", "MAP coords= dst= mbar= [multicast=] [offsets=] [evict=] [cta=] [cta_group=] [mbar_cta=]",
     tensor_copy<kLoad>},
    {"tma.store", "MAP coords= src= [evict=]", tensor_copy<kStore>},
    {"tma.reduce", "MAP op= coords= src= [evict=]", tensor_copy<kStore, true>},
    {"tma.prefetch", "MAP coords= [offsets=] [evict=]", tensor_copy<kPrefetch>},
    {"tma.gather4", "MAP coords= dst= mbar= [multicast=] [evict=] [cta=] [cta_group=] [mbar_cta=]",
     tensor_copy<kLoad, false, true>},
    {"tma.scatter4", "MAP coords= src= [evict=]", tensor_copy<kStore, false, true>},
    {"tma.prefetch.gather4", "MAP coords= [evict=]", tensor_copy<kPrefetch, false, true>},
    {"bulk.load", "src= dst= size= mbar= [multicast=] [evict=] [cta=]", bulk_copy<kLoad>},
    {"bulk.store", "src= dst= size= [evict=] [cp_mask=]", bulk_copy<kStore>},
    {"bulk.reduce", "op= dtype= src= dst= size= [evict=]", bulk_copy<kStore, true>},
    {"bulk.prefetch", "src= size= [evict=]", bulk_copy<kPrefetch>},
    {"bulk.copy", "src= dst= size= mbar= cta= [op=] [dtype=]", bulk_copy<kPeer>},
    {"tensormap.prefetch", "MAP", on_map<op::MapPrefetch>},
    {"tensormap.replace", "MAP field= [index=] value=", replace_field},
    {"tensormap.copy", "src= dst=", publish_map},
    {"tensormap.release", "", fixed_action<op::MapRelease{}>},
    {"tensormap.acquire", "MAP", on_map<op::MapAcquire>},
});

}  // namespace

std::span<const Instruction> copy_instructions() { return kInstructions; }

}  // namespace tmasim::trace
