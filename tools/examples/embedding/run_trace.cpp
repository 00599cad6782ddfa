// The whole simulator as a library: run_trace FILE [MACHINE]
#include <iostream>

#include "sim/report/report_text.h"
#include "sim/run.h"

int main(int argc, char** argv) {
  try {
    const tmasim::RunResult result =
        tmasim::run({.input = {argc > 1 ? argv[1] : "-"}, .config = {argc > 2 ? argv[2] : "h100"}});
    std::cout << tmasim::render_text(result.report, false);
    return result.report.has(tmasim::Severity::kError) ? 1 : 0;
  } catch (const tmasim::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
