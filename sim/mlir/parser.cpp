#include "sim/mlir/parser.h"

#include <algorithm>
#include <dlfcn.h>
#include <fmt/core.h>

#include "sim/mlir/module_text.h"

namespace tmasim::mlir {
namespace {

ParseFunction& plug_in() {
  static void* const library = dlopen("libtmasim_mlir.so", RTLD_LAZY | RTLD_LOCAL);
  static const std::string failure = library == nullptr ? dlerror() : "";
  if (library == nullptr) {
    throw InputError(fmt::format(
        "this build cannot read MLIR, because its plug-in cannot be loaded ({}); install MLIR 22 (on Debian, "
        "libmlir-22-dev and llvm-22-dev) and build with -DTMASIM_MLIR=ON",
        failure));
  }
  return *reinterpret_cast<ParseFunction*>(dlsym(library, kParseSymbol));
}

[[noreturn]] void refuse(const SourceFile& file, const Diagnostic& error) {
  std::string cause = "MLIR refuses this: " + error.message;
  if (error.message.find("descriptor must have last dimension of") != std::string::npos) {
    cause +=
        ". That is the rule of MLIR's verifier: the hardware takes any inner size up to the swizzle's, and pads a "
        "narrower row to it";
  }
  throw InputError({file.name(), std::min(error.location.line, file.line_count()), error.location.column}, cause);
}

std::vector<Op*> functions_of(Module& module) {
  std::vector<Op*> functions;
  walk(module.top, [&](Op& op) {
    if (op.is_function() && !op.regions.front().ops.empty()) functions.push_back(&op);
  });
  return functions;
}

std::map<const Op*, Location> stated_locations(const Module& placed, const std::string& text) {
  Module original;
  plug_in()(text, original);
  std::vector<Location> in_order;
  walk(original.top, [&](const Op& op) { in_order.push_back(op.location); });
  std::map<const Op*, Location> stated;
  std::size_t next = 0;
  walk(placed.top, [&](const Op& op) {
    if (next < in_order.size() && in_order[next].line > 0 && in_order[next].file != op.location.file)
      stated[&op] = in_order[next];
    ++next;
  });
  return stated;
}

[[noreturn]] void refuse_entry(const SourceFile& file, std::string_view entry,
                               const std::vector<std::string>& functions) {
  if (functions.empty()) throw InputError({file.name()}, "there is no function to run");
  const std::vector<std::string_view> known(functions.begin(), functions.end());
  throw InputError({file.name()},
                   entry.empty()
                       ? fmt::format("there is no @main among the {} functions, so choose one with --entry; {}",
                                     functions.size(), suggest_name(known, "--entry"))
                       : fmt::format("there is no function @{}; {}", entry, suggest_name(known, entry)));
}

}  // namespace

const std::string& symbol_name(const Op& op) { return op.attribute("sym_name").text; }

ParsedFile parse_file(const SourceFile& file, std::string_view entry) {
  if (file.text().starts_with("ML\xefR"))
    throw InputError({file.name()}, "this is MLIR bytecode; print it as text with mlir-opt");
  if (entry.starts_with('@')) entry.remove_prefix(1);
  check_recursion(file);
  ParsedFile chosen;
  std::vector<std::string> functions;
  std::optional<Diagnostic> error;
  for (const LineRange lines : split_modules(file)) {
    const std::string text = module_text(file, lines);
    auto module = std::make_unique<Module>();
    const std::string plain = without_locations(text);
    plug_in()(plain, *module);
    if (!error) error = module->error;
    const std::vector<Op*> found = functions_of(*module);
    for (const Op* function : found) functions.push_back(symbol_name(*function));
    const auto named =
        std::ranges::find(found, entry.empty() ? "main" : entry, [](const Op* op) { return symbol_name(*op); });
    if (found.empty() || (named == found.end() && functions.size() > 1)) continue;
    chosen = {nullptr, named == found.end() ? found.front() : *named, {}};
    if (plain != text) chosen.stated = stated_locations(*module, text);
    chosen.module = std::move(module);
    if (named != found.end()) return chosen;
  }
  if (error) refuse(file, *error);
  if (!entry.empty() || functions.size() != 1) refuse_entry(file, entry, functions);
  return chosen;
}

}  // namespace tmasim::mlir
