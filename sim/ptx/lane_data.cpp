#include "sim/ptx/lane_data.h"

#include <cstring>

namespace tmasim::ptx {
namespace {

// Calls visit with a zero of the unsigned type of that size, so that its copies have a fixed length.
template <class Visit>
void with_width(Bytes bytes, Visit&& visit) {
  switch (bytes) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
}

// Where one 16-bit half of a lane's fragment lies among the rows of a matrix.
struct Cell {
  int row;
  int offset;
};
Cell cell_of(const Instruction& instruction, int matrix, int lane, int half) {
  const int across = lane / 4;
  const int along = lane % 4 * 2 + half;
  return instruction.mode == kTransposes ? Cell{8 * matrix + along, 2 * across} : Cell{8 * matrix + across, 2 * along};
}

void pack_matrix(const Instruction& instruction, int matrix, const LaneWords& words, LaneMask unknown, LaneData& data) {
  for (int lane = 0; lane < kLanes; ++lane) {
    for (const int half : {0, 1}) {
      const auto [row, offset] = cell_of(instruction, matrix, lane, half);
      const auto element = static_cast<std::uint16_t>(words[lane] >> 16 * half);
      std::memcpy(&data.bytes[row][offset], &element, sizeof element);
      data.unknown[row] |= (unknown >> lane & 1) * 3 << offset;
    }
  }
}

LaneMask unpack_matrix(const Instruction& instruction, int matrix, const LaneData& data, LaneWords& words) {
  LaneMask unknown = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    words[lane] = 0;
    for (const int half : {0, 1}) {
      const auto [row, offset] = cell_of(instruction, matrix, lane, half);
      std::uint16_t element = 0;
      std::memcpy(&element, &data.bytes[row][offset], sizeof element);
      words[lane] |= Word{element} << 16 * half;
      if ((data.unknown[row] >> offset & 3) != 0) unknown |= 1U << lane;
    }
  }
  return unknown;
}

void pack_element(Bytes offset, Bytes size, const LaneWords& words, LaneMask unknown, LaneData& data) {
  with_width(size, [&](auto element) {
    for (int lane = 0; lane < kLanes; ++lane) std::memcpy(&data.bytes[lane][offset], &words[lane], sizeof element);
  });
  for_each_bit(unknown, [&](int lane) { data.unknown[lane] |= low_bits(size) << offset; });
}

LaneMask unpack_element(Bytes offset, Type type, const LaneData& data, LaneWords& words) {
  with_width(type.bytes(), [&](auto element) {
    for (int lane = 0; lane < kLanes; ++lane) {
      std::memcpy(&element, &data.bytes[lane][offset], sizeof element);
      words[lane] = element;
    }
  });
  if (type.is_signed()) {
    for (Word& word : words) word = type.extend(word);
  }
  const Word bytes = low_bits(type.bytes()) << offset;
  LaneMask unknown = 0;
  for (int lane = 0; lane < kLanes; ++lane) unknown |= (data.unknown[lane] & bytes) != 0 ? 1U << lane : 0;
  return unknown;
}

}  // namespace

void pack_values(const Instruction& instruction, LaneMask lanes, Registers& registers, LaneData& data) {
  const auto& access = std::get<op::LaneAccess>(instruction.action);
  const Bytes size = instruction.type.bytes();
  const Bytes spacing = access.reduction.op == ReduceOp::kCompareAndSwap ? LaneData::kMostBytes / 2 : size;
  data.unknown = {};
  LaneWords scratch;
  for (int index = 0; index + 1 < std::ssize(instruction.sources); ++index) {
    const Value& value = instruction.sources[index + 1];
    const LaneWords& words = registers.all(value, scratch);
    const LaneMask unknown = registers.unknown(value, lanes).lanes;
    access.matrix ? pack_matrix(instruction, index, words, unknown, data)
                  : pack_element(index * spacing, size, words, unknown, data);
  }
}

void unpack_values(const Instruction& instruction, LaneMask lanes, const LaneData& data, Registers& registers) {
  LaneWords words;
  for (int index = 0; index < std::ssize(instruction.results); ++index) {
    if (instruction.results[index] == kNoRegister) continue;
    const LaneMask unknown = instruction.opcode == Opcode::kLoadMatrix
                                 ? unpack_matrix(instruction, index, data, words)
                                 : unpack_element(index * instruction.type.bytes(), instruction.type, data, words);
    registers.write(instruction.results[index], lanes, words, {unknown & lanes, instruction.site});
  }
}

}  // namespace tmasim::ptx
