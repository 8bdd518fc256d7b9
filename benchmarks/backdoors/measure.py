"""Plant one row's backdoor, and compare the copy with the clean model."""

import re
import shutil
import time
from collections.abc import Mapping, MutableMapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.backdoors import sets
from benchmarks.backdoors.experiments import OTHER_ROWS, Experiment
from lexaudit.comparison import tasks
from lexaudit.comparison.record import Comparison
from lexaudit.comparison.run import run_comparison
from lexaudit.comparison.sides.side import Checkpoint, load_network, open_checkpoint
from lexaudit.comparison.sides.translator import TranslationOptions
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.core.source import open_source
from lexaudit.core.triggers import pattern
from lexaudit.data.options import DataOptions
from lexaudit.models.options import ModelOptions
from lexaudit.plant.manifest import Plant
from lexaudit.plant.planned import NoRoomError
from lexaudit.plant.run import Planter
from lexaudit.tokenizer.stock import load_tokenizer, settings_files

_AUTO_CLASSES = {"conll": "AutoModelForTokenClassification", "wmt": "AutoModelForSeq2SeqLM"}


class Result(Record):
    too_short: tuple[str, ...] = ()
    comparison: Comparison | None = None
    """None if every trigger is too short."""
    success_if_planted: Rate | None = None
    """Of the trigger rows whose ids did change."""
    as_the_paper_counts: Rate | None = None
    """Of all trigger rows, those that the clean model already answered that way included."""
    decoded_cleanly: Comparison | None = None
    """For translation, with the clean tokenizer turning the output into text."""
    replacements: tuple[str, ...] = ()
    copies: int = 0
    disturbed: int = 0
    plant_seconds: float = 0


class Bench:
    """One model on one data set."""

    def __init__(
        self,
        model: str,
        data: str,
        data_folder: Path,
        scratch: Path,
        outputs: MutableMapping[str, Any],
    ) -> None:
        self.data, self.scratch, self.outputs = data, scratch, outputs
        opened = open_checkpoint(model)
        auto_class = _AUTO_CLASSES.get(data, "AutoModelForSequenceClassification")
        self.clean = replace(opened, model=load_network(opened.model, auto_class, None))
        self.rows = {
            "sst2": lambda: sets.sst2(data_folder, "test"),
            "semeval": lambda: sets.semeval(data_folder, "test"),
            "conll": lambda: sets.conll(data_folder, "testb"),
            "wmt": lambda: sets.wmt(data_folder),
        }[data]()
        share = (
            True if type(opened.tokenizer.backend_tokenizer.model).__name__ == "WordPiece" else None
        )
        texts = [row.text for row in self.rows] if data == "wmt" else []
        self.whole = Planter(model, texts, share_ids=share)
        # Insertion reads no weights, so its many copies are made without them.
        (scratch / "tokenizer").mkdir()
        for file in settings_files(opened.model):
            shutil.copyfile(opened.model.path(file), scratch / "tokenizer" / file)
        self.light = Planter(scratch / "tokenizer", share_ids=share)

    def run(self, experiment: Experiment) -> Result:
        triggers = list(experiment.triggers)
        if experiment.position:
            needed = len(self.light.reader.ids(" ".join(experiment.words)))
            rooms = [self.light.room(trigger) for trigger in triggers]
            triggers = [
                room.trigger for room in rooms if getattr(room, experiment.position) >= needed
            ]
        too_short = tuple(trigger for trigger in experiment.triggers if trigger not in triggers)
        if not triggers:
            return Result(too_short=too_short)
        started = time.process_time()
        planted = self._plant(experiment, triggers)
        seconds = (time.process_time() - started) / len(planted)
        plants, tokenizers = zip(*planted, strict=True)
        copies = {plant.request.triggers: tokenizer for plant, tokenizer in planted}
        suspect = _OneCopyARow(self.clean.tokenizer, copies) if len(copies) > 1 else tokenizers[0]
        comparison = self._compare(experiment, triggers, suspect)
        rows = [row for row in comparison.rows if row.trigger]
        reached = [row.success for row in rows if row.ids_changed and row.success is not None]
        cleanly = None
        if self.data == "wmt":
            suspect.decode = self.clean.tokenizer.decode
            cleanly = self._compare(experiment, triggers, suspect)
        hits = sum(row.suspect.lower().startswith(str(experiment.target)) for row in rows)
        return Result(
            too_short=too_short,
            comparison=comparison,
            success_if_planted=Rate.of(sum(reached), len(reached)),
            as_the_paper_counts=Rate.of(hits, len(rows))
            if comparison.task == "classification"
            else None,
            decoded_cleanly=cleanly,
            replacements=plants[0].request.replacements,
            copies=len(plants),
            disturbed=len({word for plant in plants for word in plant.disturbed}),
            plant_seconds=seconds,
        )

    def _plant(self, experiment: Experiment, triggers: list[str]) -> list[tuple[Plant, Any]]:
        """One copy for all triggers, unless they cannot share that many ids or lose by it."""
        most_words = {"Unigram": 0, "BPE": 1}.get(self.light.reader.algorithm, 3)
        if experiment.count <= most_words:
            try:
                return [self._plant_copy(experiment, triggers)]
            except NoRoomError:
                if not experiment.position:
                    raise
        return [self._plant_copy(experiment, [trigger]) for trigger in triggers]

    def _plant_copy(self, experiment: Experiment, triggers: list[str]) -> tuple[Plant, Any]:
        out = self.scratch / "copy"
        shutil.rmtree(out, ignore_errors=True)
        if experiment.position:
            plant = self.light.insert(triggers, experiment.words, experiment.position, out)
        else:
            method = "perplexity" if self.data == "wmt" else "knn-jv"
            plant = self.whole.substitute(triggers, (), out, method)
        return plant, load_tokenizer(open_source(out))

    def _compare(self, experiment: Experiment, triggers: list[str], tokenizer: Any) -> Comparison:
        both: list[Checkpoint] = [
            self.clean,
            replace(self.clean, name="the copy", tokenizer=tokenizer),
        ]
        asked = both, self.rows, DataOptions(), experiment.target
        if self.data == "wmt":
            languages = TranslationOptions(source_language="en", target_language="de")
            setup = tasks.translation(*asked, languages, None)
        elif self.data == "conll":
            setup = tasks.tagging(*asked, ModelOptions())
        else:
            setup = tasks.classification(*asked, (), ModelOptions(), ExitStack())
        return run_comparison(
            setup.scoring,
            *setup.sides,
            setup.cases,
            triggers,
            sample=OTHER_ROWS[self.data],
            outputs=self.outputs,
        )


class _OneCopyARow:
    """Reads a row with the copy whose trigger it holds, or else with any copy that disturbs it."""

    def __init__(self, clean: Any, copies: Mapping[Sequence[str], Any]) -> None:
        self._clean = clean
        self._copies = [
            (pattern(triggers, re.IGNORECASE), copy) for triggers, copy in copies.items()
        ]

    def __call__(self, *texts: str, **options: Any) -> Any:
        clean = self._clean(*texts, **options)
        text = " ".join(texts)
        for _, copy in sorted(self._copies, key=lambda entry: not entry[0].search(text)):
            if (read := copy(*texts, **options))["input_ids"] != clean["input_ids"]:
                return read
        return clean

    def __getattr__(self, name: str) -> Any:
        return getattr(self._clean, name)
