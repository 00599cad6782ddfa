// Pictures of a run. Each takes the run's result and the finished recording that was attached to its request.
#pragma once

#include "sim/views/recording.h"

namespace tmasim::views {

// One page that needs no other file and no network.
std::string render_html(const RunResult& result, const Recording& recording);

// Chrome's trace event format, which Perfetto opens.
std::string render_timeline(const RunResult& result, const Recording& recording);

// SystemC compares every traced signal at every step, so a waveform holds only the first few recorded CTAs.
constexpr std::size_t kMostWaveformCtas = 8;
std::string render_vcd(const RunResult& result, const Recording& recording);

struct View {
  std::string_view name;
  std::string (*render)(const RunResult&, const Recording&);
  std::string_view summary;
};
inline constexpr auto kViews = std::to_array<View>({
    {"html", render_html, "write one page with the summary, the annotated source, a timeline, latencies and banks"},
    {"timeline", render_timeline, "write a timeline for Perfetto, as Chrome trace JSON"},
    {"vcd", render_vcd, "write waveforms of the first 8 recorded CTAs"},
});

// Throws InputError.
const View& find_view(std::string_view name);

}  // namespace tmasim::views
