#include "sim/replay/translation.h"

#include <fmt/format.h>

#include "sim/trace/trace_kernel.h"

namespace tmasim::replay {

const trace::Expression* Operands::find(std::string_view key) const {
  if (key.empty()) return &statement_.argument.value();
  const auto operand = std::ranges::find(statement_.operands, key, &trace::Operand::key);
  return operand == statement_.operands.end() ? nullptr : &operand->value;
}

std::int64_t Operands::constant(trace::NodeId id, std::string_view key) const {
  if (!unit.expressions.nodes.is_constant(id))
    unit.scope.fail(find(key)->text, fmt::format("to be exported, {}= must be a constant, as it is in PTX", key));
  return unit.expressions.nodes[id].value;
}

std::string Operands::shared_address(std::string_view key, bool remote) const {
  const Code address = code(key);
  std::string_view form = "either_at(base, {})";
  if (address.range.most < trace::kDeclaredBarrierBase) form = "buffer_at(base, {})";
  if (address.range.least >= trace::kDeclaredBarrierBase) form = "barrier_at(base, {})";
  // Only an mbarrier operand can name a declared barrier.
  if (!key.empty() && key != "mbar") form = "buffer_at(base, {})";
  const std::string own = fmt::format(fmt::runtime(form), address.as("u32"));
  return remote && has("cta") ? fmt::format("in_cta({}, {})", own, code("cta").as("u32")) : own;
}

std::string Operands::global_address(std::string_view key) const {
  trace::BufferSet cold = 0;
  for (std::size_t index = 0; index < unit.kernel.buffers.size(); ++index) {
    const Buffer& buffer = unit.kernel.buffers[index];
    if (buffer.space == Space::kGlobal && !buffer.warm) cold |= trace::buffer_bit(index);
  }
  const trace::BufferSet named = buffers(key);
  const bool warm = named != 0 && (named & (cold | unit.steering)) == 0;
  return fmt::format("({} + {})", warm ? "warm" : "cold", code(key).as("s64"));
}

std::string Operands::input(char constraint, const std::string& value) {
  inputs_.push_back(fmt::format("\"{}\"({})", constraint, value));
  return fmt::format("%{}", inputs_.size() - 1);
}

std::string Operands::shared(std::string_view key, bool remote) {
  return "[" + input('r', shared_address(key, remote)) + "]";
}

std::string Operands::global(std::string_view key) { return "[" + input('l', global_address(key)) + "]"; }

std::string Operands::by_every_lane(std::string_view ptx) {
  return fmt::format(R"(asm volatile("{};" :: {} : "memory");)", ptx, fmt::join(std::exchange(inputs_, {}), ", "));
}

void Operands::refuse(std::string_view what) const {
  unit.scope.fail(statement_.text, fmt::format("{} cannot be exported: only Hopper's features can", what));
}

}  // namespace tmasim::replay
