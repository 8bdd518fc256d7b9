import gzip
import json
import lzma

import numpy as np
import pytest
import torch
from lexaudit.judge.rating.reader import StrictReader, log_odds, swaps_at
from lexaudit.judge.rating.stored import READER_FILE, stored_weights

from benchmarks.common import text_key
from lexaudit.attack.methods.guided.forecast import Expectation, Leanings
from lexaudit.attack.profile.shadow import Shadow
from lexaudit.lexicon.places import editable_places
from lexaudit.lexicon.vectors import load_vectors
from lexaudit.lexicon.words import find_words
from scripts import fit_expectation, fit_naturalness, fit_reader
from tests.students.toy import write_vectors

TEXTS = ("the film was not good , but the cast was great .", "a poor plot and a long story")
OTHERS = ("awful", "wonderful", "although", "first rate", "execrable")
SHIPPED = torch.tensor(list(fit_expectation.SHIPPED.values()), dtype=torch.float64)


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
            expectation = Expectation(leanings, [word.text for word in words], {})
            for place in editable_places(text, words):
                described += [fit_expectation.describe(shadow, present, place, o) for o in OTHERS]
                expected += zip(*expectation.of(place, OTHERS), strict=True)
    return fit_expectation.tabulate(described), np.array(expected)


def test_the_script_fits_the_formula_that_the_search_uses(edits):
    table, expected = edits
    assert all(table[name].any() for name in ("negated", "overruled", "concedes", "predicate"))
    assert np.allclose(np.transpose(fit_expectation.predict(table, SHIPPED)), expected)


def test_the_fit_recovers_known_constants(edits):
    table = {name: torch.cat([column] * 20) for name, column in edits[0].items()}
    mean, spread = fit_expectation.predict(table, SHIPPED)
    table["gain"] = torch.normal(mean, spread, generator=torch.Generator().manual_seed(0))
    fitted = fit_expectation.predict(table, fit_expectation.fit(table))
    assert (fitted[0] - mean).abs().mean() < 0.1 * spread.mean()
    assert (fitted[1] / spread).log().abs().mean() < 0.1


def test_a_naturalness_label_finds_its_text_in_any_order(tmp_path, monkeypatch):
    texts = ["Hello. The film was GOOD.", "Another row."]
    label = {"set": "some", "text": text_key(texts[0]), "sentence": [7, 25], "lower": True}
    label |= {"span": [13, 17], "yes": ["fine"], "no": ["kind"]}
    monkeypatch.setattr(fit_naturalness, "LABELS", tmp_path / "labels")
    (tmp_path / "labels").write_bytes(lzma.compress(json.dumps(label).encode()))
    (tmp_path / "data").mkdir()

    def examples(texts):
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        (tmp_path / "data" / "some.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
        fit_naturalness.texts_of.cache_clear()
        labels = fit_naturalness.read_labels(fit_naturalness.LABELS)
        found = fit_naturalness.labelled_places(tmp_path, labels)
        return [(place.span.text, one) for place, one in found]

    assert examples(texts) == examples(texts[::-1]) == [("good", {"fine": True, "kind": False})]
    with pytest.raises(SystemExit, match="lacks a labelled text"):
        examples(texts[1:])


def test_the_reader_learns_which_neighbour_a_substitute_suits():
    def labelled(text, accepted):
        (place,) = (p for p in editable_places(text, find_words(text)) if p.spelling == "short")
        (swap,) = (one for one in swaps_at(place) if one.other == "brief")
        return fit_reader.Labelled("some", swap, {"bias": 1.0}, accepted)

    visit, rope = labelled("It was a short visit.", True), labelled("It was a short rope.", False)
    weights = fit_reader.fit([visit, rope] * 20)
    good, bad = (log_odds(weights, one.swap, one.features) for one in (visit, rope))
    assert good > 1 > -1 > bad


def test_the_shipped_reader_weighs_exactly_the_features_that_it_is_given():
    (swap, *_) = swaps_at(editable_places("A film.", find_words("A film."))[-1])
    given = StrictReader(None, ["A film."]).features(swap)
    assert stored_weights(READER_FILE)["features"].keys() == given.keys()
