// Turns an instruction and a warp's registers into operations for the machine, and takes in their results.
#pragma once

#include "models/core/byte_block.h"
#include "sim/ptx/compiled_kernel.h"
#include "sim/ptx/registers.h"

namespace tmasim::ptx {

class Issuer {
 public:
  Issuer(const CompiledKernel& kernel, Registers& registers, int quarter)
      : kernel_(kernel), registers_(registers), quarter_(quarter) {}

  struct Issued {
    LaneMask lanes = 0;      // those that it served; the rest need further operations
    bool to_machine = true;  // otherwise it is done: local and constant memory lie within the warp
  };
  Issued issue(const Instruction& instruction, LaneMask lanes, Action& action);
  void complete(const Instruction& instruction, LaneMask lanes, const Operation& operation);

  // Throws unless the value, which steers the instruction, is known in all of the lanes.
  void require_known(const Value& value, LaneMask lanes, std::string_view role) const {
    if (const Unknown unknown = registers_.unknown(value, lanes); unknown.lanes != 0)
      refuse_unknown(unknown.origin, role);
  }
  // The lanes in which the values are the same as in the first.
  [[nodiscard]] LaneMask agreeing(std::span<const Value> values, LaneMask lanes) const;

 private:
  [[noreturn]] void refuse_unknown(SiteId origin, std::string_view role) const;

  void read_addresses(const Value& address, LaneIntegers& into);
  LaneMask locate(const Instruction& instruction, LaneMask lanes, op::LaneAccess& access, StateSpace& space);
  Issued access_memory(const Instruction& instruction, LaneMask lanes, op::LaneAccess& access);
  void access_local(const op::LaneAccess& access);
  bool read_constants(const op::LaneAccess& access);
  void copy_lanes(const Instruction& instruction, LaneMask lanes, op::LaneCopy& copy);
  LaneMask update_barrier(const Instruction& instruction, LaneMask lanes, op::BarrierUpdate& update) const;
  void meet(const Instruction& instruction, LaneMask lanes, op::CtaBarrier& barrier);
  void multiply(const Instruction& instruction, LaneMask lanes, op::MatrixMultiply& product);

  const CompiledKernel& kernel_;
  Registers& registers_;
  int quarter_;
  ByteBlock local_;  // lane after lane
  std::vector<SharedTile> tiles_;
  LaneIntegers addresses_;
  LaneData data_;
  std::unique_ptr<std::array<LaneIntegers, 2>> copy_operands_;
};

// Fills in an operation that one thread issues, from that lane's registers.
void fill_operands(const Instruction& instruction, const Registers& registers, int lane, Action& action);

}  // namespace tmasim::ptx
