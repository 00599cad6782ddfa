// A warp's registers. A value that its lanes agree on is kept, and computed with, once.
#pragma once

#include <memory>

#include "sim/ptx/instruction.h"

namespace tmasim::ptx {

// The lanes in which a value is unknown, and the instruction that first made it so.
struct Unknown {
  LaneMask lanes = 0;
  SiteId origin = 0;

  Unknown& operator|=(const Unknown& other) {
    if (lanes == 0) origin = other.origin;
    lanes |= other.lanes;
    return *this;
  }
};

class Registers {
 public:
  explicit Registers(RegisterId count) : registers_(count) {}

  [[nodiscard]] bool uniform(const Value& value, LaneMask lanes) const {
    return value.is_constant() || (lanes & ~registers_[value.reg].scalar_lanes) == 0;
  }
  [[nodiscard]] Word at(const Value& value, int lane) const {
    if (value.is_constant()) return value.constant;
    const Register& reg = registers_[value.reg];
    return value.constant + ((reg.scalar_lanes >> lane & 1) != 0 ? reg.scalar : (*reg.vector)[lane]);
  }
  // Without the constant that an address adds to its register. The result may be `scratch`.
  const LaneWords& all(const Value& value, LaneWords& scratch);
  // Those of `lanes` in which the predicate holds.
  LaneMask truth(const Value& predicate, LaneMask lanes);
  [[nodiscard]] Unknown unknown(const Value& value, LaneMask lanes) const {
    if (value.is_constant()) return {};
    return {registers_[value.reg].unknown.lanes & lanes, registers_[value.reg].unknown.origin};
  }

  // These do nothing to kNoRegister.
  void write(RegisterId id, LaneMask lanes, Word word, Unknown unknown = {});
  void write(RegisterId id, LaneMask lanes, const LaneWords& words, Unknown unknown = {});
  void forget(RegisterId id, Unknown unknown) { write(id, unknown.lanes, Word{0}, unknown); }

  // Carries out a lane-local instruction.
  void execute(const Instruction& instruction, LaneMask lanes);

 private:
  struct Register {
    Word scalar = 0;
    LaneMask scalar_lanes = kAllLanes;  // the others are in `vector`
    Unknown unknown;
    std::unique_ptr<LaneWords> vector;

    LaneWords& spill(LaneMask lanes);
    void mark(LaneMask lanes, Unknown now) {
      unknown.lanes = (unknown.lanes & ~lanes) | (now.lanes & lanes);
      if (now.lanes != 0) unknown.origin = now.origin;
    }
  };

  LaneMask apply_guard(const Instruction& instruction, LaneMask lanes);
  Unknown unknown_choice(const Instruction& select, LaneMask lanes);
  void execute_by_lane(const Instruction& instruction, LaneMask lanes, Unknown unknown);

  std::vector<Register> registers_;
};

// Shuffles, votes and the like, among `lanes`.
void exchange(const Instruction& instruction, LaneMask lanes, Registers& registers);

}  // namespace tmasim::ptx
