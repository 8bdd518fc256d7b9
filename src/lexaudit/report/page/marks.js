// Marks for `lexaudit review`. Unsaved ones are kept in the browser, by the flip that they are for.
const KEYS = { a: "accept", r: "reject", u: "unmark" };
const MOVES = { j: 1, k: -1 };

const stored = (flip) => `lexaudit ${flip.id} ${flip.mark}`;
const markOf = (flip) => flip.newMark ?? flip.mark;

function remember(action) {
  try {
    return action(localStorage);
  } catch {
    return null; // A browser may forbid storage to a local file.
  }
}

function markable(item, flip) {
  const buttons = ["accept", "reject"].map((verdict) => {
    const button = element("button", verdict, verdict[0].toUpperCase() + verdict.slice(1));
    button.type = "button";
    button.setAttribute("aria-pressed", markOf(flip) === verdict);
    button.addEventListener("click", () => mark(flip, markOf(flip) === verdict ? "unmark" : verdict));
    return button;
  });
  item.tabIndex = -1;
  item.append(element("div", "marks", ...buttons));
  return item;
}

function focusOn(position) {
  const at = Math.max(0, Math.min(position, matching.length - 1));
  show(at - (at % PAGE));
  byId("flip-list").children[at % PAGE]?.focus();
}

function countMarks() {
  const marked = flips.filter((flip) => ["accept", "reject"].includes(markOf(flip))).length;
  byId("mark-count").textContent = `${marked.toLocaleString("en")} of ${flips.length.toLocaleString("en")} marked`;
  byId("save-marks").disabled = !flips.some(markOf);
}

function mark(flip, verdict, step = 0) {
  // Two methods may have found the very same text.
  for (const same of flips) if (same.id === flip.id) same.newMark = verdict;
  remember((storage) => storage.setItem(stored(flip), verdict));
  focusOn(matching.indexOf(flip) + step);
  countMarks();
}

function saveMarks() {
  const lines = flips.filter(markOf).map((flip) => `${flip.row},${markOf(flip)},${flip.id}\n`);
  const link = element("a");
  link.href = URL.createObjectURL(new Blob(["index,verdict,flip\n", ...lines], { type: "text/csv" }));
  link.download = "verdicts.csv";
  link.click();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const key = event.key.toLowerCase();
  const item = event.target.closest(".flip");
  const at = item ? start + [...item.parentElement.children].indexOf(item) : null;
  if (key in MOVES) focusOn(item ? at + MOVES[key] : start);
  else if (key in KEYS && item) mark(matching[at], KEYS[key], key === "u" ? 0 : 1);
  else if (key === "s" && !byId("save-marks").disabled) saveMarks();
  else return;
  event.preventDefault();
});
byId("save-marks").addEventListener("click", saveMarks);
for (const flip of flips) flip.newMark = remember((storage) => storage.getItem(stored(flip)));
countMarks();
choose({});
