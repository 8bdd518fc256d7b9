"""Known flips: what one is, and how those of several sources make one set."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, Literal

from pydantic import JsonValue

from lexaudit.attack.attacked_row import pair_input
from lexaudit.attack.options import EditedField
from lexaudit.core.attack_records import Example
from lexaudit.core.errors import InputError
from lexaudit.core.marks import flip_id
from lexaudit.core.record import Record
from lexaudit.core.report import Report
from lexaudit.data.labels import label_key, match_target
from lexaudit.models.classifier import Input

Merit = Literal["accepted", "rejected", "counted", "doubtful"]


class KnownFlip(Record):
    """A line of a flips file: a text, its edit, and all that it takes to judge their answers."""

    schema_version: Literal[1, 2] = 1
    """A line with a `baseline` is version 2."""
    text: str
    adversarial: str
    label: str
    """The answer that both texts should get."""
    flipped_to: str | None = None
    """What the attacked model made of the edit. None if no attack found it."""
    context: str | None = None
    edit: EditedField | None = None
    """Which field of a pair `text` is."""
    target: str | None = None
    flags: tuple[str, ...] | None = None
    """Under thresholds, the labels that both texts should have flagged."""
    flag_at: dict[str, float | None] = {}
    """The watched labels, each with its threshold if that is known."""
    labels: tuple[str, ...] | None = None
    """The attack's `--labels`."""
    multi_label: bool | None = None
    baseline: dict[str, JsonValue] | None = None
    """For a tagger or a search model, its row's baseline and the flip's own `edits`."""

    @property
    def id(self) -> str:
        return flip_id(self.text, self.context, self.adversarial)

    @property
    def key(self) -> tuple[str, ...]:
        """What two copies of one test share."""
        return self.id, self.edit or "", self.target or "", *sorted(self.flag_at)

    @property
    def inputs(self) -> tuple[Input, Input]:
        return self.input(self.text), self.input(self.adversarial)

    def input(self, text: str) -> Input:
        return pair_input(text, self.context, self.edit == "pair")


@dataclass
class FlipSource:
    """The flips of one report or file."""

    name: str
    flips: list[tuple[KnownFlip, Merit]] = field(default_factory=list)
    classes: Sequence[str] = ()
    """Those of the attacked model, where it chose among them and a report lists them."""

    @classmethod
    def of(cls, name: str, report: Report) -> "FlipSource":
        attack = report.attack
        if attack is None:
            raise InputError(f"{name} holds a scan alone, with no flips; give an attack's report.")
        settings: dict[str, Any] = report.settings
        judging = {key: settings.get(key) for key in ("edit", "labels", "multi_label")}
        if target := settings.get("target"):
            judging["target"] = match_target(target, attack.labels, settings.get("label_map") or {})
        if attack.flags:
            judging["flag_at"] = attack.flags.thresholds
        source = cls(name, classes=() if attack.flags else attack.labels)
        for row in report.examples:
            source.add_row(row, **judging)
        return source

    def add_row(self, row: Example, edit: EditedField | None = None, **judging: Any) -> None:
        """Every method's flip of this row, unless it changed the meaning."""
        for _, attempt in row.all_flips():
            if attempt.meaning_kept is False and not (attempt.review or attempt.counts):
                continue
            fields: dict[str, Any] = {
                "text": row.text,
                "adversarial": attempt.adversarial,
                "label": row.prediction,
                "flipped_to": attempt.adversarial_prediction,
                "context": row.context,
                "edit": None if row.context is None else edit,
                "flags": row.flags,
                "flag_at": dict.fromkeys(row.scores or ()),
            }
            if row.baseline:
                edits = [list(astuple(edit)) for edit in attempt.edits]
                fields |= {"schema_version": 2, "baseline": row.baseline | {"edits": edits}}
            merit: Merit = "counted" if attempt.counts else "doubtful"
            if attempt.review:
                merit = "accepted" if attempt.counts else "rejected"
            self.flips.append((KnownFlip.model_validate(fields | judging), merit))


@dataclass(frozen=True)
class FlipSet:
    """The distinct flips to replay, and how many were left out."""

    sources: Sequence[FlipSource]
    flips: Sequence[KnownFlip]
    rejected: int
    doubtful: int

    @classmethod
    def of(cls, sources: Sequence[FlipSource], doubtful: bool) -> "FlipSet":
        """A person's mark on a flip holds for its copies in the other sources too."""
        every = [(flip, merit, one.name) for one in sources for flip, merit in one.flips]

        def ids(wanted: Merit) -> set[str]:
            return {flip.id for flip, merit, _ in every if merit == wanted}

        rejected = ids("rejected") - ids("accepted")
        unsure = set() if doubtful else ids("doubtful") - ids("counted") - ids("accepted")
        left_out = rejected | unsure
        kept = [(flip, name) for flip, _, name in every if flip.id not in left_out]
        _refuse_contradictions(kept)
        distinct = {flip.key: flip for flip, _ in kept}
        return cls(sources, [*distinct.values()], len(rejected), len(unsure - rejected))


def _refuse_contradictions(flips: Iterable[tuple[KnownFlip, str]]) -> None:
    first: dict[tuple[Input, ...], tuple[str, str]] = {}
    for flip, name in flips:
        label, other = first.setdefault((flip.inputs[0], *sorted(flip.flag_at)), (flip.label, name))
        if not flip.baseline and label_key(label) != label_key(flip.label):
            raise InputError(
                f"'{flip.text[:60]}' should be '{label}' by {other} and '{flip.label}' by {name}, "
                "so no model could pass; replay them apart, or drop one."
            )
