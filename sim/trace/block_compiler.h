// Compiles the statements of one `warp` block into steps.
#pragma once

#include "sim/trace/compilation.h"
#include "sim/trace/work_estimate.h"

namespace tmasim::trace {

bool is_instruction(std::string_view name);

class BlockCompiler {
 public:
  BlockCompiler(Compilation& compilation, const Statement& header, WarpBlock& block);

  // Returns false once the block has been closed.
  bool add(const Statement& statement);
  // The innermost block that is still open.
  [[nodiscard]] std::string_view open_header() const { return open_.back().header; }

 private:
  struct Open {
    enum class Kind : std::uint8_t { kWarp, kFor, kIf, kElse, kRegion };
    Kind kind;
    std::string_view header;
    SiteId site = 0;
    std::size_t step = 0;              // the step that jumps past it; a region's id
    std::vector<std::size_t> exits{};  // the jumps to the end of the whole if-else chain
  };

  Step& emit(Step::Kind kind, SiteId site);
  SiteId site_of(const Statement& statement) { return unit_.add_site(statement, loop_names_.back()); }
  void jump_here(std::size_t step) { block_.steps[step].target = static_cast<std::uint32_t>(block_.steps.size()); }
  void push(Open open);
  void assign(Slot slot, NodeId node, SiteId site);
  NodeId new_variable(NodeId value, SiteId site, bool assignable);

  void add_instruction(const Statement& statement);
  void add_definition(const Statement& statement);
  void add_assignment(const Statement& statement);
  void open_for(const Statement& statement);
  void open_branch(const Statement& statement, std::optional<Open> previous);
  void open_region(const Statement& statement);
  void close(const Statement& statement);

  Compilation& unit_;
  WarpBlock& block_;
  WorkEstimate estimate_;
  std::vector<Open> open_;
  std::optional<Open> closed_if_;  // which an `else` may continue
  std::vector<Slot> loop_slots_;
  std::vector<std::uint32_t> loop_names_{0};
};

}  // namespace tmasim::trace
