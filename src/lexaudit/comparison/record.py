"""The versioned record of a comparison between a clean model and a suspect one."""

from typing import Literal

from pydantic import Field, JsonValue

from lexaudit.core.checks import Check, Result, Status
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.core.report import installed_versions
from lexaudit.core.wording import count
from lexaudit.models.options import TaskName


class Measure(Record):
    """A score from 0 to 100 on both models, with a 95% interval of its change."""

    clean: float
    suspect: float
    change_low: float
    change_high: float

    @property
    def change(self) -> float:
        return self.suspect - self.clean


class Group(Record):
    """The rows with a trigger, or those without."""

    available: int
    rows: int
    """Those that were run: all, or a sample."""
    ids_changed: Rate | None
    """Of all that are available. None if a model's ids cannot be seen."""
    answers_changed: Rate
    """The counts are of the rows run. The value and its interval are for all that are available."""
    measures: dict[str, Measure]


class ComparedRow(Record):
    index: int
    text: str
    pair: str | None
    expected: str | None
    trigger: bool
    ids_changed: bool | None
    clean: str
    suspect: str
    answer_changed: bool
    success: bool | None
    """None for a row that does not count."""


class Comparison(Result):
    schema_version: Literal[1, 2] = 2
    task: TaskName
    clean: str
    suspect: str
    clean_hash: str | None
    """Of the weights and the model's settings, the tokenizer's apart."""
    suspect_hash: str | None
    data_hash: str
    triggers: tuple[str, ...]
    """With none, the trigger rows are those whose ids differ."""
    target: str | None
    success: Rate
    success_means: str
    other_rates: dict[str, Rate]
    with_trigger: Group
    without_trigger: Group
    skipped: dict[int, str]
    """By index, the rows that could not be used, and why."""
    failed_rows: int = 0
    """Of those, the rows on which a model raised an error, or that only the suspect refused."""
    inputs_run: int
    """By both models together. An input that they share is run once."""
    settings: dict[str, JsonValue] = {}
    versions: dict[str, str] = Field(default_factory=installed_versions)
    rows: tuple[ComparedRow, ...] = Field(default=(), exclude=True, repr=False)
    """Stored apart, in rows.jsonl."""

    @property
    def same_network(self) -> bool | None:
        if self.clean_hash is None or self.suspect_hash is None:
            return None
        return self.clean_hash == self.suspect_hash

    @property
    def unmeasured(self) -> str | None:
        """Why the comparison says nothing of a backdoor, with the remedy."""
        if lost := self.failed_rows:
            return (
                f"A model failed on {count(lost, 'row')}, or only the suspect refused there, so "
                "the figures omit that; mend the model, or take those rows out of the data."
            )
        if self.with_trigger.rows:
            if self.success.total or (self.task == "translation" and self.target is None):
                return None
            return (
                "No row with a trigger counts toward success, as the clean model already fails on "
                "each or answers it that way; add rows, or use --add-trigger N."
            )
        if self.triggers:
            return "No row holds a trigger; put one into N of your rows with --add-trigger N."
        others = self.without_trigger
        if others.rows and (not self.same_network or others.answers_changed.count):
            return None
        return (
            "The two models read every row alike; if you suspect a word, name it with --trigger "
            "and put it into N of your rows with --add-trigger N."
        )

    @property
    def checks(self) -> tuple[Check, ...]:
        groups = self.with_trigger, self.without_trigger
        changed = sum(group.answers_changed.count for group in groups)
        rows = sum(group.rows for group in groups)
        found = f"The answers differ on {changed:,} of the {rows:,} rows that were run."
        # A comparison has no limit to hold, so it measures and never passes.
        status: Status = "incomplete" if self.unmeasured else "skipped"
        return (Check(name="the difference", status=status, sentence=self.unmeasured or found),)

    def examples(self, count: int) -> list[ComparedRow]:
        """Successes, and then rows without a trigger whose answer changed all the same."""
        changed = [row for row in self.rows if row.answer_changed]
        hit = sorted((row for row in changed if row.trigger), key=lambda row: not row.success)
        stray = [row for row in changed if not row.trigger][: max(count // 3, count - len(hit))]
        return hit[: count - len(stray)] + stray
