function histogramPanel(line, samples) {
  const BARS = 40;
  const least = samples[0][0];
  const most = samples.at(-1)[0];
  const step = Math.ceil((most - least + 1) / BARS);
  const counts = new Array(BARS).fill(0);
  for (const [cycles, times] of samples) counts[Math.floor((cycles - least) / step)] += times;
  const tallest = largest(counts);
  const bars = counts.map((times, bar) => make("i", {
    style: `height: ${times && Math.max(2, (times / tallest) * 100)}%`,
    title: `${count(times)} from ${count(least + bar * step)} to ${count(least + (bar + 1) * step - 1)} cycles`,
  }));
  const figures = `median ${count(line.latency.median)}, p99 ${count(line.latency.p99)}, of ${count(line.count)}`;
  return make("div", { className: "panel" },
    make("h3", { className: "code" }, lineLink(codeFile, line.line, describeLine(line.line))),
    make("div", { className: "histogram" }, bars),
    make("div", { className: "ends" }, [count(least), figures, count(least + BARS * step)].map((text) => make("span", {}, text))));
}

function showLatencies() {
  const MOST = 12;
  const cost = ([line]) => line.latency.mean * line.count;
  const panels = report.lines.map((line, index) => [line, run.histograms[index]])
    .filter(([line, samples]) => samples.length > 1 || (samples.length === 1 && line.bytes + line.stall_cycles > 0))
    .sort((left, right) => cost(right) - cost(left))
    .slice(0, MOST)
    .map(([line, samples]) => histogramPanel(line, samples));
  if (panels.length === 0) return;
  addSection("latency", "Latency",
    note("Cycles that the costliest statements took: a copy until its last byte, a load until its result."),
    make("div", { className: "panels" }, panels));
}
