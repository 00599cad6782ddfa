// Barriers, fences, and the instructions that only pace a warp.
#include "sim/ptx/line.h"

namespace tmasim::ptx {
namespace {

Word is_nonzero(const Variant&, Word count) { return count != 0 ? 1 : 0; }

// bar.red counts the threads that vote; .and holds if none votes against.
void reducing_barrier(Line& line) {
  const int reduction = line.modifiers.require_one_of({"popc", "and", "or"});
  line.modifiers.require_type();
  const RegisterId result = line.result();
  std::vector<Value> sources{line.value(), line.value()};
  const bool counted = line.has_more();
  sources.push_back(counted ? line.value() : std::exchange(sources[1], {}));
  const Arithmetic invert = step::logic(step::Logic::kXor);
  if (reduction == 1) sources[2] = line.compute(invert, {sources[2], constant(1)});
  Value outcome{line.temporary()};
  line.emit_operation(Opcode::kCtaBarrier, op::CtaBarrier{.warps = counted ? std::optional(0) : std::nullopt}, sources,
                      {outcome.reg});
  if (reduction != 0) outcome = line.compute(arithmetic<is_nonzero>({}, kFree), {outcome});
  line.assign(result, invert, {outcome, constant(reduction == 1 ? 1 : 0)});
}

void barrier(Line& line) {
  Modifiers& modifiers = line.modifiers;
  modifiers.allow({"cta", "aligned"});
  if (modifiers.take("warp")) {
    modifiers.require_one_of({"sync"});
    line.emit(Opcode::kWarpSync, {line.value()});
  } else if (modifiers.take("cluster")) {
    const bool arrives = modifiers.require_one_of({"wait", "arrive"}) == 1;
    take_ordering(modifiers, op::Ordering::kPlain);
    line.emit_operation(Opcode::kClusterBarrier, op::ClusterBarrier{arrives, !arrives});
  } else if (modifiers.take("red")) {
    reducing_barrier(line);
  } else {
    op::CtaBarrier action{.waits = modifiers.require_one_of({"arrive", "sync"}) == 1};
    const Value id = line.value();
    if (line.has_more()) action.warps = 0;
    line.emit_operation(Opcode::kCtaBarrier, action, {id, line.value_or(0), {}});
  }
}

// Its result, the state, is the number of the phase that it joined.
void arrive(Line& line, bool drops) {
  op::BarrierUpdate update{.arrivals = 0, .drop = drops};
  line.modifiers.take("noComplete");
  const RegisterId state = line.peek().kind == Operand::Kind::kAddress ? kNoRegister : line.result();
  std::vector<Value> sources{line.address(), {}};
  if (line.modifiers.take("expect_tx")) {
    update.expect_bytes = 0;
    sources[1] = line.value();
  }
  sources.push_back(line.value_or(1));
  line.emit_operation(Opcode::kBarrierUpdate, update, sources, {state});
}

// A state's lowest bit is its parity.
void wait(Line& line) {
  line.modifiers.take("parity");
  const RegisterId passed = line.result();
  line.emit_operation(Opcode::kBarrierWait, op::BarrierWait{}, {line.address(), line.value()}, {passed});
  line.value_or(0);  // how long the thread may sleep
}

void mbarrier(Line& line) {
  Modifiers& modifiers = line.modifiers;
  modifiers.take_space();
  modifiers.require_one_of({"b64"});
  take_ordering(modifiers, op::Ordering::kPlain);
  if (const auto kind = modifiers.take_one_of({"arrive", "arrive_drop"})) return arrive(line, kind == 1);
  if (modifiers.take_one_of({"try_wait", "test_wait"})) return wait(line);
  const int kind = modifiers.require_one_of({"init", "inval", "expect_tx", "complete_tx"});
  const Value address = line.address();
  if (kind == 0) {
    line.emit_operation(Opcode::kOnceAValue, op::BarrierInit{}, {address, line.value()});
  } else if (kind == 1) {
    line.emit_operation(Opcode::kOnceAValue, op::BarrierInvalidate{}, {address});
  } else {
    op::BarrierUpdate update;
    (kind == 2 ? update.expect_bytes : update.complete_bytes) = 0;
    line.emit_operation(Opcode::kBarrierUpdate, update, {address, line.value(), {}});
  }
}

void map_fence(Line& line) {
  if (take_ordering(line.modifiers, op::Ordering::kRelease) == op::Ordering::kRelease) {
    line.emit_operation(Opcode::kOnceAWarp, op::MapRelease{});
    return;
  }
  line.emit_operation(Opcode::kOnceAValue, op::MapAcquire{}, {line.address()});
  if (line.immediate() != kTensorMapBytes) line.modifiers.refuse("a tensor map has 128 bytes");
}

void proxy_fence(Line& line) {
  Modifiers& modifiers = line.modifiers;
  if (modifiers.take("tensormap::generic")) return map_fence(line);
  // Each byte has one address here.
  if (modifiers.take("alias")) return line.spend(kIssueOnly);
  modifiers.require_one_of({"async", "async::generic"});
  take_ordering(modifiers, op::Ordering::kPlain);
  const auto space = modifiers.take_prefixed("sync_restrict::shared") ? StateSpace::kShared : modifiers.take_space();
  line.emit_operation(Opcode::kOnceAWarp, op::ProxyFence{space != StateSpace::kGlobal, space != StateSpace::kShared});
}

void fence(Line& line) {
  Modifiers& modifiers = line.modifiers;
  if (modifiers.take("proxy")) return proxy_fence(line);
  modifiers.allow({"sc", "gl"});
  take_ordering(modifiers, op::Ordering::kPlain);
  modifiers.take_prefixed("sync_restrict::shared");
  // The cluster barrier that follows this one is what orders the initialisation in the model.
  if (modifiers.take("mbarrier_init")) return line.spend(kIssueOnly);
  line.emit_operation(Opcode::kOnceAWarp, op::MemoryFence{});
}

void set_register_limit(Line& line) {
  line.modifiers.require_one_of({"inc", "dec"});
  line.modifiers.allow({"sync", "aligned", "u32"});
  const Operand& operand = line.peek();
  const std::int64_t count = line.immediate();
  if (count < 24 || count > 256 || count % 8 != 0)
    line.fail(operand, "setmaxnreg takes a multiple of 8 from 24 to 256");
  line.spend(kIssueOnly);
}

Word nanoseconds_to_cycles(const Variant&, Word nanoseconds, Word megahertz) {
  constexpr Word kLongestSleep = 1'000'000;
  return std::min(kU32.truncate(nanoseconds), kLongestSleep) * megahertz / 1000;
}

void sleep(Line& line) {
  line.modifiers.require_type();
  const Value megahertz = constant(static_cast<Word>(line.unit.clock_mhz));
  line.emit_operation(Opcode::kOnceAValue, op::Delay{},
                      {line.compute(arithmetic<nanoseconds_to_cycles>({}, kFree), {line.value(), megahertz})});
}

}  // namespace

bool decode_synchronisation(Line& line) {
  const std::string_view name = line.modifiers.name();
  if (name == "bar" || name == "barrier") {
    barrier(line);
  } else if (name == "mbarrier") {
    mbarrier(line);
  } else if (name == "fence" || name == "membar") {
    fence(line);
  } else if (name == "setmaxnreg") {
    set_register_limit(line);
  } else if (name == "nanosleep") {
    sleep(line);
  } else if (name == "griddepcontrol") {
    // A launch has no grid before it or after it.
    line.modifiers.require_one_of({"wait", "launch_dependents"});
    line.spend(kIssueOnly);
  } else {
    return false;
  }
  return true;
}

}  // namespace tmasim::ptx
