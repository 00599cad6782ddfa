// The plug-in's entry point: parses and verifies a module with MLIR 22, and copies it into plain data.
#include <mlir-c/Diagnostics.h>
#include <mlir-c/RegisterEverything.h>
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
    const bool function = op.name == "func.func" || op.name == "gpu.func";
    auto outer = function ? std::exchange(slots_, {}) : decltype(slots_){};
    for (std::intptr_t index = 0; index < mlirOperationGetNumRegions(operation); ++index) {
      op.regions.push_back(convert(mlirRegionGetFirstBlock(mlirOperationGetRegion(operation, index))));
    }
    if (function) op.slots = static_cast<std::uint32_t>(std::exchange(slots_, std::move(outer)).size());
    return op;
  }

 private:
  ValueRef convert(MlirValue value) {
    return {slots_.try_emplace(value.ptr, slots_.size()).first->second, types_.convert(mlirValueGetType(value))};
  }

  Block convert(MlirBlock source) {
    Block block;
    if (mlirBlockIsNull(source)) return block;
    for (std::intptr_t index = 0; index < mlirBlockGetNumArguments(source); ++index) {
      block.arguments.push_back(convert(mlirBlockGetArgument(source, index)));
    }
    for (auto next = mlirBlockGetFirstOperation(source); !mlirOperationIsNull(next);
         next = mlirOperationGetNextInBlock(next)) {
      block.ops.push_back(convert(next));
    }
    return block;
  }

  TypeTable types_;
  std::unordered_map<const void*, std::uint32_t> slots_;  // of the current function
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
