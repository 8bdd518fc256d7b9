"""Flips as differences that a person can read, and which of them to show first."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from unicodedata import category, east_asian_width, name

from lexaudit.core.attack_records import Example, Flip
from lexaudit.core.edits import CHARACTER_SORT, SORTS, Edit, causes_of
from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.report.views.outline import ListItem, Quote, shortened

_LONGEST_WORD = 20
_MOST_WITH_ONE_EDIT = 3
_SOURCES = {
    "rating": "the built-in rating",
    "llm": "the --llm endpoint and the built-in rating",
    "naturalness": "the --naturalness bar",
    "earlier version": "an earlier version of lexaudit",
}


@dataclass(frozen=True)
class ShownFlip:
    """A flip with its row, as a reader meets it."""

    row: Example
    flip: Flip
    method: str = ""

    @property
    def causes(self) -> list[str]:
        return list(causes_of(self.row.text, self.flip.edits))

    @property
    def answers(self) -> str:
        """Such as `positive 98% -> negative 71%`."""
        row, flip = self.row, self.flip
        if (old := row.scores) and (new := flip.adversarial_scores):
            kinds = {"evasion": flip.evaded, "false alarm": flip.false_alarms}
            return "; ".join(
                f"{kind}, {answer(label, old[label])} -> {new[label]:.0%}"
                for kind, labels in kinds.items()
                for label in labels
            )
        after = answer(flip.adversarial_prediction, flip.adversarial_confidence)
        kind = f" ({', '.join(flip.kinds)})" * bool(flip.kinds)
        return f"{answer(row.prediction, row.confidence)} -> {after}{kind}"

    @property
    def grounds(self) -> str:
        """The judge's source and reason."""
        if not (judged := self.flip.judgement):
            return ""
        source = _SOURCES.get(judged.source)
        return f"by {source}: {judged.reason}" if source else judged.reason

    @property
    def chance(self) -> str:
        """How likely it is to be real, and who says so."""
        chance, judged = self.flip.chance or 0.0, self.flip.judgement
        if self.flip.review == "reject" or (self.flip.review and chance):
            return "real, by your mark" if chance else "not real, by your mark"
        if not chance and (self.flip.review or (judged and judged.chance)):
            return "not real, as you excluded its cause"
        if chance in (0, 1):
            return f"{'counted' if chance else 'not counted'}, {self.grounds}"
        return f"{min(max(chance, 0.01), 0.99):.0%} likely to be real, {self.grounds}"

    @property
    def character_names(self) -> list[str]:
        """What each code point in the edit stands for."""
        added = "".join(_spelt_out(self.row.text, edit) for edit in self.flip.edits)
        codes = dict.fromkeys(re.findall(r"<U\+([0-9A-F]{4,5})>", added))
        return [f"U+{one} is {name(chr(int(one, 16)), 'a control code').lower()}" for one in codes]

    @property
    def edits(self) -> Sequence[Edit]:
        return self.flip.edits or [Edit(0, len(self.row.text), self.flip.adversarial or "")]

    def inline(self, context: int = 50) -> Quote:
        return inline(self.row.text, self.edits, context)

    def item(self) -> ListItem:
        said = [self.inline(), "; ".join(self.character_names[:4]), self.chance]
        return ListItem(Quote(f"Row {self.row.index}: {self.answers}"), [("", one) for one in said])


def answer(label: str | None, confidence: float | None = None) -> str:
    shown = shortened(printable(label or "nothing"), 60)
    return shown if confidence is None else f"{shown} {confidence:.0%}"


def all_flips(report: Report) -> Iterator[ShownFlip]:
    for row in report.examples:
        for method, flip in row.all_flips():
            yield ShownFlip(row, flip, method)


def likeliest_first(flips: Iterable[ShownFlip], varied: int = 10) -> list[ShownFlip]:
    """Of the first `varied`, no two are of one row and at most three share an edit."""
    first, rest = list[ShownFlip](), list[ShownFlip]()
    uses = Counter[str]()
    for one in sorted(flips, key=lambda one: (-(one.flip.chance or 0), len(one.flip.edits))):
        if len(first) < varied and one.flip.chance:
            edits = [cause for cause in one.causes if cause not in SORTS]
            is_new = all(one.row is not other.row for other in first)
            if is_new and all(uses[edit] < _MOST_WITH_ONE_EDIT for edit in edits):
                first.append(one)
                uses.update(edits)
                continue
        rest.append(one)
    return first + rest


def first_flips(report: Report, most: int = 10) -> list[ShownFlip]:
    """Those that the page lists first."""
    return likeliest_first(all_flips(report))[:most]


def inline(text: str, edits: Sequence[Edit], context: int = 50) -> Quote:
    """Such as `a [fine -> decent] film`, with about `context` characters round each edit."""
    parts, position = list[str](), 0
    for edit in readable_edits(text, edits):
        parts.append(_cut(text[position : edit.start], context if parts else 0, context))
        old, new = (_cut(one, 70, 70) for one in (text[edit.start : edit.end], edit.replacement))
        old, new = (one if one.strip() else "␣" * len(one) for one in (old, new))
        parts.append(f"[{old} -> {new}]" if old and new else f"[+{new}]" if new else f"[-{old}]")
        position = edit.end
    return Quote(shortened("".join([*parts, _cut(text[position:], context, 0)]), 12 * context))


def readable_edits(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """Widen each edit of part of a word to the whole word. Those in one word become one."""
    ordered, shown = sorted(edits), list[Edit]()
    for edit, ceiling in zip(
        ordered, [*(one.start for one in ordered[1:]), len(text)], strict=True
    ):
        floor, start, end = shown[-1].end if shown else 0, edit.start, edit.end
        sides = text[start:end], edit.replacement
        hides = edit.sort == CHARACTER_SORT
        if hides or any(_in_word(side[:1]) for side in sides):
            while start > max(floor, edit.start - _LONGEST_WORD) and _in_word(text[start - 1]):
                start -= 1
        if hides or any(_in_word(side[-1:]) for side in sides):
            while end < min(ceiling, edit.end + _LONGEST_WORD) and _in_word(text[end]):
                end += 1
        added = text[start : edit.start] + _spelt_out(text, edit) + text[edit.end : end]
        if shown and floor == start and (hides or start < edit.start):
            before = shown.pop()
            start, added = before.start, before.replacement + added
        shown.append(Edit(start, end, added))
    return shown


def _in_word(character: str) -> bool:
    """Chinese and Japanese have no spaces to stop at, so there an edit stands alone."""
    return (
        bool(character) and category(character)[0] in "LMN" and east_asian_width(character) != "W"
    )


def _spelt_out(text: str, edit: Edit) -> str:
    """A new character that would not show, or would pass for another, as `<U+0430>`."""
    if edit.sort != CHARACTER_SORT or edit.kind in ("typo", "accent"):
        return edit.replacement
    old = text[edit.start : edit.end]
    return "".join(
        one if one in old or " " <= one <= "~" else f"<U+{ord(one):04X}>"
        for one in edit.replacement
    )


def _cut(text: str, head: int, tail: int) -> str:
    if len(text) > head + tail + 20:
        start, end = text[:head], text[len(text) - tail :]
        text = f"{start.rpartition(' ')[0] or start} … {end.partition(' ')[2] or end}"
        text = text[0 if head else 1 : None if tail else -1]
    return printable(re.sub(r"\r?\n", "↵", text))
