"""What an attack reports: a record per row, and a summary per method."""

from typing import Literal

from lexaudit.core.edits import Edit
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record

Outcome = Literal["flipped", "held", "misclassified", "skipped"]


class Attempt(Record):
    """One method's result on one row."""

    outcome: Outcome
    adversarial: str | None = None
    adversarial_prediction: str | None = None
    adversarial_confidence: float | None = None
    meaning_kept: bool | None = None
    naturalness: float | None = None
    """From 0 to 1, how well the flip's worst sentence should read, if the method rates that."""
    edits: tuple[Edit, ...] = ()
    queries: int = 0
    queries_to_flip: int | None = None
    """The row's first prediction and this method's queries up to the reported kind of flip."""
    reason: str | None = None


class Example(Attempt):
    """A line of examples.jsonl: the main method's attempt, with `queries` for all methods."""

    index: int
    text: str
    context: str | None = None
    label: str | None = None
    prediction: str | None = None
    confidence: float | None = None
    other_methods: dict[str, Attempt] = {}


class Queries(Record):
    profile: int = 0
    examples: int = 0
    total: int = 0
    retried: int = 0
    """Texts sent again after a failure or an interruption; `total` includes them."""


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
    flip_rate: Rate
    """Flips that kept their meaning, of the rows attacked."""
    raw_flip_rate: Rate
    typo_flip_rate: Rate | None = None
    """Flips that needed a typo. The two rates above leave them out."""
    transitions: dict[str, dict[str, int]] = {}
    """Meaning-keeping flips by class before and class after."""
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


class AttackSummary(Record):
    labels: tuple[str, ...]
    rows: int
    outcomes: dict[Outcome, int]
    skipped_reasons: dict[str, int] = {}
    clean_accuracy: Rate | None
    """None when the data has no labels."""
    flip_rate: Rate
    raw_flip_rate: Rate
    methods: tuple[MethodSummary, ...]
    """The main method first; the two rates above are its own."""
    profile: WordProfile | None = None
    failed_rows: int = 0
    """Skipped rows on which the model raised an error."""
    untried_rows: int = 0
    """Held rows for which the main method found no edit to try."""

    @property
    def mostly_untried(self) -> bool:
        """As on text in another language, where a low flip rate would say nothing."""
        return self.untried_rows > 0.75 * self.raw_flip_rate.total
