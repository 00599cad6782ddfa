// Instructions that a warp's lanes carry out together: exchanges between them, and the tensor cores' products.
#include <cstdio>

#include "sim/ptx/line.h"

namespace tmasim::ptx {
namespace {

constexpr op::Compute kExchangeCost = on_pipe(Pipe::kShuffle, 1, 5);
constexpr op::Compute kVoteCost = on_pipe(Pipe::kInteger, 1, 2);

// The operands are the results, `count` values, and the mask of members.
Instruction& exchange(Line& line, Opcode opcode, std::size_t count, const op::Compute& cost) {
  line.modifiers.require_one_of({"sync"});
  const std::vector<RegisterId> results = line.result_pair();
  std::vector<Value> sources(count + 1);
  for (std::size_t index = 1; index <= count; ++index) sources[index] = line.value();
  sources[0] = line.modifiers.take("aligned") ? constant(kAllLanes) : line.value();
  Instruction& instruction = line.emit(opcode, sources, results);
  instruction.arithmetic.cost = cost;
  if (opcode != Opcode::kElect) instruction.type = line.modifiers.require_type();
  return instruction;
}

void reduce_lanes(Line& line) {
  Instruction& instruction = exchange(line, Opcode::kReduce, 1, kExchangeCost);
  if (instruction.type.is_float()) line.modifiers.refuse("only integers are reduced");
  const Reduction reduction = take_reduction(line.modifiers, instruction.type);
  instruction.action = op::LaneAccess{.reduction = reduction};
}

struct Shape {
  int m = 0;
  int n = 0;
  int k = 0;
};

// The shape, and the type of A, which is the second of the instruction's types.
std::pair<Shape, int> take_product(Modifiers& modifiers) {
  if (modifiers.has("sp") || modifiers.has("sp::ordered_metadata"))
    modifiers.refuse("sparse products are not modelled");
  modifiers.allow(
      {"sync", "aligned", "satfinite", "row", "col", "row", "col", "and", "xor", "popc", "rn", "rz", "rm", "rp"});
  Shape shape;
  const std::string text(modifiers.take_prefixed("m").value_or(""));
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): three digits cannot overflow
  if (std::sscanf(text.c_str(), "%3dn%3dk%3d", &shape.m, &shape.n, &shape.k) != 3 ||
      std::min({shape.m, shape.n, shape.k}) <= 0) {
    modifiers.refuse("it lacks a shape");
  }
  modifiers.require_type();
  int bits = 0;
  for (int operand = 0; operand < 2; ++operand) {
    const auto narrow = modifiers.take_one_of({"b1", "s4", "u4"});
    bits = !narrow ? modifiers.require_type().bits : narrow == 0 ? 1 : 4;
  }
  return {shape, bits};
}

void wait_for_registers(Instruction& instruction, const std::vector<Value>& values) {
  for (const Value& value : values) {
    if (!value.is_constant()) instruction.timed_sources.push_back(value.reg);
  }
}

void warp_product(Line& line) {
  const auto [shape, bits] = take_product(line.modifiers);
  line.modifiers.require_type();
  const std::vector<RegisterId> results = line.results();
  const std::array operands{line.values(), line.values(), line.values()};
  Instruction& instruction = line.emit(Opcode::kOpaque, {}, results);
  for (const auto& values : operands) wait_for_registers(instruction, values);
  // A quarter of an SM does 512 products of 16-bit numbers a cycle, and 32 of doubles.
  const float cycles = static_cast<float>(shape.m * shape.n * shape.k) *
                       (bits == 64 ? 1 / 32.0F : static_cast<float>(bits) / (16 * 512));
  instruction.arithmetic.cost = on_pipe(Pipe::kTensor, cycles, 6);
  instruction.arithmetic.cost.instructions = 1;
}

void warpgroup_product(Line& line) {
  const auto [shape, bits] = take_product(line.modifiers);
  op::MatrixMultiply product{.m = shape.m, .n = shape.n};
  if (shape.m != 64 || shape.n % 8 != 0 || shape.n > 256 || shape.k * bits != 8 * product.k_bytes) {
    line.modifiers.refuse("m is 64, n a multiple of 8 up to 256, and k spans 32 bytes");
  }
  const std::vector<RegisterId> results = line.results();
  product.a_in_shared = line.peek().kind != Operand::Kind::kVector;
  const std::vector<Value> a = line.values();
  const Value b = line.value();
  line.value();  // whether to add to the accumulators
  int transposes = 0;
  if (line.has_more()) {
    line.immediate();  // the signs of A and B
    line.immediate();
  }
  if (line.has_more()) {
    if (product.a_in_shared && line.immediate() != 0) transposes |= kTransposesA;
    if (line.immediate() != 0) transposes |= kTransposesB;
  }
  Instruction& instruction =
      line.emit_operation(Opcode::kMatrixMultiply, product, {product.a_in_shared ? a[0] : Value{}, b}, results);
  instruction.mode = transposes;
  wait_for_registers(instruction, a);
}

void warpgroup_instruction(Line& line) {
  const int kind = line.modifiers.require_one_of({"mma_async", "fence", "commit_group", "wait_group"});
  line.modifiers.allow({"sync", "aligned"});
  if (kind == 0) warpgroup_product(line);
  if (kind == 1) line.spend(kIssueOnly);
  if (kind == 2) line.emit_operation(Opcode::kOnceAWarp, op::Commit{GroupKind::kMatrix});
  if (kind == 3) line.emit_operation(Opcode::kOnceAWarp, op::GroupWait{GroupKind::kMatrix, line.immediate()});
}

}  // namespace

bool decode_collective(Line& line) {
  Modifiers& modifiers = line.modifiers;
  const std::string_view name = modifiers.name();
  if (name == "shfl") {
    exchange(line, Opcode::kShuffle, 3, kExchangeCost).mode = modifiers.require_one_of({"up", "down", "bfly", "idx"});
  } else if (name == "vote") {
    exchange(line, Opcode::kVote, 1, kVoteCost).mode = modifiers.require_one_of({"all", "any", "uni", "ballot"});
  } else if (name == "match") {
    exchange(line, Opcode::kMatch, 1, kExchangeCost).mode = modifiers.require_one_of({"all", "any"});
  } else if (name == "elect") {
    exchange(line, Opcode::kElect, 0, kVoteCost);
  } else if (name == "redux") {
    reduce_lanes(line);
  } else if (name == "movmatrix") {
    modifiers.allow({"m8n8", "trans"});
    exchange(line, Opcode::kMoveMatrix, 1, kExchangeCost);
  } else if (name == "activemask") {
    modifiers.require_type();
    line.emit(Opcode::kActiveMask, {}, {line.result()});
  } else if (name == "mma") {
    warp_product(line);
  } else if (name == "wgmma") {
    warpgroup_instruction(line);
  } else {
    return false;
  }
  return true;
}

}  // namespace tmasim::ptx
