// An overview with a row for each SM, above the warps, copies and mbarriers of one CTA.
const GUTTER = 120;
const AXIS = 20;
const BUSY_COLOUR = "#2f6fbd";
const STALL_COLOURS = ["", "#f2b85c", "#e8908a", "#c9718f", "#c7a76c", "#d9d066", "#e2443c", "#b39ddb", "#8d7b9e", "#9fd0e8", "#b8c0c8", "#a1887f"];
const COPY_KINDS = [["load", "#3a9d63"], ["store", "#8a56c2"], ["prefetch", "#7fa8a0"], ["peer copy", "#1b9aaa"]];

class Plot {
  constructor(id) {
    this.canvas = make("canvas", { id, onmouseleave: (event) => showTip(event, "") });
    this.canvas.onmousemove = (event) => showTip(event, this.describe(event.offsetX, event.offsetY));
    this.from = 0;
    this.to = Math.max(report.cycles, 1);
  }

  x(cycle) { return GUTTER + ((cycle - this.from) / (this.to - this.from)) * (this.width - GUTTER); }
  cycle(x) { return this.from + ((x - GUTTER) / (this.width - GUTTER)) * (this.to - this.from); }

  clear(height) {
    this.width = this.canvas.clientWidth;
    this.canvas.style.height = `${height}px`;
    Object.assign(this.canvas, { width: this.width * devicePixelRatio, height: height * devicePixelRatio });
    this.pen = Object.assign(this.canvas.getContext("2d"), { font: "11px system-ui, sans-serif", textBaseline: "middle" });
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    const rough = ((this.to - this.from) * 80) / Math.max(this.width - GUTTER, 80);
    const step = Math.max(1, [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough));
    this.text("cycle", 0, AXIS / 2);
    for (let cycle = Math.ceil(this.from / step) * step; cycle < this.to; cycle += step) {
      this.bar(cycle, cycle, 4, height, "#e6e9ed");
      if (this.x(cycle) < this.width - 60) this.text(count(cycle), this.x(cycle) + 3, AXIS / 2);
    }
  }

  text(words, x, y) {
    this.pen.fillStyle = "#59636e";
    this.pen.fillText(words, x, y, GUTTER - 6);
  }

  bar(start, end, top, height, colour) {
    if (end < this.from || start > this.to) return;
    const left = Math.max(Math.round(this.x(start)), GUTTER);
    this.pen.fillStyle = colour;
    this.pen.fillRect(left, top, Math.max(Math.min(Math.round(this.x(end)), this.width) - left, 1), height);
  }
}

// One pixel for each bin of each of those SMs, as strong as its share of the highest rate.
function heatImage(activity, sms, rgb) {
  const most = largest(activity.rates.map(largest));
  const canvas = make("canvas", { width: activity.rates[0]?.length ?? 1, height: sms.length });
  const image = new ImageData(canvas.width, canvas.height);
  sms.forEach((sm, row) => activity.rates[sm]?.forEach((rate, bin) => {
    if (rate > 0) image.data.set([...rgb, 20 + (235 * rate) / most], 4 * (row * canvas.width + bin));
  }));
  canvas.getContext("2d").putImageData(image, 0, 0);
  return { canvas, most };
}

class Overview extends Plot {
  constructor(detail) {
    super("overview");
    const measures = [[run.bytesMoved, "bytes a cycle", [34, 130, 78]], [run.cyclesWaited, "warps waiting", [214, 132, 10]]];
    const active = measures.flatMap(([{ rates }]) => [...rates.keys()].filter((sm) => largest(rates[sm]) > 0));
    this.sms = [...new Set([...active, ...run.ctas.map((cta) => cta.sm)])].sort((left, right) => left - right);
    this.rowHeight = Math.max(2, Math.min(16, Math.floor(280 / this.sms.length)));
    this.measures = measures.map(([activity, unit, rgb]) => ({ ...activity, unit, ...heatImage(activity, this.sms, rgb) }));
    this.measure = this.measures[report.tma.copies > 0 ? 0 : 1];
    this.detail = detail;
    this.canvas.onclick = (event) => detail.show(this.nearestCta(event.offsetX, event.offsetY));
  }

  sm(y) { return this.sms[Math.min(Math.max(0, Math.floor((y - AXIS) / this.rowHeight)), this.sms.length - 1)]; }

  // The recorded CTA on the nearest SM, and there the nearest in time.
  nearestCta(x, y) {
    const cycle = this.cycle(x);
    const distance = (cta) => Math.abs(cta.sm - this.sm(y)) + Math.max(cta.start - cycle, cycle - cta.end, 0) / (2 * this.to);
    return run.ctas.reduce((best, cta) => (distance(cta) < distance(best) ? cta : best));
  }

  describe(x, y) {
    if (x < GUTTER || y < AXIS) return "";
    const { rates, binCycles, unit } = this.measure;
    const rate = rates[this.sm(y)]?.[Math.floor(this.cycle(x) / binCycles)] ?? 0;
    return `SM ${this.sm(y)}, cycle ${count(this.cycle(x))}: ${rate} ${unit}\nclick for CTA ${this.nearestCta(x, y).cta}`;
  }

  draw() {
    const { canvas, binCycles, most } = this.measure;
    const top = (row) => AXIS + row * this.rowHeight;
    this.clear(top(this.sms.length) + 6);
    this.pen.imageSmoothingEnabled = false;
    this.pen.drawImage(canvas, GUTTER, AXIS, this.x(canvas.width * binCycles) - GUTTER, top(this.sms.length) - AXIS);
    for (let row = 0; row < this.sms.length; row += Math.ceil(16 / this.rowHeight)) this.text(`SM ${this.sms[row]}`, 0, top(row) + 6);
    const { from, to, cta } = this.detail;
    this.pen.strokeStyle = "#1f2328";
    this.pen.strokeRect(this.x(from), top(this.sms.indexOf(cta.sm)) - 0.5, this.x(to) - this.x(from), this.rowHeight + 1);
    document.getElementById("darkest").textContent = `Darkest: ${most}. Click to choose a CTA.`;
  }
}

class Detail extends Plot {
  constructor() {
    super("detail");
    this.canvas.onpointerdown = (event) => this.canvas.setPointerCapture(event.pointerId);
    this.canvas.onpointermove = (event) => {
      if (event.buttons) this.zoom(1, 0, this.cycle(0) - this.cycle(event.movementX));
    };
    this.canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(Math.sign(event.deltaY) * 0.25), this.cycle(event.offsetX));
    };
  }

  show(cta) {
    Object.assign(this, { cta, from: cta.start, to: Math.max(cta.end, cta.start + 1) });
    document.getElementById("cta").value = run.ctas.indexOf(cta);
    this.layOut();
    this.onchange();
  }

  zoom(factor, centre = (this.from + this.to) / 2, shift = 0) {
    const whole = Math.max(this.cta.end - this.cta.start, 1);
    const length = Math.min(Math.max((this.to - this.from) * factor, 20), whole);
    const from = centre - ((centre - this.from) * length) / (this.to - this.from) + shift;
    this.from = Math.min(Math.max(from, this.cta.start), this.cta.start + whole - length);
    this.to = this.from + length;
    this.onchange();
  }

  // Turns the CTA into rows of marks. A mark's first `waited` cycles have a colour of their own.
  layOut() {
    const { steps, copies, phases, copyRows } = this.cta;
    const copyHeight = Math.max(1, Math.min(12, Math.floor(240 / copyRows)));
    const copyLanes = Array.from({ length: copyRows }, (_, row) => ({ name: row ? "" : "copies", height: copyHeight, marks: [] }));
    const warps = run.warps.map((name) => ({ name, height: 16, marks: [] }));
    const barriers = new Map();
    for (const [row, start, length, waited, line, reason] of steps) {
      const detail = reason ? `${count(waited)} waiting for ${run.stallReasons[reason]}` : "";
      warps[row].marks.push({ start, length, waited, line, detail, colour: BUSY_COLOUR, waitColour: STALL_COLOURS[reason] });
    }
    for (const [row, start, length, waited, line, kind, bytes] of copies) {
      const [name, colour] = COPY_KINDS[kind];
      const detail = `${count(waited)} queued; a ${name} of ${size(bytes)}`;
      copyLanes[row].marks.push({ start, length, waited, line, detail, colour, waitColour: `${colour}55` });
    }
    for (const [start, name] of phases) {
      if (!barriers.has(name)) barriers.set(name, { name, height: 13, marks: [] });
      const { marks } = barriers.get(name);
      marks.push({ start, length: 0, detail: `${name} completes phase ${marks.length}`, colour: "#1f2328" });
    }
    const byName = (left, right) => left.name.localeCompare(right.name, "en", { numeric: true });
    this.height = AXIS;
    this.rows = [copyLanes, warps, [...barriers.values()].sort(byName)].flatMap((group) => {
      for (const row of group) row.top = (this.height += row.height) - row.height;
      this.height += 10;
      return group;
    });
  }

  describe(x, y) {
    const cycle = this.cycle(x);
    const marks = this.rows.find((row) => y >= row.top && y < row.top + row.height)?.marks ?? [];
    const within = (slack) => marks.find((each) => cycle >= each.start - slack && cycle <= each.start + each.length + slack);
    const mark = x >= GUTTER && (within(0) ?? within(this.cycle(x + 3) - cycle));
    if (!mark) return "";
    if (!mark.line) return `${mark.detail} at cycle ${count(mark.start)}`;
    return `${describeLine(mark.line)}\n${count(mark.length)} cycles from ${count(mark.start)}${mark.detail && `, ${mark.detail}`}`;
  }

  // Waits go on top, so that a crowd of short statements does not hide them.
  draw() {
    this.clear(this.height);
    for (const { name, top, height, marks } of this.rows) {
      const inner = height > 3 ? height - 2 : height;
      this.text(name, 0, top + 6);
      for (const { start, length, waited = 0, colour } of marks) this.bar(start + waited, start + length, top, inner, colour);
      for (const { start, waited, waitColour } of marks) {
        if (waitColour && this.x(start + waited) - this.x(start) >= 1) this.bar(start, start + waited, top, inner, waitColour);
      }
    }
    Object.assign(this.canvas.dataset, { from: this.from, to: this.to });
  }
}

function timelineKey() {
  const kinds = new Set(run.ctas.flatMap((cta) => [...new Set(cta.copies.map((copy) => copy[5]))]));
  const waits = run.stallReasons.map((name, index) => [name, STALL_COLOURS[index]]).filter(([name, colour]) => colour && report.stalls[name]);
  const entries = [...COPY_KINDS.filter((_, kind) => kinds.has(kind)), ["running", BUSY_COLOUR],
    ...waits.map(([name, colour]) => [`waiting for ${name}`, colour]), ["a phase completes", "#1f2328"]];
  return entries.map(([name, colour]) => make("span", { className: "key dim" }, make("i", { style: `background: ${colour}` }), name));
}

function showTimeline() {
  if (run.ctas.length === 0) return;
  const detail = new Detail();
  const overview = new Overview(detail);
  const draw = () => [detail, overview].forEach((plot) => plot.draw());
  const button = (id, text, onclick) => make("button", { id, onclick }, text);
  detail.onchange = draw;
  addSection("timeline", "Timeline",
    make("div", { className: "controls" },
      chooser("measure", "Every SM's", overview.measures.map(({ unit }, index) => [index, unit]), (event) => {
        overview.measure = overview.measures[event.target.value];
        draw();
      }),
      make("span", { id: "darkest", className: "dim" })),
    overview.canvas,
    make("div", { className: "controls" },
      chooser("cta", "CTA", run.ctas.map(({ cta, sm }, index) => [index, `${cta} on SM ${sm}`]), (event) => detail.show(run.ctas[event.target.value])),
      button("zoom-in", "Zoom in", () => detail.zoom(0.5)),
      button("zoom-out", "Zoom out", () => detail.zoom(2)),
      button("zoom-all", "Whole CTA", () => detail.show(detail.cta)),
      make("span", { className: "dim" }, "Drag to move; Ctrl and the wheel zoom. A copy is pale while it is queued.")),
    detail.canvas,
    make("div", { className: "controls" }, timelineKey()),
    run.omissions && note(`Note: ${run.omissions}.`));
  document.getElementById("measure").value = overview.measures.indexOf(overview.measure);
  detail.show(run.ctas[0]);
  new ResizeObserver(draw).observe(document.querySelector("header"));
}
