"""Adversarial training, judged by a fresh attack on rows that it never used."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path

from lexaudit.attack.paired import pair_up
from lexaudit.attack.run import AttackRun, RunContext, run_attack
from lexaudit.core.attack_records import Example
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.output import staged_folder, write_whole
from lexaudit.core.progress import say
from lexaudit.data.labels import match_labels
from lexaudit.data.rows import Row
from lexaudit.models.adapters.student.card import HeldOut
from lexaudit.models.adapters.student.classifier import Student
from lexaudit.models.classifier import Classifier, Input
from lexaudit.models.load import load_classifier
from lexaudit.students.hardening import HARDENING_FILE, Hardening, Standing
from lexaudit.students.options import HardenOptions
from lexaudit.students.split import hold_out, labelled, split
from lexaudit.students.trainee import trainee_of

_FEWEST_TEST_ROWS = 100
_ADVERSARIAL_SHARE = 0.25
_MOST_REPEATS = 4
_EPOCHS = 2


def harden_model(
    model: Classifier,
    rows: Sequence[Row],
    out: Path,
    options: HardenOptions,
    label_map: Mapping[str, str],
) -> Hardening:
    trainee = trainee_of(model)
    labels = model.labels or ()
    rows = labelled(rows)
    class_of = {
        spelling: labels.index(label)
        for spelling, label in match_labels(rows, labels, label_map).items()
    }
    # A saved Hugging Face model forgets its teacher, and both attacks must use the same one.
    attack = replace(options, teacher=options.teacher or model.teacher)
    method = ", ".join(attack.methods)
    rule = _test_rule(model, rows, options)
    # The rule's order is a seeded shuffle, so the first rows are a fair sample.
    training, test = split(sorted(rows, key=lambda row: rule.position(row.text)), rule)
    test = test[: options.test_rows]

    def run(step: str, target: Classifier, some: Sequence[Row]) -> AttackRun:
        say(f"{step}: {len(some):,} rows.")
        done = run_attack(target, some, attack, RunContext(label_map=label_map))
        if done.summary.failed_rows:
            raise IncompleteError(
                f"The attack failed on {done.summary.failed_rows:,} rows; "
                f"run `lexaudit attack` on {target.name} to see why."
            )
        return done

    lessons = run("Finding adversarial examples", model, training[: options.attack_rows])
    flips = [example for example in lessons.examples if example.outcome == "flipped"]
    # A flip that changed the meaning, or may have, would teach the model a wrong label.
    kept = [example for example in flips if example.counts]
    if not kept:
        raise IncompleteError(
            f"The {method} attack flipped {len(flips):,} of {len(lessons.examples):,} "
            "training rows and none kept its meaning and read naturally, so there is nothing to "
            "train on and no model was saved; try another --method, a larger --budget or more "
            "--attack-rows."
        )
    before = run("Attacking the original", model, test)

    repeated = kept * min(_MOST_REPEATS, ceil(_ADVERSARIAL_SHARE * len(training) / len(kept)))
    rate = options.learning_rate or trainee.learning_rate
    trainee.fit(
        [row.text if row.pair is None else (row.text, row.pair) for row in training]
        + [_adversarial_input(example, attack.edit) for example in repeated],
        [class_of[str(row.label)] for row in training]
        + [labels.index(str(example.label)) for example in repeated],
        rate,
        options.epochs or _EPOCHS,
        attack.seed,
    )
    with staged_folder(out) as stage:
        trainee.save(stage, method, rule)
    say(f"Saved the new model in {out}.")
    after = run("Attacking the new model afresh", load_classifier(out), test)

    paired = pair_up(before.examples, after.examples)
    unseen = model.card.held_out.holds if isinstance(model, Student) else lambda text: False
    hardening = Hardening(
        model=model.name,
        method=method,
        settings=replace(attack, learning_rate=rate).as_json(),
        training_rows=len(training),
        adversarial_rows=len(kept),
        test_rows=len(test),
        maybe_seen_before=sum(not unseen(row.text) for row in test),
        before=Standing.of(before.summary),
        after=Standing.of(after.summary),
        correct=paired.correct,
        robust=paired.robust,
    )
    write_whole(out / HARDENING_FILE, hardening.model_dump_json(indent=2) + "\n")
    return hardening


def _test_rule(model: Classifier, rows: Sequence[Row], options: HardenOptions) -> HeldOut:
    """A student's own held-out rows if they are enough; else a rule that takes those in first."""
    fraction = min(options.held_out, options.test_rows / len(rows))
    if not isinstance(model, Student):
        return hold_out(rows, fraction, options.seed)
    own = model.card.held_out
    unseen = sum(own.holds(row.text) for row in rows)
    if unseen == len(rows):
        raise InputError("Every row is one that the student held out; give its training data.")
    enough = unseen >= min(_FEWEST_TEST_ROWS, fraction * len(rows))
    return own if enough else hold_out(rows, fraction, own.seed)


def _adversarial_input(example: Example, edited: str) -> Input:
    text = str(example.adversarial)
    if example.context is None:
        return text
    return (example.context, text) if edited == "pair" else (text, example.context)
