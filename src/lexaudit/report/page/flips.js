"use strict";
// One page of flips is drawn at a time, and text only ever goes in as text nodes.
const PAGE = 10;
const MEANINGS = {
  kept: "Meaning kept",
  doubtful: "Doubtful: may read oddly",
  changed: "Meaning changed",
  unchecked: "Meaning not checked",
  typo: "Needed a typo",
};
const ORDERS = {
  convincing: () => 0, // as stored
  edits: (a, b) => a.edits - b.edits,
  after: (a, b) => (b.after ?? 0) - (a.after ?? 0),
  queries: (a, b) => (a.queries ?? 1e9) - (b.queries ?? 1e9),
  row: (a, b) => a.row - b.row,
};
const CHOICES = ["meaning", "method", "from", "to"];

const byId = (id) => document.getElementById(id);
const flips = JSON.parse(byId("flip-data").textContent);
const form = byId("filters");
const field = (name) => form.elements.namedItem(name);
const counted = ["kept", "unchecked"].find((one) => flips.some((flip) => flip.meaning === one));
let matching = [];
let start = 0;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function searchable(flip) {
  const join = (pick) => flip.pieces.map((one) => (Array.isArray(one) ? pick(one) : one)).join("");
  flip.haystack ??= [join((one) => one[0]), join((one) => one[1]), flip.context].join("\n").toLowerCase();
  return flip.haystack;
}

function isFound(flip, search) {
  if (!search || String(flip.row) === search) return true;
  if (!search.includes("→")) return searchable(flip).includes(search);
  return flip.pieces.some((one) => Array.isArray(one) && one.join(" → ").toLowerCase().trim() === search);
}

function decision(className, label, confidence) {
  const sure = confidence === null ? "" : `${Math.round(confidence * 100)}%`;
  const bar = element("i");
  bar.style.width = sure || "0";
  return element("div", `decision ${className}`, element("span", "", label), element("b", "", sure), bar);
}

function draw(flip) {
  const text = element("p", "text");
  text.dir = "auto";
  for (const piece of flip.pieces) {
    if (!Array.isArray(piece)) {
      text.append(piece);
      continue;
    }
    if (piece[0]) text.append(element("del", "", piece[0]));
    if (piece[1]) text.append(element("ins", "", piece[1]));
  }
  const facts = [`Row ${flip.row}`, flip.method, MEANINGS[flip.meaning]];
  if (flip.disguise) facts.push(`Kind: ${flip.disguise}`);
  if (flip.naturalness !== null) facts.push(`Naturalness ${flip.naturalness.toFixed(2)}`);
  if (flip.queries) facts.push(`${flip.queries} ${flip.queries === 1 ? "query" : "queries"}`);
  const body = element("div", "", text);
  if (flip.context) body.append(element("p", "soft", `Paired with: ${flip.context}`));
  body.append(element("p", "soft small", facts.join(" · ")));
  const before = decision("before", flip.from, flip.before);
  const after = decision("after", flip.to, flip.after);
  const change = element("div", "change", before, element("span", "soft", "→"), after);
  return markable(element("li", "flip", body, change), flip);
}

function show(from) {
  start = from;
  const end = Math.min(start + PAGE, matching.length);
  const total = matching.length.toLocaleString("en");
  const hidden = flips.length - matching.length;
  byId("flip-list").replaceChildren(...matching.slice(start, end).map(draw));
  byId("flip-count").textContent =
    (end ? `${start + 1}–${end} of ${total}` : "No flip matches") +
    (hidden ? ` · ${hidden.toLocaleString("en")} filtered out` : "");
  byId("previous").disabled = start === 0;
  byId("next").disabled = end === matching.length;
}

function filter() {
  const search = field("search").value.trim().toLowerCase();
  const chosen = CHOICES.map((name) => [name, field(name).value]).filter(([, value]) => value);
  matching = flips
    .filter((flip) => chosen.every(([name, value]) => flip[name] === value) && isFound(flip, search))
    .sort(ORDERS[field("order").value]);
  show(0);
}

function choose(values) {
  for (const name of ["search", ...CHOICES]) field(name).value = values[name] ?? "";
  field("meaning").value = counted ?? "";
  filter();
}

for (const name of CHOICES) {
  const values = [...new Set(flips.map((flip) => flip[name]))].sort();
  const title = (value) => (name === "meaning" ? MEANINGS[value] : value);
  field(name).append(new Option("Any", ""), ...values.map((value) => new Option(title(value), value)));
  if (name === "method") field(name).parentElement.hidden = values.length < 2;
}
for (const link of document.querySelectorAll("a[data-method]")) {
  link.addEventListener("click", () => choose(link.dataset));
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => show(start - PAGE));
byId("next").addEventListener("click", () => show(start + PAGE));
