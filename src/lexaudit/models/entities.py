"""The decision of an entity tagger: which of the entities that it had right an edit has cost."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import exp
from typing import Any

from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.errors import InputError
from lexaudit.core.spans import Span, follow, split_tag
from lexaudit.data.labels import listed
from lexaudit.data.rows import Row
from lexaudit.data.spans import match_types, true_spans
from lexaudit.models.classifier import Classifier, Scores
from lexaudit.models.decision import Answer, Decision, RowDecision, logit

LOSSES = ("missed", "cut", "retyped")
_WORD = re.compile(r"\w+")
_UNKNOWN_LEAD = 3.0
# An edit sways the words next to it most: this many characters away, about a third as much.
_REACH = 12


@dataclass(frozen=True)
class EntityDecision(RowDecision):
    """A flip is a right entity that is now missed, cut short or retyped, or a new false one."""

    types: tuple[str, ...] = ()
    """Those that the model tags. It is not expected to find entities of any other."""
    names: Mapping[str, str] = field(default_factory=dict)
    """The model's name for each of the data's types."""
    truth: tuple[Span, ...] | None = None
    """None if the data does not say, and the model's own answer stands in."""

    task = "entities"

    def for_row(self, text: str, label: str | None, answer: Answer) -> Decision:
        return replace(self, text=text, before=answer.output, truth=true_spans(label, self.names))

    def stored(self) -> dict[str, Any]:
        def listing(spans: Iterable[Span]) -> list[Any]:
            return [[span.start, span.end, span.label] for span in spans]

        truth = None if self.truth is None else listing(self.truth)
        return {"task": self.task, "truth": truth, "found": listing(self._found)}

    @classmethod
    def restored(
        cls, text: str, stored: Mapping[str, Any], names: Mapping[str, str]
    ) -> "EntityDecision":
        """`names` gives a new model's name for a type."""
        new = {old.upper(): name.upper() for old, name in names.items()}

        def spans(given: Any) -> tuple[Span, ...]:
            return tuple(
                Span(int(start), int(end), new.get(kind, kind)) for start, end, kind in given
            )

        truth = None if stored["truth"] is None else spans(stored["truth"])
        return cls(text=text, before=Scores({}, spans=spans(stored["found"])), truth=truth)

    @cached_property
    def _found(self) -> list[Span]:
        return _trimmed(self.before.spans or (), self.text)

    @cached_property
    def _due(self) -> list[Span]:
        given = _trimmed(self.truth or (), self.text)
        return [span for span in given if span.label in self.types or not self.types]

    @cached_property
    def entities(self) -> list[Span]:
        """All that the data or the model has in the unedited text."""
        return sorted({*self._found, *_trimmed(self.truth or (), self.text)})

    @cached_property
    def right(self) -> list[Span]:
        return self._found if self.truth is None else [s for s in self._due if s in self._found]

    @property
    def expected(self) -> str | None:
        return None if self.truth is None else _shown(self._due, self.text)

    def is_wrong(self, answer: Answer, truth: str | None) -> bool:
        return bool(self._due) and not self.right

    @property
    def at_risk(self) -> tuple[str, ...]:
        held = {span.label for span in self.right}
        if not self.text:
            held = {*self.types, *self.names.values()}
        return (
            *(f"{loss}:{kind}" for loss in LOSSES for kind in sorted(held)),
            *(f"false:{kind}" for kind in self.types),
            *("edited:entity",) * bool(held),
            "edited:context",
        )

    def read(self, answer: Answer, edits: Sequence[Edit]) -> Answer:
        text = apply_edits(self.text, edits)
        found = _trimmed(answer.output.spans or (), text)
        moved = {span: follow(span, self.text, edits) for span in self.entities}
        followed = [now for span in self.right if (now := moved[span])]
        kinds = {f"{loss}:{one.label}" for one in followed if (loss := _loss(one, found, text))}
        # Nobody knows what added words hold, and a mistake that moves or mends is no new one.
        lost = [span for span, now in moved.items() if not now]
        unjudged = [*filter(None, moved.values()), *_new_wording(self.text, edits, lost)]
        kinds |= {f"false:{one.label}" for one in found if _is_false(one, unjudged, text)}
        leads = [
            lead
            for word, lead in _leads(answer.output, found)
            if _touches(word, followed) or not _touches(word, unjudged)
        ]
        margin = min(leads, default=_UNKNOWN_LEAD)
        if kinds:
            kinds, margin = kinds | self._places(edits), -margin - 1e-6
        return replace(answer, name=_shown(found, text), margin=margin, kinds=tuple(sorted(kinds)))

    def has_lost(self, entity: Span, answer: Answer, edits: Sequence[Edit]) -> bool:
        """Whether this one entity is missed, cut short or retyped under these edits."""
        text, now = apply_edits(self.text, edits), follow(entity, self.text, edits)
        return bool(now and _loss(now, answer.output.spans or (), text))

    def focus(self, start: int, end: int) -> float:
        """Most beside the words of which the model is least sure."""
        return 0.1 + sum(
            weight * exp(-max(word.start - end, start - word.end, 0) / _REACH)
            for word, weight in self._weak_words
        )

    @cached_property
    def _weak_words(self) -> list[tuple[Span, float]]:
        leads = [
            (word, lead)
            for word, lead in _leads(self.before, self._found)
            if _touches(word, self.right) or not _touches(word, self.entities)
        ]
        weakest = sorted(leads, key=lambda one: one[1])[:8]
        return [(word, exp((weakest[0][1] - lead) / 2)) for word, lead in weakest]

    def _places(self, edits: Sequence[Edit]) -> set[str]:
        """Whether the edits changed an entity's letters, the text around the entities, or both."""
        places = set()
        for edit in edits:
            old, new, first = self.text[edit.start : edit.end], edit.replacement, edit.start
            changed = [Span(edit.start, edit.end, "")]
            if len(old) == len(new):
                changed = [
                    Span(first + at, first + at + 1, "")
                    for at in range(len(old))
                    if old[at] != new[at]
                ]
            places |= {"entity" if _touches(one, self.entities) else "context" for one in changed}
        return {f"edited:{place}" for place in places}


def entity_decision(
    model: Classifier, answers: Sequence[Answer], rows: Sequence[Row], label_map: Mapping[str, str]
) -> EntityDecision:
    """A model that does not list its tags is taken to know the types in these answers."""
    types = {split_tag(tag)[1] for tag in model.labels or ()}
    if model.hash_covers_weights and "O" not in types:
        raise InputError(
            f"{model.name} has no tag O for plain words ({listed(model.labels or ())}); "
            "if it tags entities, name its tags in order with --labels, as in O,B-PER,I-PER."
        )
    types |= {span.label for answer in answers for span in answer.output.spans or ()}
    known = tuple(sorted(types - {"O"}))
    return EntityDecision(types=known, names=match_types(model.name, rows, known, label_map))


def _loss(entity: Span, found: Sequence[Span], text: str) -> str | None:
    """An entity that is still covered by its own type, even by a longer span, is not lost."""
    letters = [at for at in range(entity.start, entity.end) if text[at].isalnum()]
    near = [span for span in found if span.overlaps(entity.start, entity.end)]
    types = [{span.label for span in near if span.start <= at < span.end} for at in letters]
    if all(entity.label in some for some in types):
        return None
    if not any(types):
        return "missed"
    return "cut" if not all(types) and any(entity.label in some for some in types) else "retyped"


def _is_false(span: Span, unjudged: Sequence[Span], text: str) -> bool:
    """A span may grow by one plain word, such as a title, but not swallow its sentence."""
    words = [Span(*word.span(), "") for word in _WORD.finditer(text, span.start, span.end)]
    plain = sum(not _touches(word, unjudged) for word in words)
    return plain > 1 or not _touches(span, unjudged)


def _new_wording(text: str, edits: Sequence[Edit], lost: Sequence[Span]) -> Iterator[Span]:
    """Where the edited text has added words, or what may be an entity that was not followed."""
    shift = 0
    for edit in sorted(edits):
        old, start = text[edit.start : edit.end], edit.start + shift
        adds = len(_WORD.findall(edit.replacement)) > len(_WORD.findall(old))
        if adds or edit.kind == "paraphrase" or _touches(Span(edit.start, edit.end, ""), lost):
            yield Span(start, start + len(edit.replacement), "")
        shift += len(edit.replacement) - len(old)
    # What is left of such an entity may lie on either side of the edit.
    yield from (Span(one.start + min(shift, 0), one.end + max(shift, 0), "") for one in lost)


def _leads(output: Scores, found: Sequence[Span]) -> list[tuple[Span, float]]:
    """How sure the model is of each word or, if it does not say, of each entity."""
    return [(Span(start, end, ""), lead) for start, end, lead in output.leads] or [
        (one, _UNKNOWN_LEAD if one.score is None else abs(logit(one.score))) for one in found
    ]


def _touches(span: Span, others: Iterable[Span]) -> bool:
    return any(other.overlaps(span.start, span.end) for other in others)


def _trimmed(spans: Iterable[Span], text: str) -> list[Span]:
    """From the first letter or digit to the last: taggers differ over spaces and full stops."""
    found = []
    for span in spans:
        inside = [at for at in range(span.start, min(span.end, len(text))) if text[at].isalnum()]
        found += [replace(span, start=inside[0], end=inside[-1] + 1)] if inside else []
    return sorted(set(found))


def _shown(spans: Iterable[Span], text: str) -> str:
    return ", ".join(f"{text[one.start : one.end]} [{one.label}]" for one in spans) or "no entities"
