#include "tools/cli/terminal.h"

#include <csignal>
#include <cstdlib>
#include <fmt/core.h>
#include <unistd.h>
#include <utility>

#include "sim/report/report_text.h"

namespace tmasim::cli {
namespace {

using namespace std::chrono_literals;

volatile std::sig_atomic_t interrupted = 0;

void on_interrupt(int signal) {
  interrupted = 1;
  std::signal(signal, SIG_DFL);
}

}  // namespace

bool wants_colour() { return isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr; }

ProgressLine::ProgressLine() : next_update_(std::chrono::steady_clock::now() + 1s) {
  std::signal(SIGINT, on_interrupt);
}

ProgressLine::~ProgressLine() {
  clear();
  std::signal(SIGINT, SIG_DFL);
}

void ProgressLine::throw_if_interrupted() {
  if (interrupted != 0) throw Interrupted();
}

void ProgressLine::update(const Progress& progress) {
  throw_if_interrupted();
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_) return;
  next_update_ = now + 200ms;
  if (isatty(STDERR_FILENO) == 0) return;
  fmt::print(stderr, "\r\033[Kcycle {}, {} of {} CTAs started",
             format_count(static_cast<std::int64_t>(progress.cycles)), format_count(progress.ctas_started),
             format_count(progress.ctas));
  shown_ = true;
}

void ProgressLine::clear() {
  if (std::exchange(shown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace tmasim::cli
