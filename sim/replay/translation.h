// What the parts of the CUDA writer share while they translate one trace.
#pragma once

#include <map>

#include "sim/program.h"
#include "sim/replay/expressions.h"
#include "sim/trace/scope.h"

namespace tmasim::replay {

// More maps than this do not fit a kernel's parameters, and stay in global memory.
constexpr std::size_t kMostParameterMaps = 15;

constexpr int kNamedBarriers = 16;

struct Translation {
  explicit Translation(const Program& source)
      : program(source), kernel(*source.kernel), scope(source.sources->files.front(), expressions.nodes, kernel) {}

  const Program& program;
  const Kernel& kernel;
  Expressions expressions;
  trace::Scope scope;

  bool maps_in_parameters = true;
  bool has_remote_lanes = false;  // arrivals must then order them, across the cluster
  bool has_meetings = false;      // barriers that take every warp
  bool needs_global_maps = false;
  std::uint16_t counted_barriers = 0;  // a bit for each id that fewer than all warps may meet at
  trace::BufferSet steering = 0;       // buffers that hold flags or maps, which every launch must find as they started
  trace::BufferSet opaque = 0;         // buffers that hold maps, whose bytes only the driver understands
  std::map<std::string, std::string> functions;      // by name: definitions that the code needs
  std::map<std::string, std::int64_t> accumulators;  // of the current warp block: the registers in each array
};

// The operands of one instruction, as C++ and as the operands of an `asm` statement.
class Operands {
 public:
  Operands(Translation& translation, const trace::Statement& statement) : unit(translation), statement_(statement) {}

  Translation& unit;

  // The empty key is the statement's argument.
  [[nodiscard]] const trace::Expression* find(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  [[nodiscard]] trace::NodeId node(std::string_view key) const { return unit.scope.per_lane(*find(key)); }
  [[nodiscard]] Code code(std::string_view key) const { return unit.expressions.code(node(key)); }
  [[nodiscard]] trace::BufferSet buffers(std::string_view key) const {
    return unit.expressions.nodes[node(key)].buffers;
  }
  // For what PTX takes only as an immediate.
  [[nodiscard]] std::int64_t constant(trace::NodeId id, std::string_view key) const;
  [[nodiscard]] std::int64_t constant(std::string_view key) const { return constant(node(key), key); }
  [[nodiscard]] std::size_t choice(std::string_view key, Names known) const {
    return unit.scope.choose(*find(key), known, key);
  }
  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view key) const {
    return static_cast<Enum>(choice(key, names(Enum{})));
  }

  // The trace's addresses, as the device has them. With `remote`, in the CTA that cta= names, if it names one.
  [[nodiscard]] std::string shared_address(std::string_view key, bool remote = false) const;
  [[nodiscard]] std::string global_address(std::string_view key) const;

  // Each adds an input to the `asm` statement, and returns its name there.
  std::string input(char constraint, const std::string& value);
  std::string word(std::string_view key) { return input('r', code(key).as("u32")); }
  std::string shared(std::string_view key, bool remote = false);
  std::string global(std::string_view key);

  // The `asm` statement, with the inputs added since the last one.
  std::string by_every_lane(std::string_view ptx);
  std::string by_one_lane(std::string_view ptx) { return "if (leader) " + by_every_lane(ptx); }

  [[noreturn]] void refuse(std::string_view what) const;

 private:
  const trace::Statement& statement_;
  std::vector<std::string> inputs_;
};

struct Instruction {
  std::string_view name;
  std::string (*write)(Operands&);
};

std::span<const Instruction> copy_instructions();
std::span<const Instruction> sync_instructions();
std::span<const Instruction> lane_instructions();

}  // namespace tmasim::replay
