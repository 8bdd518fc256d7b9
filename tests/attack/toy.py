"""A transparent classifier and teacher, so that tests can state the right answer."""

import json
import math
import re

from lexaudit.attack.options import AttackOptions
from lexaudit.attack.runner.run import RunContext, run_attack
from lexaudit.data.rows import Row
from lexaudit.judge.known_pairs import KNOWN_PAIRS
from lexaudit.models.classifier import Classifier, Scores
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.errors import models_own_code
from tests.models.loopback import completion

WEIGHTS = {"good": 2.0, "great": 3.0, "fine": -1.0, "bad": -2.0, "awful": -3.0, "poor": 1.0}
VECTORS = """\
good 1 0.1 0 0
great 1 0.2 0 0
fine 1 0 0 0
bad 0 0.1 1 0
awful 0 0.2 1 0
poor 0 0 1 0
film 0 0 0 1
movie 0 0.1 0 1
quickly 0.9 0 0 0.1
the 0 1 0 0.1
"""


class Toy(Classifier):
    """Sums word weights. `fine` and `poor` lean the wrong way, which is its weakness."""

    name = "toy"
    labels = ("negative", "positive")
    hash_covers_weights = tells_window = True

    def __init__(self, weights=WEIGHTS, reads=None):
        self.weights, self.reads = weights, reads
        self.batches = []

    @property
    def received(self):
        return [text for batch in self.batches for text in batch]

    def predict(self, inputs):
        self.batches.append(list(inputs))
        with models_own_code():
            answers = [
                self.answer(item if isinstance(item, str) else " ".join(item)) for item in inputs
            ]
        return [Scores(answer.probabilities, answer.label) for answer in answers]

    def answer(self, text):
        words = re.findall(r"\w+", text[: self.reads].lower())
        positive = 1 / (1 + math.exp(-sum(self.weights.get(word, 0.0) for word in words) - 0.01))
        scores = {"negative": 1 - positive, "positive": positive}
        return Answer(max(scores, key=scores.get), scores)

    def window(self, item, field=0):
        return 0, min(super().window(item, field)[1], self.reads or math.inf)

    def fingerprint(self):
        return repr(sorted(self.weights.items()))


SYNONYMS = {"good": "fine", "bad": "poor", "film": "movie", "herrlich": "wunderbar", "war": "ist"}
_VERDICTS = {(a, b): verdict for a, b, verdict in KNOWN_PAIRS}


def rewriter(body):
    """A chat endpoint that swaps more words in a freer style, and judges known pairs rightly."""
    asked = json.loads(body["messages"][-1]["content"])
    if "a" in asked:
        verdict = _VERDICTS.get((asked["a"], asked["b"]), "real")
        return completion("Yes." if verdict == "real" else "No")
    text = asked.get("text", "yes")
    for word, other in SYNONYMS.items():
        if word not in asked.get("keep", ()) and (word != "film" or "light" not in str(asked)):
            text = re.sub(rf"\b{word}\b", other, text)
    return completion(text)


def toy_options(teacher):
    return {"method": "word-score", "teacher": str(teacher), "meaning_model": None, "neighbours": 3}


def attack_toy(model, rows, teacher, context=None, **options):
    rows = [Row(at, *((row,) if isinstance(row, str) else row)) for at, row in enumerate(rows)]
    settings = AttackOptions(**{**toy_options(teacher), **options})
    return run_attack(model, rows, settings, context or RunContext())


def answers_of(model, inputs):
    return list(map(Decision().answer, model.predict(inputs)))
