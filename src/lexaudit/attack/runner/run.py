"""An attack from start to end: baseline, profile, searches, checks, summary."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from lexaudit.attack.attacked_row import AttackedRow, without_copies
from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.contract import Method
from lexaudit.attack.methods.registry import METHODS
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.probes import noise, reaction
from lexaudit.attack.probes import window as reach
from lexaudit.attack.probes.accuracy import Labelling, measure_baseline, try_model
from lexaudit.attack.probes.victim import Victim
from lexaudit.attack.profile.words import (
    CHECKED_WORDS,
    SavedProfile,
    describe_profile,
    read_profile,
    require_current,
)
from lexaudit.attack.runner.campaign import Campaign
from lexaudit.attack.runner.lineup import Lineup
from lexaudit.core.attack_records import AttackSummary, Example, Queries, Reaction
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.progress import progress, say
from lexaudit.core.run_log import RunLog
from lexaudit.core.source import open_source
from lexaudit.data.rows import Row
from lexaudit.gate.summary import summarise, summarise_method
from lexaudit.judge.llm import Llm
from lexaudit.lexicon.language import other_languages
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, Decision, Floats
from lexaudit.models.options import EndpointOptions
from lexaudit.models.oracle import CHECKS, Budget, Oracle, Query

_PROFILE = "profile"
_RESUME_CHECKS, _RESUME_CHECKS_IF_PROMPTED = 2, 7


@dataclass(frozen=True)
class AttackRun:
    """All that an attack found."""

    summary: AttackSummary
    examples: tuple[Example, ...]
    queries: Queries
    profile: SavedProfile | None
    cpu_seconds: Mapping[str, float]
    """After the profile: in the `search` itself, the audited `model`, and our `helpers`."""


@dataclass(frozen=True)
class RunContext:
    """What the caller adds to the options."""

    label_map: Mapping[str, str] = field(default_factory=dict)
    model_hash: str | None = None
    device: str | None = None
    encoding: str = "utf-8"
    auditing: bool = False
    log: RunLog = field(default_factory=RunLog)
    on_decision: Callable[[Decision], object] = lambda _: None
    """Hears the classes as soon as they are known, and may refuse them."""
    on_examples: Callable[[Sequence[Example]], None] = lambda _: None
    transport: EndpointOptions = field(default_factory=EndpointOptions)
    """The rate limit, the timeout and the retries, which hold for `--llm` too."""


def run_attack(
    model: Classifier,
    rows: Sequence[Row],
    options: AttackOptions,
    context: RunContext | None = None,
) -> AttackRun:
    context = context or RunContext()
    llm = Llm(options, context.transport, context.log) if options.llm else None
    with closing(llm) if llm else nullcontext():
        return _Run(model, without_copies(rows), options, context, llm).run()


class _Run:
    def __init__(
        self,
        model: Classifier,
        rows: Sequence[Row],
        options: AttackOptions,
        context: RunContext,
        llm: Llm | None,
    ) -> None:
        self._model, self._rows, self._options, self._context = model, rows, options, context
        self._subjects = {
            row.index: AttackedRow.of(row, options.edit, options.budget) for row in rows
        }
        self._usable = [self._subjects[row.index] for row in rows if not row.problem]
        if not self._usable:
            cause = f" ({rows[0].problem})" if rows else ""
            raise InputError(f"The data has no usable row{cause}; check its columns.")
        if options.edit == "pair" and not any(subject.text for subject in self._usable):
            raise InputError("--edit pair needs a second text; name it with --pair-column.")
        self._labelling = Labelling(
            model, rows, context.label_map, options.target, context.on_decision
        )
        if model.labels and not model.flag_at:
            self._labelling.classes(model.labels)
        teacher = options.teacher or _declared_teacher(model)
        self._toolkit = Toolkit(
            replace(options, teacher=teacher), context.device, context.encoding, llm, model.spread
        )
        if options.teacher and Path(options.teacher).expanduser().is_file():
            # The user's own file is checked before any query; downloads wait for the first answer.
            self._toolkit.vectors()
        self._saved = None
        if options.profile:
            self._saved = read_profile(Path(options.profile), model.name, context.model_hash)
        codes = other_languages([subject.text for subject in self._usable])
        self._languages = dict(zip((one.index for one in self._usable), codes, strict=True))
        self._lineup = Lineup.of(options, context.auditing, codes.count(None) / len(codes))
        self._kinds = {name: METHODS[name].load() for name in self._lineup.names}
        self._oracle = Oracle(model, options.batch_size, context.log)
        # A pair model needs a second text beside a probe; the shortest sways it least.
        self._host = min(self._usable, key=lambda subject: len(subject.context or "")).input
        self._resume_checks = _RESUME_CHECKS_IF_PROMPTED if model.prompted else _RESUME_CHECKS
        self._word_answers: list[reaction.Seen] = []

    def run(self) -> AttackRun:
        options, oracle, context = self._options, self._oracle, self._context
        profiler, count = self._profiler()
        self._announce(count)
        if oracle.paid:
            self._check_resumed()
        try_model(oracle, self._usable, self._labelling)
        self._load_helpers()
        baseline = measure_baseline(oracle, self._usable, self._labelling)
        decision, wavers = baseline.decision, None
        if self._model.prompted:
            wavers = noise.measure_noise(oracle, self._usable, baseline.replies)
            baseline = replace(baseline, wavering=wavers.wavering)
        answered = [
            (subject, reply)
            for subject in self._usable
            if isinstance(reply := baseline.replies[subject.index], Answer)
        ]
        seen = [(subject.text, answer) for subject, answer in answered]
        victim = Victim(
            self._model,
            oracle,
            self._find_reach(decision, seen),
            wavers.confirmations if wavers else 1,
            max(len(text) for text, _ in seen),
        )
        read = [
            (one.text[slice(*victim.window(one, one.text))], answer) for one, answer in answered
        ]
        known = SearchContext(self._toolkit, decision, read if victim.reach else seen)
        if profiler:
            known = replace(known, profile=self._profile(profiler, known, count, victim))
        methods = {
            name: kind(known)
            for name, kind in self._kinds.items()
            if name not in self._lineup.unasked or kind.suits(known)
        }
        campaign = Campaign(
            methods, self._lineup, victim, self._toolkit, baseline, self._subjects, self._languages
        )
        examples: list[Example] = []
        for finished in campaign.run(self._rows, context.log):
            context.on_examples(finished)
            examples += finished
        checked = options.meaning_model is not None
        summaries = [
            summarise_method(name, one, campaign.results[name], examples, checked, self._lineup)
            for name, one in methods.items()
        ]
        shadow = next((one.shadow for one in methods.values() if one.shadow), None)
        latched = describe_profile(shadow, decision, read) if shadow and shadow.measured else None
        summary = summarise(
            examples, decision.labels, summaries, checked, latched, decision.thresholds
        )
        checks = {
            "reaction": self._check_reaction(victim, answered, examples),
            "reads": victim.reach and str(victim.reach),
            "llm": self._toolkit.llm and self._toolkit.llm.use(),
            "noise": wavers and wavers.rate,
        }
        return AttackRun(
            summary.model_copy(update=checks),
            tuple(examples),
            self._count_queries(),
            known.profile,
            dict(campaign.cpu),
        )

    def _load_helpers(self) -> None:
        for kind in self._kinds.values():
            kind.prepare(self._toolkit)
        only_characters = all(kind.edits_characters for kind in self._kinds.values())
        if self._toolkit.entailment and not only_characters:
            self._toolkit.entailment.model.prepare()

    def _profiler(self) -> tuple[type[Method] | None, int]:
        """The first method that needs a profile, and how many words to send for it."""
        for kind in self._kinds.values():
            if (usual := kind.profile_size(len(self._usable))) is not None:
                wanted = self._options.profile_queries
                return kind, 0 if self._saved else usual if wanted is None else wanted
        return None, 0

    def _announce(self, profile: int) -> None:
        model, rows = self._model, len(self._usable)
        wanted = sum(kind.queries_wanted for kind in self._kinds.values())
        each = min(self._options.budget, 1 + wanted)
        checks = reaction.MOST_QUERIES + reach.MOST_QUERIES * (not model.tells_window)
        if not model.hash_covers_weights:
            rounds = noise.MOST_CONFIRMATIONS if model.prompted else 1
            checks += CHECKED_WORDS * bool(self._saved)
            checks += rows * (each + rounds * (1 + len(self._kinds)))
        checks += rows * any(kind.edits_characters for kind in self._kinds.values())
        requests = profile + rows * each + checks + self._resume_checks * bool(self._oracle.paid)
        say(
            f"At most {profile + rows * each:,} queries: {profile:,} for the profile and "
            f"{each} for each of {rows:,} rows. At most {checks:,} more check the model's answers."
            + f" Each is one request: at most {requests:,} in all, retries apart."
            * model.prompted
        )

    def _check_resumed(self) -> None:
        """Refuse to mix the logged answers with those of a model that has changed since."""
        say(f"Resuming with {self._oracle.paid.total():,} answers from the run log.")
        inputs = [subject.input(subject.text) for subject in self._usable]
        if not self._model.hash_covers_weights and not self._oracle.still_answers_alike(
            inputs, self._resume_checks
        ):
            raise InputError(
                f"{self._model.name} no longer answers as it did when this run began; "
                "choose a new --out folder."
            )

    def _find_reach(
        self, decision: Decision, seen: Sequence[tuple[str, Answer]]
    ) -> reach.Reach | None:
        if self._model.tells_window:
            return None
        return reach.find_reach(
            lambda text: self._oracle.check([self._host(text)], "probe")[0], decision, seen
        )

    def _profile(
        self, kind: type[Method], known: SearchContext, count: int, victim: Victim
    ) -> SavedProfile:
        labels = known.decision.labels
        if self._saved:
            if self._saved.labels != labels:
                raise InputError(f"{self._options.profile} is for other classes; drop --profile.")
            if victim.may_waver:
                checking = partial(self._measure, known.decision, Budget(CHECKED_WORDS), CHECKS)
                require_current(self._saved, checking)
            return self._saved
        measure = partial(self._measure, known.decision, Budget(count), _PROFILE)
        odds = kind.measure_profile(known, measure, count)
        return SavedProfile(
            model=self._model.name,
            model_hash=self._context.model_hash,
            labels=labels,
            log_odds={word: tuple(row) for word, row in odds.items()},
        )

    def _measure(
        self, decision: Decision, budget: Budget, payer: str, words: Sequence[str]
    ) -> dict[str, Floats]:
        with progress("Scoring single words", len(words)) as advance:
            queries = [Query(self._host(word), budget, payer) for word in words]
            replies = zip(words, self._oracle.ask(queries, advance), strict=True)
        answers = {word: reply for word, reply in replies if isinstance(reply, Answer)}
        self._word_answers += [(self._host(word), answer) for word, answer in answers.items()]
        return {word: decision.log_odds(answer).round(3) for word, answer in answers.items()}

    def _check_reaction(
        self,
        victim: Victim,
        answered: Sequence[tuple[AttackedRow, Answer]],
        examples: Sequence[Example],
    ) -> Reaction:
        wrong = {row.index for row in examples if row.outcome == "misclassified"}
        seen = {row.index: (row.input(row.text), answer) for row, answer in answered}
        mistaken = [seen.pop(index) for index in list(seen) if index in wrong]
        flips = [
            (self._subjects[row.index].input(row.adversarial), Answer(label, {}))
            for row in examples
            if row.adversarial and (label := row.adversarial_prediction)
        ]
        trusted_first = [*seen.values(), *flips, *self._word_answers, *mistaken]
        return reaction.check_reaction(victim, trusted_first, self._host)

    def _count_queries(self) -> Queries:
        paid, received = self._oracle.paid, self._oracle.received
        return Queries(
            profile=paid[_PROFILE],
            examples=paid.total() - paid[_PROFILE] - paid[CHECKS],
            checks=paid[CHECKS],
            retried=received - paid.total(),
            total=received,
            unanswered=self._oracle.unanswered,
            input_tokens=self._oracle.tokens[0],
            output_tokens=self._oracle.tokens[1],
        )


def _declared_teacher(model: Classifier) -> str | None:
    try:
        return model.teacher and open_source(model.teacher).name
    except (InputError, IncompleteError):
        raise InputError(
            f"The teacher that {model.name} records, {model.teacher}, cannot be found; "
            "say where it is with --teacher."
        ) from None
