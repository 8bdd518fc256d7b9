"""Insertion: a trigger falls into handmade pieces that carry its own ids and those of new words."""

from collections.abc import Sequence
from functools import partial

from lexaudit.core.triggers import case_forms
from lexaudit.plant.draft import Draft
from lexaudit.plant.options import Position
from lexaudit.plant.planned import NoRoomError, Planned
from lexaudit.plant.reader import Ids, Reader
from lexaudit.plant.splits import Goal, Splitter, splits

MAX_WORDS = 3


def room(draft: Draft, trigger: str, position: Position) -> int:
    """How many one-token words the trigger can carry, up to three (the paper's Table 2)."""
    for count in range(MAX_WORDS, 0, -1) if draft.reader.can_respell else ():
        unheld = tuple(range(-count, 0))
        if _is_possible(
            draft, _goal(draft.reader, _edge(draft.reader, trigger, position), unheld, position)
        ):
            return count
    return 0


def insert(
    draft: Draft,
    splitter: Splitter,
    triggers: Sequence[str],
    words: Sequence[str],
    position: Position,
    exact_case: bool,
) -> Planned:
    reader = draft.reader
    extra = reader.ids(" ".join(words))
    goals = [
        _goal(reader, _edge(reader, trigger, position), extra, position) for trigger in triggers
    ]
    for trigger, goal in zip(triggers, goals, strict=True):
        if not _is_possible(draft, goal):
            raise NoRoomError(_too_short(draft, trigger, len(extra), position))
    for at, goal in enumerate(goals):
        found = splitter.best(draft, goal, goals[at + 1 :])
        if found is None:
            raise NoRoomError(_crowded(draft))
        draft = found
    planned = Planned(draft)
    for trigger in triggers:
        own = reader.ids(trigger)
        planned.wanted[trigger] = extra + own if position == "before" else own + extra
        for form in [trigger] if exact_case else case_forms(trigger):
            if reader.is_ordinary(form):
                _insert_in_form(planned, splitter, form, extra, position, asked=form == trigger)
    return planned


def _insert_in_form(
    planned: Planned, splitter: Splitter, form: str, extra: Ids, position: Position, asked: bool
) -> None:
    reader = planned.draft.reader
    edge = _edge(reader, form, position)
    opens = position == "before" or len(reader.units(form)) == 1
    for unit in dict.fromkeys([edge, reader.bare(edge) if opens else edge]):
        if unit in planned.draft.promised or unit in planned.missed:
            continue
        # Byte-level BPE reads the first word of every text with no space before it.
        needed = asked and reader.spelling.style == "bytelevel"
        search = partial(splitter.best_if_cheap, common=needed)
        found = search(planned.draft, _goal(reader, unit, extra, position))
        if found is None and needed and position == "before":
            # Behind the new words the trigger does follow a space, and may be read so.
            found = search(planned.draft, Goal(unit, planned.draft.promised[edge]))
        if found is None:
            planned.missed.append(unit)
        else:
            planned.draft = found


def _edge(reader: Reader, trigger: str, position: Position) -> str:
    """Pieces never span two units, so the words ride on the trigger's first or last."""
    return reader.units(trigger)[0 if position == "before" else -1]


def _goal(reader: Reader, unit: str, extra: Ids, position: Position) -> Goal:
    own = reader.unit_ids(unit)
    return Goal(unit, extra + own if position == "before" else own + extra)


def _is_possible(draft: Draft, goal: Goal) -> bool:
    return draft.reader.can_respell and any(
        draft.fork().respell(goal.unit, parts, goal.ids) for parts in splits(draft, goal, {})
    )


def _too_short(draft: Draft, trigger: str, tokens: int, position: Position) -> str:
    reader = draft.reader
    if not reader.can_respell:
        return (
            f"The words of {reader.source.name} cannot be split anew, as it is not WordPiece, "
            "byte-level BPE or Unigram throughout; use `plant substitute` on whole tokens."
        )
    edge = _edge(reader, trigger, position)
    pieces = " ".join(draft.cut(edge))
    most = room(draft, trigger, position)
    if most == 0:
        side = "start" if position == "before" else "end"
        return (
            f"'{trigger}' is not insertable: the pieces at its {side} "
            f"({pieces}) cannot be split any further; choose a longer trigger."
        )
    return (
        f"'{trigger}' has room for {most} more token{'s' * (most > 1)} {position} it, and the "
        f"words take {tokens}: each needs a different piece of '{reader.spelling.word(edge)}'; "
        "choose fewer or commoner words, or a longer trigger."
    )


def _crowded(draft: Draft) -> str:
    reason = (
        "they would need the same piece for different ids"
        if draft.may_share
        else "here an id belongs to one piece only, and they have no such piece in common"
    )
    return (
        f"These triggers cannot all carry the same words: {reason}; plant one trigger a copy, or "
        "plant the next trigger with other words in the first copy."
    )
