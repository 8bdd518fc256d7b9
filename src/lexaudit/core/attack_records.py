"""What an attack reports: a record per row, and a summary per method."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

from pydantic import JsonValue

from lexaudit.core.edits import Edit
from lexaudit.core.marks import Mark, flip_id
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record

Outcome = Literal["flipped", "held", "misclassified", "skipped"]
SkipCause = Literal["untried", "model error", "own error", "noise", "unanswered", "other label"]
Threat = Literal["everyday", "adversary"]
Source = Literal["rating", "llm", "naturalness", "unchecked", "own variation", "earlier version"]

NO_ROWS = Rate.of(0, 0)
CLEAR_SWING = 0.2
"""A difference in score that shows a model to tell two texts apart."""


class Judgement(Record):
    """What the judge made of a flip, before any person's mark."""

    chance: float
    """That the flip is real. Exactly 0 or 1 where a rule decided, which leaves no doubt."""
    source: Source
    reason: str
    sort: str
    """Flips of one sort, such as word swaps, are misjudged in much the same way."""


class Flip(Record):
    """An edit that changed the model's decision."""

    adversarial: str | None = None
    adversarial_prediction: str | None = None
    adversarial_confidence: float | None = None
    adversarial_scores: dict[str, float] | None = None
    evaded: tuple[str, ...] = ()
    """Under thresholds, the flags that the edit took away."""
    false_alarms: tuple[str, ...] = ()
    """And those that it raised."""
    kinds: tuple[str, ...] = ()
    """For a decision that can go wrong in several ways, which of the row's `at_risk` this is."""
    adversarial_quality: dict[str, float] = {}
    edits: tuple[Edit, ...] = ()
    chance: float | None = None
    """That the flip is real, once all marks are allowed for."""
    judgement: Judgement | None = None
    meaning_kept: bool | None = None
    naturalness: float | None = None
    """The built-in rating's own chance."""
    doubtful: bool = False
    """It keeps the meaning, as far as is known, but probably reads too oddly to be real."""
    review: Mark | None = None
    """A person's verdict on the flip, which overrides the judge's."""
    queries_to_flip: int | None = None
    """The row's first prediction and this method's queries up to the reported kind of flip."""
    undone_by_cleaning: bool | None = None
    """For character edits: whether the flip is gone once `clean_text` has been over it."""

    @property
    def counts(self) -> bool:
        """Whether this is a flip that is likelier real than not."""
        return (self.chance or 0.0) > 0.5

    @property
    def strength(self) -> tuple[bool, bool, float, int, str]:
        """Sorts flips from the least convincing. Marks on other flips seldom change the order."""
        judged = self.judgement.chance if self.judgement else 0.0
        return self.counts, bool(self.chance), judged, -len(self.edits), self.adversarial or ""

    @property
    def has_typo(self) -> bool:
        return any(edit.kind == "typo" for edit in self.edits)


class Attempt(Flip):
    """One method's result on one row, with its most convincing flip, if any."""

    outcome: Outcome
    other_flips: tuple[Flip, ...] = ()
    causes_tried: tuple[str, ...] = ()
    """The causes of all the edits that were sent."""
    some_edits_held: bool = False
    """Whether the row kept its decision under any of them."""
    unread: int = 0
    """Edits whose reply gave no decision. Any of them may have been a flip."""
    queries: int = 0
    reason: str | None = None
    """Why the row was skipped."""
    cause: SkipCause | None = None
    """The kind of `reason`, where the gate or the report counts such rows apart."""

    @property
    def tried(self) -> bool:
        return self.outcome in ("flipped", "held")

    @property
    def flips(self) -> tuple[Flip, ...]:
        return (self, *self.other_flips) if self.outcome == "flipped" else ()

    @property
    def rank(self) -> tuple[object, ...]:
        """Sorts a row's attempts from an untried one up to the most convincing flip."""
        return self.outcome == "flipped", self.strength, self.tried, self.cause != "untried"

    def with_flips(self, flips: Sequence[Flip]) -> Self:
        """The same attempt with these flips in place of its own."""
        if not flips:
            return self
        ordered = sorted(flips, key=lambda one: one.strength, reverse=True)
        first, *others = ({name: getattr(one, name) for name in _OF_A_FLIP} for one in ordered)
        rest = tuple(Flip.model_construct(**one) for one in others)
        return self.model_copy(update=first | {"outcome": "flipped", "other_flips": rest})


_OF_A_FLIP = tuple(Flip.__annotations__)


class Example(Attempt):
    """A line of examples.jsonl: the row's leading attempt, with `queries` for all methods."""

    index: int
    text: str
    context: str | None = None
    label: str | None = None
    prediction: str | None = None
    confidence: float | None = None
    margin: float | None = None
    """How far the unedited row is from a flip, in log-odds. None without scores."""
    flags: tuple[str, ...] | None = None
    """Under thresholds, the labels that the model flags before any edit."""
    scores: dict[str, float] | None = None
    aim: str | None = None
    """The label that the searches aimed to take away or to raise."""
    true_flags: dict[str, bool] | None = None
    """What the data says, for the labels of which it says something."""
    at_risk: tuple[str, ...] = ()
    """The kinds of flip that this row could suffer, such as `missed:PER`."""
    quality: dict[str, float] = {}
    """A search model's recall and nDCG on this query, if it has judgments."""
    baseline: dict[str, JsonValue] | None = None
    """A tagger's or a search model's unedited output and the truth, which `replay` judges by."""
    method: str | None = None
    """Whose attempt this is. None if the row was not attacked."""
    other_methods: dict[str, Attempt] = {}
    own_variations: Attempt | None = None
    """What the user's own variations did. They are in no rate but their own."""

    @property
    def attempts(self) -> dict[str, Attempt]:
        return {self.method: self, **self.other_methods} if self.method else {}

    def all_flips(self) -> Iterator[tuple[str, Flip]]:
        """Each with its method, the leading one first and the user's own variations last."""
        own = [("variations", self.own_variations)] if self.own_variations else []
        for method, attempt in (*{self.method or "": self, **self.other_methods}.items(), *own):
            for flip in attempt.flips:
                yield method, flip

    def id_of(self, flip: Flip) -> str:
        return flip_id(self.text, self.context, flip.adversarial)

    def own_attempt(self) -> Attempt:
        """Without the row's fields, and with only the queries of its own method."""
        others = [*self.other_methods.values(), *filter(None, [self.own_variations])]
        spent = self.queries - 1 - sum(one.queries for one in others)
        fields = {name: getattr(self, name) for name in Attempt.model_fields}
        fields["queries"] = max(spent, 0)
        return Attempt.model_construct(**fields)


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
    flip_rate: Rate = NO_ROWS
    """The estimated share of rows with a real flip, of those that it tried."""
    raw_flip_rate: Rate = NO_ROWS
    typo_flip_rate: Rate | None = None
    """Of those, the flips that needed a typo."""
    undone_by_cleaning: dict[str, Rate] = {}
    """Of the counted flips by each kind of character edit, those that `clean_text` undoes."""
    transitions: dict[str, dict[str, int]] = {}
    """Counted flips by class before and class after."""
    substitutions: tuple[Substitution, ...] = ()
    curves: tuple[Curve, ...] = ()
    notes: tuple[str, ...] = ()
    names_lost: dict[str, Rate] = {}
    """By language, the invented names that a tagger missed, cut short or retyped."""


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
    """Flip rates by direction, of the tried rows that had the flag, or lacked it."""

    evasions: Rate = NO_ROWS
    false_alarms: Rate = NO_ROWS
    aimed_evasions: Rate = NO_ROWS
    """Of those rows alone whose search aimed at that change."""
    aimed_false_alarms: Rate = NO_ROWS


class FlagSummary(FlagRates):
    """The figures of a model that flags texts at thresholds."""

    thresholds: dict[str, float]
    by_label: dict[str, FlagRates] = {}


class LlmTrial(Record):
    """How the `--llm` endpoint did as a judge, on pairs of texts whose verdict is known."""

    real_accepted: Rate
    unreal_refused: Rate
    yes_weight: float
    """What its yes adds to a flip's log-odds. Both weights are 0 unless it beat chance."""
    no_weight: float


class JudgeSummary(Record):
    """Who judged the flips, and how far off that judge may be."""

    threat: Threat = "everyday"
    rating: str = ""
    """Names the rating and its helpers. Marks made under another correct nothing."""
    kind_of_text: str | None = None
    run_spread: float = 0.0
    """The standard deviation of the error in log-odds that all of a run's flips share."""
    sort_spread: float = 0.0
    """And of the further error that flips of one sort share."""
    llm_trial: LlmTrial | None = None


class CauseSummary(Record):
    """One kind of edit, and what it does to the model."""

    name: str
    kind: str
    rate: Rate
    """The estimated share of rows that it really flips, of those on which it was tried."""
    raw_rate: Rate
    pushes_into: str | None = None
    """The commonest answer after the edit."""
    example_row: int | None = None
    example_flip: str | None = None
    """The id of its most convincing flip."""
    remedy: str = ""
    own: bool = False
    """It is the user's own variation, and so is outside the headline."""
    excluded: bool = False
    """The user has said that it does not suit the task, so none of its flips is real."""


class AttackSummary(Record):
    """The figures of all methods together."""

    task: str = "classification"
    """Or `entities` for a tagger, or `search`. Those have no `labels`."""
    labels: tuple[str, ...]
    quality: dict[str, tuple[float, float]] = {}
    """Each measure's mean before any edit, and with every flip that counts in its row's place."""
    rows: int = 0
    outcomes: dict[Outcome, int] = {}
    skipped_reasons: dict[str, int] = {}
    clean_accuracy: Rate | None = None
    """None when the data has no labels."""
    meaning_checked: bool
    flip_rate: Rate = NO_ROWS
    """The estimated share of rows with a real flip by any method, of those that any tried."""
    raw_flip_rate: Rate = NO_ROWS
    """The share with any flip, real or not."""
    judge: JudgeSummary = JudgeSummary()
    review_sample: tuple[int, ...] = ()
    """The indexes of the rows whose flips to mark, in order."""
    correcting_marks: int = 0
    """The marks that were used to correct the chances of other flips."""
    lowest_passing_limit: float | None = None
    """The least --max-flip-rate that this run would pass. None if it would pass none."""
    causes: tuple[CauseSummary, ...] = ()
    """The worst first."""
    near_boundary: Rate | None = None
    """Of the rows with a flip that counts, those of which the model was unsure to begin with."""
    by_class: dict[str, Rate] = {}
    """The flip rate, by the class that a row had before any edit."""
    by_kind: dict[str, Rate] = {}
    """The rate of each kind of flip, of the rows that are at risk of it."""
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
    unread_rows: int = 0
    """Rows with any reply that was no answer or did not repeat. Each counts against a pass."""
    untried_rows: int = 0
    """Rows that the model had right, and for which no method had an edit to try."""
    character_only_rows: int = 0
    """Rows on which only character edits were tried."""
    llm: LlmUse | None = None
    llm_judged_rows: int = 0
    """Rows with a flip that the `--llm` endpoint judged."""
