// A kernel after decoding: calls are inlined, names are numbers, and compound instructions are broken into steps.
#pragma once

#include <deque>
#include <vector>

#include "sim/ptx/arithmetic.h"
#include "sim/ptx/special_registers.h"

namespace tmasim::ptx {

using RegisterId = std::uint32_t;
constexpr RegisterId kNoRegister = UINT32_MAX;

// A register plus a constant. Only addresses have both.
struct Value {
  RegisterId reg = kNoRegister;
  Word constant = 0;

  bool operator==(const Value&) const = default;
  [[nodiscard]] bool is_constant() const { return reg == kNoRegister; }
};
constexpr Value constant(Word word) { return {kNoRegister, word}; }

// Comments list the sources, and after an arrow the results.
enum class Opcode : std::uint8_t {
  // These need only their own lanes.
  kArithmetic,
  kSelect,  // arithmetic whose result is known if the chosen source is
  kOpaque,  // takes time and leaves its results, if any, unknown
  // These end a run of arithmetic, and happen within the warp.
  kBranch,  // the index of the target
  kExit,
  kTrap,
  kClock,
  kActiveMask,
  kWarpSync,    // members
  kElect,       // members -> lane, elected
  kShuffle,     // members, value, lane, bounds -> value, in range
  kVote,        // members, predicate
  kMatch,       // members, value -> mask, all
  kReduce,      // members, value
  kMoveMatrix,  // members, value
  // These become the operation in `action`.
  kLoad,         // address
  kStore,        // address, values
  kAtomic,       // address, values
  kLoadMatrix,   // address
  kStoreMatrix,  // address, values
  kLaneCopy,     // shared, global, bytes read
  kCtaBarrier,   // id, threads, vote -> votes
  kClusterBarrier,
  kBarrierWait,     // barrier, parity -> passed
  kBarrierUpdate,   // barrier, bytes, arrivals -> phase
  kMatrixMultiply,  // descriptor of A, descriptor of B
  kCopy,            // CopySource
  kOnceAWarp,       // `action` is complete
  kOnceAValue,      // one operation for each distinct set of sources
};

namespace copy_source {
enum : std::uint8_t { kShared, kGlobal, kBarrier, kMulticast, kPolicy, kSize, kByteMask, kFirstCoordinate };
}

enum class ShuffleMode : std::uint8_t { kUp, kDown, kButterfly, kIndex };
enum class VoteMode : std::uint8_t { kAll, kAny, kUniform, kBallot };
enum class TrapCause : std::uint8_t { kTrap, kAssertion, kUnknownCallee };

// Bits of a wgmma's `mode`.
constexpr int kTransposesA = 1;
constexpr int kTransposesB = 2;
// The `mode` of ldmatrix and stmatrix.
constexpr int kTransposes = 1;

struct Instruction {
  Opcode opcode = Opcode::kArithmetic;
  bool guard_negated = false;
  RegisterId guard = kNoRegister;
  std::vector<Value> sources{};
  std::vector<RegisterId> results{};  // kNoRegister for one that nothing reads
  SiteId site = 0;
  Arithmetic arithmetic{};  // its cost applies to every opcode

  StateSpace space = StateSpace::kGeneric;
  Type type{};
  int mode = 0;
  std::vector<std::uint32_t> targets{};
  std::vector<RegisterId> timed_sources{};  // waited for, though their values are not needed
  Action action{};                          // all of the operation that does not depend on registers

  // What analysis finds.
  bool needed = true;      // something observes its results
  bool moves_data = true;  // of a memory access: something observes the values
  bool spins = false;      // of a wait: nothing else can happen until it passes
  bool hoistable = false;  // of a load: the assembler would issue it before arithmetic that waits for earlier loads
  std::vector<std::uint32_t> awaits{};  // scoreboard entries
  std::vector<std::uint32_t> signals{};

  [[nodiscard]] bool is_lane_local() const { return opcode <= Opcode::kOpaque; }
  [[nodiscard]] bool is_exchange() const { return opcode >= Opcode::kElect && opcode <= Opcode::kMoveMatrix; }
  [[nodiscard]] bool is_operation() const { return opcode >= Opcode::kLoad; }
  [[nodiscard]] bool loads() const {
    return opcode == Opcode::kLoad || opcode == Opcode::kLoadMatrix || opcode == Opcode::kAtomic;
  }
  [[nodiscard]] bool stores() const {
    return opcode == Opcode::kStore || opcode == Opcode::kStoreMatrix || opcode == Opcode::kAtomic;
  }
  [[nodiscard]] bool makes_unknown_values() const {
    return opcode == Opcode::kOpaque || opcode == Opcode::kMatrixMultiply;
  }
  [[nodiscard]] bool transfers_control() const { return opcode >= Opcode::kBranch && opcode <= Opcode::kTrap; }
  [[nodiscard]] bool falls_through() const { return !transfers_control() || guard != kNoRegister; }

  template <class Visit>
  void for_each_input(Visit&& visit) const {
    if (guard != kNoRegister) visit(guard);
    for (const Value& source : sources) {
      if (!source.is_constant()) visit(source.reg);
    }
  }
  template <class Visit>
  void for_each_result(Visit&& visit) const {
    for (const RegisterId result : results) {
      if (result != kNoRegister) visit(result);
    }
  }
};

struct PresetRegister {
  RegisterId reg = 0;
  SpecialRegister special;
};

struct Listing {
  std::deque<Instruction> instructions;  // the last is an unguarded exit
  RegisterId registers = 0;
  std::vector<PresetRegister> presets;
  Bytes local_bytes = 0;  // of one thread
};

}  // namespace tmasim::ptx
