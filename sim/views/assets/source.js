// The costs of each line of a file. A line of the user's own source sums those of the code made from it.
function costsByLine(file) {
  const costs = new Map();
  for (const line of report.lines) {
    if (!file.code && line.user_file !== file.name) continue;
    const number = file.code ? line.line : line.user_line;
    const cost = costs.get(number) ?? { count: 0, cycles: 0, stalled: 0, conflicts: 0, longest: 0, reason: "" };
    cost.count += line.count;
    cost.cycles += line.latency.mean * line.count;
    cost.stalled += line.stall_cycles;
    cost.conflicts += line.bank_conflicts;
    if (line.stall_cycles > cost.longest) Object.assign(cost, { longest: line.stall_cycles, reason: line.stall_reason });
    costs.set(number, cost);
  }
  return costs;
}

function findingsByLine(file) {
  const lines = new Map();
  for (const finding of report.findings) {
    for (const label of finding.labels) {
      const number = (label.file === file.name && label.line) || (label.user_file === file.name && label.user_line);
      if (number) lines.set(number, (lines.get(number) ?? new Set()).add(finding));
    }
  }
  return lines;
}

function costCells(cost, mostStalled) {
  const unlessZero = (value) => (value ? count(value) : "");
  const bar = `background: linear-gradient(to left, #f8d9a4 ${(cost?.stalled / mostStalled || 0) * 100}%, transparent 0)`;
  return [
    make("td", {}, unlessZero(cost?.count)),
    make("td", {}, unlessZero(cost?.cycles / cost?.count)),
    make("td", { style: bar }, unlessZero(cost?.stalled)),
    make("td", { className: "left" }, cost?.reason),
    make("td", { className: "conflicts" }, unlessZero(cost?.conflicts)),
  ];
}

function sourceTable(file, index) {
  const costs = costsByLine(file);
  const findings = findingsByLine(file);
  if (!file.code && costs.size + findings.size === 0) return [];
  const mostStalled = largest([...costs.values()].map((cost) => cost.stalled));
  const rows = file.lines.map(([number, text]) =>
    make("tr", { id: `f${index}-${number}` }, costCells(costs.get(number), mostStalled),
      make("td", { className: "dim" }, number),
      make("td", { className: "text" }, text, [...(findings.get(number) ?? [])].map((finding) =>
        make("div", { className: `finding ${finding.severity}` }, `${finding.severity}: ${finding.message}`)))));
  const titles = ["count", "mean cycles", "stalled cycles", "waiting for", "conflicts", "line"];
  const head = make("tr", {}, titles.map((title) => make("th", {}, title)), make("th", { className: "left" }, file.name));
  return make("div", { className: "scroll" }, make("table", { className: "source code" }, head, rows));
}

function showSources() {
  addSection("source", "Source", run.files.map(sourceTable).reverse(),
    run.linesLeftOut > 0 && note(`${count(run.linesLeftOut)} cheaper lines are left out; --json lists them.`));
}
