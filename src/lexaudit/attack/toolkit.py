"""The public models and saved profile of a run, and the methods built from them."""

from collections.abc import Sequence
from pathlib import Path

from lexaudit.attack.meaning import Entailment
from lexaudit.attack.methods.guided.method import GuidedMethod
from lexaudit.attack.methods.guided.profiling import default_size, even_shadow, measure_profile
from lexaudit.attack.methods.length import LengthMethod
from lexaudit.attack.methods.sentence import SentenceMethod
from lexaudit.attack.methods.word_score import WordScoreMethod
from lexaudit.attack.options import (
    DEFAULT_FLUENCY_MODEL,
    DEFAULT_MEANING_MODEL,
    DEFAULT_NATURALNESS,
    AttackOptions,
)
from lexaudit.attack.profile import (
    PAPER_PROFILE_QUERIES,
    Measure,
    SavedProfile,
    commonest_words,
    neutral_odds,
    read_profile,
)
from lexaudit.attack.search import Method
from lexaudit.attack.setting import Setting
from lexaudit.attack.shadow import Shadow
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.source import open_source
from lexaudit.lexicon.vectors import DEFAULT_TEACHER, load_vectors
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.helpers.masked_lm import load_masked_lm

SIDE_QUERIES = 2
_LEAST_BUDGET_FOR_SIDES = 15


class Toolkit:
    """Loads all that it needs when made, so that bad input shows before any query is spent."""

    def __init__(
        self, model: Classifier, model_hash: str | None, options: AttackOptions, device: str | None
    ) -> None:
        self._options = options
        self._model, self._model_hash = model.name, model_hash
        self._teacher = options.teacher or self._declared_teacher(model)
        self._entailment = Entailment(options.meaning_model or DEFAULT_MEANING_MODEL, device)
        self.profile: SavedProfile | None = None
        self.shadow: Shadow | None = None
        self._edits_words = options.method in ("guided", "word-score")
        if options.profile:
            self.profile = read_profile(Path(options.profile), model.name, model_hash)
        self._pool = _read_pool(options.sentence_pool)
        if options.method != "length":
            self._vectors = load_vectors(self._teacher)
        if options.method == "guided":
            fluency = options.fluency_model
            self._language_model = load_masked_lm(fluency, device, fluency == DEFAULT_FLUENCY_MODEL)
        if options.meaning_model:
            self._entailment.load()

    def profile_queries(self, rows: int) -> int:
        if self.profile or not self._edits_words:
            return 0
        if self._options.profile_queries is not None:
            return self._options.profile_queries
        return default_size(rows) if self._options.method == "guided" else PAPER_PROFILE_QUERIES

    def setting(self, decision: Decision, seen: Sequence[tuple[str, Answer]]) -> Setting:
        checked = self._options.meaning_model is not None
        return Setting(decision, seen, self._teacher, self._entailment, self._options.seed, checked)

    def main_method(self, setting: Setting, measure: Measure, count: int) -> Method:
        """Build the chosen method, measuring a profile of `count` words first if it needs one."""
        options = self._options
        if not self._edits_words:
            return self._whole_text_method(options.method, setting)
        if self.profile is None:
            if options.method == "guided":
                odds = measure_profile(setting, self._vectors, measure, count)
            else:
                texts = (text for text, _ in setting.seen)
                odds = measure(commonest_words(texts, self._vectors, count))
            self.profile = SavedProfile(
                model=self._model,
                model_hash=self._model_hash,
                labels=setting.decision.labels,
                log_odds={word: tuple(row.round(3)) for word, row in odds.items()},
            )
        if self.profile.labels != setting.decision.labels:
            raise InputError(f"{options.profile} is for other classes; drop --profile.")
        self.shadow = self.profile.shadow(self._vectors)
        if options.method == "guided":
            # Its words are chosen for strong scores, so their median is no neutral point.
            self.shadow = self.profile.shadow(
                self._vectors, neutral_odds(self.shadow, setting.seen)
            )
            return GuidedMethod(
                setting,
                even_shadow(self._vectors, self.profile.log_odds, len(setting.decision.labels)),
                self._language_model,
                with_typos=options.typos,
                least_naturalness=options.naturalness or DEFAULT_NATURALNESS,
            )
        return WordScoreMethod(
            setting, self._vectors, self.shadow, options.neighbours, options.threshold
        )

    def side_methods(self, setting: Setting) -> list[Method]:
        options = self._options
        if not options.other_methods or options.budget < _LEAST_BUDGET_FOR_SIDES:
            return []
        return [
            self._whole_text_method(kind.name, setting)
            for kind in (LengthMethod, SentenceMethod)
            if kind.name != options.method and kind.suits(setting)
        ]

    def _whole_text_method(self, name: str, setting: Setting) -> Method:
        return LengthMethod(setting) if name == "length" else SentenceMethod(setting, self._pool)

    @staticmethod
    def _declared_teacher(model: Classifier) -> str:
        if model.teacher is None:
            return DEFAULT_TEACHER
        try:
            open_source(model.teacher)
        except (InputError, IncompleteError):
            raise InputError(
                f"The teacher that {model.name} records, {model.teacher}, cannot be found; "
                "say where it is with --teacher."
            ) from None
        return model.teacher


def _read_pool(path: str | None) -> list[str] | None:
    from lexaudit.data.read import read_rows

    return [row.text for row in read_rows(path) if not row.problem] if path else None
