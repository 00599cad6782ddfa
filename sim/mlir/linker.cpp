#include "sim/mlir/linker.h"

#include <fmt/core.h>
#include <set>

#include "sim/flow_order.h"
#include "sim/mlir/op_table.h"

namespace tmasim::mlir {
namespace {

// The first `%name` of the text.
std::string first_name(std::string_view text) {
  const std::size_t start = text.find('%');
  if (start == std::string_view::npos) return {};
  return std::string(text.substr(start + 1, text.find_first_of(" \t=:,", start) - start - 1));
}

void rank_blocks(Region& region) {
  if (region.blocks.empty()) return;
  FlowGraph graph(region.blocks.size());
  for (std::size_t index = 0; index + 1 < graph.size(); ++index)
    graph[index] = region.ops_of(region.blocks[index]).back().successors;
  for (std::uint32_t rank = 0; const std::uint32_t index : flow_order(graph)) region.blocks[index].rank = rank++;
  for (std::size_t index = 0; index < graph.size(); ++index) {
    if (graph[index].size() != 1) continue;
    Block& target = region.blocks[graph[index].front()];
    target.tests_loop = target.tests_loop || target.rank <= region.blocks[index].rank;
  }
}

class Linker {
 public:
  Linker(ParsedFile& file, SourceMap& sources) : file_(file), sources_(sources) { index(file.module->top, ""); }

  void link_all() {
    reach(*file_.entry);
    while (!pending_.empty()) {
      Op& function = *pending_.back();
      pending_.pop_back();
      link_regions(function, scopes_.at(&function), 0);
    }
  }

 private:
  void index(Op& table, const std::string& scope) {
    for (Op& op : table.regions.front().ops) {
      scopes_[&op] = scope;
      if (!symbol_name(op).empty()) symbols_[scope + symbol_name(op)] = &op;
      if (op.name == "builtin.module" || op.name == "gpu.module") index(op, scope + symbol_name(op) + "::");
    }
  }

  void reach(Op& symbol) {
    if (!reached_.insert(&symbol).second) return;
    add_site(symbol, 0);
    if (symbol.is_function()) pending_.push_back(&symbol);
  }

  void add_site(Op& op, std::uint32_t loops) {
    Site site{.line = op.location.line, .column = op.location.column, .loops = loops};
    if (const auto stated = file_.stated.find(&op); stated != file_.stated.end()) {
      const auto [entry, fresh] = user_files_.try_emplace(stated->second.file, sources_.files.size());
      if (fresh) sources_.files.emplace_back(stated->second.file, "");
      site.user_file = entry->second;
      site.user_line = stated->second.line;
    }
    op.site = sources_.add(site);
  }

  [[noreturn]] void refuse(const Op& op, const std::string& cause) const {
    throw InputError(sources_.place_of(op.site), cause);
  }

  void resolve(Op& op, const std::string& scope) {
    const std::string_view key = op.name == "func.call"           ? "callee"
                                 : op.name == "gpu.launch_func"   ? "kernel"
                                 : op.name == "memref.get_global" ? "name"
                                                                  : "";
    if (key.empty()) return;
    const std::string& name = op.attribute(key).text;
    const auto found = symbols_.find(scope + name);
    if (found == symbols_.end()) refuse(op, fmt::format("@{} is not defined as MLIR in this module", name));
    const bool prints = name.starts_with("print") && op.results.empty();
    if (found->second->is_function() && found->second->regions.front().ops.empty() && !prints) {
      refuse(op, fmt::format("@{} is only declared, so it cannot be run", name));
    }
    op.symbol = found->second;
    reach(*found->second);
  }

  void check_types(const Op& op) const {
    for (const ValueRef result : op.results) {
      const Type& type = *result.type;
      const bool shaped = type.kind == Type::Kind::kVector || type.kind == Type::Kind::kMemRef;
      if (type.is("tensor<") || (type.is("vector<") && !shaped) ||
          (shaped && type.element.kind == Scalar::Kind::kOpaque) ||
          (type.kind == Type::Kind::kMemRef && !type.strided) ||
          (type.kind == Type::Kind::kOther && !type.is("!") && type.shape.empty())) {
        refuse(op, fmt::format("'{}' gives {}, a type that is not modelled", op.name, type.text));
      }
      if (type.kind == Type::Kind::kVector && type.elements > kMostElements) {
        refuse(op, fmt::format("{} has more than {} elements", type.text, kMostElements));
      }
    }
  }

  std::uint32_t loops_inside(const Op& op, std::uint32_t loops) {
    if (op.name != "scf.for") return loops;
    const std::string_view line = sources_.line_of(op.site);
    const std::string counter = first_name(line.substr(std::min<std::size_t>(op.location.column, line.size())));
    std::vector<std::string> names = sources_.loop_names[loops];
    names.insert(names.begin(), "%" + counter);
    names.resize(std::min(names.size(), LoopValues{}.size()));
    sources_.loop_names.push_back(std::move(names));
    return static_cast<std::uint32_t>(sources_.loop_names.size() - 1);
  }

  void link_regions(Op& parent, const std::string& scope, std::uint32_t loops) {
    for (Region& region : parent.regions) {
      rank_blocks(region);
      for (Op& op : region.ops) {
        add_site(op, loops);
        op.semantics = OpTable::find(op.name);
        if (op.semantics == nullptr)
          refuse(op, fmt::format("the op '{}' is not modelled; docs/mlir.md lists those that are", op.name));
        check_types(op);
        resolve(op, scope);
        link_regions(op, scope, op.name == "gpu.launch" ? 0 : loops_inside(op, loops));
      }
    }
  }

  ParsedFile& file_;
  SourceMap& sources_;
  std::map<std::string, Op*> symbols_;  // by their modules' names and their own
  std::map<const Op*, std::string> scopes_;
  std::map<std::string, std::uint32_t> user_files_;
  std::set<const Op*> reached_;
  std::vector<Op*> pending_;
};

}  // namespace

void link(ParsedFile& file, SourceMap& sources) { Linker(file, sources).link_all(); }

std::vector<const Op*> reachable_ops(const Region& region, std::size_t first) {
  std::vector<const Op*> ops;
  const auto add = [&](const Op& op) { ops.push_back(&op); };
  for (const Op& op : std::span(region.ops).subspan(first)) {
    add(op);
    walk(op, add);
  }
  std::set<const Op*> called;
  for (std::size_t next = 0; next < ops.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows
    if (const Op* symbol = ops[next]->symbol; symbol != nullptr && called.insert(symbol).second) walk(*symbol, add);
  }
  return ops;
}

std::string result_name(const Op& op, const SourceMap& sources) {
  const std::string_view before = sources.line_of(op.site).substr(0, op.location.column);
  return first_name(before.substr(before.find_last_of("{}") + 1));
}

}  // namespace tmasim::mlir
