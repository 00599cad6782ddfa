#include "tools/cli/terminal.h"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fmt/core.h>
#include <unistd.h>

#include "sim/files.h"
#include "sim/report/report_text.h"

namespace tmasim::cli {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::string_view kEraseLine = "\r\033[K";

volatile std::sig_atomic_t progress_shown = 0;

// Safe in a signal handler.
void say(std::string_view text) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

void erase_progress() {
  if (progress_shown != 0) say(kEraseLine);
  progress_shown = 0;
}

void stop(int signal) {
  constexpr int kStatusOfSignals = 128;
  OutputFile::remove_unfinished();
  erase_progress();
  say("tmasim: interrupted\n");
  _exit(kStatusOfSignals + signal);
}

}  // namespace

bool wants_colour() { return isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr; }

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGINT, stop);
  std::signal(SIGTERM, stop);
  // A program under nohup must go on.
  if (std::signal(SIGHUP, stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

ProgressLine::ProgressLine(RunRequest& request) {
  if (isatty(STDERR_FILENO) == 0) return;
  request.limits.on_progress = [next_update = steady_clock::now() + 1s](const Progress& progress) mutable {
    if (steady_clock::now() < next_update) return;
    next_update = steady_clock::now() + 200ms;
    progress_shown = 1;
    say(fmt::format("{}cycle {}, {} of {} CTAs started", kEraseLine,
                    format_count(static_cast<std::int64_t>(progress.cycles)), format_count(progress.ctas_started),
                    format_count(progress.ctas)));
  };
}

ProgressLine::~ProgressLine() { erase_progress(); }

RunResult run_with_progress(RunRequest request) {
  const ProgressLine progress(request);
  return run(request);
}

}  // namespace tmasim::cli
