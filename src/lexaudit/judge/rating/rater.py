"""The chance that a careful reader finds a flip real, from the original text and the edits alone.

A reader must accept every change in a flip, so their chances multiply. Signs about the whole text
then move the product. scripts/fit_rating.py makes the weights.
"""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from statistics import median
from typing import Any

from lexaudit.core.attack_records import Threat
from lexaudit.core.edits import Edit
from lexaudit.judge.entailment import Edited, Entailment
from lexaudit.judge.rating import signs
from lexaudit.judge.rating.evidence import Evidence, change_of, gather
from lexaudit.judge.rating.network import NETWORK_FILE, substitute_scores
from lexaudit.judge.rating.swap_features import gap_of
from lexaudit.judge.rating.usage import Usage
from lexaudit.lexicon.places import Place
from lexaudit.lexicon.sentences import count_words
from lexaudit.lexicon.text_kinds import LONGEST_SHORT_TEXT, TextKind
from lexaudit.models.helpers.handle import HelperHandle
from lexaudit.models.helpers.masked_lm import Filling

Weights = Mapping[str, float]

WEIGHTS_FILE = files(__package__) / "weights.json"
RATING_VERSION = hashlib.sha256(
    NETWORK_FILE.read_bytes() + WEIGHTS_FILE.read_bytes().replace(b"\r", b"")
).hexdigest()[:12]

# Only a person's mark is certain.
_LEAST, _MOST = 0.001, 0.99
_UNFITTED_DOUBT = 1.5
_LIKELY = 0.7


@dataclass(frozen=True)
class Rating:
    chance: float
    reason: str
    meaning_kept: bool | None
    """By the meaning check or by construction, and None if neither applies. It is no veto."""


class Rater:
    """Rates edits of one run's rows. It loads a helper model only when an edit needs it."""

    def __init__(
        self, texts: Sequence[str], language_model: HelperHandle, entailment: Entailment | None
    ) -> None:
        self._texts, self._usage = texts, Usage(texts)
        self._language_model, self._entailment = language_model, entailment
        self.kind_of_text: TextKind = self._usage.kind

    @property
    def doubt(self) -> tuple[float, float]:
        """How far the log-odds may be off for the whole run, and again for each sort of flip.

        Both are standard deviations. The readers saw only short English texts.
        """
        run, sort = stored_weights()["doubt"]
        fitted = self.kind_of_text != "other" and (
            median(map(count_words, self._texts)) <= LONGEST_SHORT_TEXT
        )
        return (run, sort) if fitted else (_UNFITTED_DOUBT * run, _UNFITTED_DOUBT * sort)

    def rate(self, edited: Sequence[Edited], threat: Threat) -> list[Rating]:
        """Under `adversary`, a flip need only keep its meaning and be understood."""
        return [rating_of(one, threat, stored_weights()[threat]) for one in self.evidence(edited)]

    def evidence(self, edited: Sequence[Edited]) -> list[Evidence]:
        return gather(edited, self._usage, self._language_model, self._entailment)

    def read(self, places: Sequence[Place]) -> list[Filling]:
        """The language model's opinion of each place, which sharpens `substitutes`."""
        return self._language_model.run("fill", [gap_of(place) for place in places])

    def substitutes(
        self, place: Place, filling: Filling | None = None, threat: Threat = "everyday"
    ) -> dict[str, float]:
        """The chance of each of the thesaurus's substitutes, before any meaning check."""
        weights = stored_weights()[threat]
        return {
            other: _chance(signs.swap(score, self.kind_of_text), weights)
            for other, score in substitute_scores(place, filling, self._usage).items()
        }

    def chance_of(self, text: str, edit: Edit, threat: Threat = "everyday") -> float:
        """The same for one edit that is no word swap."""
        return _chance(change_of(text, edit, self.kind_of_text), stored_weights()[threat])


def rating_of(evidence: Evidence, threat: Threat, weights: Weights) -> Rating:
    chances = [_chance(change, weights) for change in evidence.changes]
    product = max(math.prod(chances, start=1.0 if chances else _MOST), 1e-9)
    shift = _total(evidence.whole, weights)
    chance = max(round(_expit(math.log(product / (1 - product)) + shift), 3), _LEAST)
    names = [change.name for change in evidence.changes]
    what = names[0] if len(names) == 1 else f"{len(names)} edits"
    if evidence.meaning_kept is False and chance < _LIKELY:
        how = "may change the meaning"
    elif threat == "adversary":
        how = "a reader should understand" if chance >= _LIKELY else "may confuse a reader"
    else:
        how = "should read naturally" if chance >= _LIKELY else "may not read naturally"
    return Rating(chance, f"{what}, which {how}", evidence.meaning_kept)


@cache
def stored_weights() -> dict[str, Any]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def _chance(change: signs.RatedEdit, weights: Weights) -> float:
    return _expit(_total(change.features, weights))


def _total(features: signs.Features, weights: Weights) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def _expit(odds: float) -> float:
    return min(1 / (1 + math.exp(-odds)), _MOST)
