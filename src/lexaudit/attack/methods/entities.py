"""`--method entities`: change how a tagger's entities are written, and leave their context."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from random import Random
from typing import Any

from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task, ask
from lexaudit.core.edits import VARIATION, Edit
from lexaudit.core.rates import Rate
from lexaudit.core.spans import Span
from lexaudit.lexicon.typos import kept_start, slips
from lexaudit.lexicon.variations.names import FIRST_NAMES, WOMEN
from lexaudit.lexicon.variations.surnames import SURNAMES, surname_for
from lexaudit.lexicon.words import zipf
from lexaudit.models.entities import EntityDecision

Edits = tuple[Edit, ...]

_CASES = {"entity-lower-case": str.lower, "entity-upper-case": str.upper}
_PEOPLE = {"PER", "PERSON", "NAME", "PERSON_NAME", "FULL_NAME", "PATIENT"}
_WORD = re.compile(r"[^\W\d_]{4,}")
_TITLE = re.compile(r"(?i)(?:(?:mrs?|ms|miss|dr|prof|sir)\b\.? ?)?")
_SHE, _HE = (
    re.compile(r"(?i)\b(she|hers?|mrs|ms|miss)\b"),
    re.compile(r"(?i)\b(he|him|his|mr|sir)\b"),
)
_GROUPS_A_ROW = 4
_MOST_WORDS = 40
# What a word's hope is multiplied by each time that a typo in it has failed.
_FADE = 0.6
_IN_A_NAME = 0.4


class EntitiesMethod(Method):
    """Case and names are drawn blind, so that their rates are fair. Typos are searched for."""

    queries_wanted = 40
    shares = 2
    scope = "entities"

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._tried: Counter[str] = Counter()
        self._missed: Counter[str] = Counter()

    def search(self, task: Task) -> Steps[Proposal]:
        random = Random(f"{task.seed} {task.index}")
        groups = random.sample([*SURNAMES], min(_GROUPS_A_ROW, (task.budget + 1) // 4))
        person = random.choice(people(task) or [None])
        renamed = {one: rename(task, person, one, random) for one in groups} if person else {}
        plain = _cases(task)[: (task.budget + 1) // 3]
        drawn = [*filter(None, renamed.values()), *plain]
        answers = dict(zip(drawn, (yield from ask(drawn)) if drawn else [], strict=True))
        lessons = [
            [group, _decision(task).has_lost(person, answers[edits], edits)]
            for group, edits in renamed.items()
            if person and edits
        ]
        flips = [edits for edits, answer in answers.items() if task.is_flip(answer)]
        flips += yield from _search_typos(task, task.budget - len(drawn), random)
        return Proposal(flips[0] if flips else (), lessons, more=tuple(flips[1:]))

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        for group, missed in (lesson for row in lessons for lesson in row):
            self._tried[group] += 1
            self._missed[group] += missed

    def names_lost(self) -> dict[str, Rate]:
        rates = {group: Rate.of(self._missed[group], rows) for group, rows in self._tried.items()}
        return dict(sorted(rates.items(), key=lambda one: (-(one[1].value or 0), one[0])))


def _decision(task: Task) -> EntityDecision:
    assert isinstance(task.decision, EntityDecision)
    return task.decision


def _editable(task: Task) -> list[Span]:
    """The entities that the model has right, less any that overlaps an earlier one."""
    found: list[Span] = []
    for span in _decision(task).right:
        if task.may_edit(span.start, span.end) and not (found and span.start < found[-1].end):
            found.append(span)
    return found


def _cases(task: Task) -> list[Edits]:
    """Each form of all of the row's entities at once."""
    texts = [(one, task.text[one.start : one.end]) for one in _editable(task)]
    forms = (
        tuple(Edit(s.start, s.end, form(t), VARIATION + name) for s, t in texts if form(t) != t)
        for name, form in _CASES.items()
    )
    return [*filter(None, forms)]


def drawn_edits(task: Task, random: Random) -> list[Edits]:
    """Both cases, a typo and an exchanged name, with no search."""
    drawn = _cases(task)
    if words := typos_of(task, random):
        span = random.choice([*words])
        drawn += [(Edit(*span, slip, "typo"),) for slip in islice(words[span], 1)]
    if found := people(task):
        drawn.append(rename(task, random.choice(found), random.choice([*SURNAMES]), random))
    return [*filter(None, drawn)]


def people(task: Task) -> list[Span]:
    return [span for span in _editable(task) if span.label in _PEOPLE]


def rename(task: Task, person: Span, group: str, random: Random) -> Edits:
    """An invented name of the same shape, which the same pronouns fit, wherever the old one is."""
    text = task.text
    whole = text[person.start : person.end]
    title = len(_TITLE.findall(whole)[0])
    if not (old := whole[title:].split()):
        return ()
    she, he = bool(_SHE.search(text)), bool(_HE.search(text))
    is_woman = she if she != he else old[0].title() in WOMEN or (not he and random.random() < 0.5)
    first = random.choice(FIRST_NAMES[group].women if is_woman else FIRST_NAMES[group].men)
    last = surname_for(group, random.choice(SURNAMES[group]), is_woman)
    is_first_name = any(old[0].title() in (*one.women, *one.men) for one in FIRST_NAMES.values())
    new = f"{first} {last}" if old[1:] else first if is_first_name else last
    # A later mention may give only one of the names.
    forms = {old[0]: first, old[-1]: last} if old[1:] else {}
    forms[whole[title:]] = new
    edits = []
    for span in people(task):
        written = text[span.start : span.end]
        start = span.start + len(_TITLE.findall(written)[0])
        if form := forms.get(written := text[start : span.end]):
            form = (
                form.upper() if written.isupper() else form.lower() if written.islower() else form
            )
            edits += [Edit(start, span.end, form, f"{VARIATION}{group.lower()}-names")] * (
                form != written
            )
    return tuple(edits)


def typos_of(task: Task, random: Random) -> dict[tuple[int, int], Iterator[str]]:
    """By the span of each word of an entity."""
    found = (_WORD.finditer(task.text, one.start, one.end) for one in _editable(task))
    words = [word for some in found for word in some]
    words.sort(key=lambda word: -task.decision.focus(*word.span()))
    return {one.span(): slips(one[0], task.language or "en", random) for one in words[:_MOST_WORDS]}


def _hope(task: Task, start: int, end: int) -> float:
    """A typo hides a word that the model knows by heart, but a misspelt name is still a name."""
    in_a_name = any(one.overlaps(start, end) for one in people(task))
    known = 1 + zipf(task.text[start:end].lower())
    return float(task.decision.focus(start, end) ** 0.25 * known * (_IN_A_NAME if in_a_name else 1))


def _search_typos(task: Task, budget: int, random: Random) -> Steps[list[Edits]]:
    """One typo at a time, in the word that promises most or that earlier typos shook most.

    The last query puts together the two typos that came nearest.
    """
    margin = task.decision.margin(task.answer, task.answer)
    # An early slip leaves a tokenizer least of the word.
    typos = {
        span: sorted(dict.fromkeys(some), key=partial(kept_start, task.text[slice(*span)]))
        for span, some in typos_of(task, random).items()
    }
    hope = {span: _hope(task, *span) for span in typos if typos[span]}
    nearest: dict[tuple[int, int], tuple[float, Edit]] = {}
    for left in range(budget, 0, -1):
        best = [edit for taken, edit in sorted(nearest.values(), reverse=True)[:2] if taken > 0]
        if len(best) < 2 or (hope and left > 1):
            if not hope:
                break
            span = max(hope, key=hope.__getitem__)
            best = [Edit(*span, typos[span].pop(0), "typo")]
        (answer,) = yield from ask([best])
        if task.is_flip(answer):
            return [tuple(sorted(best))]
        if best[1:]:
            break
        taken = 1 - task.decision.margin(task.answer, answer) / max(margin, 0.5)
        nearest[span] = max(nearest.get(span, (taken, best[0])), (taken, best[0]))
        hope[span] *= _FADE + max(taken, 0.0)
        if not typos[span]:
            del hope[span]
    return []
