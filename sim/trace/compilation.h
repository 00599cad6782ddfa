// What the declarations and the blocks of one trace share while it is compiled.
#pragma once

#include <unordered_map>

#include "sim/program.h"
#include "sim/trace/trace_kernel.h"

namespace tmasim::trace {

struct Compilation {
  Compilation(Program& result, TraceKernel& trace)
      : program(result), kernel(trace), scope(result.sources->files.front(), trace.nodes, trace), flow(trace.nodes) {}

  Program& program;
  TraceKernel& kernel;
  Scope scope;
  DataFlow flow;
  std::unordered_map<std::string_view, std::size_t> region_ids;
  int latest_line = 1;

  SiteId add_site(const Statement& statement, std::uint32_t loop_names = 0);
  // The one `name = value` of a param, let or var.
  [[nodiscard]] const Operand& definition(const Statement& statement) const;
  // The plain name that the statement declares.
  [[nodiscard]] std::string_view name_in(const Expression& argument) const;
  void require_block(const Statement& statement, bool opens) const;
};

}  // namespace tmasim::trace
