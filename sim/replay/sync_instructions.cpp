// The PTX of barriers, groups, fences, flags and delays.
#include <fmt/core.h>

#include "sim/replay/translation.h"

namespace tmasim::replay {
namespace {

template <std::size_t kSize>
struct Text {
  constexpr Text(const char (&letters)[kSize]) { std::copy_n(letters, kSize, text); }
  char text[kSize]{};
};

template <Text kPtx>
std::string plain(Operands& operands) {
  return operands.by_every_lane(kPtx.text);
}

template <Text kPtx>
std::string group_wait(Operands& operands) {
  return operands.by_every_lane(fmt::format("{} {}", kPtx.text, operands.constant("pending")));
}

// An operation on the mbarrier that the argument names, with the operand `key` if the statement has it.
std::string on_barrier(Operands& operands, std::string_view operation, std::string_view key) {
  const bool remote = operands.has("cta");
  const bool arrives = operation.starts_with("arrive");
  const std::string barrier = operands.shared("", true);
  return operands.by_one_lane(fmt::format("mbarrier.{}{}.shared{}.b64 {}{}{}", operation,
                                          arrives && operands.unit.has_remote_lanes ? ".release.cluster" : "",
                                          remote ? "::cluster" : "", arrives ? "_, " : "", barrier,
                                          operands.has(key) ? ", " + operands.word(key) : ""));
}

template <Text kOperation, Text kKey>
std::string update(Operands& operands) {
  return on_barrier(operands, kOperation.text, kKey.text);
}

template <Text kOperation>
std::string arrive(Operands& operands) {
  if (!operands.has("expect_tx")) return on_barrier(operands, kOperation.text, "count");
  if (!operands.has("count")) return on_barrier(operands, fmt::format("{}.expect_tx", kOperation.text), "expect_tx");
  const std::string expect = on_barrier(operands, "expect_tx", "expect_tx");
  return expect + " " + on_barrier(operands, kOperation.text, "count");
}

std::string barrier_and_parity(const Operands& operands) {
  return operands.shared_address("") + ", " + operands.code("parity").as("u32");
}

// One arrival for the warp: the other lanes only hold the phase open until their copies have landed.
std::string arrive_after_copies(Operands& operands) {
  const std::string others = operands.by_every_lane("cp.async.mbarrier.arrive.shared.b64 " + operands.shared(""));
  return fmt::format("if (!leader) {} __syncwarp(); {}", others,
                     operands.by_one_lane("cp.async.mbarrier.arrive.noinc.shared.b64 " + operands.shared("")));
}

template <Text kPtx>
std::string named_barrier(Operands& operands) {
  const Range ids = operands.code("id").range;
  for (int id = 0; id < kNamedBarriers; ++id) {
    if (operands.has("warps") && id >= ids.least && id <= ids.most) operands.unit.counted_barriers |= 1U << id;
  }
  const std::string id = operands.word("id");
  const std::string threads =
      operands.has("warps") ? ", " + operands.input('r', operands.code("warps").as("u32") + " * 32") : "";
  return operands.by_every_lane(fmt::format("{} {}{}", kPtx.text, id, threads));
}

std::string flag_address(Operands& operands) {
  operands.unit.steering |= operands.buffers("addr");
  return operands.global_address("addr");
}

std::string add_to_flag(Operands& operands) {
  const std::string address = operands.input('l', flag_address(operands));
  return operands.by_one_lane(fmt::format("red.release.gpu.global.add.u32 [{}], {}", address,
                                          operands.has("value") ? operands.word("value") : "1"));
}

constexpr auto kInstructions = std::to_array<Instruction>({
    {"mbarrier.init", update<"init", "count">},
    {"mbarrier.inval", update<"inval", "count">},
    {"mbarrier.arrive", arrive<"arrive">},
    {"mbarrier.arrive_drop", arrive<"arrive_drop">},
    {"mbarrier.expect_tx", update<"expect_tx", "bytes">},
    {"mbarrier.complete_tx", update<"complete_tx", "bytes">},
    {"mbarrier.wait", [](Operands& operands) { return "wait(" + barrier_and_parity(operands) + ");"; }},
    {"mbarrier.test_wait",
     [](Operands& operands) {
       return operands.code("into").text + " = test_wait(" + barrier_and_parity(operands) + ");";
     }},
    {"bulk.commit", plain<"cp.async.bulk.commit_group">},
    {"bulk.wait", group_wait<"cp.async.bulk.wait_group">},
    {"bulk.wait.read", group_wait<"cp.async.bulk.wait_group.read">},
    {"wgmma.commit", plain<"wgmma.commit_group.sync.aligned">},
    {"wgmma.wait", group_wait<"wgmma.wait_group.sync.aligned">},
    {"cp.async.commit", plain<"cp.async.commit_group">},
    {"cp.async.wait", group_wait<"cp.async.wait_group">},
    {"cp.async.arrive", arrive_after_copies},
    {"fence.proxy.async", plain<"fence.proxy.async">},
    {"fence.proxy.async.shared", plain<"fence.proxy.async.shared::cta">},
    {"sync.cta", plain<"bar.sync 0">},
    {"sync.cluster", plain<"barrier.cluster.arrive; barrier.cluster.wait">},
    {"cluster.arrive", plain<"barrier.cluster.arrive">},
    {"cluster.wait", plain<"barrier.cluster.wait">},
    {"bar.sync", named_barrier<"bar.sync">},
    {"bar.arrive", named_barrier<"bar.arrive">},
    {"flag.add", add_to_flag},
    {"flag.wait",
     [](Operands& operands) {
       return fmt::format("wait_for_flag({}, {});", flag_address(operands), operands.code("value").as("s64"));
     }},
    {"delay", [](Operands& operands) { return "delay(" + operands.code("cycles").as("u32") + ");"; }},
});

}  // namespace

std::span<const Instruction> sync_instructions() { return kInstructions; }

}  // namespace tmasim::replay
