#include "sim/replay/warp_writer.h"

#include <fmt/format.h>

namespace tmasim::replay {
namespace {

using trace::NodeId;
using trace::Statement;
using trace::Value;

constexpr std::int64_t kWarpgroup = 4;

const Instruction* find_instruction(std::string_view name) {
  for (const auto family : {copy_instructions(), sync_instructions(), lane_instructions()}) {
    if (const auto found = std::ranges::find(family, name, &Instruction::name); found != family.end()) return &*found;
  }
  return nullptr;
}

// The trace has been compiled already, so its statements are known to be well formed.
class WarpWriter {
 public:
  WarpWriter(Translation& unit, const Settings& params)
      : unit_(unit), scope_(unit.scope), expressions_(unit.expressions), nodes_(expressions_.nodes), params_(params) {
    scope_.declare_builtin("ctas", {.node = nodes_.constant(unit.kernel.ctas)});
    scope_.enter();
  }

  void add(const Statement& statement) {
    const std::string_view head = statement.head;
    Operands operands(unit_, statement);
    if (open_.empty()) return add_declaration(statement);
    if (head == "}") return close();
    if (head == "let" || head == "var") return add_definition(statement);
    if (head == "for") return open_for(statement);
    if (head == "region") return open_region(statement.argument->text);
    if (head == "else") return open("else {");
    if (statement.opens_block)
      return open(fmt::format("{}if ({}) {{", head == "if" ? "" : "else ", operands.code("").text));
    if (head.empty()) {
      const Code variable = expressions_.code(scope_.find(statement.operands.front().key)->node);
      return write(fmt::format("{} = {};", variable.text, operands.code(statement.operands.front().key).as("s64")));
    }
    const Instruction* instruction = find_instruction(head);
    if (instruction == nullptr) operands.refuse(head);
    for (Open& outer : open_) (head.starts_with("ld") ? outer.loads : outer.does_more) = true;
    const SourceFile& file = unit_.program.sources->files.front();
    write(fmt::format("{}  // line {}", instruction->write(operands),
                      file.place_of(statement.text.data() - file.text().data()).line));
  }

  // wgmma needs its four warps to start at a multiple of four, so those blocks come first.
  std::string finish() && {
    std::ranges::stable_partition(blocks_, &Block::multiplies);
    std::string text;
    std::int64_t first = 0;
    for (const Block& block : blocks_) {
      text += fmt::format("  if (warp_id >= {0} && warp_id < {1}) {{\n    const u32 warp = warp_id - {0};\n{2}\n",
                          first, first + block.warps, fmt::join(block.lines, "\n"));
      first += block.warps;
    }
    return text;
  }

 private:
  struct Block {
    std::int64_t warps = 1;
    bool multiplies = false;
    std::vector<std::string> lines{};
  };
  struct Open {
    std::string closing;
    std::optional<std::size_t> pragma{};  // a loop's line
    bool loads = false;
    bool does_more = false;
  };

  std::vector<std::string>& lines() { return blocks_.back().lines; }
  void write(std::string_view line) { lines().push_back(fmt::format("{:{}}{}", "", 2 + 2 * open_.size(), line)); }

  void open(std::string_view header, std::string closing = "}") {
    write(header);
    open_.push_back({std::move(closing)});
    scope_.enter();
  }

  void close() {
    if (open_.size() == 1) finish_block();
    const Open closed = std::move(open_.back());
    open_.pop_back();
    scope_.leave();
    // A trace's loads overlap until something else follows them. In a rolled loop each would wait for the last.
    if (closed.pragma && closed.loads && !closed.does_more) lines()[*closed.pragma] = "#pragma unroll 8";
    write(closed.closing);
  }

  Value value_of_constant(const Statement& statement) {
    const auto& [name, expression] = statement.operands.front();
    Value value;
    bool set = false;
    for (const auto& [key, text] : params_) {
      if (statement.head != "param" || key != name) continue;
      const SourceFile file(key, fmt::format("{}={}", key, text));
      trace::parse(file, [&](const Statement& line) { value = scope_.evaluate(line.operands.front().value, file); });
      set = true;
    }
    return set ? value : scope_.evaluate(expression);
  }

  void add_declaration(const Statement& statement) {
    const std::string_view head = statement.head;
    const Kernel& kernel = unit_.kernel;
    if (head == "param" || head == "let") {
      scope_.declare(statement.operands.front().key, value_of_constant(statement));
    } else if (head == "warp") {
      open_block(Operands(unit_, statement));
    } else if (head == "mbarrier") {
      const DeclaredBarriers& group = kernel.barriers[barriers_++];
      scope_.declare(group.name, {group.indexed ? Value::Kind::kBarriers : Value::Kind::kNumber,
                                  nodes_.constant(group.offset),
                                  {nodes_.constant(group.length)}});
    } else if (head == "global" || head == "shared" || head == "tensormap") {
      const Buffer& buffer = kernel.buffers[buffers_];
      scope_.declare(buffer.name, {.node = nodes_.constant(buffer.address, trace::buffer_bit(buffers_++))});
    } else if (head != "grid" && head != "expect") {
      Operands(unit_, statement).refuse(head);
    }
  }

  void open_block(const Operands& operands) {
    const std::int64_t warps = operands.has("count") ? scope_.constant(*operands.find("count")) : 1;
    blocks_.push_back({warps});
    header_ = operands.find("")->text;
    open("  const bool leader = elect();");
    const auto builtin = [&](const std::string& name, std::int64_t count) {
      scope_.declare_builtin(name, {.node = expressions_.add_variable({name, {0, count - 1}})});
    };
    builtin("cta", unit_.kernel.ctas);
    builtin("cluster_rank", unit_.kernel.cluster_size);
    builtin("warp", warps);
    scope_.declare_builtin("lane", {.node = nodes_.leaf({.op = trace::Operator::kLane, .per_lane = true})});
  }

  void finish_block() {
    if (unit_.accumulators.empty()) return;
    if (blocks_.back().warps % kWarpgroup != 0)
      scope_.fail(header_, "to be exported, a block with wgmma must have a multiple of four warps");
    blocks_.back().multiplies = true;
    write(R"(asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");)");
    lines().front() += " const uint4 fragment = unknown_fragment();";
    for (const auto& [name, count] : std::exchange(unit_.accumulators, {})) {
      lines().front() += fmt::format(" {0} {1}[{2}]; clear({1});", name.substr(0, name.find('_')), name, count);
      write(fmt::format("sink ^= consume({});", name));
    }
  }

  // Assignments are not followed, so a `var` may have any value.
  NodeId hold(std::string_view name, NodeId node, bool assignable = false) {
    if (nodes_.is_constant(node) && !assignable) return node;
    const Code value = expressions_.code(node);
    const Code variable{expressions_.unique_name(name), assignable ? Range{} : value.range};
    write(fmt::format("{}{} {} = {};", assignable ? "" : "const ", variable.range.type(), variable.text, value.text));
    return expressions_.add_variable(variable, node);
  }

  void add_definition(const Statement& statement) {
    const auto& [name, expression] = statement.operands.front();
    Value value = scope_.evaluate(expression);
    value.node = hold(name, value.node, statement.head == "var");
    for (NodeId& item : value.items) item = hold(name, item);
    scope_.declare(name, std::move(value));
  }

  void open_for(const Statement& statement) {
    const Operands operands(unit_, statement);
    const NodeId first = operands.node("from");
    const Code from = expressions_.code(first);
    const Code to = expressions_.code(hold("to", operands.node("to")));
    const Code step =
        expressions_.code(operands.has("step") ? hold("step", operands.node("step")) : nodes_.constant(1));
    const bool rises = step.range.least > 0;
    const Range inside = rises ? Range{from.range.least, std::max(from.range.least, (to.range + Range{-1, -1}).most)}
                               : from.range | to.range;
    const Range counted = from.range | to.range | step.range | (inside + step.range);
    const std::string_view type = counted.type();
    const std::string name = expressions_.unique_name(statement.argument->text);
    const std::string test = fmt::format(fmt::runtime(rises ? "{0} < {1}" : "{2} > 0 ? {0} < {1} : {0} > {1}"), name,
                                         to.as(type), step.text);
    const std::size_t pragma = lines().size();
    lines().emplace_back("#pragma unroll 1");
    open(fmt::format("for ({0} {1} = {2}; {3}; {1} += {4}) {{", type, name, from.as(type), test, step.as(type)));
    open_.back().pragma = pragma;
    const Code variable{Code{name, counted}.as(inside.type()), inside};
    scope_.declare(statement.argument->text, {.node = expressions_.add_variable(variable, first)});
  }

  void open_region(std::string_view name) {
    const auto& regions = unit_.program.regions;
    const auto id = std::ranges::find(regions, name) - regions.begin();
    open("{ const u32 entered = now();", fmt::format("took[{}] += now() - entered; }}", id));
  }

  Translation& unit_;
  trace::Scope& scope_;
  Expressions& expressions_;
  trace::NodePool& nodes_;
  const Settings& params_;
  std::vector<Block> blocks_;
  std::vector<Open> open_;
  std::string_view header_;
  std::size_t buffers_ = 0;
  std::size_t barriers_ = 0;
};

// What a statement anywhere in the trace changes about all the others.
void survey(const Statement& statement, Translation& unit) {
  const std::string_view head = statement.head;
  if (head == "tensormap.replace" || head == "tensormap.copy" || head == "tensormap.acquire")
    unit.maps_in_parameters = false;
  if (head == "ld.shared" || head == "st.shared") unit.has_remote_lanes |= Operands(unit, statement).has("cta");
  unit.has_meetings |= head.starts_with("sync.") || head.starts_with("cluster.") || head == "bar.sync";
}

}  // namespace

std::string write_warps(Translation& unit, const Settings& params) {
  const SourceFile& file = unit.program.sources->files.front();
  unit.maps_in_parameters = unit.kernel.maps.size() <= kMostParameterMaps;
  trace::parse(file, [&](const Statement& statement) { survey(statement, unit); });
  WarpWriter writer(unit, params);
  trace::parse(file, [&](const Statement& statement) { writer.add(statement); });
  return std::move(writer).finish();
}

}  // namespace tmasim::replay
