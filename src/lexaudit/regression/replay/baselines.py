"""Judging a tagger's or a search model's flips by the baseline that was stored with each."""

from collections.abc import Mapping, Sequence
from typing import Any

from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.errors import InputError, first_line
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, RowDecision, task_shown
from lexaudit.models.entities import EntityDecision
from lexaudit.models.ranking import RankingDecision
from lexaudit.regression.replay.known import KnownFlip


def shared_task(model: Classifier, answers: Sequence[Answer], flips: Sequence[KnownFlip]) -> str:
    """The task of the flips, which must be the model's."""
    tasks = {str(one.baseline.get("task")) if one.baseline else "classification" for one in flips}
    own = task_shown(answers) or model.task
    if len(tasks) > 1 or (own and own not in tasks):
        raise InputError(
            f"The flips are for {' and '.join(sorted(tasks))}, and {model.name} is a model for "
            f"{own}; give flips that were found on a model of its kind."
        )
    return tasks.pop()


def restored(
    flip: KnownFlip, top_k: int | None, label_map: Mapping[str, str]
) -> tuple[RowDecision, list[Edit]]:
    """The decision that found the flip, and the flip's edits."""
    stored: dict[str, Any] = dict(flip.baseline or {})
    try:
        edits = [Edit(int(a), int(b), str(new), str(kind)) for a, b, new, kind in stored["edits"]]
        if apply_edits(flip.text, edits) != flip.adversarial:
            raise ValueError("its edits no longer lead from the one text to the other")
        if stored["task"] == "entities":
            return EntityDecision.restored(flip.text, stored, label_map), edits
        return RankingDecision.restored(flip.text, stored, top_k), edits
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The flip of '{flip.text[:60]}' is damaged ({first_line(error)}); remove its line."
        ) from None
