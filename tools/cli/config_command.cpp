#include "sim/config/config.h"
#include "sim/files.h"
#include "tools/cli/command.h"

namespace tmasim::cli {
namespace {

class ConfigCommand final : public Command {
 public:
  std::vector<Option> options() override {
    return {{"config", &source_.name, "NAME|FILE",
             "a built-in machine or a YAML file; without one, the built-in machines are listed"},
            {"--set", &source_.overrides, "KEY=VALUE", "override a value"}};
  }

  int run() override {
    std::string text;
    if (source_.name.empty()) {
      if (!source_.overrides.empty()) throw InputError("--set needs a config to change, such as h100");
      for (const std::string& machine : builtin_machines()) text += machine + '\n';
    } else {
      text = format_config(load_config(source_));
    }
    write_file("-", text);
    return kClean;
  }

 private:
  ConfigSource source_{""};
};

const Registration<ConfigCommand> kRegistration{
    "config", "Print a machine's resolved config, with units and meanings",
    "  tmasim config h100\n  tmasim config my-gpu.yaml --set l2.size=40MiB"};

}  // namespace
}  // namespace tmasim::cli
