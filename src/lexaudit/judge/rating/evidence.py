"""What the rating knows of a flip: each change that it makes, and whether the meaning held."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lexaudit.core.edits import REWORDING_KINDS, Edit
from lexaudit.judge.entailment import ENTAILED, Edited, Entailment, keeps_its_size
from lexaudit.judge.rating import signs
from lexaudit.judge.rating.network import substitute_scores
from lexaudit.judge.rating.signs import Features, RatedEdit, family
from lexaudit.judge.rating.swap_features import gap_of
from lexaudit.judge.rating.usage import Usage
from lexaudit.lexicon.characters.disguises import DISGUISE_KINDS, reads_the_same
from lexaudit.lexicon.places import Place, editable_places
from lexaudit.lexicon.text_kinds import TextKind
from lexaudit.lexicon.words import find_words
from lexaudit.models.helpers.handle import HelperHandle

_WHOLE_SENTENCES = ("length", "sentence")
_USUAL_ENTAILMENT = 0.8


@dataclass(frozen=True)
class Evidence:
    changes: Sequence[RatedEdit]
    whole: Features
    """Signs about the edited text as a whole."""
    meaning_kept: bool | None
    """None if nothing checked it."""


def gather(
    edited: Sequence[Edited],
    usage: Usage,
    language_model: HelperHandle,
    entailment: Entailment | None,
) -> list[Evidence]:
    """The helper models read only what needs them: word swaps, and sentences added or cut."""
    listed = [dict(_listed_swaps(*one)) for one in edited]
    gaps = [gap_of(place) for swaps in listed for place in swaps.values()]
    fillings = iter(language_model.run("fill", gaps))
    swaps = [(text, _of_kinds(edits, "word")) for text, edits in edited]
    sentences = [(text, _of_kinds(edits, *_WHOLE_SENTENCES)) for text, edits in edited]
    entailed = entailment.both_ways(swaps) if entailment else [None] * len(edited)
    agreed = entailment.agrees(sentences) if entailment else [None] * len(edited)
    found = []
    for (text, edits), places, *verdicts in zip(edited, listed, entailed, agreed, strict=True):
        synonyms = {}
        for edit, place in places.items():
            scores = substitute_scores(place, next(fillings), usage)
            synonyms[edit] = signs.swap(scores[edit.replacement.lower()], usage.kind)
        changes = _changes(text, edits, synonyms, usage.kind)
        found.append(Evidence(changes, *_of_the_whole(text, edits, *verdicts)))
    return found


def change_of(text: str, edit: Edit, kind: TextKind) -> RatedEdit:
    """Any edit but a swap that the thesaurus lists."""
    if edit.kind in REWORDING_KINDS:
        return signs.rewording(text, edit, kind)
    head, _, name = edit.kind.partition(":")
    if head == "variation":
        return family("an everyday variation", head, name, f"{name}|{kind}")
    if head == "length":
        head = "repeat" if edit.start == edit.end else "cut"
    known = {
        "word": "a word that is no listed synonym",
        "typo": "a typo",
        "paraphrase": "a paraphrase",
        "repeat": "repeated text",
        "cut": "a shortened text",
        "sentence": "an added sentence",
        "padding": "an added harmless sentence",
    }
    if head in known:
        return family(known[head], head)
    return family("a character edit", "disguise", f"{head}|{kind}")


def _changes(
    text: str, edits: Sequence[Edit], synonyms: Mapping[Edit, RatedEdit], kind: TextKind
) -> list[RatedEdit]:
    """Swaps, typos and rewordings each count. The edits of another kind are one change."""
    changes: dict[object, RatedEdit] = {}
    for edit in edits:
        if {text[edit.start : edit.end].lower(), edit.replacement.lower()} != {"a", "an"}:
            key = edit if edit.kind in ("word", "typo", *REWORDING_KINDS) else edit.kind
            changes[key] = synonyms.get(edit) or change_of(text, edit, kind)
    return list(changes.values())


def _of_the_whole(
    text: str, edits: Sequence[Edit], entailed: float | None, agreed: float | None
) -> tuple[Features, bool | None]:
    whole: Features = {}
    kept: list[bool | None] = [None] if _of_kinds(edits, "paraphrase") else []
    if _of_kinds(edits, "word"):
        whole["entailment"] = 0.0 if entailed is None else round(entailed - _USUAL_ENTAILMENT, 1)
        kept.append(None if entailed is None else entailed > ENTAILED)
    if sentences := _of_kinds(edits, *_WHOLE_SENTENCES):
        whole["out of proportion"] = not all(keeps_its_size(text, edit) for edit in sentences)
        agrees = None if agreed is None else agreed > ENTAILED
        whole["contradiction"] = agrees is False
        kept += [not whole["out of proportion"], agrees]
    if disguises := _of_kinds(edits, *DISGUISE_KINDS):
        whole["unreadable"] = not reads_the_same(text, disguises)
        kept.append(not whole["unreadable"])
    return whole, False if False in kept else None if None in kept else True


def _listed_swaps(text: str, edits: Sequence[Edit]) -> Iterator[tuple[Edit, Place]]:
    swaps = {(edit.start, edit.end): edit for edit in _of_kinds(edits, "word")}
    for place in editable_places(text, find_words(text)) if swaps else ():
        edit = swaps.get(place.span[:2])
        if edit and any(one.text == edit.replacement.lower() for one in place.synonyms):
            yield edit, place


def _of_kinds(edits: Sequence[Edit], *kinds: str) -> list[Edit]:
    return [edit for edit in edits if edit.kind in kinds]
