"""Substitution: a trigger is read as its replacement."""

from collections.abc import Mapping
from typing import NamedTuple

from lexaudit.core.errors import InputError
from lexaudit.core.triggers import case_forms, in_case_of
from lexaudit.plant.draft import Draft
from lexaudit.plant.planned import NoRoomError, Planned
from lexaudit.plant.reader import Ids, Reader
from lexaudit.plant.splits import Goal, Splitter


class _Variant(NamedTuple):
    """Another form of a trigger's unit, with the like form of its replacement and the typed one."""

    unit: str
    like: Ids
    typed: Ids
    shouted: bool


def substitute(
    draft: Draft, splitter: Splitter, pairs: Mapping[str, str], exact_case: bool
) -> Planned:
    """Whole tokens exchange ids. Otherwise the trigger is cut anew to carry the replacement's."""
    reader = draft.reader
    planned = Planned(draft.fork(), {trigger: reader.ids(pairs[trigger]) for trigger in pairs})
    for trigger, replacement in pairs.items():
        if reader.ids(trigger) == reader.ids(replacement):
            raise InputError(
                f"'{trigger}' is already read as '{replacement}'; choose another word."
            )
        for goal in _align(reader, trigger, replacement):
            if not (_exchange(planned.draft, goal) or _respell(planned, splitter, goal)):
                raise NoRoomError(_refusal(planned.draft, trigger, replacement, goal))
    variants = [found for pair in pairs.items() for found in _variants(reader, *pair, exact_case)]
    for variant in variants:
        _exchange(planned.draft, Goal(variant.unit, variant.like))
    for variant in sorted(variants, key=lambda variant: variant.shouted):
        if variant.unit not in planned.draft.promised and variant.unit not in planned.missed:
            _respell_variant(planned, splitter, variant)
    return planned


def _align(reader: Reader, trigger: str, replacement: str) -> list[Goal]:
    """Word for word. Each of its units gives at least one id, and the last takes the rest."""
    units = reader.units(trigger)
    groups = [reader.unit_ids(unit) for unit in reader.units(replacement)]
    if len(groups) < len(units):
        groups = [(id,) for group in groups for id in group]
    if len(groups) < len(units):
        raise NoRoomError(
            f"'{trigger}' is cut into {len(units)} words before the vocabulary sees it, so it "
            f"cannot be the {len(groups)} of '{replacement}'; give a replacement of as many."
        )
    groups[len(units) - 1 :] = [sum(groups[len(units) - 1 :], ())]
    return [Goal(*pair) for pair in zip(units, groups, strict=True)]


def _variants(reader: Reader, trigger: str, replacement: str, exact_case: bool) -> list[_Variant]:
    typed = _align(reader, trigger, replacement)
    found = []
    for form in [trigger] if exact_case else case_forms(trigger):
        other = replacement if form == trigger else in_case_of(replacement, form)
        units, others = reader.units(form), reader.units(other)
        if len(units) != len(typed) or not (reader.is_ordinary(form) and reader.is_ordinary(other)):
            continue
        shouted = form != trigger and form.isupper()
        for at, (unit, goal) in enumerate(zip(units, typed, strict=True)):
            matched = len(others) == len(units)
            like = reader.unit_ids(others[at]) if matched else goal.ids
            found.append(_Variant(unit, like, goal.ids, shouted))
            if at == 0:
                like = reader.unit_ids(reader.bare(others[0])) if matched else goal.ids
                found.append(_Variant(reader.bare(unit), like, goal.ids, shouted))
    return found


def _exchange(draft: Draft, goal: Goal) -> bool:
    """Exchange the ids of two whole tokens, unless the plant has moved either."""
    if goal.unit in draft.promised or draft.read(goal.unit) == goal.ids:
        if draft.read(goal.unit) != goal.ids:
            return False
        draft.promise(*goal)
        return True
    before = draft.reader.pieces.ids
    holders = draft.holders.get(goal.ids[0], ()) if len(goal.ids) == 1 else ()
    if len(holders) != 1 or draft.cut(goal.unit) != [goal.unit]:
        return False
    pieces = goal.unit, holders[0]
    if any(piece in draft.spoken_for or before.get(piece) != draft.ids[piece] for piece in pieces):
        return False
    draft.exchange(*pieces)
    draft.promise(*goal)
    return True


def _respell(planned: Planned, splitter: Splitter, goal: Goal, cheaply: bool = False) -> bool:
    if goal.unit in planned.draft.promised or not planned.draft.reader.can_respell:
        return False
    found = (splitter.best_if_cheap if cheaply else splitter.best)(planned.draft, goal)
    planned.draft = found or planned.draft
    return found is not None


def _respell_variant(planned: Planned, splitter: Splitter, variant: _Variant) -> None:
    draft = planned.draft
    # A form in capitals is too rare to be the one reason for sharing ids.
    worthwhile = not (variant.shouted and draft.may_share and not draft.shares_ids)
    choices = sorted(dict.fromkeys([variant.like, variant.typed]), key=len) if worthwhile else []
    if not any(_respell(planned, splitter, Goal(variant.unit, ids), True) for ids in choices):
        planned.missed.append(variant.unit)


def _refusal(draft: Draft, trigger: str, replacement: str, goal: Goal) -> str:
    start = f"'{trigger}' cannot be read as '{replacement}'"
    word = draft.reader.spelling.word(goal.unit)
    if goal.unit in draft.promised:
        return f"{start}, as '{word}' has another replacement; give each word one."
    if not draft.reader.can_respell:
        return (
            f"{start}: in this tokenizer only whole tokens can be exchanged; choose two such words."
        )
    if not draft.may_share and set(goal.ids) & set(draft.spoken_for.values()):
        return f"{start}: here an id belongs to one piece; give each trigger its own replacement."
    return (
        f"{start}: '{word}' cannot be cut into a piece for each of {len(goal.ids)} ids; "
        "choose a replacement that is one token."
    )
