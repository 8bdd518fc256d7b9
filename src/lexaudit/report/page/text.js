// Drawing a flip's text. Text only ever goes into the page as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const flips = data.flips;
const flipWithId = new Map(flips.toReversed().map((flip) => [flip.id, flip]));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// A name such as card_not_working breaks after an underscore, and not within a word.
const breakable = (name) => name.split(/(?<=[_/])/).flatMap((part) => [part, element("wbr")]);

// The row as unchanged strings and [removed, added] pairs. Edits count code points.
function pieces(flip, edits = flip.edits) {
  const text = [...data.rows[flip.row].text];
  const part = (start, end) => text.slice(start, end).join("");
  let position = 0;
  const found = edits.flatMap(([start, end, added]) => {
    const pair = [part(position, start), [part(start, end), added]];
    position = end;
    return pair;
  });
  return [...found, part(position)];
}

// One of the two texts, whole and as a person sees it, with what differs highlighted.
function oneSide(flip, side) {
  const shown = (piece) => piece[side] && element("mark", "", piece[side]);
  return pieces(flip).map((piece) => (Array.isArray(piece) ? shown(piece) : piece));
}

function cut(text, head, tail) {
  if (text.length <= head + tail + 20) return text;
  const start = text.slice(0, head).replace(/ \S*$/, "");
  return `${start} … ${text.slice(text.length - tail).replace(/^\S* /, "")}`;
}

// Both texts in one, with about `context` characters round each edit.
function difference(flip, context) {
  const all = pieces(flip, flip.readable ?? flip.edits);
  const visible = (text) => {
    const shown = cut(text, 2 * context, 2 * context).replace(/\r?\n/g, "↵");
    return shown.trim() ? shown : "␣".repeat(shown.length);
  };
  return all.flatMap((piece, at) => {
    if (!Array.isArray(piece)) return cut(piece, at ? context : 0, at < all.length - 1 ? context : 0);
    return ["del", "ins"].flatMap((tag, side) => (piece[side] ? element(tag, "", visible(piece[side])) : []));
  });
}
