// The things that can be explained. Each device family lists its own.
#pragma once

#include "sim/explain/explain.h"
#include "sim/trace/operands.h"

namespace tmasim::explain {

// One statement of the trace language, outside any trace. `lane` is its only name. Throws InputError.
class LoneStatement {
 public:
  LoneStatement(std::string name, std::string text);

  SourceFile file;
  trace::Statement statement;
  trace::NodePool nodes;
  trace::Scope scope;

  // Gives `key` that value, unless the user gave one.
  void supply(std::string_view key, trace::Expression value);
  [[nodiscard]] trace::Expression number(std::int64_t value) const;
  // A line from a trace names a buffer in `key`. Buffers are aligned, so 0 serves as the address of any.
  void drop_buffer_name(std::string_view key);
  // It has no buffers.
  static const Kernel& kernel() { return kNoKernel; }

 private:
  struct NoKernel : Kernel {
    [[nodiscard]] std::unique_ptr<Warp> start_warp(const WarpPlace& /*place*/) const override { return nullptr; }
  };
  static inline const NoKernel kNoKernel{};
};

struct Subject {
  std::string_view name;     // the statement's first word
  std::string_view machine;  // unless the user names another
  // Reads its operands with trace::Operands(asked.statement, FORM, asked.scope). Throws InputError.
  Explanation (*explain)(LoneStatement& asked, const Chip& chip, const Question& question);
};

std::span<const Subject> nvidia_subjects();
std::span<const Subject> intel_subjects();

}  // namespace tmasim::explain
