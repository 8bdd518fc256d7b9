// The list of flips, and the tables that link to parts of it. The address holds the filters, so
// that Back restores the menus and the list together.
const PAGE = 10;
const ORDERS = {
  "": () => 0, // As stored.
  edits: (a, b) => a.edits.length - b.edits.length,
  queries: (a, b) => (a.queries ?? 1e9) - (b.queries ?? 1e9),
  row: (a, b) => a.row - b.row,
};
const SHOWN = {
  "": () => true,
  real: (flip) => flip.chance > 0.5,
  unreal: (flip) => flip.chance <= 0.5,
  marked: (flip) => markOf(flip.id),
  unmarked: (flip) => !markOf(flip.id),
};
const MENUS = {
  cause: (flip) => flip.causes,
  method: (flip) => [flip.method],
  from: (flip) => [flip.from],
  to: (flip) => [flip.to],
};
const form = byId("filters");
const arrowed = (text) => text.replace(" -> ", " → ");
let matching = [];
let start = 0;
let current = null; // The place in `matching` that the keys act on.

function linked(link, filters) {
  link.href = `#flips?${new URLSearchParams(filters)}`;
  return link;
}

function isFound(flip, search) {
  if (!search || String(flip.row) === search) return true;
  const { text, context } = data.rows[flip.row];
  const edited = () => pieces(flip).map((piece) => (Array.isArray(piece) ? piece[1] : piece));
  flip.haystack ??= [text, edited().join(""), context, flip.from, flip.to, ...flip.causes].join("\n").toLowerCase();
  return flip.haystack.includes(search);
}

function chanceWords(flip) {
  if (isExcluded(flip.causes)) return ["Not real", "as you excluded its cause"];
  if (markOf(flip.id)) return [flip.chance ? "Real" : "Not real", "by your mark"];
  if (flip.settled !== null) return [flip.chance ? "Counted" : "Not counted", flip.grounds];
  return [`${Math.min(Math.max(Math.round(100 * flip.chance), 1), 99)}% likely to be real`, flip.grounds];
}

function draw(flip, at) {
  const text = element("p", "text", ...difference(flip, 160));
  text.dir = "auto";
  const body = element("div", "", text);
  if (flip.characters.length) {
    const seen = element("bdi", "seen", ...oneSide(flip, 1).map((one) => (one.nodeType ? one : cut(one, 80, 80))));
    body.append(element("p", "", element("span", "soft", "A person sees: "), seen));
    body.append(element("p", "soft small characters", flip.characters.join("; ")));
  }
  const { context } = data.rows[flip.row];
  if (context) body.append(element("p", "soft", `Paired with: ${cut(context, 300, 0)}`));
  const [chance, grounds] = chanceWords(flip);
  const facts = `, ${grounds} · Row ${flip.row} · ${flip.method}`;
  body.append(element("p", "soft small", element("b", "chance", chance), facts));
  const side = (menu, sure) => [
    element("span", "soft", menu),
    linked(element("a", "", ...breakable(flip[menu])), { [menu]: flip[menu] }),
    element("span", "soft", sure === null ? "" : `${Math.round(100 * sure)}%`),
  ];
  const change = element("div", "change", ...side("from", flip.before), ...side("to", flip.after));
  if (flip.answers) change.append(element("p", "soft small", flip.answers));
  const buttons = Object.entries({ accept: "Real", reject: "Not real" }).map(([verdict, words]) => {
    const button = element("button", verdict, words);
    button.setAttribute("aria-pressed", markOf(flip.id) === verdict);
    button.addEventListener("click", () => {
      mark(flip.id, markOf(flip.id) === verdict ? "unmark" : verdict);
      focusOn(start + at);
    });
    return button;
  });
  const item = element("li", "flip", body, change, element("div", "marks", ...buttons));
  item.tabIndex = -1;
  item.addEventListener("focusin", () => (current = start + at));
  return item;
}

function showPage(from) {
  start = from;
  const end = Math.min(start + PAGE, matching.length);
  const hidden = flips.length - matching.length;
  byId("flip-list").replaceChildren(...matching.slice(start, end).map(draw));
  byId("flip-count").textContent =
    (end ? `${start + 1}–${end} of ${matching.length.toLocaleString("en")}` : "No flip matches") +
    (hidden ? ` · ${hidden.toLocaleString("en")} filtered out` : "");
  byId("previous").disabled = start === 0;
  byId("next").disabled = end === matching.length;
}

function focusOn(position) {
  const at = Math.max(0, Math.min(position, matching.length - 1));
  if (at < start || at >= start + PAGE) showPage(at - (at % PAGE));
  byId("flip-list").children[at % PAGE]?.focus();
}

function turnPage(pages) {
  focusOn(start + pages * PAGE);
  byId("flips").scrollIntoView();
}

function filter() {
  const chosen = Object.fromEntries(new FormData(form));
  const search = chosen.search.trim().toLowerCase();
  const menus = Object.entries(MENUS).filter(([name]) => chosen[name]);
  matching = flips
    .filter((flip) => menus.every(([name, valuesOf]) => valuesOf(flip).includes(chosen[name])))
    .filter((flip) => SHOWN[chosen.show ?? ""](flip) && isFound(flip, search))
    .sort(ORDERS[chosen.order ?? ""]);
  current = null;
  showPage(0);
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.split("?")[1]);
  for (const field of form.elements) field.value = wanted.get(field.name) ?? "";
  filter();
}

// The commonest groups of likely real flips. Each links to just the flips that it counts.
function tabulate(id, groupsOf) {
  const counts = new Map();
  for (const flip of flips.filter(SHOWN.real)) {
    for (const group of groupsOf(flip).map((one) => JSON.stringify(one))) counts.set(group, (counts.get(group) ?? 0) + 1);
  }
  const top = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 10);
  const rows = top.map(([group, number]) => {
    const filters = JSON.parse(group);
    const name = element("a", "", ...breakable(arrowed(Object.values(filters).join(" → "))));
    const bar = element("i", "bar");
    bar.style.width = percent(number / top[0][1]);
    const cells = [element("td", "", bar), element("td", "", number.toLocaleString("en"))];
    return element("tr", "", element("th", "", linked(name, { show: "real", ...filters })), ...cells);
  });
  byId(id).replaceChildren(...rows);
  byId(id).parentElement.hidden = !rows.length;
}

for (const [name, valuesOf] of Object.entries(MENUS)) {
  const values = [...new Set(flips.flatMap(valuesOf))].sort();
  form.elements[name].append(new Option("Any", ""), ...values.map((one) => new Option(arrowed(one), one)));
}
for (const row of document.querySelectorAll("[data-cause]")) {
  const cause = JSON.parse(row.dataset.cause);
  const [key, button] = [CAUSE + cause, row.querySelector("button")];
  const example = flipWithId.get(row.dataset.example);
  if (example) row.querySelector(".example").replaceChildren(...difference(example, 50));
  linked(row.querySelector("a"), { cause });
  button.addEventListener("click", () => mark(key, markOf(key) ? "unmark" : "reject"));
  watchers.push(() => {
    row.classList.toggle("excluded", Boolean(markOf(key)));
    button.textContent = markOf(key) ? "Include" : "Exclude";
  });
}
for (const [menu, selector] of Object.entries({ from: "#by-class dt .quote", to: ".into .quote, .classes .quote" })) {
  for (const name of document.querySelectorAll(selector)) {
    const filters = { [menu]: name.textContent };
    if (flips.some((flip) => flip[menu] === name.textContent)) name.replaceWith(linked(element("a", "", ...name.childNodes), filters));
  }
}
byId("more-causes")?.addEventListener("click", ({ target }) => {
  for (const row of document.querySelectorAll("[data-cause]")) row.hidden = false;
  target.hidden = true;
});
form.addEventListener("input", () => {
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `#flips?${new URLSearchParams(chosen)}`);
  filter();
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("pageshow", followAddress);
addEventListener("hashchange", followAddress);
document.addEventListener("click", ({ target }) => {
  if (target.closest("a[href^='#flips?']")) byId("flips").scrollIntoView();
});
byId("previous").addEventListener("click", () => turnPage(-1));
byId("next").addEventListener("click", () => turnPage(1));
// A marked flip stays where it is until a filter changes, so that a slip can be undone.
watchers.push(() => {
  showPage(start);
  tabulate("moves", ({ from, to }) => [{ from, to }]);
  tabulate("swaps", ({ causes }) => causes.filter((one) => one.includes(" -> ")).map((cause) => ({ cause })));
});
