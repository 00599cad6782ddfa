#include "sim/mlir/mlir_front_end.h"

#include "models/intel/rules.h"
#include "models/nvidia/rules.h"
#include "models/xe/instruction.h"
#include "sim/input_source.h"
#include "sim/mlir/arguments.h"
#include "sim/mlir/host.h"
#include "sim/mlir/linker.h"

namespace tmasim {
namespace {

void set_lanes(mlir::MlirKernel& kernel, const Chip& chip) {
  constexpr std::int64_t kSimdElements = 16;
  if (chip.family == "nvidia") return;
  kernel.lanes = chip.family == "xe" ? xe::kSubgroupLanes : 1;
  kernel.vector_width = kSimdElements;
}

}  // namespace

Program load_mlir(const LoadRequest& request) {
  const Input& input = request.input;
  Program program;
  const SourceFile& source = add_input_source(input, program);
  mlir::ParsedFile file = mlir::parse_file(source, input.entry);
  mlir::link(file, *program.sources);

  auto kernel = std::make_unique<mlir::MlirKernel>();
  kernel->module = std::move(file.module);
  kernel->tracks_bytes = request.track_everything || !request.observed.empty();
  set_lanes(*kernel, request.chip);
  const auto host = std::make_shared<mlir::Host>(*kernel, *program.sources, *file.entry,
                                                 request.limits != nullptr ? *request.limits : RunLimits{});
  host->run_until_launch(mlir::bind_arguments(*file.entry, input.arguments, *kernel, program), request.contents);
  program.contents_applied = true;
  program.after_run = [host](GlobalMemory& memory) { host->run_to_end(memory); };
  program.kernel = std::move(kernel);

  for (const Rule* rule :
       {&rules::kIllegalMap, &rules::kIllegalSurface, &rules::kIllegalMessage, &rules::kUnalignedBlock,
        &rules::kSplitTile, &rules::kIllegalTileConfig, &rules::kUnusableTile}) {
    program.rule_notes[std::string(rule->name)] = "this rule is the hardware's: MLIR's verifier does not check it";
  }
  return program;
}

}  // namespace tmasim
