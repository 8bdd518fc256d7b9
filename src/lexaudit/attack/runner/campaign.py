"""Every method on every row, a wave at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import Method, Task
from lexaudit.attack.probes.accuracy import CLEAN, Baseline
from lexaudit.attack.probes.victim import Victim
from lexaudit.attack.runner.job import NOISE, Job, failed, skipped
from lexaudit.attack.runner.lineup import Lineup, threat_to
from lexaudit.attack.runner.wave import Wave
from lexaudit.core.attack_records import Attempt, Example, MethodSummary
from lexaudit.core.progress import progress
from lexaudit.core.run_log import RunLog
from lexaudit.core.spans import Span
from lexaudit.data.rows import Row
from lexaudit.gate.summary import leading, queries_curve
from lexaudit.models.oracle import Failure

_FIRST_WAVE, _LARGEST_WAVE = 16, 64


class Campaign:
    """The searches of one run, and what came of them."""

    def __init__(
        self,
        methods: Mapping[str, Method],
        lineup: Lineup,
        victim: Victim,
        context: SearchContext,
        baseline: Baseline,
        subjects: Mapping[int, AttackedRow],
        languages: Mapping[int, str | None],
    ) -> None:
        self._methods, self._victim = methods, victim
        self._options, self._judge = context.toolkit.options, context.judge
        self._baseline, self._subjects = baseline, subjects
        self._lineup, self._languages = lineup, languages
        self._budgets = lineup.budgets(methods)
        self.results: dict[str, list[tuple[Task, Attempt]]] = {name: [] for name in methods}
        self.cpu: Counter[str] = Counter()

    def run(self, rows: Sequence[Row], log: RunLog) -> Iterator[list[Example]]:
        """Each wave's examples. A wave that the log holds is not searched again."""
        logged = iter(list(log.entries("wave")))
        with progress("Attacking", len(rows) * len(self._methods)) as advance:
            for wave in _waves(rows):
                verdicts = {row.index: self._verdict_before_attack(row) for row in wave}
                open_rows = [self._subjects[at] for at, known in verdicts.items() if not known]
                stored: dict[str, Any] | None = next(logged, None)
                attempts: dict[int, dict[str, Attempt]] = {row.index: {} for row in wave}
                done = {}
                for name, method in self._methods.items():
                    own = [one for one in open_rows if self._takes(name, one, attempts[one.index])]
                    jobs = [Job(one, self._task(one, name)) for one in own]
                    advance(len(wave) - (0 if stored else len(jobs)))
                    if stored is None:
                        self._search(name, jobs, advance)
                    else:
                        for job, (attempt, lessons) in zip(jobs, stored[name], strict=True):
                            job.attempt, job.lessons = Attempt.model_validate(attempt), lessons
                    done[name] = _stored(jobs)
                    method.learn([job.lessons for job in jobs])
                    for other in (one for one in self._methods.values() if one is not method):
                        other.observe([(job.task, job.attempt) for job in jobs])
                    for job in jobs:
                        self.results[name].append((job.task, job.attempt))
                        attempts[job.task.index][name] = job.attempt
                if stored is None:
                    log.append("wave", done)
                yield [self._example(row, verdicts[row.index], attempts[row.index]) for row in wave]

    def describe(self) -> Iterator[MethodSummary]:
        """What each method says of itself. Its rates are worked out later, from the examples."""
        for name, method in self._methods.items():
            results = [one for one in self.results[name] if one[1].cause in (None, "untried")]
            curves, notes = method.describe(results)
            if budgets := [task.budget for task, attempt in results if attempt.tried]:
                curves = [
                    *[queries_curve(1 + max(budgets))] * bool(self._options.meaning_model),
                    *curves,
                ]
            if method.in_headline:
                yield MethodSummary(
                    method=name,
                    unasked=name in (*self._lineup.unasked, *self._lineup.extra),
                    fallback=name == self._lineup.fallback,
                    curves=tuple(curves),
                    notes=tuple(notes),
                    names_lost=method.names_lost(),
                )

    def _takes(self, name: str, subject: AttackedRow, attempts: Mapping[str, Attempt]) -> bool:
        _, answer = self._baseline.of_row(subject.index)
        return self._lineup.takes(
            name, threat_to(self._baseline.decision, answer, self._options.threat), attempts
        )

    def _search(self, name: str, jobs: Sequence[Job], advance: Callable[[int], None]) -> None:
        method, editable = self._methods[name], []
        for job in jobs:
            if method.english_only and (code := job.task.language):
                job.attempt = skipped("untried", f"it is not English (it reads as '{code}')")
                advance(1)
            else:
                editable.append(job)
        Wave(name, method, self._victim, self._judge, self.cpu).run(editable, advance)

    def _verdict_before_attack(self, row: Row) -> Attempt | None:
        """The outcome of a row that is not attacked at all."""
        if row.problem:
            return Attempt(outcome="skipped", reason=row.problem)
        reply = self._baseline.replies[row.index]
        if isinstance(reply, Failure):
            return failed(reply)
        if row.index in self._baseline.wavering:
            return NOISE
        decision, answer = self._baseline.of_row(row.index)
        if decision.is_wrong(answer, self._baseline.truth.get(row.index)):
            return Attempt(outcome="misclassified")
        if decision.side(answer) == decision.target:
            return Attempt(outcome="skipped", reason="already in the target class")
        return None

    def _task(self, subject: AttackedRow, name: str) -> Task:
        decision, answer = self._baseline.of_row(subject.index)
        barred = _out_of_scope(self._methods[name], decision.entities, subject.text)
        return Task(
            subject.index,
            subject.text,
            answer,
            decision,
            self._budgets[name],
            self._victim.window(subject, subject.text),
            self._options.seed,
            self._options.protected_in(subject.text) + barred,
            self._languages[subject.index],
            threat_to(decision, answer, self._options.threat),
        )

    def _example(self, row: Row, verdict: Attempt | None, attempts: dict[str, Attempt]) -> Example:
        subject = self._subjects[row.index]
        spent = self._victim.oracle.paid[subject.payer(CLEAN)]
        spent += sum(attempt.queries for attempt in attempts.values())
        subject.budget.asked.clear()
        own = [attempts.pop(name) for name in [*attempts] if not self._methods[name].in_headline]
        return Example(
            own_variations=next(iter(own), None),
            **{**(dict(verdict) if verdict else leading(attempts)), "queries": spent},
            index=row.index,
            text=subject.text,
            context=subject.context,
            **self._baseline.before_edits(row),
        )


def _out_of_scope(
    method: Method, entities: Sequence[Span], text: str
) -> tuple[tuple[int, int], ...]:
    """A tagger's entities, or all but those, for a method that keeps to one of the two."""
    if method.scope != "entities" or not entities:
        return tuple((one.start, one.end) for one in entities if method.scope)
    starts = [0, *accumulate((one.end for one in entities), max)]
    gaps = zip(starts, [*(one.start for one in entities), len(text)], strict=True)
    return tuple((start, end) for start, end in gaps if start < end)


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
