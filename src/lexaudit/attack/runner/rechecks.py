"""What the runner asks the model about flips once the searches have ended."""

from collections.abc import Sequence

from lexaudit.attack.probes.noise import AGAIN
from lexaudit.attack.probes.victim import Victim
from lexaudit.attack.runner.job import Job, failed
from lexaudit.core.edits import Edit
from lexaudit.lexicon.characters.cleaning import clean_text
from lexaudit.models.decision import Answer
from lexaudit.models.oracle import Failure, Oracle


def confirm_flips(jobs: Sequence[Job], victim: Victim) -> None:
    """Keep a flip only if the original and the edited text both get their answers anew."""
    for turn in range(victim.confirmations if victim.may_waver else 0):
        found = [(job, flip) for job in jobs for flip in job.flips]
        originals = [job.subject.input(job.task.text) for job, _ in found]
        edited = [job.subject.input(str(flip.adversarial)) for job, flip in found]
        confirm = "confirm" + "+" * turn
        turns = (originals, AGAIN), (originals, confirm), (edited, confirm)
        replies = [victim.oracle.check(*one) for one in turns]
        for (job, flip), *answers in zip(found, *replies, strict=True):
            task = job.task
            failures = [one for one in answers if isinstance(one, Failure)]
            if errors := [one for one in failures if not one.replied]:
                job.attempt, job.flips = failed(errors[0]), []
            elif (
                failures
                or any(
                    task.read(one, ()).prediction != task.answer.prediction for one in answers[:-1]
                )
                or not task.is_flip(task.read(answers[-1], flip.edits))
            ):
                job.flips = [one for one in job.flips if one is not flip]
                job.unconfirmed += 1


def try_cleaning(jobs: Sequence[Job], oracle: Oracle) -> None:
    """A cleaned flip is mostly the original or the flip itself, whose answers are known."""
    texts = [
        job.subject.input(clean_text(str(one.adversarial))) for job in jobs for one in job.flips
    ]
    replies = iter(oracle.check(texts, turn=""))
    for job in jobs:
        for at, flip in enumerate(job.flips):
            reply, task = next(replies), job.task
            rewrite = Edit(0, len(task.text), clean_text(str(flip.adversarial)))
            undone = isinstance(reply, Answer) and not task.is_flip(task.read(reply, [rewrite]))
            job.flips[at] = flip.model_copy(update={"undone_by_cleaning": undone})
