import gzip
import json

import numpy as np
import pytest
import torch

from benchmarks.common import text_key
from lexaudit.attack.methods.guided.forecast import Forecast, Leanings
from lexaudit.attack.profile.shadow import Shadow
from lexaudit.judge.rating.evidence import Evidence
from lexaudit.judge.rating.rater import rating_of
from lexaudit.judge.rating.signs import RatedEdit
from lexaudit.lexicon.places import editable_places
from lexaudit.lexicon.vectors import load_vectors
from lexaudit.lexicon.words import find_words
from scripts import fit_forecast
from scripts.fit_rating import labelled, weights
from tests.students.toy import write_vectors

TEXTS = ("the film was not good , but the cast was great .", "a poor plot and a long story")
OTHERS = ("awful", "wonderful", "although", "first rate", "execrable")
SHIPPED = torch.tensor(list(fit_forecast.SHIPPED.values()), dtype=torch.float64)


@pytest.fixture(scope="module")
def edits(tmp_path_factory):
    """Edits as the script describes them, with the mean and spread that the search gives them."""
    vectors = load_vectors(str(write_vectors(tmp_path_factory.mktemp("fit") / "vectors.txt")))
    odds = {"good": 1, "great": 2, "awful": -2, "poor": -1, "film": 0.1, "long": -0.3}
    shadow = Shadow(vectors, list(odds), np.array([[-one, one] for one in odds.values()], float))
    described, expected = [], []
    for text in TEXTS:
        words = find_words(text)
        for present in (0, 1):
            leanings = Leanings(shadow, present, 1 - present, labels_only=False)
            forecast = Forecast(leanings, [word.text for word in words], {})
            for place in editable_places(text, words):
                described += [fit_forecast.describe(shadow, present, place, o) for o in OTHERS]
                expected += zip(*forecast.of(place, OTHERS), strict=True)
    return fit_forecast.tabulate(described), np.array(expected)


def test_the_script_fits_the_formula_that_the_search_uses(edits):
    table, expected = edits
    assert all(table[name].any() for name in ("negated", "overruled", "predicate"))
    assert np.allclose(np.transpose(fit_forecast.predict(table, SHIPPED)), expected)


def test_the_fit_recovers_known_constants(edits):
    table = {name: torch.cat([column] * 20) for name, column in edits[0].items()}
    mean, spread = fit_forecast.predict(table, SHIPPED)
    table["gain"] = torch.normal(mean, spread, generator=torch.Generator().manual_seed(0))
    fitted = fit_forecast.predict(table, fit_forecast.fit(table))
    assert (fitted[0] - mean).abs().mean() < 0.1 * spread.mean()
    assert (fitted[1] / spread).log().abs().mean() < 0.1


def test_a_label_finds_its_text_in_any_order(tmp_path):
    texts = ["Hello. The film was GOOD.", "Another row."]
    label = {"set": "some", "text": text_key(texts[0]), "sentence": [7, 25], "lower": True}
    label |= {"span": [13, 17], "yes": ["fine"], "no": ["kind"]}
    (tmp_path / "data").mkdir()

    def examples(texts):
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        (tmp_path / "data" / "some.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
        labelled.texts_of.cache_clear()
        found = labelled.labelled_places(tmp_path, [label])
        return [(place.span.text, one) for place, one in found]

    assert examples(texts) == examples(texts[::-1]) == [("good", {"fine": True, "kind": False})]
    with pytest.raises(SystemExit, match="lacks a labelled text"):
        examples(texts[1:])


def test_the_fit_recovers_the_weights_that_the_rater_was_given():
    true = {"synonym": 0.7, "synonym's score": 1.3, "phrase": 0.9, "entailment": 2.5}
    random, judged = np.random.default_rng(0), []
    for count in random.integers(1, 3, 3000):
        scores = random.normal(size=count)
        changes = [RatedEdit("", {"synonym": 1, "synonym's score": one}) for one in scores]
        changes += [RatedEdit("", {"phrase": 1})] * random.integers(2)
        evidence = Evidence(changes, {"entailment": random.uniform(-0.8, 0.2)}, True)
        chance = rating_of(evidence, "everyday", true).chance
        judged.append(weights.Judged("some", evidence, {"everyday": chance}))
    fitted = weights.fit(judged, "everyday")
    assert {name: fitted[name] for name in true} == pytest.approx(true, abs=0.1)
