// Per-lane loads, stores and atomics, and the arithmetic of address spaces.
#include <fmt/core.h>

#include "sim/ptx/line.h"

namespace tmasim::ptx {
namespace {

// Only the eviction hints of bulk copies reach the model's L2.
void allow_cache_hints(Line& line) {
  line.modifiers.allow({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc"});
  if (line.modifiers.take("L2::cache_hint")) line.value();
  while (line.modifiers.take_prefixed("L1::") || line.modifiers.take_prefixed("L2::")) {
  }
}

// The parameters of a called function live in the thread's local memory.
StateSpace take_access_space(Line& line, const Operand& address) {
  const StateSpace stated = line.modifiers.take_space().value_or(StateSpace::kGeneric);
  const Symbol* symbol = address.items.empty() ? nullptr : line.find(address.items[0]);
  return symbol != nullptr && symbol->kind == Symbol::Kind::kVariable ? symbol->space : stated;
}

Bytes access_bytes(Line& line, Type type, std::size_t elements) {
  const std::size_t stated = std::size_t{2} << line.modifiers.take_one_of({"v2", "v4", "v8"}).value_or(0);
  if (elements != 1 && elements != stated) line.modifiers.refuse(fmt::format("its vector has {} elements", elements));
  const auto bytes = type.bytes() * static_cast<Bytes>(elements);
  if (bytes == 0 || bytes > LaneData::kMostBytes) line.modifiers.refuse("a lane moves 1 to 16 bytes");
  return bytes;
}

void emit_access(Line& line, Opcode opcode, const op::LaneAccess& access, StateSpace space, Type type,
                 std::vector<Value> sources, std::vector<RegisterId> results = {}) {
  Instruction& instruction = line.emit_operation(opcode, access, std::move(sources), std::move(results));
  instruction.space = space;
  instruction.type = type;
}

std::vector<Value> address_then(Value address, std::vector<Value> values) {
  values.insert(values.begin(), address);
  return values;
}

bool fold_constant(Line& line, Value address, Type type, const std::vector<RegisterId>& results) {
  std::vector<Word> words;
  for (std::size_t index = 0; index < results.size() && address.is_constant(); ++index) {
    if (const auto word = line.unit.constants.read(address.constant + index * type.bytes(), type.bytes()))
      words.push_back(*word);
  }
  if (words.size() != results.size()) return false;
  for (std::size_t index = 0; index < words.size(); ++index) {
    line.assign(results[index], step::move(), {constant(type.is_signed() ? type.extend(words[index]) : words[index])});
  }
  return true;
}

void load(Line& line) {
  const Type type = line.modifiers.require_type();
  const std::vector<RegisterId> results = line.results();
  const StateSpace space = take_access_space(line, line.peek());
  const Value address = line.address();
  const op::LaneAccess access{.bytes = access_bytes(line, type, results.size()),
                              .ordering = take_ordering(line.modifiers, op::Ordering::kPlain)};
  allow_cache_hints(line);
  if (!fold_constant(line, address, type, results))
    emit_access(line, Opcode::kLoad, access, space, type, {address}, results);
}

// st.async and red.async credit a barrier with their bytes.
void complete_transaction(Line& line, Bytes bytes) {
  line.modifiers.require_one_of({"mbarrier::complete_tx::bytes"});
  line.emit_operation(Opcode::kBarrierUpdate, op::BarrierUpdate{.complete_bytes = 0},
                      {line.address(), constant(bytes), {}});
}

void store(Line& line) {
  const Type type = line.modifiers.require_type();
  const StateSpace space = take_access_space(line, line.peek());
  const Value address = line.address();
  const std::vector<Value> values = line.values(type);
  const op::LaneAccess access{.kind = AccessKind::kWrite,
                              .bytes = access_bytes(line, type, values.size()),
                              .ordering = take_ordering(line.modifiers, op::Ordering::kPlain)};
  allow_cache_hints(line);
  emit_access(line, Opcode::kStore, access, space, type, address_then(address, values));
  if (line.modifiers.take("async")) complete_transaction(line, access.bytes);
}

void atomic(Line& line) {
  const Type type = line.modifiers.require_type();
  const std::vector<RegisterId> results = line.modifiers.name() == "atom" ? line.results() : std::vector<RegisterId>{};
  const StateSpace space = take_access_space(line, line.peek());
  const Value address = line.address();
  std::vector<Value> values = line.values(type);
  if (results.size() > values.size()) line.modifiers.refuse("it has more results than values");
  const op::LaneAccess access{.kind = AccessKind::kReduce,
                              .bytes = access_bytes(line, type, values.size()),
                              .reduction = take_reduction(line.modifiers, type),
                              .ordering = take_ordering(line.modifiers, op::Ordering::kRelaxed)};
  if (access.reduction.op == ReduceOp::kCompareAndSwap) {
    if (values.size() != 1) line.modifiers.refuse("it cannot be a vector");
    values.push_back(line.value(type));
  }
  allow_cache_hints(line);
  emit_access(line, Opcode::kAtomic, access, space, type, address_then(address, values), results);
  if (line.modifiers.take("async")) complete_transaction(line, access.bytes);
}

void matrix_access(Line& line, bool loads) {
  Modifiers& modifiers = line.modifiers;
  modifiers.allow({"sync", "aligned"});
  modifiers.require_one_of({"m8n8"});
  modifiers.require_one_of({"b16"});
  const std::size_t matrices = std::size_t{1} << modifiers.require_one_of({"x1", "x2", "x4"});
  const std::vector<RegisterId> results = loads ? line.results() : std::vector<RegisterId>{};
  const Value address = line.address();
  const std::vector<Value> values = loads ? std::vector<Value>{} : line.values();
  if (results.size() + values.size() != matrices) modifiers.refuse(fmt::format("it needs {} registers", matrices));
  const op::LaneAccess access{.kind = loads ? AccessKind::kRead : AccessKind::kWrite,
                              .bytes = LaneData::kMostBytes,
                              .matrix = true,
                              .mask = static_cast<LaneMask>(low_bits(8 * matrices))};
  modifiers.take_space();
  emit_access(line, loads ? Opcode::kLoadMatrix : Opcode::kStoreMatrix, access, StateSpace::kShared, kU32,
              address_then(address, values), results);
  line.unit.listing.instructions.back().mode = modifiers.take("trans") ? kTransposes : 0;
}

Word into_window(const Variant& v, Word address) {
  return window_of(static_cast<StateSpace>(v.mode)) + kU32.truncate(address);
}
Word out_of_window(const Variant&, Word address) { return kU32.truncate(address); }
Word lies_in(const Variant& v, Word address) {
  return resolve_space(StateSpace::kGeneric, address) == static_cast<StateSpace>(v.mode) ? 1 : 0;
}
Word lies_in_own_shared(const Variant& v, Word address) {
  return shared_address(address).rank == SharedAddress::kOwnCta ? lies_in(v, address) : 0;
}
Word mapped(const Variant&, Word address, Word rank, Word own_rank) {
  const Word tag = kU32.truncate(rank) == own_rank ? 0 : (rank + 1) & 0x7F;
  return (address & ~low_bits(32)) | tag << kRankShift | (address & low_bits(kRankShift));
}
Word rank_of(const Variant&, Word address, Word own_rank) {
  const std::int64_t rank = shared_address(address).rank;
  return rank == SharedAddress::kOwnCta ? own_rank : rank;
}

void convert_address(Line& line) {
  const auto space = line.modifiers.take_space();
  if (!space) line.modifiers.refuse("it names no state space");
  line.modifiers.require_type();
  const Variant variant{.mode = static_cast<int>(*space)};
  const Arithmetic convert =
      line.modifiers.take("to") ? arithmetic<out_of_window>(variant, kFree) : arithmetic<into_window>(variant, kFree);
  const RegisterId result = line.result();
  line.assign(result, window_of(*space) == 0 ? step::move() : convert, {line.value()});
}

void test_space(Line& line) {
  const bool whole_cluster = line.modifiers.has("shared::cluster");
  const auto space = line.modifiers.take_space();
  if (space != StateSpace::kGlobal && space != StateSpace::kShared && space != StateSpace::kLocal) {
    line.modifiers.refuse("only .global, .shared and .local are told apart");
  }
  const Variant variant{.mode = static_cast<int>(*space)};
  const bool own = space == StateSpace::kShared && !whole_cluster;
  const RegisterId result = line.result();
  line.assign(result, own ? arithmetic<lies_in_own_shared>(variant, kSimple) : arithmetic<lies_in>(variant, kSimple),
              {line.value()});
}

void cluster_address(Line& line, const Arithmetic& arithmetic) {
  line.modifiers.take_space();
  line.modifiers.require_type();
  const RegisterId result = line.result();
  std::vector<Value> sources(arithmetic.inputs - 1);
  for (Value& source : sources) source = line.value();
  sources.push_back(line.value_of({.name = "%cluster_ctarank"}));
  line.assign(result, arithmetic, sources);
}

}  // namespace

op::Ordering take_ordering(Modifiers& modifiers, op::Ordering fallback) {
  modifiers.allow({"cta", "cluster", "gpu", "sys", "weak", "mmio"});
  if (modifiers.take("volatile")) return op::Ordering::kRelaxed;
  const auto stated = modifiers.take_one_of({"relaxed", "acquire", "release", "acq_rel"});
  return stated ? static_cast<op::Ordering>(*stated + 1) : fallback;
}

ReduceOp take_reduce_op(Modifiers& modifiers) {
  return static_cast<ReduceOp>(
      modifiers.require_one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"}));
}

Reduction take_reduction(Modifiers& modifiers, Type type) {
  using enum ElementType;
  modifiers.take("noftz");
  const ReduceOp op = take_reduce_op(modifiers);
  if (type.bits < 16 || type.format > Format::kBfloat) modifiers.refuse("atomics do not take this type");
  const int width = std::countr_zero(type.bits / 16U);
  if (type.format == Format::kBfloat) return {op, kBf16};
  if (type.is_float()) return {op, std::array{kF16, kF32, kF64}[width]};
  return {op, (type.is_signed() ? std::array{kU16, kS32, kS64} : std::array{kU16, kU32, kU64})[width]};
}

bool decode_memory(Line& line) {
  const std::string_view name = line.modifiers.name();
  if (name == "ld" || name == "ldu") {
    load(line);
  } else if (name == "st") {
    store(line);
  } else if (name == "atom" || name == "red") {
    atomic(line);
  } else if (name == "ldmatrix" || name == "stmatrix") {
    matrix_access(line, name == "ldmatrix");
  } else if (name == "cvta") {
    convert_address(line);
  } else if (name == "isspacep") {
    test_space(line);
  } else if (name == "mapa") {
    cluster_address(line, arithmetic<mapped>({}, kSimple));
  } else if (name == "getctarank") {
    cluster_address(line, arithmetic<rank_of>({}, kSimple));
  } else {
    return false;
  }
  return true;
}

}  // namespace tmasim::ptx
