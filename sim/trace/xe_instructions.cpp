// The statements of Intel's Xe.
#include <fmt/core.h>

#include "models/xe/instruction.h"
#include "sim/trace/intel_instructions.h"

namespace tmasim::trace {
namespace {

using xe::Transfer;

template <class Make>
Builder xe_action(const Make& make) {
  return
      [=](Frame& frame, Action& action) { action = op::Intel{&(operands_of<xe::Instruction>(frame) = make(frame))}; };
}

// The keys that every message has.
struct MessageKeys {
  MessageKeys(const InstructionContext& context, Transfer kind, NodeId memory)
      : transfer(kind),
        hints{context.operands.choice<xe::CacheHint>("l1", xe::CacheHint::kDefault),
              context.operands.choice<xe::CacheHint>("l3", xe::CacheHint::kDefault)},
        type(context.operands.choice<ElementType>("dtype")),
        source(context.operands.optional("src")),
        destination(context.operands.optional("dst")) {
    if (source) context.flow.copy(*source, memory);
    if (destination) context.flow.copy(memory, *destination);
    if (transfer == Transfer::kAtomic) context.flow.store(memory);
  }

  [[nodiscard]] xe::Message message(const Frame& frame) const {
    return {transfer, hints, {frame.optional(transfer == Transfer::kLoad ? destination : source).value_or(0)}};
  }

  Transfer transfer;
  xe::CacheHints hints;
  ElementType type;
  OptionalNode source;
  OptionalNode destination;
};

std::vector<NodeId> exact_list(Operands& operands, std::string_view key, std::size_t count, std::string_view meaning) {
  std::vector<NodeId> list =
      operands.find(key) != nullptr ? operands.scope.list(operands.at(key)) : std::vector<NodeId>{};
  if (list.size() != count)
    operands.fail(fmt::format("{} takes {} values here, not {}: {}", key, count, list.size(), meaning));
  return list;
}

template <Transfer kTransfer>
Builder block(const InstructionContext& context) {
  Operands& operands = context.operands;
  const NodeId base = operands.number("base");
  return xe_action([=, keys = MessageKeys(context, kTransfer, base), width = operands.number("width"),
                    height = operands.number("height"), pitch = operands.number("pitch"),
                    at = exact_list(operands, "coords", 2, "[x, y]"),
                    size = exact_list(operands, "block", 2, "[width, height]"), count = operands.optional("count"),
                    mode = operands.choice<xe::BlockMode>("mode", xe::BlockMode::kPlain)](const Frame& frame) {
    return xe::BlockMessage{
        keys.message(frame),
        {frame.value(base), frame.value(width), frame.value(height), frame.value(pitch)},
        {bytes_of(keys.type), frame.value(size[0]), frame.value(size[1]), frame.optional(count).value_or(1), mode},
        frame.value(at[0]),
        frame.value(at[1])};
  });
}

template <Transfer kTransfer>
Builder tile(const InstructionContext& context) {
  Operands& operands = context.operands;
  const NodeId base = operands.number("base");
  const std::vector<NodeId> dims = operands.list("dims", kMaxRank);
  if (dims.empty()) operands.fail("dims needs at least one value");
  return xe_action(
      [=, keys = MessageKeys(context, kTransfer, base),
       strides = exact_list(operands, "strides", dims.size() - 1, "bytes, for each dimension but the first"),
       at = exact_list(operands, "coords", dims.size(), "one for each dimension"),
       size = exact_list(operands, "block", dims.size(), "one for each dimension"),
       mode = operands.choice<xe::BlockMode>("mode", xe::BlockMode::kPlain)](const Frame& frame) {
        xe::TileCopy copy{keys.message(frame), frame.value(base), static_cast<int>(dims.size())};
        copy.slice = {bytes_of(keys.type), frame.value(size[0]), dims.size() > 1 ? frame.value(size[1]) : 1, 1, mode};
        for (std::size_t dimension = 0; dimension < dims.size(); ++dimension) {
          copy.dims[dimension] = frame.value(dims[dimension]);
          copy.coordinates[dimension] = frame.value(at[dimension]);
          if (dimension > 0) copy.strides[dimension - 1] = frame.value(strides[dimension - 1]);
          if (dimension > 1) copy.outer[dimension - 2] = frame.value(size[dimension]);
        }
        return copy;
      });
}

template <Transfer kTransfer>
Builder linear(const InstructionContext& context) {
  const NodeId address = context.operands.number("addr");
  return xe_action([=, keys = MessageKeys(context, kTransfer, address),
                    count = context.operands.number("count")](const Frame& frame) {
    const std::int64_t first = frame.value(address);
    return xe::LinearMessage{keys.message(frame), space_of(first), first, bytes_of(keys.type), frame.value(count)};
  });
}

template <Transfer kTransfer>
Builder lanes(const InstructionContext& context) {
  Operands& operands = context.operands;
  const NodeId address = operands.per_lane("addr");
  const auto op = kTransfer == Transfer::kAtomic ? operands.choice<xe::AtomicOp>("op") : xe::AtomicOp::kAdd;
  if (kTransfer == Transfer::kAtomic && (op > xe::AtomicOp::kLoad) != (operands.find("src") != nullptr)) {
    operands.fail(
        fmt::format("an atomic {} takes {} src=", name_of(op), op > xe::AtomicOp::kLoad ? "its operands from" : "no"));
  }
  return xe_action([=, keys = MessageKeys(context, kTransfer, address), vector = operands.optional("vector"),
                    count = operands.constant("lanes", 1, kLanes, xe::kSubgroupLanes),
                    condition = operands.optional_per_lane("if")](const Frame& frame) {
    xe::LaneMessage message{keys.message(frame), Space::kGlobal, keys.type, frame.optional(vector).value_or(1), count};
    message.mask = frame.active_lanes(condition, kAllLanes >> (kLanes - count));
    if (message.mask != 0) {
      frame.lanes(address, message.mask, message.addresses);
      message.space = space_of(message.addresses[std::countr_zero(message.mask)]);
    }
    message.op = op;
    if (kTransfer == Transfer::kAtomic && keys.destination) message.old_values = {frame.value(*keys.destination)};
    return message;
  });
}

Builder fence(const InstructionContext& context) {
  static constexpr auto kMemories = std::to_array<std::string_view>({"global", "slm"});
  Operands& operands = context.operands;
  const bool local =
      operands.find("memory") != nullptr && operands.scope.choose(operands.at("memory"), kMemories, "memory") == 1;
  const xe::Fence message{local ? Space::kShared : Space::kGlobal,
                          operands.choice<xe::FenceScope>("scope", xe::FenceScope::kGroup),
                          operands.choice<xe::FenceAction>("action", xe::FenceAction::kNone)};
  return xe_action([=](const Frame&) { return message; });
}

Builder multiply(const InstructionContext& context) {
  static constexpr std::int64_t kLargest = 1 << 16;
  return xe_action([shape = exact_list(context.operands, "shape", 3, "[m, n, k]"),
                    type = context.operands.choice<ElementType>("dtype")](const Frame& frame) {
    for (const NodeId size : shape) {
      if (frame.value(size) >= 1 && frame.value(size) <= kLargest) continue;
      throw Fault(rules::kIllegalOperand,
                  fmt::format("a multiply's size is {}, but must be 1 to {}", frame.value(size), kLargest));
    }
    return xe::Multiply{frame.value(shape[0]), frame.value(shape[1]),
                        ceil_div(frame.value(shape[2]) * bits_of(type), 8)};
  });
}

Builder wait(const InstructionContext& context) {
  return xe_action(
      [id = context.operands.number("id")](const Frame& frame) { return xe::BarrierWait{frame.value(id)}; });
}

constexpr auto kInstructions = std::to_array<Instruction>({
    {"xe.load2d", "base= dtype= width= height= pitch= coords= block= [count=] [mode=] dst= [l1=] [l3=]",
     block<Transfer::kLoad>},
    {"xe.store2d", "base= dtype= width= height= pitch= coords= block= [count=] [mode=] src= [l1=] [l3=]",
     block<Transfer::kStore>},
    {"xe.prefetch2d", "base= dtype= width= height= pitch= coords= block= [count=] [mode=] [l1=] [l3=]",
     block<Transfer::kPrefetch>},
    {"xe.load", "base= dtype= dims= [strides=] coords= block= [mode=] dst= [l1=] [l3=]", tile<Transfer::kLoad>},
    {"xe.store", "base= dtype= dims= [strides=] coords= block= src= [l1=] [l3=]", tile<Transfer::kStore>},
    {"xe.prefetch", "base= dtype= dims= [strides=] coords= block= [l1=] [l3=]", tile<Transfer::kPrefetch>},
    {"xe.load1d", "addr= dtype= count= dst= [l1=] [l3=]", linear<Transfer::kLoad>},
    {"xe.store1d", "addr= dtype= count= src= [l1=] [l3=]", linear<Transfer::kStore>},
    {"xe.prefetch1d", "addr= dtype= count= [l1=] [l3=]", linear<Transfer::kPrefetch>},
    {"xe.gather", "addr= dtype= [vector=] [lanes=] [if=] dst= [l1=] [l3=]", lanes<Transfer::kLoad>},
    {"xe.scatter", "addr= dtype= [vector=] [lanes=] [if=] src= [l1=] [l3=]", lanes<Transfer::kStore>},
    {"xe.prefetch_gather", "addr= dtype= [vector=] [lanes=] [if=] [l1=] [l3=]", lanes<Transfer::kPrefetch>},
    {"xe.atomic", "op= addr= dtype= [lanes=] [if=] [src=] [dst=]", lanes<Transfer::kAtomic>},
    {"xe.fence", "[memory=] [scope=] [action=]", fence},
    {"xe.dpas", "shape= dtype=", multiply},
    {"xe.barrier.wait", "id=", wait},
});

}  // namespace

std::span<const Instruction> xe_instructions() { return kInstructions; }

}  // namespace tmasim::trace
