"""What an attack reports: a record per row, and a summary per method."""

from typing import Literal

from lexaudit.core.edits import Edit
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record

Outcome = Literal["flipped", "held", "misclassified", "skipped"]
Mark = Literal["accept", "reject"]
Cause = Literal["untried", "model error", "own error", "noise", "unanswered", "other label"]

CLEAR_SWING = 0.2
"""A difference in score that shows a model to tell two texts apart."""


class Attempt(Record):
    """One method's result on one row."""

    outcome: Outcome
    adversarial: str | None = None
    adversarial_prediction: str | None = None
    adversarial_confidence: float | None = None
    adversarial_scores: dict[str, float] | None = None
    evaded: tuple[str, ...] = ()
    """Under thresholds, the flags that the edit took away."""
    false_alarms: tuple[str, ...] = ()
    """And those that it raised."""
    meaning_kept: bool | None = None
    judged_by_llm: bool = False
    """`meaning_kept` is the word of the `--llm` endpoint, as the row is not English."""
    naturalness: float | None = None
    """From 0 to 1, the chance that a strict reader accepts the flip, if the method rates that."""
    doubtful: bool = False
    """The naturalness is under the run's bar, so the flip is in the raw rate alone."""
    resisted: bool = False
    """Before this flip, the row held against edits that would have counted."""
    edits: tuple[Edit, ...] = ()
    queries: int = 0
    queries_to_flip: int | None = None
    """The row's first prediction and this method's queries up to the reported kind of flip."""
    undone_by_cleaning: bool | None = None
    """For character edits: whether the flip is gone once `clean_text` has been over it."""
    review: Mark | None = None
    """A person's verdict on the flip, which overrides the automatic checks."""
    reason: str | None = None
    cause: Cause | None = None
    """The kind of `reason`, where the gate or the report counts such rows apart."""

    @property
    def tried(self) -> bool:
        return self.outcome in ("flipped", "held")

    @property
    def counts(self) -> bool:
        """Whether this is a flip for the headline and the gate."""
        if self.review:
            return self.review == "accept"
        return self.outcome == "flipped" and self.meaning_kept is not False and not self.doubtful

    @property
    def telling(self) -> bool:
        """Whether this is evidence, of a flip or of none.

        An edit that changed the meaning ought to flip, and shows nothing unless sound ones did not.
        """
        return self.counts or self.outcome == "held" or self.resisted or bool(self.review)

    @property
    def rank(self) -> tuple[bool, ...]:
        """How telling it is. A counted flip comes first, an untried one last."""
        return self.counts, self.outcome == "flipped", self.tried, self.cause != "untried"

    @property
    def has_typo(self) -> bool:
        return any(edit.kind == "typo" for edit in self.edits)


class Example(Attempt):
    """A line of examples.jsonl: the row's most telling attempt, with `queries` for all methods."""

    index: int
    text: str
    context: str | None = None
    label: str | None = None
    prediction: str | None = None
    confidence: float | None = None
    flags: tuple[str, ...] | None = None
    """Under thresholds, the labels that the model flags before any edit."""
    scores: dict[str, float] | None = None
    aim: str | None = None
    """The label that the searches aimed to take away or to raise."""
    true_flags: dict[str, bool] | None = None
    """What the data says, for the labels of which it says something."""
    method: str | None = None
    """Whose attempt this is. None if the row was not attacked."""
    other_methods: dict[str, Attempt] = {}

    @property
    def attempts(self) -> dict[str, Attempt]:
        return {self.method: self, **self.other_methods} if self.method else {}

    def own_attempt(self) -> Attempt:
        """Without the row's fields, and with only the queries of its own method."""
        spent = self.queries - 1 - sum(one.queries for one in self.other_methods.values())
        fields = {name: getattr(self, name) for name in Attempt.model_fields}
        return Attempt.model_validate(fields | {"queries": max(spent, 0)})


class Queries(Record):
    """How many texts the model was sent, by purpose."""

    profile: int = 0
    examples: int = 0
    checks: int = 0
    """Repeats and probes that test the model itself."""
    total: int = 0
    retried: int = 0
    """Texts sent again after a failure or an interruption; `total` includes them."""
    unanswered: int = 0
    """A chat model's replies that were refusals, were filtered, or named no single label."""
    input_tokens: int = 0
    output_tokens: int = 0


class Curve(Record):
    title: str
    x_label: str
    points: tuple[tuple[float, Rate], ...]


class Substitution(Record):
    original: str
    replacement: str
    flips: int


class MethodSummary(Record):
    method: str
    unasked: bool = False
    """`audit` added it, with a small share of the budget."""
    fallback: bool = False
    """`audit` gave it the rows that word methods could not edit, and those alone."""
    flip_rate: Rate
    """Counted flips, of the rows that it tried."""
    raw_flip_rate: Rate
    typo_flip_rate: Rate | None = None
    """Of those, the flips that needed a typo."""
    undone_by_cleaning: dict[str, Rate] = {}
    """Of the counted flips by each kind of character edit, those that `clean_text` undoes."""
    transitions: dict[str, dict[str, int]] = {}
    """Counted flips by class before and class after."""
    substitutions: tuple[Substitution, ...] = ()
    curves: tuple[Curve, ...] = ()
    notes: tuple[str, ...] = ()


class WordProfile(Record):
    """What the model has latched on to."""

    top_words: dict[str, tuple[tuple[str, float], ...]]
    sum_agreement: Rate
    """How often the sum of a row's word scores names the model's own prediction."""
    shadow_correlation: float | None
    """Pearson's r between the shadow's and the model's scores, on words left out of the fit."""


class Reaction(Record):
    """What asking a few answered texts again showed, at the end of a run."""

    repeated: Rate
    """The answers that came out as before. Weights that we run ourselves are not asked again."""
    varied: bool
    """Whether those that did still tell one text from another."""


class LlmUse(Record):
    """What was asked of the `--llm` endpoint, with the tokens that it says were used."""

    name: str
    requests: int
    failed: int
    input_tokens: int
    output_tokens: int


class FlagRates(Record):
    """Counted flips by their direction, of the tried rows that had the flag, or lacked it."""

    evasions: Rate
    false_alarms: Rate
    aimed_evasions: Rate
    """Of those rows alone whose search aimed at that change."""
    aimed_false_alarms: Rate


class FlagSummary(FlagRates):
    """The figures of a model that flags texts at thresholds."""

    thresholds: dict[str, float]
    by_label: dict[str, FlagRates]


class Judgement(Record):
    """What the gate made of an attack, in sentences."""

    failures: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    """The evidence that a pass would need, and the run lacks."""

    @property
    def exit_code(self) -> int:
        return 1 if self.failures else 3 if self.gaps else 0


class AttackSummary(Record):
    """The figures of all methods together."""

    labels: tuple[str, ...]
    rows: int
    outcomes: dict[Outcome, int]
    skipped_reasons: dict[str, int] = {}
    clean_accuracy: Rate | None
    """None when the data has no labels."""
    meaning_checked: bool
    flip_rate: Rate
    """Rows with a counted flip by any method, of those that any method tried."""
    raw_flip_rate: Rate
    by_class: dict[str, Rate] = {}
    """The flip rate, by the class that a row had before any edit."""
    flags: FlagSummary | None = None
    noise: Rate | None = None
    """Unedited rows on which a chat model, asked twice, decided differently."""
    methods: tuple[MethodSummary, ...]
    reaction: Reaction | None = None
    reads: str | None = None
    """The part of a long text that a function or an endpoint was found to read."""
    profile: WordProfile | None = None
    failed_rows: int = 0
    """Rows on which the model raised an error."""
    unanswered_rows: int = 0
    """Rows for which a chat model gave no answer, unedited or under every edit."""
    untried_rows: int = 0
    """Rows that the model had right, and for which no method had an edit to try."""
    character_only_rows: int = 0
    """Rows on which only character edits were tried."""
    llm: LlmUse | None = None
    llm_judged_rows: int = 0
    """Rows with a flip whose meaning the `--llm` endpoint judged."""
