// A subcommand of `tmasim`. Each lives in a file of its own, which registers it:
//   const Registration<RunCommand> kRegistration{"run", "what it does", "examples"};
// Only main.cpp sees the option parser, which is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "sim/program.h"

namespace tmasim::cli {

enum ExitStatus : std::uint8_t { kClean = 0, kProgramError = 1, kUnusable = 2 };

struct Option {
  // A bool is a flag. A list is a repeatable option, or the remaining positional arguments. Settings take KEY=VALUE.
  using Target = std::variant<bool*, std::int64_t*, std::string*, std::vector<std::string>*, Settings*>;
  std::string name;  // "--json", or a positional's name
  Target target;
  std::string value_name;
  std::string help;
  bool required = false;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual std::vector<Option> options() = 0;
  // May throw InputError.
  virtual int run() = 0;
};

struct CommandEntry {
  std::string name;
  std::string summary;
  std::string examples;
  std::function<std::unique_ptr<Command>()> make;
};

std::vector<CommandEntry>& commands();

template <class Kind>
struct Registration {
  Registration(std::string name, std::string summary, std::string examples) {
    commands().push_back(
        {std::move(name), std::move(summary), std::move(examples), [] { return std::make_unique<Kind>(); }});
  }
};

}  // namespace tmasim::cli
