"""An attack from start to end: baseline, profile, searches, checks, summary."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from lexaudit.attack.attacked_row import AttackedRow, without_copies
from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.registry import METHODS
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.probes import noise, reaction, window
from lexaudit.attack.probes.accuracy import Labelling, measure_baseline, try_model
from lexaudit.attack.probes.victim import Victim
from lexaudit.attack.profile.words import (
    SavedProfile,
    describe_profile,
)
from lexaudit.attack.runner.campaign import Campaign
from lexaudit.attack.runner.lineup import Lineup, threat_to
from lexaudit.attack.runner.profiler import Profiler
from lexaudit.attack.runner.queries import announce, count_queries
from lexaudit.core.attack_records import AttackSummary, Example, FlagSummary, Queries, Reaction
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.marks import Marks
from lexaudit.core.progress import say
from lexaudit.core.rates import Rate
from lexaudit.core.run_log import RunLog
from lexaudit.core.source import open_source
from lexaudit.data.rows import Row
from lexaudit.gate.review import estimated
from lexaudit.judge.llm import Llm
from lexaudit.lexicon.language import other_languages
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.options import EndpointOptions
from lexaudit.models.oracle import Oracle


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
    task: str | None = None
    """What the rows were read for, if the model or the data showed that."""


def run_attack(
    model: Classifier,
    rows: Sequence[Row],
    options: AttackOptions,
    context: RunContext | None = None,
) -> AttackRun:
    context = context or RunContext()
    llm = Llm(options, context.transport, context.log) if options.llm else None
    with closing(llm) if llm else nullcontext():
        return _Run(model, without_copies(rows), options.with_threat(), context, llm).run()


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
        self._subjects = {row.index: AttackedRow.of(row, options.edit, 1) for row in rows}
        self._usable = [self._subjects[row.index] for row in rows if not row.problem]
        if not self._usable:
            cause = f" ({rows[0].problem})" if rows else ""
            raise InputError(f"The data has no usable row{cause}; check its columns.")
        if options.edit == "pair" and not any(subject.text for subject in self._usable):
            raise InputError("--edit pair needs a second text; name it with --pair-column.")
        self._labelling = Labelling(
            model, rows, context.label_map, options.target, context.on_decision
        )
        if model.task == "entities" and model.labels:
            self._labelling.without_classes(model.task, [])
        elif model.labels and not model.flag_at and context.task in (None, "classification"):
            self._labelling.classes(model.labels)
        teacher = options.teacher or _declared_teacher(model)
        self._toolkit = Toolkit(
            options=replace(options, teacher=teacher),
            device=context.device,
            llm=llm,
            spread=model.spread,
            encoding=context.encoding,
        )
        if options.teacher and Path(options.teacher).expanduser().is_file():
            # The user's own file is checked before any query; downloads wait for the first answer.
            self._toolkit.vectors()
        codes = other_languages([subject.text for subject in self._usable])
        self._languages = dict(zip((one.index for one in self._usable), codes, strict=True))
        self._oracle = Oracle(model, options.batch_size, context.log)
        # A pair model needs a second text beside a probe; the shortest sways it least.
        self._host = min(self._usable, key=lambda subject: len(subject.context or "")).input
        likely = "entities" if "entities" in options.method else "classification"
        self._plan(context.task or model.task or likely)

    def _plan(self, task: str) -> None:
        """Choose the methods. It is done again if a function's answers show another task."""
        options, context, codes = self._options, self._context, [*self._languages.values()]
        self._lineup = Lineup.of(options, context.auditing, codes.count(None) / len(codes), task)
        if not self._model.flag_at:
            self._lineup = self._lineup.for_rows({options.threat or "everyday"})
        for subject in self._usable:
            subject.budget.limit = self._lineup.most_queries
        self._kinds = {name: METHODS[name].load() for name in self._lineup.names}
        self._toolkit = replace(self._toolkit, task=task)
        identity = self._model.name, context.model_hash
        profiled = self._kinds.values() if task == "classification" else ()
        self._profiler = Profiler(profiled, len(self._usable), options, identity, self._host)

    def _announce(self) -> None:
        rows, checks = len(self._usable), self._oracle.resume_checks
        kinds, budget = self._kinds.values(), self._lineup.most_queries
        announce(self._model, kinds, self._profiler, rows, budget, checks)

    def run(self) -> AttackRun:
        options, oracle, context = self._options, self._oracle, self._context
        self._announce()
        if oracle.paid:
            self._check_resumed()
        task = try_model(oracle, self._usable, self._labelling)
        if task != self._toolkit.task:
            self._replan(task)
        self._load_helpers()
        baseline = measure_baseline(oracle, self._usable, self._labelling, task)
        decision, wavers = baseline.decision, None
        if self._model.prompted:
            wavers = noise.measure_noise(oracle, self._usable, baseline.replies)
            baseline = replace(baseline, wavering=wavers.wavering)
        answered = [
            (subject, reply)
            for subject in self._usable
            if isinstance(reply := baseline.replies[subject.index], Answer)
        ]
        seen = [(subject.text, baseline.of_row(subject.index)[1]) for subject, _ in answered]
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
        known = replace(known, whole_texts=[text for text, _ in seen])
        lineup = self._lineup.for_rows(
            {threat_to(decision, answer, options.threat) for _, answer in seen}
        )
        needed = {name: self._kinds[name] for name in lineup.names}
        if any(kind.profile_size(len(seen)) is not None for kind in needed.values()):
            known = replace(known, profile=self._profiler.profile(known, victim))
        methods = {
            name: kind(known)
            for name, kind in needed.items()
            if name not in lineup.unasked or kind.suits(known)
        }
        campaign = Campaign(
            methods, lineup, victim, known, baseline, self._subjects, self._languages
        )
        examples: list[Example] = []
        for finished in campaign.run(self._rows, context.log):
            context.on_examples(finished)
            examples += finished
        shadow = next((one.shadow for one in methods.values() if one.shadow), None)
        latched = describe_profile(shadow, decision, read) if shadow and shadow.measured else None
        described = AttackSummary(
            task=task,
            labels=decision.labels,
            by_kind=dict.fromkeys(decision.at_risk, Rate.of(0, 0)),
            meaning_checked=options.meaning_model is not None,
            judge=known.judge.summary(),
            flags=FlagSummary(thresholds=decision.thresholds) if decision.thresholds else None,
            methods=tuple(campaign.describe()),
            profile=latched,
            reaction=self._check_reaction(victim, answered, examples),
            reads=str(victim.reach) if victim.reach else None,
            llm=self._toolkit.llm.use() if self._toolkit.llm else None,
            noise=wavers.rate if wavers else None,
        )
        summary, rows = estimated(described, examples, Marks())
        return AttackRun(summary, rows, count_queries(oracle), known.profile, dict(campaign.cpu))

    def _replan(self, task: str) -> None:
        if self._context.task or any(row.label for row in self._rows):
            raise InputError(
                f"The rows were read for {self._toolkit.task}, but the answers of "
                f"{self._model.name} are for {task}; check both, or give --task."
            )
        self._plan(task)
        self._announce()

    def _load_helpers(self) -> None:
        for kind in self._kinds.values():
            kind.prepare(self._toolkit)
        checks_meaning = any(kind.needs_meaning_check for kind in self._kinds.values())
        if self._toolkit.llm:
            self._toolkit.llm.require_working()
        if self._toolkit.entailment and checks_meaning:
            self._toolkit.entailment.model.prepare()

    def _check_resumed(self) -> None:
        """Refuse to mix the logged answers with those of a model that has changed since."""
        say(f"Resuming with {self._oracle.paid.total():,} answers from the run log.")
        if not self._oracle.still_answers_alike():
            raise InputError(
                f"{self._model.name} no longer answers as it did when this run began; "
                "choose a new --out folder."
            )

    def _find_reach(
        self, decision: Decision, seen: Sequence[tuple[str, Answer]]
    ) -> window.Reach | None:
        if self._model.tells_window or not decision.labels:
            return None
        return window.find_reach(
            lambda text: self._oracle.check([self._host(text)], "probe")[0], decision, seen
        )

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
            (self._subjects[row.index].input(one.adversarial), Answer(label, {}))
            for row in examples
            for one in filter(None, (row, row.own_variations))
            if one.adversarial and not row.baseline and (label := one.adversarial_prediction)
        ]
        trusted_first = [*seen.values(), *flips, *self._profiler.answers, *mistaken]
        return reaction.check_reaction(victim, trusted_first, self._host)


def _declared_teacher(model: Classifier) -> str | None:
    try:
        return model.teacher and open_source(model.teacher).name
    except (InputError, IncompleteError):
        raise InputError(
            f"The teacher that {model.name} records, {model.teacher}, cannot be found; "
            "say where it is with --teacher."
        ) from None
