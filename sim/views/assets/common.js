// What every part of the page uses. Strings from the run only ever become text nodes or property values.
const run = JSON.parse(document.getElementById("run").textContent);
const report = run.report;
const codeFile = run.files.findIndex((file) => file.code);
const statements = new Map(report.lines.map((line) => [line.line, line.source]));

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(2)) if (child || child === 0) node.append(child);
  return node;
}

function addSection(id, title, ...children) {
  document.querySelector("nav").append(make("a", { href: `#${id}` }, title));
  document.querySelector("main").append(make("section", { id }, make("h2", {}, title), ...children));
}

const numberFormat = new Intl.NumberFormat("en-US");
const count = (value) => numberFormat.format(Math.round(value));
const percent = (share) => `${Math.round(share * 100)}%`;
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const note = (...children) => make("p", { className: "dim" }, ...children);
const describeLine = (line) => `${line}: ${statements.get(line) ?? ""}`;
const lineLink = (file, line, text) => make("a", { href: `#f${file}-${line}` }, text);

function size(bytes) {
  const unit = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${Number((bytes / 1024 ** unit).toPrecision(4))} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

// `choices` are [value, text] pairs.
function chooser(id, label, choices, onchange) {
  const options = choices.map(([value, text]) => make("option", { value }, text));
  return make("label", {}, `${label} `, make("select", { id, onchange }, options));
}

function showTip(event, text) {
  const tip = document.getElementById("tip");
  tip.hidden = !text;
  tip.textContent = text;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}
