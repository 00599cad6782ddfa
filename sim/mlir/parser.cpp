#include "sim/mlir/parser.h"

#include <algorithm>
#include <dlfcn.h>
#include <fmt/core.h>
#include <utility>

namespace tmasim::mlir {
namespace {

constexpr int kDeepestNesting = 256;  // MLIR's parser recurses

ParseFunction& plug_in() {
  static void* const library = dlopen("libtmasim_mlir.so", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    throw InputError(
        "this build cannot read MLIR, because its plug-in libtmasim_mlir.so cannot be loaded; install MLIR 22 (on "
        "Debian, "
        "libmlir-22-dev and llvm-22-dev) and build with -DTMASIM_MLIR=ON");
  }
  return *reinterpret_cast<ParseFunction*>(dlsym(library, kParseSymbol));
}

void blank(std::string& text, std::size_t begin, std::size_t end) {
  std::replace_if(
      text.begin() + begin, text.begin() + end, [](char letter) { return letter != '\n'; }, ' ');
}

// The end of the string or comment that starts at `at`, or else the next character.
std::size_t skip_token(const std::string& text, std::size_t at) {
  if (text.compare(at, 2, "//") == 0) return std::min(text.find('\n', at), text.size());
  if (text[at] != '"') return at + 1;
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) at += text[at] == '\\' ? 1 : 0;
  return std::min(at + 1, text.size());
}

// Where a location's text starts, if one opens at `at`: at `loc`, or at the alias that it defines.
std::optional<std::size_t> location_start(const std::string& text, std::size_t at) {
  if (at < 4 || text.compare(at - 4, 5, " loc(") != 0) return std::nullopt;
  if (at < 5 || text[at - 5] != '=') return at - 3;
  const std::size_t line = text.rfind('\n', at) + 1;
  return text[line] == '#' ? std::optional(line) : std::nullopt;
}

// An op that states its own location hides its place in the file, so those statements are blanked.
std::string without_locations(std::string text, const SourceFile& file) {
  int depth = 0;
  int outside = 0;  // the depth around the location being skipped
  std::optional<std::size_t> location;
  for (std::size_t at = 0; at < text.size(); at = skip_token(text, at)) {
    if (text[at] == '(' && !location) {
      location = location_start(text, at);
      outside = depth;
    }
    if (std::string_view("([{").find(text[at]) != std::string_view::npos && ++depth > kDeepestNesting) {
      throw InputError(file.place_of(at), fmt::format("brackets nest more than {} deep", kDeepestNesting));
    }
    if (std::string_view(")]}").find(text[at]) != std::string_view::npos && --depth == outside && location) {
      blank(text, *std::exchange(location, std::nullopt), at + 1);
    }
  }
  return text;
}

// Each keeps its line numbers.
std::vector<std::string> split_modules(const SourceFile& file) {
  std::vector<std::string> parts(1);
  for (int line = 1; line <= file.line_count(); ++line) {
    if (file.line(line).starts_with("// -----")) parts.emplace_back(line - 1, '\n');
    (parts.back() += file.line(line)) += '\n';
  }
  return parts;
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
    if (is_function(op) && !op.regions.front().ops.empty()) functions.push_back(&op);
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

bool is_function(const Op& op) { return op.name == "func.func" || op.name == "gpu.func"; }

const std::string& symbol_name(const Op& op) { return op.attribute("sym_name").text; }

ParsedFile parse_file(const SourceFile& file, std::string_view entry) {
  if (file.text().starts_with("ML\xefR"))
    throw InputError({file.name()}, "this is MLIR bytecode; print it as text with mlir-opt");
  if (entry.starts_with('@')) entry.remove_prefix(1);
  ParsedFile chosen;
  std::vector<std::string> functions;
  std::optional<Diagnostic> error;
  for (const std::string& text : split_modules(file)) {
    auto module = std::make_unique<Module>();
    const std::string plain = without_locations(text, file);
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
