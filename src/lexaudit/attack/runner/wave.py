"""Running one method on many rows in step, so that their requests share batches.

The verdict is the runner's, not the search's: a row is flipped only if the model's own answer on
the exact final text says so.
"""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from lexaudit.attack.methods.contract import Ask, Consult, Method, Steps, Task, ask
from lexaudit.attack.probes.noise import AGAIN
from lexaudit.attack.probes.victim import Victim
from lexaudit.attack.runner.job import Job, failed, skipped
from lexaudit.attack.runner.rechecks import confirm_flips, try_cleaning
from lexaudit.core.attack_records import Attempt, Flip
from lexaudit.core.edits import REWORDING_KINDS, Edit, apply_edits, main_causes_of
from lexaudit.core.errors import LexauditError, first_line
from lexaudit.judge.judge import Judge
from lexaudit.models.decision import Answer
from lexaudit.models.oracle import BudgetError, Failure, Reply

_SMALL_KINDS = ("word", "typo", *REWORDING_KINDS)


class Wave:
    """One method's searches on some rows."""

    def __init__(
        self, name: str, method: Method, victim: Victim, judge: Judge, cpu: Counter[str]
    ) -> None:
        self._name, self._method, self._victim, self._judge = name, method, victim, judge
        self._oracle = victim.oracle
        self._longest_answered = victim.longest_answered
        self._cpu: Any = cpu
        self._running: dict[int, tuple[Job, Steps[None], Ask | Consult]] = {}

    def run(self, jobs: Sequence[Job], advance: Callable[[int], None]) -> None:
        """Fill in each job's attempt and lessons."""
        self._advance = advance
        for job in jobs:
            self._resume(job, self._attack(job), None)
        while self._running:
            # Helper models go first, so that the audited model's batches are as full as can be.
            if not self._serve_helpers():
                self._serve_model()
        confirm_flips(jobs, self._victim)
        if self._method.edits_characters:
            try_cleaning(jobs, self._oracle)
        started = time.process_time()
        judged = iter(
            self._judge.judge([(job.task.text, one) for job in jobs for one in job.flips])
        )
        self._cpu["helpers"] += time.process_time() - started
        for job in jobs:
            job.flips = [next(judged) for _ in job.flips]
            job.finish(self._oracle.paid[job.subject.payer(self._name)], self._longest_answered)

    def _attack(self, job: Job) -> Steps[None]:
        task = job.task
        proposal = yield from self._method.search(task)
        job.lessons = proposal.lessons
        visible = (self._visible(job, edits) for edits in (proposal.edits, *proposal.more))
        by_text = {apply_edits(task.text, edits): edits for edits in visible if edits}
        answers = (yield from ask([*by_text.values()])) if by_text else []
        if not job.asked:
            job.attempt = skipped("untried", "the method found no edit to try")
        for (text, edits), answer in zip(by_text.items(), answers, strict=True):
            if task.is_flip(answer):
                first = proposal.first_flip if len(by_text) == 1 else None
                job.flips.append(_flip(task, edits, answer, 1 + (first or job.asked[text])))

    def _visible(self, job: Job, edits: Sequence[Edit]) -> tuple[Edit, ...]:
        """Drop word edits that longer words before them have pushed out of the model's window."""
        subject, ordered = job.subject, sorted(edits)
        if len(ordered) < 2 or any(edit.kind not in _SMALL_KINDS for edit in ordered):
            return tuple(ordered)
        edited = apply_edits(subject.text, ordered)
        first, last = self._victim.window(subject, edited)
        visible, shift = [], 0
        for edit in ordered:
            start = edit.start + shift
            if start < last + (not edit.replacement) and start + len(edit.replacement) > first:
                visible.append(edit)
            shift += len(edit.replacement) - (edit.end - edit.start)
        return tuple(visible)

    def _serve_helpers(self) -> bool:
        waiting: defaultdict[Any, list[tuple[Job, Steps[None], Consult]]] = defaultdict(list)
        for job, steps, request in self._running.values():
            if isinstance(request, Consult):
                waiting[request.helper].append((job, steps, request))
        for helper, group in waiting.items():
            started = time.process_time()
            items = [item for _, _, request in group for item in request.items]
            results = iter(helper(items) if items else ())
            self._cpu["helpers"] += time.process_time() - started
            for job, steps, request in group:
                self._resume(job, steps, [next(results) for _ in request.items])
        return bool(waiting)

    def _serve_model(self) -> None:
        asking = [(job, steps, job.waiting) for job, steps, _ in self._running.values()]
        started = time.process_time()
        sent = [(job, text) for job, _, texts in asking for text in texts]
        queries = [job.subject.query(text, self._name) for job, text in sent]
        given = zip(sent, self._oracle.ask(queries), strict=True)
        self._cpu["model"] += time.process_time() - started
        replies = iter(
            self._without_noise(sent, [job.read(text, one) for (job, text), one in given])
        )
        for job, steps, texts in asking:
            answers = [next(replies) for _ in texts]
            for at, (text, reply) in enumerate(zip(texts, answers, strict=True)):
                overlong = len(text) > self._victim.longest_answered
                if isinstance(reply, Failure) and (reply.replied or overlong):
                    # To the search it is an edit that changed nothing.
                    job.unanswered[text], answers[at] = reply, job.task.answer
                elif isinstance(reply, Answer) and text != job.task.text:
                    self._longest_answered = max(self._longest_answered, len(text))
                    job.some_edits_held |= not job.task.is_flip(reply)
            if failure := next((one for one in answers if isinstance(one, Failure)), None):
                self._finish(job, failed(failure))
            else:
                self._resume(job, steps, answers)

    def _without_noise(self, sent: Sequence[tuple[Job, str]], replies: list[Reply]) -> list[Reply]:
        """What looks like a flip is asked again, so that no search stops at a stray answer."""
        flips = {
            at: job.subject.input(text)
            for at, ((job, text), reply) in enumerate(zip(sent, replies, strict=True))
            if self._victim.may_waver and isinstance(reply, Answer) and job.task.is_flip(reply)
        }
        again = dict(zip(flips, self._oracle.check([*flips.values()], AGAIN), strict=True))
        return [
            job.read(text, again[at]) if at in again else replies[at]
            for at, (job, text) in enumerate(sent)
        ]

    def _resume(self, job: Job, steps: Steps[None], results: Any) -> None:
        started = time.process_time()
        try:
            request = steps.send(results)
            if isinstance(request, Ask):
                self._admit(job, request)
            self._running[job.task.index] = (job, steps, request)
        except StopIteration:
            self._finish(job)
        except Exception as error:
            if isinstance(error, LexauditError) or os.environ.get("LEXAUDIT_DEBUG"):
                raise
            fault = f"{type(error).__name__} in lexaudit's search: {first_line(error)}"
            self._finish(job, skipped("own error", fault))
        self._cpu["search"] += time.process_time() - started

    def _admit(self, job: Job, request: Ask) -> None:
        """Make the texts, unless they break the user's limits."""
        task = job.task
        if not all(task.may_edit(e.start, e.end) for edits in request.variants for e in edits):
            raise RuntimeError(f"{self._name} edited a protected span")
        variants = [self._visible(job, one) for one in request.variants]
        job.waiting = [apply_edits(task.text, edits) for edits in variants]
        job.edits = dict(zip(job.waiting, variants, strict=True))
        for text, edits in job.edits.items():
            if text != task.text:
                job.asked.setdefault(text, len(job.asked) + 1)
                job.causes_tried |= main_causes_of(task.text, edits)
        if len(job.asked) > task.budget:
            raise BudgetError(f"{self._name} asked past its {task.budget} queries")

    def _finish(self, job: Job, error: Attempt | None = None) -> None:
        self._running.pop(job.task.index, None)
        job.attempt = error or job.attempt
        self._advance(1)


def _flip(task: Task, edits: tuple[Edit, ...], answer: Answer, queries: int) -> Flip:
    return Flip(
        **task.decision.flip_fields(task.answer, answer),
        adversarial=apply_edits(task.text, edits),
        edits=edits,
        queries_to_flip=queries,
    )
