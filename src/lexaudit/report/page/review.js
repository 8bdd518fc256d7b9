// The guided review of the sample, and the keys. It never shows the judge's view of a flip.
const VERDICT_KEYS = { a: "accept", r: "reject", u: "unmark" };
const MOVE_KEYS = { j: 1, k: -1 };
const READS = { everyday: "might a person have written it", adversary: "would a reader understand it at once" };
const dialog = byId("review");
let sample = []; // The ids of the flips to ask about.
let place = 0;

function ask(at) {
  place = Math.max(0, Math.min(at, sample.length));
  const flip = flipWithId.get(sample[place]);
  const done = sample.filter(markOf).length;
  byId("asking").hidden = !flip;
  byId("review-end").hidden = Boolean(flip);
  byId("review-place").textContent = `${flip ? `Flip ${place + 1}` : `You marked ${done}`} of ${sample.length}`;
  byId("review-progress").value = done / sample.length;
  if (!flip) return;
  const { answer, context } = data.rows[flip.row];
  byId("review-original").replaceChildren(...oneSide(flip, 0));
  byId("review-edited").replaceChildren(...oneSide(flip, 1));
  const notes = [`Row ${flip.row}`, ...(context ? [`paired with: ${context}`] : []), ...flip.characters];
  byId("review-notes").textContent = notes.join("; ");
  const still = ["Does the edited text mean the same, so that the answer should still be ", element("b", "", answer)];
  byId("question").replaceChildren(...still, `, and ${READS[flip.threat]}?`);
  for (const verdict of ["accept", "reject"]) {
    dialog.querySelector(`.${verdict}`).setAttribute("aria-pressed", markOf(flip.id) === verdict);
  }
}

function goTo(at) {
  ask(at);
  dialog.focus();
  dialog.scrollTop = 0;
}

function answerWith(verdict) {
  if (place === sample.length) return;
  mark(sample[place], verdict);
  goTo(place + (verdict !== "unmark"));
}

function keyInList(key) {
  if (key in MOVE_KEYS) return focusOn(current === null ? start : current + MOVE_KEYS[key]);
  if (current === null) return focusOn(start); // So that no key marks a flip unseen.
  const at = current;
  mark(matching[at].id, VERDICT_KEYS[key]);
  focusOn(at + (key !== "u"));
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  if (!(key in VERDICT_KEYS || key in MOVE_KEYS || key === "s")) return;
  event.preventDefault(); // A menu would take the letter for a choice.
  if (event.repeat && !(key in MOVE_KEYS)) return; // A key that is held must not mark flips unread.
  if (key === "s") saveMarks();
  else if (!dialog.open) keyInList(key);
  else if (key in MOVE_KEYS) goTo(place + MOVE_KEYS[key]);
  else answerWith(VERDICT_KEYS[key]);
});

const CLICKS = {
  ".start-review": () => {
    dialog.showModal();
    const first = sample.findIndex((id) => !markOf(id));
    goTo(first < 0 ? sample.length : first);
  },
  "#review .accept": () => answerWith("accept"),
  "#review .reject": () => answerWith("reject"),
  "#review .back": () => goTo(place - 1),
  "#review .skip": () => goTo(place + 1),
  "#close-review": () => dialog.close(),
};
for (const [selector, action] of Object.entries(CLICKS)) {
  for (const button of document.querySelectorAll(selector)) button.addEventListener("click", action);
}
watchers.push(() => {
  sample = data.sample.filter((id) => !isExcluded(flipWithId.get(id).causes));
  const [, interval, point] = dialog.querySelector(".range").children;
  Object.assign(interval.style, { left: percent(rate.low), width: percent(rate.high - rate.low) });
  point.style.left = percent(rate.value);
  document.querySelector("#pending .start-review").hidden = sample.every(markOf);
  if (dialog.open) ask(place);
});

marksChanged();
followAddress();
