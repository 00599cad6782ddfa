// The plug-in's entry point: parses and verifies a module with MLIR 22, and copies it into plain data.
#include <mlir-c/Diagnostics.h>
#include <mlir-c/RegisterEverything.h>
#include <numeric>
#include <utility>

#include "sim/mlir/plugin/types.h"

namespace tmasim::mlir {
namespace {

Location location_of(MlirLocation location) {
  if (mlirLocationIsAName(location)) return location_of(mlirLocationNameGetChildLoc(location));
  if (mlirLocationIsACallSite(location)) return location_of(mlirLocationCallSiteGetCallee(location));
  if (mlirLocationIsAFused(location)) {
    std::vector<MlirLocation> parts(mlirLocationFusedGetNumLocations(location));
    mlirLocationFusedGetLocations(location, parts.data());
    return parts.empty() ? Location{} : location_of(parts.front());
  }
  if (!mlirLocationIsAFileLineColRange(location)) return {};
  return {to_string(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location))),
          mlirLocationFileLineColRangeGetStartLine(location), mlirLocationFileLineColRangeGetStartColumn(location)};
}

MlirLogicalResult keep_first_error(MlirDiagnostic diagnostic, void* module) {
  auto& error = static_cast<Module*>(module)->error;
  if (!error && mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError) {
    error = {location_of(mlirDiagnosticGetLocation(diagnostic)), printed(mlirDiagnosticPrint, diagnostic)};
  }
  return mlirLogicalResultSuccess();
}

MlirContext make_context() {
  const MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);  // each is loaded only if the text uses it
  const MlirContext context = mlirContextCreateWithRegistry(registry, /*threadingEnabled=*/false);
  mlirDialectRegistryDestroy(registry);
  mlirContextSetAllowUnregisteredDialects(context, true);  // so that such an op is refused only if it would run
  return context;
}

class Translator {
 public:
  explicit Translator(Module& module) : types_(module.types) {}

  Op convert(MlirOperation operation) {
    Op op;
    op.name = to_string(mlirIdentifierStr(mlirOperationGetName(operation)));
    op.location = location_of(mlirOperationGetLocation(operation));
    for (std::intptr_t index = 0; index < mlirOperationGetNumOperands(operation); ++index) {
      op.operands.push_back(convert(mlirOperationGetOperand(operation, index)));
    }
    for (std::intptr_t index = 0; index < mlirOperationGetNumResults(operation); ++index) {
      op.results.push_back(convert(mlirOperationGetResult(operation, index)));
    }
    for (std::intptr_t index = 0; index < mlirOperationGetNumAttributes(operation); ++index) {
      const MlirNamedAttribute named = mlirOperationGetAttribute(operation, index);
      op.attributes[to_string(mlirIdentifierStr(named.name))] = types_.convert(named.attribute);
    }
    const Integers& segments = op.attribute("operandSegmentSizes").integers;
    std::partial_sum(segments.begin(), segments.end(), std::back_inserter(op.segment_ends));
    for (std::intptr_t index = 0; index < mlirOperationGetNumSuccessors(operation); ++index)
      op.successors.push_back(block_numbers_.at(mlirOperationGetSuccessor(operation, index).ptr));
    auto outer = op.is_function() ? std::exchange(slots_, {}) : Slots{};
    for (std::intptr_t index = 0; index < mlirOperationGetNumRegions(operation); ++index)
      op.regions.push_back(convert(mlirOperationGetRegion(operation, index)));
    if (op.is_function()) op.slots = std::exchange(slots_, std::move(outer)).count;
    return op;
  }

 private:
  struct Slots {
    std::unordered_map<const void*, std::uint32_t> of_values;
    std::uint32_t count = 0;
  };

  ValueRef convert(MlirValue value) {
    const auto [entry, fresh] = slots_.of_values.try_emplace(value.ptr, slots_.count);
    if (fresh) ++slots_.count;
    return {entry->second, types_.convert(mlirValueGetType(value))};
  }

  void add_block(MlirBlock source, Region& region) {
    Block block{.arguments = {}, .first_op = region.ops.size()};
    for (std::intptr_t index = 0; index < mlirBlockGetNumArguments(source); ++index)
      block.arguments.push_back(convert(mlirBlockGetArgument(source, index)));
    for (auto next = mlirBlockGetFirstOperation(source); !mlirOperationIsNull(next);
         next = mlirOperationGetNextInBlock(next)) {
      region.ops.push_back(convert(next));
    }
    block.end_op = region.ops.size();
    region.blocks.push_back(std::move(block));
  }

  void add_exit(Region& region) {
    Op exit;
    for (const Block& block : region.blocks) {
      Op& last = region.ops[block.end_op - 1];
      if (!last.successors.empty()) continue;
      exit = last;
      last.successors = {static_cast<std::uint32_t>(region.blocks.size())};
    }
    for (ValueRef& result : exit.operands) result.slot = slots_.count++;
    const std::size_t end = region.ops.size();
    region.blocks.push_back({exit.operands, end, exit.name.empty() ? end : end + 1});
    if (!exit.name.empty()) region.ops.push_back(std::move(exit));
  }

  Region convert(MlirRegion source) {
    std::vector<MlirBlock> blocks;
    for (auto next = mlirRegionGetFirstBlock(source); !mlirBlockIsNull(next); next = mlirBlockGetNextInRegion(next)) {
      block_numbers_[next.ptr] = static_cast<std::uint32_t>(blocks.size());
      blocks.push_back(next);
    }
    Region region;
    for (const MlirBlock block : blocks) add_block(block, region);
    if (!blocks.empty()) region.arguments = region.blocks.front().arguments;
    if (blocks.size() > 1) {
      add_exit(region);
    } else {
      region.blocks.clear();
    }
    return region;
  }

  TypeTable types_;
  Slots slots_;  // of the current function
  std::unordered_map<const void*, std::uint32_t> block_numbers_;
};

}  // namespace

extern "C" ParseFunction tmasim_parse_mlir;

void tmasim_parse_mlir(std::string_view text, Module& module) {
  const MlirContext context = make_context();
  mlirContextAttachDiagnosticHandler(context, keep_first_error, &module, nullptr);
  const std::string terminated(text);
  const MlirModule parsed = mlirModuleCreateParse(context, mlirStringRefCreate(terminated.c_str(), terminated.size()));
  if (!mlirModuleIsNull(parsed)) {
    module.top = Translator(module).convert(mlirModuleGetOperation(parsed));
    mlirModuleDestroy(parsed);
  }
  mlirContextDestroy(context);
}

}  // namespace tmasim::mlir
