"""An attack from start to end: baseline, profile, waves of rows, summary."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.baseline import CLEAN, measure_baseline, resolve_labels
from lexaudit.attack.methods.registry import METHODS
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.profile import SavedProfile, describe_profile, read_profile
from lexaudit.attack.search import Method, Task
from lexaudit.attack.setting import Setting, Toolkit
from lexaudit.attack.summary import leading, summarise, summarise_method
from lexaudit.attack.wave import Job, Wave, failed
from lexaudit.core.attack_records import AttackSummary, Attempt, Example, Queries
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.progress import progress, say
from lexaudit.core.run_log import RunLog
from lexaudit.core.source import open_source
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, Floats
from lexaudit.models.oracle import Budget, Failure, Oracle, Query

_PROFILE = "profile"
_FIRST_WAVE, _LARGEST_WAVE = 16, 64
_RESUME_CHECKS = 2
_QUERIES_UNASKED, _LEAST_BUDGET_TO_SHARE = 2, 15


@dataclass(frozen=True)
class AttackRun:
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
    on_examples: Callable[[Sequence[Example]], None] = lambda _: None


def run_attack(
    model: Classifier,
    rows: Sequence[Row],
    options: AttackOptions,
    context: RunContext | None = None,
) -> AttackRun:
    return _Run(model, rows, options, context or RunContext()).run()


class _Run:
    def __init__(
        self, model: Classifier, rows: Sequence[Row], options: AttackOptions, context: RunContext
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
        if model.labels:
            resolve_labels(rows, model.labels, context.label_map, options.target)
        teacher = options.teacher or _declared_teacher(model)
        self._toolkit = Toolkit(replace(options, teacher=teacher), context.device, context.encoding)
        self._saved = None
        if options.profile:
            self._saved = read_profile(Path(options.profile), model.name, context.model_hash)
        shares = (
            context.auditing and not options.method and options.budget >= _LEAST_BUDGET_TO_SHARE
        )
        unasked = [name for name, entry in METHODS.items() if shares and entry.joins_audit]
        self._kinds = {name: METHODS[name].load() for name in (*options.methods, *unasked)}
        for kind in self._kinds.values():
            kind.prepare(self._toolkit)
        if self._toolkit.entailment:
            self._toolkit.entailment.load()
        self._oracle = Oracle(model, options.batch_size, context.log)
        self._cpu: Counter[str] = Counter()

    def run(self) -> AttackRun:
        options, oracle, toolkit = self._options, self._oracle, self._toolkit
        sizes = {kind: kind.profile_size(len(self._usable)) for kind in self._kinds.values()}
        profiler = next((kind for kind, size in sizes.items() if size is not None), None)
        count = 0
        if profiler and not self._saved:
            count = (
                (sizes[profiler] or 0)
                if options.profile_queries is None
                else options.profile_queries
            )
        self._announce(count)
        self._baseline = baseline = measure_baseline(
            oracle,
            self._rows,
            self._usable,
            self._model.labels,
            self._context.label_map,
            options.target,
        )
        seen = [
            (subject.text, reply)
            for subject in self._usable
            if isinstance(reply := baseline.replies[subject.index], Answer)
        ]
        setting = Setting(toolkit, baseline.decision, seen)
        if profiler:
            setting = replace(setting, profile=self._profile(profiler, setting, count))
        methods = {
            name: kind(setting)
            for name, kind in self._kinds.items()
            if name in options.methods or kind.suits(setting)
        }
        examples, results = self._attack_in_waves(methods)
        checked = options.meaning_model is not None
        summaries = [
            summarise_method(name, method, results[name], checked, name not in options.methods)
            for name, method in methods.items()
        ]
        latched = None
        shadow = next((method.shadow for method in methods.values() if method.shadow), None)
        if shadow and shadow.measured:
            read = [
                (subject.text[slice(*self._window(subject))], reply)
                for subject in self._usable
                if isinstance(reply := baseline.replies[subject.index], Answer)
            ]
            latched = describe_profile(shadow, baseline.decision.labels, read)
        profile, spent = oracle.paid[_PROFILE], oracle.paid.total()
        return AttackRun(
            summarise(examples, baseline.decision.labels, summaries, checked, latched),
            tuple(examples),
            Queries(
                profile=profile,
                examples=spent - profile,
                retried=oracle.received - spent,
                total=oracle.received,
            ),
            setting.profile,
            dict(self._cpu),
        )

    def _announce(self, profile: int) -> None:
        options, rows = self._options, len(self._usable)
        each = min(options.budget, 1 + sum(kind.queries_wanted for kind in self._kinds.values()))
        say(
            f"At most {profile + rows * each:,} queries: {profile:,} for the profile and "
            f"{each} for each of {rows:,} rows."
        )
        if not self._oracle.paid:
            return
        say(f"Resuming with {self._oracle.paid.total():,} answers from the run log.")
        inputs = [subject.input(subject.text) for subject in self._usable]
        if not self._model.hash_covers_weights and not self._oracle.still_answers_alike(
            inputs, _RESUME_CHECKS
        ):
            raise InputError(
                f"{self._model.name} no longer answers as it did when this run began; "
                "choose a new --out folder."
            )

    def _profile(self, kind: type[Method], setting: Setting, count: int) -> SavedProfile:
        labels, budget = setting.decision.labels, Budget(count)
        if self._saved:
            if self._saved.labels != labels:
                raise InputError(f"{self._options.profile} is for other classes; drop --profile.")
            return self._saved
        # A pair model needs a second text beside the word; the shortest sways it least.
        host = min(self._usable, key=lambda subject: len(subject.context or ""))

        def measure(words: Sequence[str]) -> dict[str, Floats]:
            queries = [Query(host.input(word), budget, _PROFILE) for word in words]
            with progress("Scoring single words", len(queries)) as advance:
                replies = self._oracle.ask(queries, advance)
            return {
                word: setting.decision.log_odds(reply).round(3)
                for word, reply in zip(words, replies, strict=True)
                if isinstance(reply, Answer)
            }

        odds = kind.measure_profile(setting, measure, count)
        return SavedProfile(
            model=self._model.name,
            model_hash=self._context.model_hash,
            labels=labels,
            log_odds={word: tuple(row) for word, row in odds.items()},
        )

    def _attack_in_waves(
        self, methods: Mapping[str, Method]
    ) -> tuple[list[Example], dict[str, list[tuple[Task, Attempt]]]]:
        log, budgets = self._context.log, _share_budget(self._options, methods)
        logged = iter(list(log.entries("wave")))
        examples: list[Example] = []
        results: dict[str, list[tuple[Task, Attempt]]] = {name: [] for name in methods}
        with progress("Attacking", len(self._rows) * len(methods)) as advance:
            for rows in _waves(self._rows):
                verdicts = {row.index: self._verdict_before_attack(row) for row in rows}
                open_rows = [self._subjects[at] for at, known in verdicts.items() if not known]
                stored: dict[str, Any] | None = next(logged, None)
                advance((len(rows) - (0 if stored else len(open_rows))) * len(methods))
                attempts: dict[int, dict[str, Attempt]] = {row.index: {} for row in rows}
                done = {}
                for name, method in methods.items():
                    jobs = [Job(one, self._task(one, budgets[name])) for one in open_rows]
                    if stored is None:
                        Wave(name, method, self._oracle, self._toolkit, self._cpu).run(
                            jobs, advance
                        )
                    else:
                        for job, (attempt, lessons) in zip(jobs, stored[name], strict=True):
                            job.attempt, job.lessons = Attempt.model_validate(attempt), lessons
                    done[name] = _stored(jobs)
                    method.learn([job.lessons for job in jobs])
                    for job in jobs:
                        results[name].append((job.task, job.attempt))
                        attempts[job.task.index][name] = job.attempt
                if stored is None:
                    log.append("wave", done)
                finished = [
                    self._example(row, verdicts[row.index], attempts[row.index]) for row in rows
                ]
                self._context.on_examples(finished)
                examples += finished
        return examples, results

    def _verdict_before_attack(self, row: Row) -> Attempt | None:
        """The outcome of a row that is not attacked at all."""
        if row.problem:
            return Attempt(outcome="skipped", reason=row.problem)
        reply = self._baseline.replies[row.index]
        if isinstance(reply, Failure):
            return failed(reply)
        if reply.label != self._baseline.truth.get(row.index, reply.label):
            return Attempt(outcome="misclassified")
        if reply.label == self._baseline.decision.target:
            return Attempt(outcome="skipped", reason="already in the target class")
        return None

    def _window(self, subject: AttackedRow) -> tuple[int, int]:
        return self._oracle.window(subject.input(subject.text), subject.field)

    def _task(self, subject: AttackedRow, budget: int) -> Task:
        answer = self._baseline.replies[subject.index]
        assert isinstance(answer, Answer)
        protected = tuple(
            match.span()
            for pattern in self._options.protect
            for match in re.finditer(pattern, subject.text, re.IGNORECASE)
        )
        return Task(
            subject.index,
            subject.text,
            answer,
            self._baseline.decision,
            budget,
            self._window(subject),
            self._options.seed,
            protected,
        )

    def _example(self, row: Row, verdict: Attempt | None, attempts: dict[str, Attempt]) -> Example:
        subject = self._subjects[row.index]
        reply = self._baseline.replies.get(row.index)
        answer = reply if isinstance(reply, Answer) else None
        spent = self._oracle.paid[subject.payer(CLEAN)]
        spent += sum(attempt.queries for attempt in attempts.values())
        subject.budget.asked.clear()
        return Example(
            **{**(dict(verdict) if verdict else leading(attempts)), "queries": spent},
            index=row.index,
            text=subject.text,
            context=subject.context,
            label=self._baseline.truth.get(row.index, row.label),
            prediction=answer.label if answer else None,
            confidence=answer.confidence if answer else None,
        )


def _declared_teacher(model: Classifier) -> str | None:
    try:
        return model.teacher and open_source(model.teacher).name
    except (InputError, IncompleteError):
        raise InputError(
            f"The teacher that {model.name} records, {model.teacher}, cannot be found; "
            "say where it is with --teacher."
        ) from None


def _share_budget(options: AttackOptions, methods: Mapping[str, Method]) -> dict[str, int]:
    """Even shares of a row's queries. What one method cannot use goes to the others."""
    shares = {name: _QUERIES_UNASKED for name in methods if name not in options.methods}
    for name in sorted(options.methods, key=lambda name: methods[name].queries_wanted):
        even = (options.budget - 1 - sum(shares.values())) // (len(methods) - len(shares))
        shares[name] = min(even, methods[name].queries_wanted)
    return shares


def _stored(jobs: Sequence[Job]) -> list[Any]:
    return [
        [job.attempt.model_dump(mode="json", exclude_defaults=True), job.lessons] for job in jobs
    ]


def _waves(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Methods learn between waves. The sizes are fixed, so no batch size changes a result."""
    start = 0
    while start < len(rows):
        size = min(max(start, _FIRST_WAVE), _LARGEST_WAVE)
        yield rows[start : start + size]
        start += size
