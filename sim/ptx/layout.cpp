#include "sim/ptx/layout.h"

#include <algorithm>
#include <fmt/core.h>

#include "sim/fill_text.h"
#include "sim/ptx/launch_values.h"

namespace tmasim::ptx {
namespace {

constexpr std::size_t kMostBuffers = 10'000;
constexpr Bytes kMostParameterBytes = 32'764;
constexpr Bytes kDynamicSharedAlignment = 16;

const std::vector<YamlNode>& children_of(const YamlNode& launch, std::string_view key, YamlNode::Kind kind) {
  static const std::vector<YamlNode> kNone;
  const YamlNode* node = launch.find(key);
  if (node == nullptr || node->kind == YamlNode::Kind::kNull) return kNone;
  return kind == YamlNode::Kind::kList ? node->items() : node->entries();
}

class Layout {
 public:
  Layout(const Module& module, const Function& function, const UsedNames& used, const YamlNode& launch,
         Program& program, CompiledKernel& kernel)
      : module_(module),
        function_(function),
        launch_(launch),
        program_(program),
        kernel_(kernel),
        variables_(used.variables),
        reserves_shared_(used.reserved_shared_memory),
        arguments_(children_of(launch, "args", YamlNode::Kind::kList)),
        buffers_(children_of(launch, "buffers", YamlNode::Kind::kMap)) {}

  Addresses build() && {
    if (buffers_.size() > kMostBuffers)
      launch_.at("buffers").fail(fmt::format("a launch has at most {} buffers", kMostBuffers));
    if (variables_.size() > kMostBuffers)
      module_.fail(function_.at, fmt::format("a kernel may use at most {} variables outside registers and local memory",
                                             kMostBuffers));
    place_parameters();
    place_variables(StateSpace::kConstant);
    kernel_.constants.seal();
    place_variables(StateSpace::kGlobal);
    for (const YamlNode& node : buffers_) {
      if (!is_variable(node.key)) add_named(node, node.at("size").integer(1, kMostGlobalBytes));
    }
    if (reserves_shared_) place_reserved_shared();
    place_shared();
    write_values();
    return std::move(addresses_);
  }

 private:
  [[nodiscard]] bool is_variable(std::string_view name) const {
    return std::ranges::any_of(
        variables_, [&](const Variable* each) { return each->name == name && each->space != StateSpace::kShared; });
  }

  GlobalAddress add(Buffer buffer) {
    const Buffer& added = kernel_.buffers[kernel_.add_buffer(std::move(buffer))];
    require_addressable(added, *program_.sources);
    return added.address;
  }
  GlobalAddress add(std::string name, Bytes size, SiteId site) {
    return add({.name = std::move(name), .size = std::max<Bytes>(size, 1), .fill = {.stated = true}, .site = site});
  }

  GlobalAddress add_named(const YamlNode& node, Bytes size) {
    node.allow_only({"size", "fill", "l2", "fields"});
    if (node.key == "shared" || node.key == "parameters")
      throw InputError(node.key_place, fmt::format("the name '{}' is the kernel's own", node.key));
    Buffer buffer{.name = node.key, .size = size, .site = add_site(*program_.sources, node)};
    if (const YamlNode* fill = node.find("fill")) buffer.fill = parse_fill(fill->text(), size, fill->place, program_);
    if (const YamlNode* cache = node.find("l2")) buffer.warm = cache->choose(kL2States) == 1;
    return named_[node.key] = add(std::move(buffer));
  }

  // A map that is passed alone gets a buffer of its own, so that messages can name it.
  void place_parameters() {
    const auto& parameters = function_.parameters;
    if (arguments_.size() != parameters.size()) {
      (launch_.find("args") != nullptr ? launch_.at("args") : launch_)
          .fail(fmt::format("the kernel has {} parameters, but 'args' has {}; `tmasim init` lists them",
                            parameters.size(), arguments_.size()));
    }
    Bytes size = 0;
    for (const Variable& parameter : parameters) {
      addresses_[&parameter] = size = round_up(size, parameter.alignment);
      size += parameter.size;
      if (parameter.size == 0 || size > kMostParameterBytes) {
        module_.fail(parameter.at, fmt::format("a kernel's parameters each have a size, and at most {} bytes in all",
                                               kMostParameterBytes));
      }
    }
    const GlobalAddress base = add("parameters", size, kernel_.launch_site);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      Word& address = addresses_[&parameters[index]];
      const YamlNode& argument = arguments_[index];
      address = is_tensor_map(argument)
                    ? add(fmt::format("args[{}]", index), kTensorMapBytes, add_site(*program_.sources, argument))
                    : base + address;
    }
  }

  // A buffer with a variable's name gives it its contents, as cudaMemcpyToSymbol would.
  void place_variables(StateSpace space) {
    for (const Variable* variable : variables_) {
      if (variable->space != space) continue;
      const auto given = std::ranges::find(buffers_, variable->name, &YamlNode::key);
      if (given == buffers_.end()) {
        addresses_[variable] = add(std::string(variable->name), variable->size, kernel_.launch_site);
        continue;
      }
      const Bytes size = std::max<Bytes>(variable->size, 1);
      if (const YamlNode* stated = given->find("size")) static_cast<void>(stated->integer(size, size));
      addresses_[variable] = add_named(*given, size);
    }
  }

  // Every CTA has these bytes anyway, so they do not count towards its share of an SM.
  void place_reserved_shared() {
    add({.name = "reserved shared memory",
         .space = Space::kShared,
         .size = kSharedBase - kReservedSharedStart,
         .fill = {.stated = true},
         .site = kernel_.launch_site});
    kernel_.buffers.back().address = kReservedSharedStart;
    kernel_.shared_bytes = 0;
  }

  // Static variables come first. Every array of unstated length names the dynamic bytes after them.
  void place_shared() {
    std::int64_t end = kSharedBase;
    Bytes alignment = kDynamicSharedAlignment;
    for (const Variable* variable : variables_) {
      if (variable->space != StateSpace::kShared) continue;
      if (variable->size == 0) {
        alignment = std::max(alignment, variable->alignment);
        continue;
      }
      end = round_up(end, variable->alignment);
      addresses_[variable] = end;
      end += variable->size;
    }
    const std::int64_t dynamic = end == kSharedBase ? end : round_up(end, alignment);
    for (const Variable* variable : variables_) addresses_.emplace(variable, dynamic);
    Geometry& geometry = kernel_.geometry;
    geometry.shared_bytes =
        (geometry.dynamic_shared_bytes > 0 ? dynamic + geometry.dynamic_shared_bytes : end) - kSharedBase;
    const YamlNode* stated = launch_.find("shared_bytes");
    const SiteId site = stated != nullptr ? add_site(*program_.sources, *stated) : kernel_.launch_site;
    if (geometry.shared_bytes > 0)
      add({.name = "shared", .space = Space::kShared, .size = geometry.shared_bytes, .site = site});
  }

  [[nodiscard]] Word initial_value(const Operand& value, Type type) const {
    if (value.kind != Operand::Kind::kName) return value.literal_as(type);
    if (const auto function = module_.functions.find(value.name); function != module_.functions.end())
      return address_of(function->second);
    const auto found = std::ranges::find(variables_, value.name, &Variable::name);
    if (found == variables_.end())
      module_.fail(value.at, fmt::format("the address of '{}' is not supported as an initial value", value.name));
    return addresses_.at(*found) + value.value;
  }

  void write_values() {
    ValueWriter writer(program_);
    for (const Variable* variable : variables_) {
      if (variable->initial.empty() || named_.contains(variable->name)) continue;
      const Bytes size = variable->type.bytes();
      if (variable->space == StateSpace::kShared || std::ssize(variable->initial) * size > variable->size) {
        module_.fail(variable->at, fmt::format("'{}' cannot take these initial values", variable->name));
      }
      for (std::size_t index = 0; index < variable->initial.size(); ++index) {
        writer.write_word(addresses_[variable] + index * size, initial_value(variable->initial[index], variable->type),
                          size);
      }
    }
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
      const Variable& parameter = function_.parameters[index];
      writer.write_argument(arguments_[index], parameter, addresses_[&parameter]);
    }
    for (const YamlNode& node : buffers_) {
      const GlobalAddress address = named_[node.key];
      if (const YamlNode* fields = node.find("fields"))
        writer.write_fields(*fields, address, kernel_.find_buffer(Space::kGlobal, address)->size);
    }
  }

  const Module& module_;
  const Function& function_;
  const YamlNode& launch_;
  Program& program_;
  CompiledKernel& kernel_;
  const std::vector<const Variable*>& variables_;
  bool reserves_shared_;
  const std::vector<YamlNode>& arguments_;
  const std::vector<YamlNode>& buffers_;
  std::map<std::string_view, GlobalAddress> named_;  // the launch file's buffers
  Addresses addresses_;
};

}  // namespace

Addresses lay_out(const Module& module, const Function& function, const UsedNames& used, const YamlNode& launch,
                  Program& program, CompiledKernel& kernel) {
  return Layout(module, function, used, launch, program, kernel).build();
}

}  // namespace tmasim::ptx
