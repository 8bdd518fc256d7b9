"""An attack from start to end: baseline, profile, waves of rows, summary."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.baseline import CLEAN, measure_baseline, resolve_labels
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.profile import SavedProfile, describe_profile
from lexaudit.attack.search import Method, Task
from lexaudit.attack.summary import summarise, summarise_method
from lexaudit.attack.toolkit import SIDE_QUERIES, Toolkit
from lexaudit.attack.wave import FAILED, Job, Wave
from lexaudit.core.attack_records import AttackSummary, Attempt, Example, Queries
from lexaudit.core.errors import InputError
from lexaudit.core.progress import progress, say
from lexaudit.core.run_log import RunLog
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, Floats
from lexaudit.models.oracle import Budget, Failure, Oracle, Query

_PROFILE = "profile"
_FIRST_WAVE, _LARGEST_WAVE = 16, 64
_RESUME_CHECKS = 2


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
        self._toolkit = Toolkit(model, context.model_hash, options, context.device)
        self._oracle = Oracle(model, options.batch_size, context.log)
        self._cpu: Counter[str] = Counter()

    def run(self) -> AttackRun:
        options, oracle, toolkit = self._options, self._oracle, self._toolkit
        count = toolkit.profile_queries(len(self._usable))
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
        setting = toolkit.setting(baseline.decision, seen)
        self._profile_budget = Budget(count)
        methods = [toolkit.main_method(setting, self._measure, count)]
        methods += toolkit.side_methods(setting)
        examples, results = self._attack_in_waves(methods)
        checked = options.meaning_model is not None
        summaries = [
            summarise_method(method, results[method.name], checked, options.typos and first)
            for method, first in zip(methods, (True, False, False), strict=False)
        ]
        latched = None
        if toolkit.shadow and toolkit.shadow.measured:
            read = [
                (subject.text[slice(*self._window(subject))], reply)
                for subject in self._usable
                if isinstance(reply := baseline.replies[subject.index], Answer)
            ]
            latched = describe_profile(toolkit.shadow, baseline.decision.labels, read)
        profile, spent = oracle.paid[_PROFILE], oracle.paid.total()
        return AttackRun(
            summarise(examples, baseline.decision.labels, summaries, latched),
            tuple(examples),
            Queries(
                profile=profile,
                examples=spent - profile,
                retried=oracle.received - spent,
                total=oracle.received,
            ),
            toolkit.profile,
            dict(self._cpu),
        )

    def _announce(self, profile: int) -> None:
        options, rows = self._options, len(self._usable)
        alone = options.method == "word-score" and not options.other_methods
        each = 2 if alone else options.budget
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

    def _measure(self, words: Sequence[str]) -> dict[str, Floats]:
        # A pair model needs a second text beside the word; the shortest sways it least.
        host = min(self._usable, key=lambda subject: len(subject.context or ""))
        queries = [Query(host.input(word), self._profile_budget, _PROFILE) for word in words]
        with progress("Scoring single words", len(queries)) as advance:
            replies = self._oracle.ask(queries, advance)
        return {
            word: self._baseline.decision.log_odds(reply).round(3)
            for word, reply in zip(words, replies, strict=True)
            if isinstance(reply, Answer)
        }

    def _attack_in_waves(
        self, methods: Sequence[Method]
    ) -> tuple[list[Example], dict[str, list[tuple[Task, Attempt]]]]:
        log = self._context.log
        logged = iter(list(log.entries("wave")))
        examples: list[Example] = []
        results: dict[str, list[tuple[Task, Attempt]]] = {method.name: [] for method in methods}
        with progress("Attacking", len(self._rows) * len(methods)) as advance:
            for rows in _waves(self._rows):
                verdicts = {row.index: self._verdict_before_attack(row) for row in rows}
                open_rows = [
                    self._subjects[index] for index, known in verdicts.items() if not known
                ]
                stored: dict[str, Any] | None = next(logged, None)
                advance((len(rows) - (0 if stored else len(open_rows))) * len(methods))
                jobs = {
                    method.name: self._run_wave(method, methods, open_rows, stored, advance)
                    for method in methods
                }
                if stored is None:
                    log.append("wave", {name: _stored(done) for name, done in jobs.items()})
                attempts: dict[int, dict[str, Attempt]] = {row.index: {} for row in rows}
                for method in methods:
                    method.learn([job.lessons for job in jobs[method.name]])
                    for job in jobs[method.name]:
                        results[method.name].append((job.task, job.attempt))
                        attempts[job.task.index][method.name] = job.attempt
                finished = [
                    self._example(row, verdicts[row.index], attempts[row.index]) for row in rows
                ]
                self._context.on_examples(finished)
                examples += finished
        return examples, results

    def _run_wave(
        self,
        method: Method,
        methods: Sequence[Method],
        subjects: Sequence[AttackedRow],
        stored: dict[str, Any] | None,
        advance: Callable[[int], None],
    ) -> list[Job]:
        budget = SIDE_QUERIES
        if method is methods[0]:
            budget = self._options.budget - 1 - SIDE_QUERIES * (len(methods) - 1)
        budget = min(budget, method.queries_wanted)
        jobs = [Job(subject, self._task(subject, budget)) for subject in subjects]
        if stored is None:
            checked = self._options.meaning_model is not None
            Wave(method, self._oracle, checked, self._cpu).run(jobs, advance)
            return jobs
        for job, (attempt, lessons) in zip(jobs, stored[method.name], strict=True):
            job.attempt, job.lessons = Attempt.model_validate(attempt), lessons
        return jobs

    def _verdict_before_attack(self, row: Row) -> Attempt | None:
        """The outcome of a row that is not attacked at all."""
        if row.problem:
            return Attempt(outcome="skipped", reason=row.problem)
        reply = self._baseline.replies[row.index]
        if isinstance(reply, Failure):
            return Attempt(outcome="skipped", reason=FAILED + reply.message)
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
        main = verdict or attempts.pop(self._options.method)
        reply = self._baseline.replies.get(row.index)
        answer = reply if isinstance(reply, Answer) else None
        spent = self._oracle.paid[subject.payer(CLEAN)] + main.queries
        spent += sum(attempt.queries for attempt in attempts.values())
        subject.budget.asked.clear()
        return Example(
            **{**dict(main), "queries": spent},
            index=row.index,
            text=subject.text,
            context=subject.context,
            label=self._baseline.truth.get(row.index, row.label),
            prediction=answer.label if answer else None,
            confidence=answer.confidence if answer else None,
            other_methods=attempts,
        )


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
