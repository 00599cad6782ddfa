#include "sim/ptx/issuer.h"

#include <fmt/core.h>

#include "models/memory/lane_transfer.h"
#include "sim/ptx/lane_data.h"
#include "sim/ptx/matrix_descriptor.h"

namespace tmasim::ptx {
namespace {

template <class Test>
LaneMask lanes_where(LaneMask lanes, Test&& test) {
  LaneMask passing = 0;
  for_each_bit(lanes, [&](int lane) { passing |= test(lane) ? 1U << lane : 0; });
  return passing;
}

// Lanes that ask for the same plain store, as CUTLASS's epilogues do, get one: ptxas issues it once for the warp.
bool counts_each_time(const Action& action) {
  const op::CopyOperands* copy = std::get_if<op::TensorCopy>(&action);
  if (copy == nullptr) copy = std::get_if<op::BulkCopy>(&action);
  return copy != nullptr &&
         (copy->reduce || copy->direction == Direction::kLoad || copy->direction == Direction::kPeer);
}

}  // namespace

void Issuer::refuse_unknown(SiteId origin, std::string_view role) const {
  const Site& site = kernel_.sources.sites[origin];
  const bool is_product = kernel_.code.product_sites.contains(origin);
  if (!is_product && !kernel_.tracks_everything) throw SkippedBytesNeeded();
  std::string where = fmt::format("line {}", site.line);
  if (site.user_line > 0)
    where += fmt::format(" ({}:{})", kernel_.sources.files[site.user_file].name(), site.user_line);
  throw Fault(
      rules::kNotModelled,
      fmt::format("{} depends on an unknown value, which {} on {}; tensor-core products are timed but not computed",
                  role, is_product ? "is the result of the product" : "was loaded from a stored product", where),
      "keep the results of wgmma and mma out of addresses and branches, for example with selp");
}

LaneMask Issuer::agreeing(std::span<const Value> values, LaneMask lanes) const {
  const int first = std::countr_zero(lanes);
  for (const Value& value : values) {
    if (registers_.uniform(value, lanes)) continue;
    lanes = lanes_where(lanes, [&](int lane) { return registers_.at(value, lane) == registers_.at(value, first); });
  }
  return lanes;
}

Issuer::Issued Issuer::issue(const Instruction& instruction, LaneMask lanes, Action& action) {
  action = instruction.action;
  if (auto* access = std::get_if<op::LaneAccess>(&action)) return access_memory(instruction, lanes, *access);
  for (const Value& source : instruction.sources) require_known(source, lanes, "an operand");
  switch (instruction.opcode) {
    case Opcode::kLaneCopy: copy_lanes(instruction, lanes, std::get<op::LaneCopy>(action)); return {lanes};
    case Opcode::kCtaBarrier: meet(instruction, lanes, std::get<op::CtaBarrier>(action)); return {lanes};
    case Opcode::kMatrixMultiply: multiply(instruction, lanes, std::get<op::MatrixMultiply>(action)); return {lanes};
    case Opcode::kBarrierUpdate: return {update_barrier(instruction, lanes, std::get<op::BarrierUpdate>(action))};
    case Opcode::kClusterBarrier:
    case Opcode::kOnceAWarp: return {lanes};
    default: break;
  }
  const int first = std::countr_zero(lanes);
  fill_operands(instruction, registers_, first, action);
  return {counts_each_time(action) ? 1U << first : agreeing(instruction.sources, lanes)};
}

void Issuer::complete(const Instruction& instruction, LaneMask lanes, const Operation& operation) {
  if (instruction.results.empty()) return;
  if (instruction.loads()) {
    if (instruction.moves_data) unpack_values(instruction, lanes, data_, registers_);
  } else if (instruction.opcode == Opcode::kMatrixMultiply) {
    for (const RegisterId result : instruction.results) registers_.forget(result, {lanes, instruction.site});
  } else {
    const auto* wait = std::get_if<op::BarrierWait>(&operation.action);
    registers_.write(instruction.results[0], lanes, wait != nullptr && wait->blocking ? 1 : operation.result.value);
  }
}

void Issuer::read_addresses(const Value& address, LaneIntegers& into) {
  LaneWords scratch;
  const LaneWords& words = registers_.all(address, scratch);
  const Word offset = address.is_constant() ? 0 : address.constant;
  for (int lane = 0; lane < kLanes; ++lane) into[lane] = static_cast<std::int64_t>(words[lane] + offset);
}

// Keeps the lanes that address the same memory as the first, and makes their addresses relative to it.
LaneMask Issuer::locate(const Instruction& instruction, LaneMask lanes, op::LaneAccess& access, StateSpace& space) {
  read_addresses(instruction.sources[0], addresses_);
  const std::int64_t first = addresses_[std::countr_zero(lanes)];
  space = resolve_space(instruction.space, first);
  if (instruction.space == StateSpace::kGeneric) {
    lanes =
        lanes_where(lanes, [&](int lane) { return resolve_space(StateSpace::kGeneric, addresses_[lane]) == space; });
  }
  access.space = space == StateSpace::kGlobal ? Space::kGlobal : Space::kShared;
  if (space == StateSpace::kGlobal) return lanes;
  std::int64_t any_bits = 0;
  for (std::int64_t& address : addresses_) any_bits |= address = static_cast<std::int32_t>(address);
  if (space == StateSpace::kLocal || any_bits >> (kRankShift - 1) == 0) return lanes;
  access.rank = shared_address(first).rank;
  lanes = lanes_where(lanes, [&](int lane) { return shared_address(addresses_[lane]).rank == access.rank; });
  for (std::int64_t& address : addresses_) address = shared_address(address).offset;
  return lanes;
}

Issuer::Issued Issuer::access_memory(const Instruction& instruction, LaneMask lanes, op::LaneAccess& access) {
  if (access.matrix && lanes != kAllLanes) {
    throw Fault(rules::kIllegalOperand,
                fmt::format("all 32 lanes must execute a matrix load or store, but {} do", std::popcount(lanes)));
  }
  require_known(instruction.sources[0], lanes & access.mask, "the address");
  StateSpace space{};
  access.mask = locate(instruction, lanes & access.mask, access, space);
  if (!access.matrix) lanes = access.mask;
  access.addresses = &addresses_;
  if (instruction.moves_data) {
    access.data = &data_;
    if (instruction.stores()) pack_values(instruction, lanes, registers_, data_);
  }
  if (space == StateSpace::kLocal) {
    access_local(access);
    return {lanes, false};
  }
  // Only in global memory does an atomic sum flush subnormal numbers.
  if (space == StateSpace::kGlobal && access.reduction.type == ElementType::kF32)
    access.reduction.type = ElementType::kF32Ftz;
  return {lanes, space != StateSpace::kGlobal || !read_constants(access)};
}

void Issuer::access_local(const op::LaneAccess& access) {
  const Bytes size = kernel_.code.local_bytes;
  if (access.data != nullptr && local_.size() == 0) local_ = ByteBlock(size * kLanes);
  for_each_bit(access.mask, [&](int lane) {
    const std::int64_t offset = addresses_[lane];
    if (offset < 0 || offset + access.bytes > size) {
      throw Fault(rules::kOutOfBounds,
                  fmt::format("lane {} accesses bytes {} to {} of its local memory, which has {} bytes", lane, offset,
                              offset + access.bytes, size),
                  "check the index into the thread's own array");
    }
    if (access.data != nullptr) transfer_lane(access, lane, local_, lane * size + offset);
  });
}

bool Issuer::read_constants(const op::LaneAccess& access) {
  if (!kernel_.constants.may_hold(addresses_[std::countr_zero(access.mask)]) || access.kind != AccessKind::kRead)
    return false;
  constexpr Bytes kWordBytes = sizeof(Word);
  return access.mask == lanes_where(access.mask, [&](int lane) {
           data_.unknown[lane] = 0;
           for (Bytes done = 0; done < access.bytes; done += kWordBytes) {
             const auto word = kernel_.constants.read(addresses_[lane] + done, std::min(access.bytes, kWordBytes));
             if (!word) return false;
             std::memcpy(&data_.bytes[lane][done], &*word, kWordBytes);
           }
           return true;
         });
}

void Issuer::copy_lanes(const Instruction& instruction, LaneMask lanes, op::LaneCopy& copy) {
  if (!copy_operands_) copy_operands_ = std::make_unique<std::array<LaneIntegers, 2>>();
  auto& [shared, source_bytes] = *copy_operands_;
  read_addresses(instruction.sources[0], shared);
  read_addresses(instruction.sources[1], addresses_);
  read_addresses(instruction.sources[2], source_bytes);
  for (std::int64_t& address : shared) address = static_cast<std::int32_t>(address);
  for (std::int64_t& bytes : source_bytes) bytes = static_cast<std::uint32_t>(bytes);
  copy = {copy.bytes, lanes, &addresses_, &shared, &source_bytes};
}

// The lanes that name one barrier become one update, with their bytes and arrivals summed.
LaneMask Issuer::update_barrier(const Instruction& instruction, LaneMask lanes, op::BarrierUpdate& update) const {
  const auto& sources = instruction.sources;
  lanes = agreeing(std::span(sources).first(1), lanes);
  const auto total = [&](const Value& value) {
    std::int64_t sum = 0;
    for_each_bit(lanes, [&](int lane) { sum += static_cast<std::uint32_t>(registers_.at(value, lane)); });
    return sum;
  };
  update.barrier = shared_address(registers_.at(sources[0], std::countr_zero(lanes)));
  if (update.expect_bytes) update.expect_bytes = total(sources[1]);
  if (update.complete_bytes) update.complete_bytes = total(sources[1]);
  if (update.arrivals) update.arrivals = total(sources[2]);
  return lanes;
}

void Issuer::meet(const Instruction& instruction, LaneMask lanes, op::CtaBarrier& barrier) {
  const auto operand = [&](int index) {
    return static_cast<std::uint32_t>(registers_.at(instruction.sources[index], std::countr_zero(lanes)));
  };
  barrier.id = operand(0);
  barrier.votes = std::popcount(registers_.truth(instruction.sources[2], lanes));
  if (!barrier.warps) return;
  if (operand(1) % kLanes != 0) {
    throw Fault(rules::kIllegalOperand,
                fmt::format("a barrier's thread count must be a multiple of 32, not {}", operand(1)),
                "count whole warps");
  }
  barrier.warps = operand(1) / kLanes;
}

void Issuer::multiply(const Instruction& instruction, LaneMask lanes, op::MatrixMultiply& product) {
  const auto descriptor = [&](int index) { return registers_.at(instruction.sources[index], std::countr_zero(lanes)); };
  const std::int64_t rows = product.m / 4;
  tiles_.clear();
  add_matrix_tiles(descriptor(1), {0, product.n, (instruction.mode & kTransposesB) != 0}, tiles_);
  if (product.a_in_shared)
    add_matrix_tiles(descriptor(0), {quarter_ * rows, rows, (instruction.mode & kTransposesA) != 0}, tiles_);
  product.operands = tiles_;
}

}  // namespace tmasim::ptx
