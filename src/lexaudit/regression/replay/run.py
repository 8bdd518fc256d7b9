"""A replay from start to end: ask each text once, judge each flip, and gate."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from lexaudit.attack.probes.reaction import reacts
from lexaudit.core.checks import Gate
from lexaudit.core.errors import IncompleteError
from lexaudit.core.progress import progress, say
from lexaudit.core.wording import count, percent
from lexaudit.models.classifier import Input, Scores
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.load import use_model
from lexaudit.models.options import ModelOptions
from lexaudit.models.oracle import Budget, Failure, Oracle, Query, Reply
from lexaudit.regression.replay.baselines import restored, shared_task
from lexaudit.regression.replay.judging import Referee, inherited_options, refuse_renaming
from lexaudit.regression.replay.known import FlipSet, KnownFlip
from lexaudit.regression.replay.options import ReplayOptions
from lexaudit.regression.replay.record import Fate, Replay, ReplayedFlip


def run_replay(model: Any, known: FlipSet, options: ReplayOptions) -> Replay:
    if not known.flips:
        raise IncompleteError(_nothing_to_replay(known))
    inherited = inherited_options(known.flips, options)
    if inherited:
        say(f"Using the options that the flips were found with: {' '.join(_as_typed(inherited))}")
    running = replace(options.only(ModelOptions), **inherited)
    with use_model(model, running) as classifier:
        if "labels" in inherited:
            refuse_renaming(classifier, inherited["labels"])
        oracle = Oracle(classifier, options.batch_size)
        replies = _ask(oracle, known.flips)
        answers = {item: one for item, one in replies.items() if isinstance(one, Answer)}
        if not answers:
            failure = next(one for one in replies.values() if isinstance(one, Failure))
            raise IncompleteError(
                f"{classifier.name} answered none of the {len(replies):,} texts "
                f"({failure.message}); mend it and run the command again."
            )
        decision = Decision()
        if shared_task(classifier, [*answers.values()], known.flips) == "classification":
            referee = Referee(classifier, [*answers.values()], known, options.label_map)
            as_run = {"labels": running.labels, "multi_label": running.multi_label}
            decision, flips = (
                referee.decision,
                [
                    _by_class(flip.model_copy(update=as_run), own, replies)
                    for flip, own in map(referee.restated, known.flips)
                ],
            )
        else:
            flips = [_by_baseline(flip, options, replies) for flip in known.flips]
        counts = Counter(one.outcome for one in flips)
        oracle.decide_by(decision)
        seen = [(item, _read(decision, answer)) for item, answer in answers.items()]
        reacted = not counts["fixed"] or reacts(oracle, seen, known.flips[0].input)
    return Replay(
        model=classifier.name,
        revision=classifier.revision,
        sources=tuple(source.name for source in known.sources),
        tolerance=options.tolerance,
        thresholds=decision.thresholds,
        queries=oracle.received,
        counts={fate: counts[fate] for fate in get_args(Fate)},
        rejected=known.rejected,
        doubtful=known.doubtful,
        reacted=reacted,
        gate=Gate.of(
            "the flips stay fixed",
            failures=tuple(_failures(counts, options.tolerance)),
            gaps=tuple(_gaps(flips, reacted)),
        ),
        flips=tuple(flips),
    )


def _ask(oracle: Oracle, flips: Sequence[KnownFlip]) -> dict[Input, Reply]:
    inputs = [*dict.fromkeys(item for flip in flips for item in flip.inputs)]
    budget = Budget(len(inputs))
    with progress("Replaying", len(inputs)) as advance:
        replies = oracle.ask([Query(item, budget, "replay") for item in inputs], advance)
    return dict(zip(inputs, replies, strict=True))


def _read(decision: Decision, plain: Answer) -> Answer:
    return decision.answer(Scores(plain.probabilities, plain.label)) if decision.labels else plain


def _by_class(flip: KnownFlip, decision: Decision, replies: Mapping[Input, Reply]) -> ReplayedFlip:
    own = [replies[item] for item in flip.inputs]
    before, after = (_read(decision, one) if isinstance(one, Answer) else one for one in own)
    is_wrong = isinstance(before, Answer) and decision.is_wrong(before, flip.label)
    return _replayed(flip, decision, is_wrong, before, after)


def _by_baseline(
    flip: KnownFlip, options: ReplayOptions, replies: Mapping[Input, Reply]
) -> ReplayedFlip:
    """The unedited text is now wrong if it has lost anything that the attacked model had right."""
    decision, edits = restored(flip, options.top_k, options.label_map)
    before, after = (
        decision.read(one, made) if isinstance(one := replies[item], Answer) else one
        for item, made in zip(flip.inputs, ([], edits), strict=True)
    )
    is_wrong = isinstance(before, Answer) and decision.is_flip(before, before)
    return _replayed(flip, decision, is_wrong, before, after)


def _replayed(flip: KnownFlip, decision: Decision, is_wrong: bool, *replies: Reply) -> ReplayedFlip:
    before, after = (one if isinstance(one, Answer) else None for one in replies)
    outcome: Fate = "unanswered"
    if is_wrong:
        outcome = "now wrong"
    elif before and after:
        outcome = "still flips" if decision.is_flip(before, after) else "fixed"
    return ReplayedFlip(
        flip=flip,
        outcome=outcome,
        prediction=before.prediction if before else None,
        adversarial_prediction=after.prediction if after else None,
        problem=next((one.message for one in replies if isinstance(one, Failure)), None),
    )


def _failures(counts: Counter[Fate], tolerance: float) -> Iterator[str]:
    failed, total = counts["still flips"] + counts["now wrong"], counts.total()
    if failed / total > tolerance:
        above = f", above the tolerance of {percent(tolerance)}" if tolerance else ""
        yield f"Of {count(total, 'flip')}, {failed:,} failed ({percent(failed / total)}){above}."


def _gaps(flips: Sequence[ReplayedFlip], reacted: bool) -> Iterator[str]:
    if problems := [one.problem for one in flips if one.outcome == "unanswered"]:
        yield (
            f"The model gave no answer on {count(len(problems), 'flip')} ({problems[0]}); mend it "
            "and run the command again."
        )
    if not reacted:
        yield (
            "The model gave much the same answer to every text, so no edit could have flipped it. "
            "Check that it works, and add flips of another class."
        )


def _nothing_to_replay(known: FlipSet) -> str:
    start = f"There is no flip to replay in {', '.join(one.name for one in known.sources)}"
    if known.doubtful:
        return f"{start}; --doubtful brings in {count(known.doubtful, 'doubtful one')}."
    rejected = f", apart from {known.rejected:,} rejected in review" * bool(known.rejected)
    return f"{start}{rejected}; give a report that found some."


def _as_typed(options: dict[str, Any]) -> Iterator[str]:
    for label, threshold in options.get("flag_at", {}).items():
        yield f"--flag-at {label}={threshold}"
    if "labels" in options:
        yield f"--labels {','.join(options['labels'])}"
    if "top_k" in options:
        yield f"--top-k {options['top_k']}"
    if "multi_label" in options:
        yield "--multi-label" if options["multi_label"] else "--single-label"
