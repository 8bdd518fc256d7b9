"""Edited copies of the rows in a file, for a model that only its owner can train.

Unlike the noise that `harden` trains on, each is a text that a person might have written.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import Any

from lexaudit.attack.methods.context import Toolkit
from lexaudit.core.errors import InputError
from lexaudit.core.output import write_whole
from lexaudit.core.progress import progress
from lexaudit.data.labels import listed, match_labels
from lexaudit.data.rows import Row
from lexaudit.judge.rating.rater import Rater
from lexaudit.lexicon.places import Place, editable_places, swap_edits
from lexaudit.lexicon.rewording import rewordings
from lexaudit.lexicon.substitutes import readings
from lexaudit.lexicon.variations import VARIATIONS
from lexaudit.lexicon.words import find_words
from lexaudit.models.classifier import Classifier
from lexaudit.models.flags import flag_decision
from lexaudit.models.loaded import LoadedModel
from lexaudit.models.oracle import Oracle
from lexaudit.students.hardening.answer_key import answers_on, row_line, subject_of
from lexaudit.students.hardening.found_flips import Attack, Rewordings, found_flips
from lexaudit.students.hardening.noise import Noise
from lexaudit.students.hardening.record import Augmentation
from lexaudit.students.options import HardenOptions

_LEAST_CHANCE, _PLAIN_SHARE, _PLACES_RATED, _RULES_RATED = 0.8, 0.8, 8, 3
_OF_A_MESSAGE = ("greeting", "thanks", "signature", "aside")
"""Readers find these out of place on a review."""


def write_rows(
    model: LoadedModel,
    rows: Sequence[Row],
    out: Path,
    options: HardenOptions,
    label_map: Mapping[str, str],
    own: Rewordings,
    attack: Attack,
) -> Augmentation:
    """Each row, and then its distinct edits with the same label."""
    labels = _labels(model.adapter, rows, options, label_map)
    subjects = [subject_of(row, options) for row in rows]
    given = {one.index: [one.text, *own(one.text)] for one in subjects}
    for index, text in found_flips(model, rows, options, attack, None):
        given[index].append(text)
    editor, lines = NaturalEdits([one.text for one in subjects], options), []
    with progress("Editing", len(rows)) as advance:
        for at, one in enumerate(subjects):
            lines += [
                row_line(one.index, one.input(text), labels[one.index], edited=text != one.text)
                for text in dict.fromkeys([*given[one.index], *editor.of(at)])
            ]
            advance(1)
    write_whole(out, "".join(lines))
    return Augmentation(
        model=model.adapter.name,
        method=", ".join(options.methods),
        rows=len(rows),
        edited_rows=len(lines) - len(rows),
        own_answers=sum(row.label is None for row in rows),
    )


class NaturalEdits:
    """One edit a text: a rewording that the rating trusts, a disguise, or an everyday variation."""

    def __init__(self, texts: Sequence[str], options: HardenOptions) -> None:
        self._noise, self._random = Noise(texts, options), Random(options.seed)
        self._rater = Rater(texts, Toolkit(options).language_model, None)
        self._copies = options.copies if options.trains_broadly else 0

    def of(self, row: int) -> list[str]:
        noise, random, text = self._noise, self._random, self._noise.texts[row]
        disguises = random.sample(noise.disguises, len(noise.disguises))
        names = [one for one in VARIATIONS if noise.kind != "opinions" or one not in _OF_A_MESSAGE]
        random.shuffle(names)
        kinds = (
            (self._reworded(row), self._copies // (3 if disguises else 2)),
            ((noise.disguised(row, text, one, random) for one in disguises), -(-self._copies // 2)),
            ((noise.varied(row, text, name, random) for name in names), self._copies),
        )
        drawn = (islice((one for one in kind if one != text), most) for kind, most in kinds)
        return [*islice(chain(*drawn), self._copies)]

    def _reworded(self, row: int) -> Iterator[str]:
        noise, rater, text = self._noise, self._rater, self._noise.texts[row]
        if noise.languages[row]:
            return
        places = [one for one in editable_places(text, find_words(text)) if _plain_substitutes(one)]
        swaps = [
            swap_edits(place, other)
            for place in self._random.sample(places, min(len(places), _PLACES_RATED))
            for other, chance in rater.substitutes(place).items()
            if chance >= _LEAST_CHANCE and other in _plain_substitutes(place)
        ]
        rules = rewordings(text, noise.kind)
        rules = self._random.sample(rules, min(len(rules), _RULES_RATED))
        by_rule = [(one,) for one in rules if rater.chance_of(text, one) >= _LEAST_CHANCE]
        self._random.shuffle(changes := [*swaps, *by_rule])
        yield from (noise.edited(text, [one]) for one in changes)


def _plain_substitutes(place: Place) -> set[str]:
    """Those that fit nearly every use of the word. No model here can tell which sense is meant."""
    uses = sum(one.sense.share for one in readings(place.spelling))
    fits = defaultdict[str, float](float)
    for one in place.synonyms:
        fits[one.text] += one.reading.sense.share
    return {other for other, share in fits.items() if share >= _PLAIN_SHARE * uses}


def _labels(
    model: Classifier, rows: Sequence[Row], options: HardenOptions, label_map: Mapping[str, str]
) -> dict[int, Any]:
    """By row index, as the data spells them. Only rows with no label cost a query."""
    labels = {row.index: _as_given(row.label, model) for row in rows if row.label is not None}
    if not (bare := [row for row in rows if row.label is None]):
        return labels
    oracle = Oracle(model, options.batch_size)
    answers = answers_on(oracle, bare, options)
    if model.flag_at:
        oracle.decide_by(flag_decision(model, [*answers.values()]))
        return labels | {at: one.flags for at, one in answers_on(oracle, bare, options).items()}
    spelling = _spellings(model, rows, {one.label for one in answers.values()}, label_map)
    return labels | {at: spelling.get(one.label, one.label) for at, one in answers.items()}


def _spellings(
    model: Classifier, rows: Sequence[Row], answered: Set[str], label_map: Mapping[str, str]
) -> dict[str, str]:
    """How the data spells the model's classes."""
    if model.labels:
        return {name: own for own, name in match_labels(rows, model.labels, label_map).items()}
    # Such a model may have classes that it gave for none of these rows.
    given = [*{row.label: None for row in rows if row.label}]
    backwards = {name: own for own, name in label_map.items()}
    try:
        answers = [Row(0, "", name) for name in answered] if given else []
        return match_labels(answers, given, backwards)
    except InputError:
        raise InputError(
            f"The model's answers ({listed(sorted(answered))}) are not all labels of the data "
            f"({listed(given)}); pair them with --label-map 'DATA=MODEL'."
        ) from None


def _as_given(label: str, model: Classifier) -> Any:
    """The reader holds a list of flags, or a mark for each, as JSON text."""
    with suppress(ValueError):
        if model.flag_at and label.startswith(("[", "{")):
            return json.loads(label)
    return label
