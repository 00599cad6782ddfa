// The input is a trace. It runs on a machine that it names, as the examples do in a comment.
#include "tests/fuzz/fuzzing.h"

using namespace tmasim;

void fuzz(const std::string& text, FileSnapshot::Files& /*files*/) {
  RunRequest request{{"fuzzed.trace", text}};
  for (const std::string& machine : builtin_machines()) {
    if (text.find("--config " + machine) != std::string::npos) request.config.name = machine;
  }
  test::load_and_run(request);
}
