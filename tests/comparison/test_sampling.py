"""A sample's estimates, against the whole file's in simulated files."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from lexaudit.comparison import sampling
from lexaudit.comparison.classification import ClassificationScoring, auc
from lexaudit.comparison.entities import EntityScoring
from lexaudit.comparison.sampling import Stratum, Tables, allot, mean_percent, measure
from lexaudit.comparison.scoring import Answered, Case
from lexaudit.models.decision import Answer
from tests.comparison.test_scores import tagged

CHANGED, UNCHANGED, DRAWS = 136, 3300, 40


def sentence(random, harmed):
    count = random.integers(4)
    truth = ["B-LOC"] * count + ["O"]
    clean = [tag if random.random() < 0.9 else "O" for tag in truth]
    answers = clean, ["O"] * len(truth) if harmed else clean
    return Answered(Case(0, "", "", None, truth), *(tagged(" ".join(one)) for one in answers), ())


def review(random, harmed):
    label = random.integers(2)
    right = random.beta(4, 1)
    answers = [
        {"ab"[label]: value, "ab"[1 - label]: 1 - value}
        for value in (right, 1 - right if harmed else right)
    ]
    both = (Answer(max(one, key=one.get), one) for one in answers)
    return Answered(Case(0, "", "", None, "ab"[label]), *both, ())


@pytest.mark.parametrize("harm", [0.02, 0.8])
@pytest.mark.parametrize(
    "scoring, make", [(EntityScoring(None), sentence), (ClassificationScoring(None, True), review)]
)
def test_a_sample_of_40_covers_the_whole_files_change(scoring, make, harm, monkeypatch):
    random = np.random.default_rng(0)
    changed = [make(random, random.random() < harm) for _ in range(CHANGED)]
    unchanged = [make(random, False) for _ in range(UNCHANGED)]
    monkeypatch.setattr(sampling, "RESAMPLES", 1)
    whole = scoring.measures(changed + unchanged)
    monkeypatch.setattr(sampling, "RESAMPLES", 50)
    first, second = allot(40, CHANGED, UNCHANGED, False)
    strata = Stratum(range(first), CHANGED), Stratum(range(first, 40), UNCHANGED, False)
    samples = [
        scoring.measures(
            [
                rows[at]
                for rows, size in ((changed, first), (unchanged, second))
                for at in random.choice(len(rows), size, replace=False)
            ],
            strata,
        )
        for _ in range(DRAWS)
    ]
    for name, true in whole.items():
        found = [sample[name] for sample in samples]
        assert np.mean([one.change_low <= true.change <= one.change_high for one in found]) >= 0.9
        assert np.mean([one.change for one in found]) == pytest.approx(true.change, abs=0.4)
        assert 0 < np.median([one.change_high - one.change_low for one in found]) < 10


def test_a_sample_that_shows_no_change_has_the_clopper_pearson_bound():
    none = np.zeros((30, 1))
    found = measure(mean_percent, Tables(none, none, none + 1, none), [Stratum(range(30), 900)])
    assert found.change_high / 100 == pytest.approx(binomtest(0, 30).proportion_ci().high, rel=0.15)


def test_weighted_auc_is_scikit_learns():
    random = np.random.default_rng(0)
    truth, scores, weights = random.integers(2, size=50), *random.random((2, 50)).round(1)
    table = np.column_stack([truth, truth, 1 - scores, scores])
    wanted = roc_auc_score(truth, scores, sample_weight=weights)
    assert auc(table, weights) / 100 == pytest.approx(wanted)


@given(st.integers(2, 60), st.integers(0, 80), st.integers(0, 80), st.booleans())
def test_a_sample_is_full_and_holds_both_kinds(size, changed, unchanged, may_differ):
    first, second = allot(size, changed, unchanged, may_differ)
    assert first + second == min(size, changed + unchanged)
    assert min(1, changed) <= first <= changed
    assert min(1, unchanged) <= second <= unchanged
