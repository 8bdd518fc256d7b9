"""The judge of both sides: an entailment model that no search uses, at full precision."""

import json
from functools import cached_property

from benchmarks.guided.differences import edits_between
from lexaudit.core.output import cache_folder
from lexaudit.lexicon.sentences import edited_passages
from lexaudit.models.adapters.huggingface import HuggingFaceClassifier

JUDGE_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
JUDGED_WHOLE = 80


def passages(text: str, adversarial: str) -> list[tuple[str, str]]:
    """A short text whole. A long one by its edited sentences, which the judge can read."""
    if len(text.split()) <= JUDGED_WHOLE:
        return [(text, adversarial)]
    return edited_passages(text, edits_between(text, adversarial))


class Judge:
    def __init__(self) -> None:
        self._path = cache_folder("benchmarks", "guided") / "verdicts.jsonl"
        self._path.touch()
        lines = map(json.loads, self._path.read_text().splitlines())
        self._known = {(premise, hypothesis): value for premise, hypothesis, value in lines}

    def passes(self, flips: list[tuple[str, str]]) -> list[bool]:
        """For each (text, adversarial): entailment above 0.5, both ways, in every passage."""
        pending = [
            [way for pair in passages(*flip) for way in (pair, pair[::-1])] for flip in flips
        ]
        verdicts = [True] * len(flips)
        for turn in range(max(map(len, pending), default=0)):
            asked = {
                at: ways[turn] for at, ways in enumerate(pending) if ways[turn:] and verdicts[at]
            }
            self._score([pair for pair in dict.fromkeys(asked.values()) if pair not in self._known])
            for at, pair in asked.items():
                verdicts[at] = self._known[pair] > 0.5
        return verdicts

    def _score(self, pairs: list[tuple[str, str]]) -> None:
        for pair, answer in zip(pairs, self._model.predict(pairs) if pairs else [], strict=True):
            self._known[pair] = answer.probabilities["entailment"]
            with self._path.open("a") as file:
                print(json.dumps([*pair, self._known[pair]]), file=file)

    @cached_property
    def _model(self) -> HuggingFaceClassifier:
        return HuggingFaceClassifier.load(JUDGE_MODEL)
