#include "sim/config/config.h"

#include <filesystem>
#include <fmt/core.h>

#include "sim/config/builtin_machines.h"
#include "sim/config/families.h"
#include "sim/files.h"

namespace tmasim {
namespace {

constexpr std::size_t kDeepestExtends = 16;
constexpr std::size_t kLongestKey = 200;

// Each key's latest value, with the order in which it was set.
struct Setting {
  YamlNode value;
  std::size_t order;
};

class Resolver {
 public:
  explicit Resolver(const ConfigSource& source) : source_(source) {}

  Config resolve() && {
    const Place top = add_file(source_.name, {});
    for (const auto& [key, text] : source_.overrides) {
      YamlNode value = YamlNode::parse(text, "--set " + key);
      value.key_place = value.place = {"--set " + key};
      value.key = key;
      add_setting({}, std::move(value));
    }
    if (!settings_.contains("family"))
      throw InputError(top, "the config names no chip to start from; begin it with `extends: h100`");
    config_.chip = make_chip(settings_.at("family").value);
    declare();
    reject_unknown_keys();
    for (const Parameter& parameter : config_.parameters) {
      const auto setting = settings_.find(parameter.key);
      if (setting != settings_.end()) {
        std::visit([&](auto* field) { read(parameter, setting->second.value, *field); }, parameter.field);
      } else if (parameter.key != "caveat") {
        throw InputError(top, fmt::format("the key '{}' ({}) is missing; set it, or extend a built-in machine",
                                          parameter.key, parameter.meaning));
      }
    }
    validate();
    return std::move(config_);
  }

 private:
  YamlNode read_user_file(const std::string& name, const Place& named_at) {
    const std::string path = resolve_path(name, named_at.file);
    if (name.find_first_of("./") == std::string::npos && !file_exists(path)) {
      const auto machines = builtin_machines();
      const std::vector<std::string_view> known(machines.begin(), machines.end());
      if (const auto other_case = find_name(known, name)) return *find_builtin_machine(known[*other_case]);
      throw InputError(named_at, fmt::format("unknown machine '{}'; {}", name, suggest_name(known, name)));
    }
    config_.files_read.push_back(path);
    return YamlNode::parse(read_file(path, kLargestYaml, named_at), path);
  }

  // Returns the place of the file's start.
  Place add_file(const std::string& name, const Place& named_at) {
    const YamlNode* builtin = find_builtin_machine(name);
    YamlNode root = builtin != nullptr ? *builtin : read_user_file(name, named_at);
    const std::filesystem::path path = std::filesystem::path(root.place.file).lexically_normal();
    if (std::ranges::find(chain_, path) != chain_.end())
      throw InputError(named_at, fmt::format("'{}' extends itself", name));
    if (chain_.size() == kDeepestExtends)
      throw InputError(named_at, fmt::format("configs extend each other more than {} deep", kDeepestExtends));
    chain_.push_back(path);
    if (const YamlNode* base = root.find("extends")) add_file(base->text(), base->place);
    file_start_ = next_order_;
    // A file that gives no name of its own must not pass for the chip that it changes.
    if (root.find("name") == nullptr) settings_["name"] = {{.kind = YamlNode::Kind::kScalar, .scalar = path.stem()}, 0};
    for (YamlNode& entry : root.children) {
      if (entry.key != "extends") add_setting({}, std::move(entry));
    }
    file_start_ = SIZE_MAX;
    return {root.place.file, 1, 1};
  }

  void add_setting(const std::string& section, YamlNode value) {
    const std::string key = section + value.key;
    if (key.size() > kLongestKey) throw InputError(value.key_place, fmt::format("unknown key '{:.40}...'", key));
    if (value.kind == YamlNode::Kind::kMap) {
      for (YamlNode& entry : value.children) add_setting(key + '.', std::move(entry));
      return;
    }
    if (const auto earlier = settings_.find(key); earlier != settings_.end() && earlier->second.order >= file_start_) {
      throw InputError(value.key_place, fmt::format("duplicate key '{}'; it is already set on line {}", key,
                                                    earlier->second.value.key_place.line));
    }
    value.key = key;
    settings_[key] = {std::move(value), next_order_++};
  }

  void declare() {
    Chip& chip = *config_.chip;
    const ParameterSection root(config_.parameters);
    root.add("name", &chip.name, "text", "what reports call the machine");
    root.add("family", &chip.family, "text", "which model runs: nvidia, xe or amx");
    root.add("caveat", &chip.caveat, "text", "what every report says about how far to trust it");
    root.add("clock_mhz", &chip.clock_mhz, "MHz", "the SM or core clock, whose cycles everything is counted in",
             {1, kFastestClockMhz});
    root.add("features", &chip.features, "names", "what this chip can do that others of its family cannot");
    chip.declare(root);
  }

  void reject_unknown_keys() const {
    std::vector<std::string_view> known{"extends"};
    for (const Parameter& parameter : config_.parameters) known.push_back(parameter.key);
    for (const auto& [key, setting] : settings_) {
      if (std::find(known.begin() + 1, known.end(), key) != known.end()) continue;
      const bool section =
          std::ranges::any_of(known, [prefix = key + '.'](std::string_view name) { return name.starts_with(prefix); });
      if (section && setting.value.kind == YamlNode::Kind::kNull) continue;
      if (section) setting.value.fail(fmt::format("'{}' is a section of keys, not a value", key));
      throw InputError(setting.value.key_place, fmt::format("unknown key '{}'; {}", key, suggest_name(known, key)));
    }
  }

  template <class Number>
  static void store_in_range(const Parameter& parameter, const YamlNode& node, Number value, Number& field) {
    if (static_cast<double>(value) < parameter.range.least || static_cast<double>(value) > parameter.range.most) {
      node.fail(fmt::format("{} is {}, but must be from {} to {} ({})", parameter.key, value, parameter.range.least,
                            parameter.range.most, parameter.unit));
    }
    field = value;
  }
  static void read(const Parameter& parameter, const YamlNode& node, std::int64_t& field) {
    store_in_range(parameter, node, node.integer(), field);
  }
  static void read(const Parameter& parameter, const YamlNode& node, double& field) {
    store_in_range(parameter, node, node.number(), field);
  }
  static void read(const Parameter& /*parameter*/, const YamlNode& node, std::string& field) { field = node.text(); }
  template <class Item>
  static void read(const Parameter& parameter, const YamlNode& node, std::vector<Item>& field) {
    field.clear();
    for (const YamlNode& item : node.items()) read(parameter, item, field.emplace_back());
  }

  void validate() const {
    try {
      config_.chip->validate();
    } catch (const ImpossibleConfig& error) {
      const std::string& latest =
          *std::ranges::max_element(error.keys, {}, [&](const std::string& key) { return settings_.at(key).order; });
      settings_.at(latest).value.fail(error.what());
    }
  }

  const ConfigSource& source_;
  Config config_;
  std::map<std::string, Setting> settings_;
  std::vector<std::filesystem::path> chain_;  // each extends the next
  std::size_t next_order_ = 1;
  std::size_t file_start_ = SIZE_MAX;  // the order of the first key of the file being read
};

}  // namespace

Config load_config(const ConfigSource& source) { return Resolver(source).resolve(); }

}  // namespace tmasim
