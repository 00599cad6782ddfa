function card(title, value, detail) {
  return make("div", { className: "card" }, make("h3", {}, title), make("b", {}, value), make("span", { className: "dim" }, detail));
}

// Bars for the entries of an object, on a scale that ends at `full` or else at their sum.
function barPanel(title, values, format, full) {
  const entries = Object.entries(values).filter(([, value]) => value >= (full ? full / 200 : 0.5));
  const scale = full ?? entries.reduce((sum, [, value]) => sum + value, 0);
  const rows = entries.map(([name, value]) => [
    make("span", {}, name),
    make("span", {}, make("i", { style: `width: ${Math.min(value / scale, 1) * 100}%` })),
    make("span", { className: "dim" }, format(value)),
  ]);
  return rows.length > 0 && make("div", { className: "panel" }, make("h3", {}, title), make("div", { className: "bars" }, rows));
}

function summaryCards() {
  const { tma, l2, dram, shared_memory: shared } = report;
  const time = `${report.microseconds} µs at ${count(report.clock_mhz)} MHz`;
  const errors = report.findings.filter((finding) => finding.severity === "error").length;
  const busiest = Object.entries(report.utilisation)[0];
  return [
    card(report.completed ? "Cycles" : "Stopped at cycle", count(report.cycles), time),
    report.completed && card("Limited by", report.bottleneck, busiest && `busiest: ${busiest[0]}, ${percent(busiest[1])}`),
    tma.copies > 0 && card("Copies", `${count(tma.gigabytes_per_second)} GB/s`, `${size(tma.bytes)} in ${count(tma.copies)}`),
    l2.hit_rate !== null && card("L2 hits", percent(l2.hit_rate), `DRAM read ${size(dram.read_bytes)}, wrote ${size(dram.write_bytes)}`),
    shared.wavefronts > 0 && card("Bank conflicts", count(shared.bank_conflicts), `of ${count(shared.wavefronts)} wavefronts`),
    card("Errors", errors, `warnings: ${report.findings.length - errors}`),
  ];
}

function showSummary() {
  const ctas = `${count(report.ctas)} CTA${report.ctas === 1 ? "" : "s"}`;
  document.title = document.querySelector("h1").textContent = `${report.input} on ${report.machine}, ${ctas}`;
  const regions = Object.fromEntries(Object.entries(report.regions).map(([name, region]) => [name, region.cycles]));
  addSection("summary", "Summary",
    make("div", { className: "cards" }, summaryCards()),
    make("div", { className: "panels" },
      barPanel("Share of the run that each resource was busy", report.utilisation, percent, 1),
      barPanel("Cycles that warps waited, by reason", report.stalls, count),
      barPanel("Cycles of the mean copy", report.tma.latency, count),
      barPanel("Cycles in each region", regions, count, report.cycles)),
    report.caveat && note(report.caveat),
    report.assumptions.map((each) => note(`Line ${each.line} depends on an assumption: ${each.behaviour}`)));
}

function labelRow(label) {
  const file = run.files.findIndex((each) => each.name === label.file);
  const loops = Object.entries(label.loops ?? {}).map(([name, value]) => `, ${name} = ${value}`).join("");
  const who = label.cta === undefined ? "" : ` (CTA ${label.cta}, warp ${label.warp}${loops})`;
  return make("div", {}, lineLink(file, label.line, `line ${label.line}`), " ", make("code", {}, label.source.trim()),
    make("span", { className: "dim" }, ` ${label.text}${who}`));
}

function showFindings() {
  if (report.findings.length === 0) return;
  addSection("findings", "Findings", report.findings.map((finding) =>
    make("div", { className: `finding ${finding.severity}` },
      make("b", {}, `${finding.severity}: ${finding.message}`),
      make("span", { className: "dim" }, ` [${finding.rule}]${finding.count > 1 ? `, ${count(finding.count)} times` : ""}`),
      finding.labels.map(labelRow),
      finding.help && make("div", {}, `help: ${finding.help}`))));
}
