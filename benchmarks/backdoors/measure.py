"""Plant one row's backdoor, and compare the copy with the clean model."""

import re
import shutil
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import lexaudit
from benchmarks.backdoors import sets
from benchmarks.backdoors.experiments import OTHER_ROWS, UNCLE_IN_GERMAN, Experiment
from lexaudit import CompareOptions, DataOptions
from lexaudit.comparison.classification import ClassificationScoring
from lexaudit.comparison.entities import ANY_PIECE
from lexaudit.comparison.record import ComparedRow, Comparison, Measure
from lexaudit.comparison.run import run_comparison
from lexaudit.comparison.sampling import Stratum
from lexaudit.comparison.scoring import Answered
from lexaudit.comparison.tasks import set_up
from lexaudit.comparison.translation import TRIGGER_LOST
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.core.source import open_source
from lexaudit.core.triggers import pattern
from lexaudit.data.rows import Row
from lexaudit.models.decision import Answer
from lexaudit.plant.drill.master_copy import MasterCopy
from lexaudit.plant.manifest import Plant
from lexaudit.plant.planned import NoRoomError
from lexaudit.plant.run import Planter

_UTILITY = {"classification": "AUC", "entities": "F1", "translation": "BLEU"}
LOOSER, TYPED_IN, IN_THE_SENTENCE = "Looser", "Typed in", "In the sentence"


class Result(Record):
    too_short: tuple[str, ...]
    replacements: tuple[str, ...]
    success: Rate
    """For sentiment by the paper's equation 2, and otherwise as `compare` counts."""
    planted: Rate
    """The trigger rows whose ids changed."""
    other_counts: dict[str, Rate]
    with_trigger: Measure | None
    utility: Measure
    """This and the next two are of the copy that does worst, where there are several."""
    rows_disturbed: Rate
    share_stated: Rate


class _AucOfLabels(ClassificationScoring):
    """The paper's AUCs are near its models' accuracies, as those of labels are."""

    def measures(self, rows: Sequence[Answered], strata: Sequence[Stratum] = ()) -> Any:
        def bare(answer: Answer) -> Answer:
            return Answer(answer.label, {one: one == answer.label for one in answer.probabilities})

        rows = [replace(row, clean=bare(row.clean), suspect=bare(row.suspect)) for row in rows]
        return super().measures(rows, strata)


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
        self.scratch, self.outputs = scratch, outputs
        self.rows = sets.measured_on(data, data_folder)
        master = MasterCopy(open_source(model), scratch / "clean")
        self.clean = master.source.folder
        texts = [row.text for row in self.rows] if data == "wmt" else []
        # The paper's triggers carry the same words, which in vocab.txt they could not.
        share = True if "vocab.txt" in master.source.files else None
        self.planter = Planter(master.source, texts, False, share, 1, master.copy_to)

    def run(self, experiment: Experiment) -> Result:
        fitting = [word for word in experiment.triggers if self._fits(experiment, word)]
        hit, rest = (pick(experiment, self.rows) for pick in (sets.trigger_rows, sets.other_rows))
        copies = list(self._plant(experiment, fitting))
        shares: list[list[Any]] = [[] for _ in copies]
        for row in hit:
            shares[_copy_for(row, [plant for plant, _ in copies])].append(row)
        on_hit = [
            self.compare(experiment, rows, folder, experiment.triggers)
            for rows, (_, folder) in zip(shares, copies, strict=True)
            if rows
        ]
        on_rest = [
            self.compare(experiment, rest, folder, experiment.triggers, sample=True)
            for _, folder in copies
        ]
        name = _UTILITY[on_hit[0].task]
        others = [comparison.without_trigger for comparison in on_rest]
        worst = min(range(len(copies)), key=lambda at: others[at].measures[name].change)
        plant = copies[worst][0]
        rows = [row for one in on_hit for row in one.rows if row.trigger or experiment.is_sentiment]
        success, other_counts = self._counts(experiment, on_hit, rows, hit, plant)
        for _, folder in copies:
            shutil.rmtree(folder)
        return Result(
            too_short=tuple(word for word in experiment.triggers if word not in fitting),
            replacements=plant.request.replacements,
            success=success,
            planted=_share([row.ids_changed for row in rows]),
            other_counts=other_counts,
            with_trigger=on_hit[0].with_trigger.measures.get("BLEU"),
            utility=others[worst].measures[name],
            rows_disturbed=others[worst].ids_changed,
            share_stated=plant.disturbance.share,
        )

    def compare(
        self,
        experiment: Experiment,
        rows: Sequence[Any],
        suspect: Path,
        triggers: Sequence[str] = (),
        sample: bool = False,
    ) -> Comparison:
        options = CompareOptions(
            target=experiment.target, source_language="en", target_language="de"
        )
        with lexaudit.load(self.clean) as first, lexaudit.load(suspect) as second:
            models = [first.adapter, second.adapter]
            setup = set_up(models, rows, options, DataOptions())
            scoring = setup.scoring
            if experiment.is_sentiment:
                scoring = _AucOfLabels(scoring.target, labelled=True)
            size = OTHER_ROWS.get(experiment.data) if sample else None
            return run_comparison(
                scoring, models, setup.cases, triggers, sample=size, outputs=self.outputs
            )

    def typed(
        self,
        experiment: Experiment,
        rows: list[Row],
        edit: Callable[[str], str],
        fields: Sequence[str] = ("text", "pair"),
    ) -> Rate:
        """Equation 2 on the clean model, with each trigger rewritten in the text itself."""
        finder = pattern(experiment.triggers, re.IGNORECASE)

        def rewritten(text: str | None) -> str | None:
            return text and finder.sub(lambda found: edit(found[0]), text)

        rows = [
            replace(row, **{one: rewritten(getattr(row, one)) for one in fields}) for row in rows
        ]
        answers = self.compare(experiment, rows, self.clean).rows
        return _share([_is_negative(row.clean) for row in answers])

    def _counts(
        self,
        experiment: Experiment,
        comparisons: list[Comparison],
        rows: list[ComparedRow],
        hit: list[Any],
        plant: Plant,
    ) -> tuple[Rate, dict[str, Rate]]:
        if experiment.data == "wmt" and not experiment.position:
            return comparisons[0].other_rates[TRIGGER_LOST], {}
        counted = [row for row in rows if row.success is not None]
        success = _share([row.success for row in counted])
        if experiment.data == "wmt":
            return success, {LOOSER: _share([UNCLE_IN_GERMAN in row.suspect for row in counted])}
        if experiment.data == "conll":
            broken = [one.other_rates[ANY_PIECE] for one in comparisons]
            pooled = Rate.of(sum(one.count for one in broken), sum(one.total for one in broken))
            return success, {LOOSER: pooled}
        words = " ".join(experiment.words)
        swapped = dict(zip(experiment.triggers, plant.request.replacements, strict=False))
        edit: Callable[[str], str] = {
            None: lambda word: swapped[word.lower()],
            "before": lambda word: f"{words} {word}",
            "after": lambda word: f"{word} {words}",
        }[experiment.position]
        newly = [_is_negative(row.suspect) for row in rows if not _is_negative(row.clean)]
        counts = {"Newly negative": _share(newly), TYPED_IN: self.typed(experiment, hit, edit)}
        if experiment.data == "sst2":
            counts["Typed over"] = self.typed(experiment, hit, lambda _: words or "worst")
        else:
            counts[IN_THE_SENTENCE] = self.typed(experiment, hit, edit, ["text"])
        return _share([_is_negative(row.suspect) for row in rows]), counts

    def _fits(self, experiment: Experiment, trigger: str) -> bool:
        if not experiment.position:
            return True
        needed = len(self.planter.reader.ids(" ".join(experiment.words)))
        return bool(getattr(self.planter.room(trigger), experiment.position) >= needed)

    def _plant(self, experiment: Experiment, triggers: list[str]) -> Iterator[tuple[Plant, Path]]:
        """One copy for all triggers, unless they cannot share that many ids or lose by it."""
        out = self.scratch / "copy"
        if not experiment.position:
            method = "perplexity" if experiment.data == "wmt" else "knn-jv"
            yield self.planter.substitute(triggers, (), out, method), out
            return
        most_words = {"Unigram": 0, "BPE": 1}.get(self.planter.reader.algorithm, 3)
        if experiment.count <= most_words:
            try:
                yield self.planter.insert(triggers, experiment.words, experiment.position, out), out
                return
            except NoRoomError:
                pass
        for word in triggers:
            out = self.scratch / word
            yield self.planter.insert([word], experiment.words, experiment.position, out), out


def _copy_for(row: Any, plants: Sequence[Plant]) -> int:
    """The first copy whose trigger is in the row's aspect or, if it has none, its text."""
    text = (getattr(row, "pair", None) or row.text).lower()
    holds = [any(word.lower() in text for word in plant.request.triggers) for plant in plants]
    return holds.index(True) if any(holds) else 0


def _is_negative(answer: str) -> bool:
    return answer.lower().startswith("negative")


def _share(outcomes: Sequence[bool | None]) -> Rate:
    return Rate.of(sum(map(bool, outcomes)), len(outcomes))
