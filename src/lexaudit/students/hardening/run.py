"""Hardening from start to end: attack, train, attack afresh, judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from math import ceil
from pathlib import Path

import numpy as np

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.core.errors import IncompleteError
from lexaudit.core.output import require_new_folder, staged_folder, write_whole
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.core.run_log import RunLog
from lexaudit.core.source import open_source
from lexaudit.data.rows import Row
from lexaudit.lexicon.sentences import count_words
from lexaudit.models.adapters.adjusted import unwrapped
from lexaudit.models.adapters.student.classifier import Student
from lexaudit.models.helpers.handle import remembering_helpers
from lexaudit.models.loaded import LoadedModel
from lexaudit.models.oracle import Oracle
from lexaudit.models.pretrained import HARDENING_FILE, files_hash
from lexaudit.students.hardening.answer_key import AnswerKey, answers_on, row_line, subject_of
from lexaudit.students.hardening.distillation import StrongerModel, named_model, usual_encoder
from lexaudit.students.hardening.figures import Tested, figures
from lexaudit.students.hardening.found_flips import Attack, Rewordings, found_flips
from lexaudit.students.hardening.held_out import split_rows
from lexaudit.students.hardening.labels_alone import LabelsAlone
from lexaudit.students.hardening.lessons import Course, Lesson
from lexaudit.students.hardening.loop import STATE_FILE, TrainingLoop
from lexaudit.students.hardening.noise import Noise
from lexaudit.students.hardening.record import Hardening, Training
from lexaudit.students.hardening.trainee import trainee_of
from lexaudit.students.hardening.unseen import UnseenEdits
from lexaudit.students.hardening.verdict import checks_of
from lexaudit.students.options import USUAL_ENCODER, HardenOptions

ROWS_FILE = "rows.jsonl"
_ADDED_SHARE, _MOST_REPEATS = 0.25, 4
_FEWEST_ATTACKED, _MOST_WORDS_ATTACKED = 150, 30_000


@dataclass(frozen=True)
class HardeningContext:
    """What the command gives a hardening: its folders, the user's files, and the other verbs."""

    out: Path
    reports: Path
    log: RunLog
    label_map: Mapping[str, str]
    rewordings: Rewordings
    attack: Attack
    load: Callable[[Path], LoadedModel]


class HardeningRun:
    """Every stage keeps its result among the reports, so that the same command resumes."""

    def __init__(
        self,
        original: LoadedModel,
        rows: Sequence[Row],
        test_data: Sequence[Row] | None,
        options: HardenOptions,
        context: HardeningContext,
    ) -> None:
        self._original, self._options, self._context = original, options, context
        self._model = model = original.adapter
        own = inner.card.held_out if isinstance(inner := unwrapped(model), Student) else None
        self._split = split_rows(rows, test_data, own, options)
        test = self._split.test
        self._key = AnswerKey(model, test, options, context.label_map, context.log, len(test))
        self._attacked = self._rows_to_attack()
        self._method = ", ".join(options.named_methods)

    @remembering_helpers()
    def run(self) -> Hardening:
        options, context, split = self._options, self._context, self._split
        weights = _weights_in(context.out)
        saved = [one["training"] for one in context.log.entries("saved") if one["hash"] == weights]
        own = [context.rewordings(subject_of(row, options).text) for row in split.test]
        unseen = UnseenEdits([*map(self._as_read, split.test)], own, options)
        with ExitStack() as stack:
            train = None if saved else self._prepare(stack)
            before = self._test("before", self._original, unseen)
            if not (before.report.attack and before.report.attack.flip_rate.total):
                raise IncompleteError(" ".join(before.report.gate.gaps))
            training = train() if train else Training.model_validate(saved[0])
        (context.reports / STATE_FILE).unlink(missing_ok=True)
        with context.load(context.out) as new:
            after = self._test("after", new, unseen)
        result = Hardening(
            model=self._model.name,
            method=self._method,
            settings=options.as_json(),
            training_rows=len(split.training),
            adversarial_rows=len(self._added),
            test_rows=len(self._attacked),
            maybe_seen_before=sum(row.index in split.maybe_seen for row in self._attacked),
            training=training,
            **figures(split.test, self._key, before, after),
        )
        runs = {"original": before.report, "new model": after.report}
        doubts = [f"On the {name}: {gap}" for name, one in runs.items() for gap in one.gate.gaps]
        gate = checks_of(result, options.max_accuracy_loss, doubts, options.trains_broadly)
        result = result.model_copy(update={"gate": gate})
        write_whole(context.out / HARDENING_FILE, result.model_dump_json(indent=2) + "\n")
        return result

    def _rows_to_attack(self) -> list[Row]:
        """An attack's cost grows with the words, so long texts make do with fewer rows."""
        rows = self._split.test[: self._options.most_test_rows]
        if self._options.test_rows:
            return rows
        totals = accumulate(count_words(self._as_read(row).text) for row in rows)
        return rows[: max(_FEWEST_ATTACKED, sum(total <= _MOST_WORDS_ATTACKED for total in totals))]

    def _test(self, name: str, model: LoadedModel, unseen: UnseenEdits) -> Tested:
        whose = "the original" if model is self._original else "the new model"
        say(f"Attacking {whose} on {len(self._attacked):,} test rows.")
        options, attack, folder = self._options, self._context.attack, self._context.reports / name
        report = attack(model, self._attacked, folder)
        blind: Report | None = None
        if methods := options.steered_methods:
            say(f"Attacking {whose} again, with labels alone.")
            blind = attack(
                LabelsAlone(model.adapter, self._key.decision),
                self._attacked,
                folder.with_name(f"{name}-labels"),
                **options.only_for(methods) | {"ray": None, "rate_limit": None},
            )
        say(f"Trying unseen edits on {whose}.")
        key, rows, oracle = self._key, self._split.test, Oracle(model.adapter, options.batch_size)
        oracle.decide_by(key.decision)
        answers = key.answers if model is self._original else answers_on(oracle, rows, options)
        right = {
            row.index: due for row in rows if answers[row.index].prediction == (due := key.due(row))
        }
        return Tested(report, blind, right, unseen.flipped(oracle, right))

    def _prepare(self, stack: ExitStack) -> Callable[[], Training]:
        """All that could refuse the model or an option. The function then trains and saves."""
        options, context, rows = self._options, self._context, self._split.training
        require_new_folder(context.out)
        key = AnswerKey(self._model, rows, options, context.label_map, context.log)
        own = {row.index: Lesson(self._as_read(row), key.due(row), key.scores(row)) for row in rows}
        trainee = trainee_of(self._model)
        trainee.try_out(own[rows[0].index].row, self._split.rule, context.load)
        more = [replace(own[at], row=replace(own[at].row, text=text)) for at, text in self._added]
        repeats = min(_MOST_REPEATS, ceil(_ADDED_SHARE * len(own) / max(len(more), 1)))
        lessons, noise, stronger = [*own.values(), *more * repeats], None, None
        if options.trains_broadly:
            noise = Noise([one.row.text for one in lessons], options, trainee.encode)
            if stronger := self._stronger([*own.values()], key, noise):
                stack.callback(stronger.close)
        course = Course(lessons, noise, stronger, key.independent, options.seed)

        def train() -> Training:
            write_whole(context.reports / ROWS_FILE, "".join(self._row_lines(key, more)))
            training = TrainingLoop(trainee, course, options, context.reports).run()
            with staged_folder(context.out) as stage:
                trainee.save(stage, self._method, self._split.rule)
                saved = {"training": training.model_dump(), "hash": _weights_in(stage)}
                context.log.append("saved", saved)
            say(f"Saved the new model in {context.out}.")
            return training

        return train

    def _stronger(
        self, lessons: Sequence[Lesson], key: AnswerKey, noise: Noise
    ) -> StrongerModel | None:
        if self._options.refuses_to_distil:
            return None
        named, device = self._options.distil_from, self._original.options.device
        inputs = [one.row.input(one.row.text) for one in lessons]
        scores = np.array([one.scores for one in lessons])
        if named:
            return named_model(named, inputs, scores, key, device)
        # The usual encoder reads one English text, and its head chooses one class.
        if self._model.flag_at or not isinstance(inputs[0], str) or noise.kind == "other":
            say(f"Not distilling: {USUAL_ENCODER} suits one English text a row, and no thresholds.")
            return None
        return usual_encoder(inputs, scores, self._key.accuracy(self._split.test), device)

    @cached_property
    def _added(self) -> list[tuple[int, str]]:
        """Texts that have the label of the training row with that index."""
        options, context, rows = self._options, self._context, self._split.training
        found = found_flips(
            self._original, rows, options, context.attack, context.reports / "found"
        )
        subjects = (subject_of(row, options) for row in rows)
        return found + [
            (one.index, text) for one in subjects for text in context.rewordings(one.text)
        ]

    def _as_read(self, row: Row) -> AttackedRow:
        """Editing what the model does not read would be wasted."""
        subject = subject_of(row, self._options)
        start, end = self._model.window(subject.input(subject.text), subject.field)
        return replace(subject, text=subject.text[start:end] or subject.text)

    def _row_lines(self, key: AnswerKey, more: Sequence[Lesson]) -> Iterator[str]:
        for part, own_key in (("training", key), ("test", self._key)):
            for row in getattr(self._split, part):
                subject = subject_of(row, self._options)
                yield row_line(row.index, subject.input(subject.text), own_key.due(row), part=part)
        for one in more:
            yield row_line(one.row.index, one.row.input(one.row.text), one.label, part="added")


def _weights_in(folder: Path) -> str | None:
    """Their hash, which tells the model that this run saved from any that was put there since."""
    files = sorted(one.name for one in folder.glob("*.safetensors"))
    return files_hash(open_source(folder), files) if files else None
