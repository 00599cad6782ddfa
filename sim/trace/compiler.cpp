#include "sim/trace/compiler.h"

#include <fmt/core.h>

#include "sim/fill_text.h"
#include "sim/input_source.h"
#include "sim/trace/block_compiler.h"
#include "sim/trace/map_declaration.h"

namespace tmasim {
namespace trace {
namespace {

constexpr std::int64_t kMostWarps = 1024;
constexpr std::int64_t kMostBarriers = 32768;
constexpr std::size_t kMostBuffers = 4096;
constexpr Bytes kLargestLocalBuffer = 16 * kMiB;

// The statements outside warp blocks.
class TraceCompiler {
 public:
  TraceCompiler(Program& program, TraceKernel& kernel, const LoadRequest& request)
      : unit_(program, kernel), kernel_(kernel), scope_(unit_.scope), request_(request) {
    scope_.declare_builtin("ctas", {.node = kernel.nodes.constant(1)});
    scope_.enter();
  }

  void add(const Statement& statement) {
    using Handler = void (TraceCompiler::*)(const Statement&);
    static constexpr auto kHeads = std::to_array<std::string_view>(
        {"param", "let", "grid", "global", "shared", "registers", "mbarrier", "tensormap", "expect", "warp"});
    static constexpr std::array<Handler, kHeads.size()> kHandlers{
        &TraceCompiler::add_constant, &TraceCompiler::add_constant, &TraceCompiler::add_grid,
        &TraceCompiler::add_buffer,   &TraceCompiler::add_buffer,   &TraceCompiler::add_buffer,
        &TraceCompiler::add_barriers, &TraceCompiler::add_map,      &TraceCompiler::add_expectation,
        &TraceCompiler::add_warps};
    const std::string_view head = statement.head;
    const auto known = std::ranges::find(kHeads, head);
    if (block_) {
      if (known != kHeads.end() && head != "let")
        scope_.fail(head, fmt::format("'{}' belongs outside warp blocks; is a '}}' missing above?", head));
      if (!block_->add(statement)) block_.reset();
      return;
    }
    if (head == "}") scope_.fail(head, "this '}' closes no block");
    if (known == kHeads.end()) {
      const bool misplaced =
          head.empty() || is_instruction(head) || head == "for" || head == "if" || head == "var" || head == "region";
      scope_.fail(statement.text, misplaced
                                      ? "this statement belongs inside a block such as `warp main { }`"
                                      : fmt::format("unknown declaration '{}'; {}", head, suggest_name(kHeads, head)));
    }
    unit_.require_block(statement, head == "warp");
    (this->*kHandlers[known - kHeads.begin()])(statement);
  }

  void finish() {
    if (block_) scope_.fail(block_->open_header(), "this block is never closed");
    for (const auto& [name, value] : request_.input.params) {
      if (std::ranges::find(params_, name) == params_.end()) {
        throw InputError({request_.input.path}, fmt::format("cannot set '{}': the trace has no such param; {}", name,
                                                            suggest_name(params_, name)));
      }
    }
    for (std::size_t index = 0; index < kernel_.buffers.size(); ++index) {
      if (request_.observed.contains(kernel_.buffers[index].name)) unit_.flow.observe_buffer(index);
    }
    unit_.flow.apply(kernel_, request_.track_everything);
    kernel_.shared_bytes += barrier_bytes_;
  }

 private:
  Value constant_value(const Expression& expression, const SourceFile& file) {
    Value value = scope_.evaluate(expression, file);
    scope_.require_constant(value, expression, file);
    return value;
  }

  // Reads a value from the command line as if it stood in the trace.
  Value overridden(std::string_view name, const std::string& text) {
    const SourceFile file(fmt::format("--set {}", name), fmt::format("{}={}", name, text));
    std::vector<Value> values;
    parse(file, [&](const Statement& statement) {
      if (!values.empty() || statement.opens_block) fail_at(file, statement.text, "expected a single value");
      values.push_back(constant_value(statement.operands.front().value, file));
    });
    return values.front();
  }

  void add_constant(const Statement& statement) {
    const auto& [name, expression] = unit_.definition(statement);
    const Settings& settings = request_.input.params;
    const auto setting = std::find_if(settings.rbegin(), settings.rend(),
                                      [&name = name](const auto& pair) { return pair.first == name; });
    const bool is_param = statement.head == "param";
    if (is_param) params_.push_back(name);
    scope_.declare(name, is_param && setting != settings.rend()
                             ? overridden(name, setting->second)
                             : constant_value(expression, unit_.program.sources->files.front()));
  }

  void add_grid(const Statement& statement) {
    Operands operands(statement, "ctas= [cluster=]", scope_);
    if (has_grid_) operands.fail("the grid is already declared");
    if (scope_.was_used("ctas")) operands.fail("the grid must be declared before 'ctas' is used");
    has_grid_ = true;
    kernel_.ctas = operands.constant("ctas", 1, kMostCtas);
    kernel_.cluster_size = operands.constant("cluster", 1, kMostCtas, 1);
    kernel_.launch_site = unit_.add_site(statement);
    scope_.declare_builtin("ctas", {.node = kernel_.nodes.constant(kernel_.ctas)});
  }

  Fill read_fill(Operands& operands, Bytes size) {
    const Expression* fill = operands.find("fill");
    if (fill == nullptr) return {};
    const SourceFile& file = unit_.program.sources->files.front();
    const Place place = file.place_of(fill->text.data() - file.text().data());
    std::string text(fill->text);
    if (fill->kind == Expression::Kind::kCall && fill->parts.size() == 1) {
      const Expression& argument = fill->parts.front();
      if (text == "file" && argument.kind == Expression::Kind::kText)
        return fill_from_file(std::string(argument.text), size, place, unit_.program);
      if (text == "file") scope_.fail(argument.text, "put the file's name in double quotes");
      text += fmt::format("({})", scope_.constant(argument));
    } else if (const Value* named = scope_.find(text); named != nullptr && named->kind == Value::Kind::kWord) {
      text = named->word;
    }
    return parse_fill(text, size, place, unit_.program);
  }

  const Buffer& declare_buffer(const Statement& statement, Buffer buffer) {
    if (kernel_.buffers.size() == kMostBuffers)
      scope_.fail(statement.text, fmt::format("a trace may have at most {} buffers and maps", kMostBuffers));
    const std::string_view name = unit_.name_in(*statement.argument);
    buffer.name = name;
    buffer.site = unit_.add_site(statement);
    const std::size_t index = kernel_.add_buffer(std::move(buffer));
    const Buffer& added = kernel_.buffers[index];
    require_addressable(added, *unit_.program.sources);
    scope_.declare(name, {.node = kernel_.nodes.constant(added.address, buffer_bit(index))});
    return added;
  }

  void add_buffer(const Statement& statement) {
    const bool global = statement.head == "global";
    const Space local = statement.head == "shared" ? Space::kShared : Space::kRegisters;
    Operands operands(statement, global ? "NAME size= [fill=] [l2=]" : "NAME size= [fill=]", scope_);
    const Bytes size = operands.constant("size", 1, global ? kMostGlobalBytes : kLargestLocalBuffer);
    const bool warm = operands.find("l2") != nullptr && scope_.choose(operands.at("l2"), kL2States, "l2 state") == 1;
    const Buffer& buffer = declare_buffer(statement, {.name = {},
                                                      .space = global ? Space::kGlobal : local,
                                                      .size = size,
                                                      .fill = read_fill(operands, size),
                                                      .warm = warm});
    if (buffer.space == Space::kShared && !has_grid_) kernel_.launch_site = buffer.site;
  }

  void add_barriers(const Statement& statement) {
    Operands operands(statement, "NAME [count=]", scope_);
    const Expression& argument = operands.argument();
    DeclaredBarriers group{.name = {},
                           .offset = kDeclaredBarrierBase + barrier_bytes_,
                           .indexed = argument.kind == Expression::Kind::kIndex,
                           .site = unit_.add_site(statement)};
    const std::string_view name = unit_.name_in(group.indexed ? argument.parts[0] : argument);
    group.name = name;
    if (group.indexed) group.length = scope_.constant(argument.parts[1]);
    if (const std::int64_t room = kMostBarriers - barrier_bytes_ / kBarrierBytes;
        group.length < 1 || group.length > room) {
      operands.fail(fmt::format("the array has {} mbarriers, but must have from 1 to {}", group.length, room));
    }
    if (const Expression* count = operands.find("count")) group.count = scope_.constant(*count);
    barrier_bytes_ += group.length * kBarrierBytes;
    Value value{.node = kernel_.nodes.constant(group.offset)};
    if (group.indexed) value = {Value::Kind::kBarriers, value.node, {kernel_.nodes.constant(group.length)}};
    scope_.declare(name, std::move(value));
    kernel_.barriers.push_back(std::move(group));
  }

  void add_map(const Statement& statement) {
    Operands operands(statement, kMapForm, scope_);
    const TensorMap map = read_tensor_map(operands);
    const Buffer& image = declare_buffer(statement, {.name = {}, .size = kTensorMapBytes, .fill = {.stated = true}});
    kernel_.maps.push_back({image.address, map, image.site});
  }

  void add_expectation(const Statement& statement) {
    Operands operands(statement, "BUFFER crc32=", scope_);
    const std::string_view name = unit_.name_in(operands.argument());
    scope_.number(operands.argument());
    const auto buffer = std::ranges::find(kernel_.buffers, name, &Buffer::name);
    if (buffer == kernel_.buffers.end()) scope_.fail(name, fmt::format("'{}' is not a buffer", name));
    const std::size_t index = buffer - kernel_.buffers.begin();
    unit_.flow.observe_buffer(index);
    unit_.program.expectations.push_back(
        {index, static_cast<std::uint32_t>(operands.constant("crc32", 0, UINT32_MAX)), unit_.add_site(statement)});
  }

  void add_warps(const Statement& statement) {
    constexpr int kWarpgroup = 4;
    Operands operands(statement, "NAME [count=]", scope_);
    const std::string_view name = unit_.name_in(operands.argument());
    const auto first_warp = static_cast<std::int32_t>(kernel_.warps.size());
    const auto count = static_cast<int>(operands.constant("count", 1, kMostWarps - first_warp, 1));
    const int first_group = kernel_.warps.empty() ? 0 : kernel_.warps.back().warpgroup + 1;
    for (int warp = 0; warp < count; ++warp) {
      kernel_.warps.push_back({count == 1 ? std::string(name) : fmt::format("{}[{}]", name, warp),
                               first_group + warp / kWarpgroup, warp % kWarpgroup});
    }
    if (kernel_.shared_bytes == 0 && !has_grid_) kernel_.launch_site = unit_.add_site(statement);
    block_.emplace(unit_, statement, kernel_.blocks.emplace_back(WarpBlock{first_warp}));
  }

  Compilation unit_;
  TraceKernel& kernel_;
  Scope& scope_;
  const LoadRequest& request_;
  std::optional<BlockCompiler> block_;
  std::vector<std::string_view> params_;
  Bytes barrier_bytes_ = 0;
  bool has_grid_ = false;
};

}  // namespace
}  // namespace trace

Program load_trace(const LoadRequest& request) {
  Program program;
  const SourceFile& file = add_input_source(request.input, program);
  auto kernel = std::make_unique<trace::TraceKernel>(*program.sources);
  kernel->launch_site = program.sources->add({.line = 1});
  trace::TraceCompiler compiler(program, *kernel, request);
  if (file.text().empty()) throw InputError({file.name()}, "the file is empty");
  trace::parse(file, [&](const trace::Statement& statement) { compiler.add(statement); });
  compiler.finish();
  program.kernel = std::move(kernel);
  return program;
}

}  // namespace tmasim
