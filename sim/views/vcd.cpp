// The models keep their time in plain numbers and run ahead of the kernel, so they have no signals to trace. The
// recording is played back in time order, in a simulation of its own, onto variables that SystemC traces.
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fmt/core.h>
#include <systemc>

#include "sim/files.h"
#include "sim/simulation_context.h"
#include "sim/views/views.h"

namespace tmasim::views {
namespace {

class Player : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Player);
  Player(const sc_core::sc_module_name& name, const RunResult& result)
      : sc_module(name), program_(result.program), clock_mhz_(result.report.clock_mhz) {
    SC_METHOD(play);
  }

  void add_cta(std::int32_t cta, const CtaRecord& record) {
    const std::string scope = fmt::format("cta{}.", cta);
    hold(signal(scope + "resident", 1), record.start, record.end, 1);
    std::vector<std::pair<Signal*, Signal*>> warps;
    for (const WarpRole& role : program_.kernel->warps) {
      const std::string warp = fmt::format("{}warp{}_{}", scope, warps.size(), identifier(role.name));
      warps.emplace_back(&signal(warp + ".line", 32), &signal(warp + ".stall", 4));
    }
    for (const Span& step : record.steps) {
      hold(*warps[step.row].first, step.start, step.end, program_.sources->sites[step.site].line);
      hold(*warps[step.row].second, step.start, std::min(step.start + step.waited, step.end),
           static_cast<int>(step.reason));
    }
    Signal& copies = signal(scope + "tma.copies_in_flight", 32);
    Signal& bytes = signal(scope + "tma.bytes_in_flight", 48);
    for (const Span& copy : record.copies) {
      hold(copies, copy.start, copy.end, 1);
      hold(bytes, copy.start, copy.end, copy.bytes);
    }
    for (const Phase& phase : record.phases) {
      const std::string barrier = identifier(program_.kernel->describe_address(Space::kShared, phase.barrier));
      change(signal(fmt::format("{}phases.{}", scope, barrier), 32), phase.time, 1);
    }
  }

  void trace_into(sc_core::sc_trace_file* file) {
    std::ranges::sort(changes_, std::greater{}, &Change::cycle);
    sc_core::sc_trace(file, cycle_, "cycle");
    for (const auto& [name, each] : signals_) sc_core::sc_trace(file, each.value, name, each.bits);
  }

 private:
  struct Signal {
    int bits;
    sc_dt::uint64 value = 0;
  };
  struct Change {
    std::int64_t cycle;
    Signal* signal;
    std::int64_t by;
  };

  static std::string identifier(std::string_view name) {
    std::string text;
    for (const unsigned char letter : name) {
      if (std::isalnum(letter) != 0 || !text.ends_with('_'))
        text += std::isalnum(letter) != 0 ? static_cast<char>(letter) : '_';
    }
    if (name.ends_with(']')) text.pop_back();
    return text;
  }

  Signal& signal(const std::string& name, int bits) { return signals_.try_emplace(name, Signal{bits}).first->second; }
  void change(Signal& target, Cycles time, std::int64_t by) { changes_.push_back({std::llround(time), &target, by}); }
  void hold(Signal& target, Cycles start, Cycles end, std::int64_t value) {
    if (value == 0) return;
    change(target, start, value);
    change(target, end, -value);
  }

  void play() {
    if (changes_.empty()) return;
    cycle_ = next_cycle_;
    for (; !changes_.empty() && changes_.back().cycle <= cycle_; changes_.pop_back())
      changes_.back().signal->value += changes_.back().by;
    // SystemC writes a moment's values only when time moves on.
    next_cycle_ = changes_.empty() ? cycle_ + 1 : changes_.back().cycle;
    next_trigger(sc_core::sc_time(static_cast<double>(next_cycle_) / clock_mhz_, sc_core::SC_US) -
                 sc_core::sc_time_stamp());
  }

  const Program& program_;
  double clock_mhz_;
  std::map<std::string, Signal> signals_;
  std::vector<Change> changes_;  // the latest first
  sc_dt::int64 cycle_ = 0;
  std::int64_t next_cycle_ = 0;
};

// SystemC chooses its file's name and cannot write to memory. Signals wait until the folder is gone.
struct TemporaryFolder {
  std::string path = std::filesystem::temp_directory_path() / "tmasim-XXXXXX";
  sigset_t earlier_mask{};

  TemporaryFolder() {
    if (mkdtemp(path.data()) == nullptr) throw InputError(fmt::format("cannot make the folder '{}'", path));
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier_mask);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
    pthread_sigmask(SIG_SETMASK, &earlier_mask, nullptr);
  }
};

}  // namespace

std::string render_vcd(const RunResult& result, const Recording& recording) {
  const TemporaryFolder folder;
  const SimulationContext context;
  Player player("player", result);
  std::size_t added = 0;
  for (const auto& [cta, record] : recording.ctas) {
    if (added++ < kMostWaveformCtas) player.add_cta(cta, record);
  }
  // SystemC would announce the file's time unit on standard output.
  const int verbosity = sc_core::sc_report_handler::set_verbosity_level(sc_core::SC_NONE);
  sc_core::sc_trace_file* file = sc_core::sc_create_vcd_trace_file((folder.path + "/run").c_str());
  player.trace_into(file);
  sc_core::sc_start();
  sc_core::sc_close_vcd_trace_file(file);
  sc_core::sc_report_handler::set_verbosity_level(verbosity);
  std::string text = read_file(folder.path + "/run.vcd", kLargestDataInput);
  // SystemC ignores a failed write. Its file ends with the last moment.
  const std::uint64_t end = sc_core::sc_time_stamp().value();
  if (end > 0 && !text.ends_with(fmt::format("\n#{}\n", end))) {
    throw InputError(fmt::format("cannot write the waveforms' scratch file in '{}'; free some room, or set TMPDIR",
                                 std::filesystem::temp_directory_path().string()));
  }
  return text;
}

}  // namespace tmasim::views
