// Marks that `lexaudit review` has not applied yet. The browser keeps them for this report alone,
// each under a key of its own, so that two tabs add to each other's.
const PREFIX = `lexaudit ${data.run} ${location.pathname} `;
const CAUSE = "cause ";
const watchers = [];
let pending = new Map(); // By a flip's id, or CAUSE and a name: { verdict, saved }.
const unstored = new Map(); // Those that the browser refused to store, as when it is full.
let rate = data.rate;

function inStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null; // A browser may forbid storage to a local file. The marks then last until a reload.
  }
}

function appliedMark(key) {
  if (key.startsWith(CAUSE)) return data.excluded.includes(key.slice(CAUSE.length)) ? "reject" : "unmark";
  return data.verdicts[key] ?? "unmark";
}

function markOf(key) {
  const verdict = pending.get(key)?.verdict ?? appliedMark(key);
  return verdict === "unmark" ? null : verdict;
}

const isExcluded = (causes) => causes.some((cause) => markOf(CAUSE + cause));

function keep(key, entry) {
  if (entry) pending.set(key, entry);
  else pending.delete(key);
  const refused = null === inStorage((all) => (entry ? all.setItem(PREFIX + key, JSON.stringify(entry)) : all.removeItem(PREFIX + key)));
  if (refused && entry) unstored.set(key, entry);
  else unstored.delete(key);
}

function readPending() {
  const own = inStorage((all) => Object.entries(all).filter(([key]) => key.startsWith(PREFIX)));
  if (own) pending = new Map([...own.map(([key, entry]) => [key.slice(PREFIX.length), JSON.parse(entry)]), ...unstored]);
}

// A mark that is taken back needs a line only if the report, or a file that we saved, holds it.
function mark(key, verdict) {
  const saved = pending.get(key)?.saved ?? false;
  keep(key, saved || verdict !== appliedMark(key) ? { verdict, saved } : null);
  marksChanged();
}

function marksChanged() {
  const found = estimate();
  rate = pending.size ? found : data.rate;
  for (const note of document.querySelectorAll(".apply")) note.hidden = true;
  for (const watcher of watchers) watcher();
}

// The page's own place, where that is known, so that the command runs from any folder.
function reportFolder() {
  const own = location.protocol === "file:" && decodeURIComponent(location.pathname).match(/^(?:\/(?=\w:))?(.*)\/report\.html$/);
  const folder = own ? own[1] : data.folder;
  return /^[\w/.:-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", `'"'"'`)}'`;
}

function saveMarks() {
  readPending();
  if (!pending.size) return;
  const lines = [...pending].sort().map(([key, { verdict }]) => {
    keep(key, { verdict, saved: true });
    if (!key.startsWith(CAUSE)) return `${flipWithId.get(key).row},${verdict},${key},\n`;
    // With this prefix, which `review` drops, a spreadsheet takes no name for a formula.
    const name = key.slice(CAUSE.length).replace(/^(?=[^\p{L}\p{N}])/u, "variation:");
    return `,${verdict},,"${name.replaceAll('"', '""')}"\n`;
  });
  // A browser would rename a second verdicts.csv, and the command would then read the first.
  const hash = [...lines.join("")].reduce((total, one) => (total * 31 + one.codePointAt(0)) % 2 ** 31, 0);
  const link = element("a");
  link.href = URL.createObjectURL(new Blob(["index,verdict,flip,cause\n", ...lines], { type: "text/csv" }));
  link.download = `verdicts-${hash.toString(36)}.csv`;
  link.click();
  for (const note of document.querySelectorAll(".apply")) {
    note.hidden = false;
    note.lastChild.textContent = `lexaudit review ${reportFolder()} --verdicts ~/Downloads/${link.download}`;
  }
}

watchers.push(() => {
  byId("pending").hidden = !pending.size;
  byId("mark-count").textContent = `${counted(pending.size, "mark")} not yet applied.`;
  const interval = `95% interval ${percent(rate.low)} to ${percent(rate.high)}`;
  for (const words of document.querySelectorAll(".estimate-words")) {
    words.textContent = `${pending.size ? "With your marks, the" : "The"} flip rate is ${percent(rate.value)} (${interval}).`;
  }
  for (const button of document.querySelectorAll(".save")) button.disabled = !pending.size;
});
for (const button of document.querySelectorAll(".save")) button.addEventListener("click", saveMarks);
addEventListener("storage", () => {
  readPending();
  marksChanged();
});

readPending();
for (const [key, { verdict }] of pending) if (verdict === appliedMark(key)) keep(key, null);
