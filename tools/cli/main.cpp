#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>
#include <sstream>

#include "sim/files.h"
#include "sim/number_text.h"
#include "tools/cli/command.h"
#include "tools/cli/heap.h"
#include "tools/cli/terminal.h"

namespace tmasim::cli {

std::vector<CommandEntry>& commands() {
  static std::vector<CommandEntry> all;
  return all;
}

namespace {

struct OptionAdder {
  CLI::App& app;
  const Option& option;

  CLI::Option* operator()(bool* flag) const { return app.add_flag(option.name, *flag, option.help); }
  CLI::Option* operator()(std::vector<std::string>* list) const {
    return app.add_option(option.name, *list, option.help)->allow_extra_args(!option.name.starts_with('-'));
  }
  CLI::Option* operator()(Settings* settings) const {
    const auto add = [settings,
                      usage = option.name + " takes " + option.value_name](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) {
        const auto equals = text.find('=');
        if (equals == 0 || equals == std::string::npos)
          throw InputError(std::string(usage).append(", but got '").append(text) + "'");
        settings->emplace_back(text.substr(0, equals), text.substr(equals + 1));
      }
    };
    return app.add_option_function<std::vector<std::string>>(option.name, add, option.help)->allow_extra_args(false);
  }
  CLI::Option* operator()(std::int64_t* number) const {
    const auto read = [number, name = option.name](const std::string& text) {
      const auto value = parse_integer(text);
      if (!value) throw InputError(name + " takes a whole number that fits 64 bits, but got '" + text + "'");
      *number = *value;
    };
    return app.add_option_function<std::string>(option.name, read, option.help);
  }
  CLI::Option* operator()(std::string* text) const { return app.add_option(option.name, *text, option.help); }
};

// CLI11 says that a word was not expected, but not what would have been.
std::string suggestion(const CLI::App& app) {
  const CLI::App& chosen = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  const auto extras = chosen.remaining();
  if (extras.empty()) return {};
  std::vector<std::string> names;
  for (const CLI::App* command : chosen.get_subcommands({})) names.push_back(command->get_name());
  for (const CLI::Option* option : chosen.get_options()) {
    if (extras.front().starts_with('-') && !option->get_lnames().empty())
      names.push_back("--" + option->get_lnames().front());
  }
  const std::vector<std::string_view> known(names.begin(), names.end());
  return "unexpected '" + extras.front() + "'" + (known.empty() ? "" : "; " + suggest_name(known, extras.front()));
}

int dispatch(int argc, char** argv) {
  CLI::App app("A cycle-approximate simulator and checker of tensor memory accelerators.", "tmasim");
  app.set_version_flag("--version", "tmasim " TMASIM_VERSION);
  app.require_subcommand(1);
  app.footer(
      "Start with:\n  tmasim run traces/gemm.trace\n  tmasim run --help\n\nExit status: 0 no error was found; 1 the "
      "simulated program has an error; 2 unusable input.");
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> all;
  for (const CommandEntry& entry : commands()) {
    auto& [parser, command] = all.emplace_back(app.add_subcommand(entry.name, entry.summary), entry.make());
    parser->footer("Examples:\n" + entry.examples);
    for (const Option& option : command->options()) {
      std::visit(OptionAdder{*parser, option}, option.target)->type_name(option.value_name)->required(option.required);
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& success) {
    std::ostringstream text;
    app.exit(success, text);
    write_file("-", text.str());
    return kClean;
  } catch (const CLI::ParseError& error) {
    const std::string better = suggestion(app);
    throw InputError((better.empty() ? error.what() : better) + "\nRun with --help for more.");
  }
  return std::ranges::find_if(all, [](const auto& entry) { return entry.first->parsed(); })->second->run();
}

}  // namespace
}  // namespace tmasim::cli

int main(int argc, char** argv) {
  using namespace tmasim::cli;
  prefer_huge_pages();
  handle_signals();
  try {
    return dispatch(argc, argv);
  } catch (const tmasim::InputError& error) {
    std::cerr << (error.place.file.empty() ? "tmasim" : to_string(error.place)) << ": error: " << error.cause << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "tmasim: error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "tmasim: error: " << error.what() << '\n';
  }
  return kUnusable;
}
