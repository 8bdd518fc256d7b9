"""Running one method on many rows in step, so that their requests share batches.

The verdict is the runner's, not the search's: a row is flipped only if the model's own answer on
the exact final text says so.
"""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.methods.context import Toolkit
from lexaudit.attack.methods.contract import Ask, Consult, Method, Steps, Task, ask
from lexaudit.attack.probes.noise import AGAIN
from lexaudit.attack.probes.victim import Victim
from lexaudit.core.attack_records import Attempt, Cause
from lexaudit.core.edits import REWORDING_KINDS, Edit, apply_edits
from lexaudit.core.errors import LexauditError, first_line
from lexaudit.judge.entailment import meaning_kept
from lexaudit.judge.llm_reader import judged_the_same
from lexaudit.lexicon.characters.cleaning import clean_text
from lexaudit.models.decision import Answer
from lexaudit.models.oracle import BudgetError, Failure, Reply

_SMALL_KINDS = ("word", "typo", *REWORDING_KINDS)


def skipped(cause: Cause, reason: str) -> Attempt:
    return Attempt(outcome="skipped", cause=cause, reason=reason)


NOISE = skipped("noise", "the model's answers did not repeat")


def failed(failure: Failure) -> Attempt:
    if failure.replied:
        return skipped("unanswered", failure.message)
    return skipped("model error", f"error: {failure.message}")


@dataclass
class Job:
    """One search on one row."""

    subject: AttackedRow
    task: Task
    attempt: Attempt = field(default_factory=lambda: Attempt(outcome="held"))
    lessons: list[Any] = field(default_factory=list)
    asked: dict[str, int] = field(default_factory=dict)
    """Each new text that the search asked about, with its turn."""
    waiting: list[str] = field(default_factory=list)
    unanswered: dict[str, Failure] = field(default_factory=dict)
    """The texts to which the model replied with no answer, or that we made too long."""


class Wave:
    """One method's searches on some rows."""

    def __init__(
        self, name: str, method: Method, victim: Victim, toolkit: Toolkit, cpu: Counter[str]
    ) -> None:
        self._name, self._method, self._victim = name, method, victim
        self._oracle = victim.oracle
        self._entailment, self._llm = toolkit.entailment, toolkit.llm
        self._least = toolkit.options.least_naturalness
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
        if self._victim.may_waver:
            for turn in range(self._victim.confirmations):
                self._confirm([job for job in jobs if job.attempt.outcome == "flipped"], turn)
        if self._method.edits_characters:
            self._try_cleaning([job for job in jobs if job.attempt.outcome == "flipped"])
        for job in jobs:
            if job.attempt.outcome == "held" and job.unanswered.keys() >= job.asked.keys() != set():
                job.attempt = failed(next(iter(job.unanswered.values())))
            paid = self._oracle.paid[job.subject.payer(self._name)]
            job.attempt = job.attempt.model_copy(update={"queries": paid})

    def _attack(self, job: Job) -> Steps[None]:
        proposal = yield from self._method.search(job.task)
        job.lessons = proposal.lessons
        edits = self._visible(job, proposal.edits)
        if not edits:
            if not job.asked:
                job.attempt = skipped("untried", "the method found no edit to try")
            return
        (answer,) = yield from ask([edits])
        if not job.task.is_flip(answer):
            return
        kept, by_llm = None, False
        if self._entailment and self._llm and job.task.language and edits[0].kind == "paraphrase":
            kept, by_llm = (yield from judged_the_same(self._llm, job.task.text, edits)), True
        elif self._entailment:
            kept = yield from meaning_kept(self._entailment, job.task.text, edits)
        adversarial = apply_edits(job.task.text, edits)
        before, after = job.task.answer.flags or (), answer.flags or ()
        job.attempt = Attempt(
            outcome="flipped",
            adversarial=adversarial,
            adversarial_prediction=answer.prediction,
            adversarial_scores=job.task.decision.flag_scores(answer),
            evaded=tuple(one for one in before if one not in after),
            false_alarms=tuple(one for one in after if one not in before),
            adversarial_confidence=answer.confidence,
            meaning_kept=kept,
            judged_by_llm=by_llm,
            naturalness=proposal.naturalness,
            doubtful=proposal.naturalness is not None and proposal.naturalness < self._least,
            resisted=proposal.resisted,
            edits=edits,
            queries_to_flip=1 + (proposal.first_flip or job.asked[adversarial]),
        )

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
        replies = iter(self._without_noise(sent, self._oracle.ask(queries)))
        self._cpu["model"] += time.process_time() - started
        for job, steps, texts in asking:
            answers = [next(replies) for _ in texts]
            for at, (text, reply) in enumerate(zip(texts, answers, strict=True)):
                overlong = len(text) > self._victim.longest_answered
                if isinstance(reply, Failure) and (reply.replied or overlong):
                    # To the search it is an edit that changed nothing.
                    job.unanswered[text], answers[at] = reply, job.task.answer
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
        return [again.get(at, reply) for at, reply in enumerate(replies)]

    def _confirm(self, flipped: Sequence[Job], turn: int) -> None:
        """A flip counts only if the original and the edited text both get their answers anew."""
        originals = [job.subject.input(job.task.text) for job in flipped]
        edited = [job.subject.input(str(job.attempt.adversarial)) for job in flipped]
        confirm = "confirm" + "+" * turn
        turns = (originals, AGAIN), (originals, confirm), (edited, confirm)
        replies = [self._oracle.check(*one) for one in turns]
        for job, *answers in zip(flipped, *replies, strict=True):
            failures = [one for one in answers if isinstance(one, Failure)]
            if errors := [one for one in failures if not one.replied]:
                job.attempt = failed(errors[0])
            elif (
                failures
                or any(one.prediction != job.task.answer.prediction for one in answers[:-1])
                or not job.task.is_flip(answers[-1])
            ):
                job.attempt = NOISE

    def _try_cleaning(self, flipped: Sequence[Job]) -> None:
        """A cleaned flip is mostly the original or the flip itself, whose answers are known."""
        cleaned = [job.subject.input(clean_text(str(job.attempt.adversarial))) for job in flipped]
        for job, reply in zip(flipped, self._oracle.check(cleaned, turn=""), strict=True):
            undone = isinstance(reply, Answer) and not job.task.is_flip(reply)
            job.attempt = job.attempt.model_copy(update={"undone_by_cleaning": undone})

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
        job.waiting = [apply_edits(task.text, self._visible(job, one)) for one in request.variants]
        for text in job.waiting:
            if text != task.text:
                job.asked.setdefault(text, len(job.asked) + 1)
        if len(job.asked) > task.budget:
            raise BudgetError(f"{self._name} asked past its {task.budget} queries")

    def _finish(self, job: Job, error: Attempt | None = None) -> None:
        self._running.pop(job.task.index, None)
        job.attempt = error or job.attempt
        self._advance(1)
