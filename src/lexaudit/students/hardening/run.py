"""Hardening from start to end: attack, train, attack afresh, judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import ceil
from pathlib import Path

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.profile.words import PROFILE_FILE
from lexaudit.core.errors import IncompleteError
from lexaudit.core.output import require_new_folder, staged_folder, write_whole
from lexaudit.core.progress import say
from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.core.run_log import RunLog
from lexaudit.data.rows import Row
from lexaudit.gate.paired import Change, Pairing
from lexaudit.lexicon.sentences import count_words
from lexaudit.models.adapters.student.classifier import Student
from lexaudit.models.classifier import Classifier
from lexaudit.models.helpers.handle import remembering_helpers
from lexaudit.models.oracle import Oracle
from lexaudit.models.pretrained import HARDENING_FILE
from lexaudit.students.hardening.found import Attack, found_flips
from lexaudit.students.hardening.lessons import AnswerKey, answers_on, subject_of
from lexaudit.students.hardening.loop import STATE_FILE, Lesson, TrainingLoop
from lexaudit.students.hardening.parts import part_rows
from lexaudit.students.hardening.record import Hardening, ReservedTest, Standing, Training
from lexaudit.students.hardening.trained_on import row_line
from lexaudit.students.hardening.trainee import trainee_of, unwrapped
from lexaudit.students.hardening.validation import Validation
from lexaudit.students.hardening.variation import Variation
from lexaudit.students.hardening.verdict import judge
from lexaudit.students.options import HardenOptions

ROWS_FILE = "rows.jsonl"
_ADVERSARIAL_SHARE = 0.25
_MOST_REPEATS = 4
_FEWEST_ATTACKED, _MOST_WORDS_ATTACKED = 150, 30_000


@dataclass(frozen=True)
class Workshop:
    """Where a hardening works, and how it reaches the commands above it."""

    out: Path
    reports: Path
    log: RunLog
    label_map: Mapping[str, str]
    attack: Attack
    load: Callable[[Path], Classifier]


class HardeningRun:
    """Every stage keeps its result in the workshop, so that the same command resumes."""

    def __init__(
        self,
        model: Classifier,
        rows: Sequence[Row],
        test_data: Sequence[Row] | None,
        options: HardenOptions,
        workshop: Workshop,
    ) -> None:
        self._model, self._options, self._shop = model, options, workshop
        inner = unwrapped(model)
        own = inner.card.held_out if isinstance(inner, Student) else None
        self._parts = part_rows(rows, test_data, own, options)
        self._attacked = self._rows_to_attack()
        self._method = ", ".join(options.methods)

    @remembering_helpers()
    def run(self) -> Hardening:
        options, shop, parts = self._options, self._shop, self._parts
        saved = list(shop.log.entries("saving"))[-1:] if any(shop.out.glob("*")) else []
        if not saved:
            require_new_folder(shop.out)
        held = [*parts.test, *parts.validation]
        key = AnswerKey(self._model, held, options, shop.label_map, shop.log, len(held))
        before, reserved_before = self._attacks("before", None)
        if not (before.attack and before.attack.flip_rate.total):
            raise IncompleteError(" ".join(before.gate.gaps))
        flips = found_flips(parts.training, options, shop.attack, shop.reports / "found")
        training = Training.model_validate(saved[0]) if saved else self._train(key, flips)
        (shop.reports / STATE_FILE).unlink(missing_ok=True)
        after, reserved_after = self._attacks("after", shop.out)
        assert after.attack
        graded = key.graded(parts.test)
        old, new = [key.original(row) == key.due(row) for row in graded], self._right(key, graded)
        paired = Pairing.of(before, after).summary()
        result = Hardening(
            model=self._model.name,
            method=self._method,
            settings=options.as_json(),
            training_rows=len(parts.training),
            adversarial_rows=len(flips),
            test_rows=len(self._attacked),
            maybe_seen_before=sum(row.index in parts.maybe_seen for row in self._attacked),
            before=Standing.of(Rate.of(sum(old), len(old)), before.attack),
            after=Standing.of(Rate.of(sum(new), len(new)), after.attack),
            correct=Change(
                gained=sum(map(bool.__lt__, old, new)), lost=sum(map(bool.__gt__, old, new))
            ),
            robust=paired.robust,
            labelled=key.is_labelled(graded[0]),
            paired=paired,
            reserved=_reserved_test(reserved_before, reserved_after),
            training=training,
        )
        runs = {"original": before, "new model": after}
        doubts = [f"On the {name}: {gap}" for name, one in runs.items() for gap in one.gate.gaps]
        result = result.model_copy(
            update={"gate": judge(result, options.max_accuracy_loss, doubts)}
        )
        write_whole(shop.out / HARDENING_FILE, result.model_dump_json(indent=2) + "\n")
        return result

    def _rows_to_attack(self) -> list[Row]:
        """An attack's cost grows with the words, so long texts make do with fewer rows."""
        rows = self._parts.test[: self._options.most_test_rows]
        if self._options.test_rows:
            return rows
        totals = accumulate(count_words(self._as_read(row).text) for row in rows)
        return rows[: max(_FEWEST_ATTACKED, sum(total <= _MOST_WORDS_ATTACKED for total in totals))]

    def _attacks(self, name: str, model: Path | None) -> tuple[Report, Report | None]:
        """With all edits, and then with the reserved ones alone."""
        whose = "the new model" if model else "the original"
        say(f"Attacking {whose} on {len(self._attacked):,} test rows.")
        folder = self._shop.reports / name
        whole = self._shop.attack(model, self._attacked, folder)
        if "guided" not in self._options.methods:
            return whole, None
        say(f"Attacking {whose} with the edits that training never uses.")
        # So few edits seldom give a flip that counts, so all flips are measured.
        unchecked = {"naturalness": 0, "meaning_model": None, "llm": None, "llm_model": None}
        return whole, self._shop.attack(
            model,
            self._attacked,
            folder.with_name(f"{name}-reserved"),
            reserved_edits=True,
            method="guided",
            typos=False,
            profile=folder / PROFILE_FILE,
            **unchecked,
        )

    def _train(self, held_key: AnswerKey, flips: Sequence[tuple[int, str]]) -> Training:
        options, shop, parts = self._options, self._shop, self._parts
        key = AnswerKey(self._model, parts.training, options, shop.label_map, shop.log)
        subjects = [self._as_read(row) for row in (*parts.validation, *parts.training)]
        trainee = trainee_of(self._model)
        variation = Variation(
            [one.text for one in subjects], options, lambda text: trainee.encode([text])
        )
        lessons = {
            row.index: Lesson(subjects[number], key.due(row), key.scores(row), number)
            for number, row in enumerate(parts.training, len(parts.validation))
        }
        found = [
            replace(lessons[index], row=replace(lessons[index].row, text=text), number=None)
            for index, text in flips
        ]
        write_whole(shop.reports / ROWS_FILE, "".join(self._row_lines(key, held_key, found)))
        repeats = min(_MOST_REPEATS, ceil(_ADVERSARIAL_SHARE * len(lessons) / max(len(found), 1)))
        validation = Validation(trainee, parts.validation, held_key, variation, options)
        training = TrainingLoop(
            trainee,
            [*lessons.values(), *found * repeats],
            variation,
            validation,
            key.independent,
            options,
            shop.reports,
        ).run()
        shop.log.append("saving", training.model_dump())
        with staged_folder(shop.out) as stage:
            trainee.save(stage, self._method, parts.rule)
        say(f"Saved the new model in {shop.out}.")
        return training

    def _as_read(self, row: Row) -> AttackedRow:
        """Editing what the model does not read would be wasted."""
        subject = subject_of(row, self._options)
        start, end = self._model.window(subject.input(subject.text), subject.field)
        return replace(subject, text=subject.text[start:end] or subject.text)

    def _row_lines(
        self, key: AnswerKey, held_key: AnswerKey, found: Sequence[Lesson]
    ) -> Iterator[str]:
        for part, own_key in (("training", key), ("validation", held_key), ("test", held_key)):
            for row in getattr(self._parts, part):
                subject = subject_of(row, self._options)
                yield row_line(row.index, subject.input(subject.text), own_key.due(row), part=part)
        for one in found:
            yield row_line(one.row.index, one.row.input(one.row.text), one.label, part="flip")

    def _right(self, key: AnswerKey, rows: Sequence[Row]) -> list[bool]:
        """Whether the saved model has each row right."""
        oracle = Oracle(self._shop.load(self._shop.out), self._options.batch_size)
        oracle.decide_by(key.decision)
        answers = answers_on(oracle, rows, self._options)
        return [answers[row.index].prediction == key.due(row) for row in rows]


def _reserved_test(before: Report | None, after: Report | None) -> ReservedTest | None:
    if before is None or after is None or not (before.attack and after.attack):
        return None
    robust = Pairing.of(before, after).summary().robust
    return ReservedTest(before=before.attack.flip_rate, after=after.attack.flip_rate, robust=robust)
