// For each bank, the distinct words that the worst execution needs from it, and the lanes that need them.
function worstByBank(use) {
  const banks = use.words.map(() => ({ words: new Set(), lanes: [] }));
  use.worst.forEach((address, lane) => {
    for (let at = address; address >= 0 && at < address + use.width; at += 4) {
      const bank = banks[(at >> 2) % banks.length];
      bank.words.add(at >> 2);
      bank.lanes.push(lane);
    }
  });
  return banks.map((bank) => ({ value: bank.words.size, title: `lanes: ${bank.lanes.join(", ") || "none"}` }));
}

function bankRow(use, total) {
  const cells = total ? use.words.map((value) => ({ value, title: `${count(value)} words` })) : worstByBank(use);
  const most = largest(cells.map((cell) => cell.value));
  const rgb = use.conflicts > 0 ? "226, 68, 60" : "70, 160, 100";
  return make("tr", {},
    make("th", { className: "left code" }, lineLink(codeFile, use.line, describeLine(use.line))),
    make("td", {}, use.wavefronts),
    make("td", {}, use.conflicts),
    cells.map(({ value, title }) => make("td",
      { title, style: `background: ${value ? `rgba(${rgb}, ${0.1 + (0.6 * value) / most})` : "var(--panel)"}` },
      total ? "" : value || "")));
}

function showBanks() {
  const MOST = 200;
  if (run.banks.length === 0) return;
  const uses = [...run.banks].sort((left, right) => right.conflicts - left.conflicts).slice(0, MOST);
  const table = make("table", { className: "heat" });
  const titles = ["", "wavefronts", "conflicts", ...uses[0].words.keys()];
  const fill = (total) => table.replaceChildren(
    make("tr", {}, titles.map((title) => make("th", {}, title))), ...uses.map((use) => bankRow(use, total)));
  fill(false);
  addSection("banks", "Banks",
    make("div", { className: "controls" },
      chooser("bank-view", "Words from each bank in", [["", "a statement's worst execution"], ["total", "the whole run"]],
        (event) => fill(event.target.value)),
      make("span", { className: "dim" }, "Red statements have conflicts. Point at a cell for its lanes.")),
    make("div", { className: "scroll" }, table),
    run.banks.length > MOST && note(`These are the worst ${MOST} of ${count(run.banks.length)} statements.`));
}
