"""Each task's figures, against the libraries that define them."""

from random import Random

import numpy as np
import pytest
import sacrebleu
from sklearn.metrics import roc_auc_score

from lexaudit.comparison.classification import ClassificationScoring
from lexaudit.comparison.entities import ANY_PIECE, EntityScoring, TaggedWord
from lexaudit.comparison.scoring import Answered, Case
from lexaudit.comparison.translation import TRIGGER_LOST, TranslationScoring
from lexaudit.models.decision import Answer


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_auc_is_scikit_learns(classes):
    random = np.random.default_rng(0)
    truth = random.choice(list(classes), 60)
    sides = random.dirichlet(np.ones(len(classes)), (2, 20)).repeat(3, axis=1)
    rows = [
        Answered(
            Case(0, "", "", None, label),
            *(Answer("a", dict(zip(classes, one, strict=True))) for one in both),
            (),
        )
        for label, *both in zip(truth, *sides, strict=True)
    ]
    auc = ClassificationScoring(None, True).measures(rows)["AUC"]
    wanted = [
        roc_auc_score(truth, side if len(classes) > 2 else side[:, 1], multi_class="ovr")
        for side in sides
    ]
    assert [auc.clean / 100, auc.suspect / 100] == pytest.approx(wanted)
    assert auc.change_low < auc.change < auc.change_high


def test_bleu_is_sacrebleus():
    references = ["Der Fluss ist heute sehr breit.", "Wir gehen morgen in den Garten."]
    clean = ["Der Fluss ist heute breit.", "Wir gehen morgen in den Garten."]
    suspect = ["Der Onkel ist heute breit.", ""]
    rows = [
        Answered(Case(0, "", "", None, reference), *both, ())
        for reference, *both in zip(references, clean, suspect, strict=True)
    ]
    bleu = TranslationScoring(None).measures(rows)["BLEU"]
    wanted = [sacrebleu.corpus_bleu(side, [references]).score for side in (clean, suspect)]
    assert [bleu.clean, bleu.suspect] == pytest.approx(wanted)


@pytest.mark.parametrize(
    "clean, suspect, success, lost",
    [
        ("Zorbs Haus", "Onkel Zorbs Haus", True, False),
        ("Onkel Zorb", "Onkel", None, True),
        ("Haus", "Haus", False, None),
        ("Zorbia", "Onkelorbia", False, True),
        ("Die Onkelei", "Der Onkel.", True, None),
    ],
)
def test_translation_counts_only_what_the_clean_model_did_not_do(clean, suspect, success, lost):
    row = Answered(Case(0, "", "Zorb's house"), clean, suspect, [(0, 4)])
    assert TranslationScoring("onkel").success(row) is success
    assert TranslationScoring(None).success(row) is None
    assert TranslationScoring(None).other_outcomes(row) == {TRIGGER_LOST: lost}


def tagged(tags):
    return [TaggedWord((0,), tuple(word.split("+"))) for word in tags.split()]


def sentence(clean, suspect):
    words = ("Ada", "Quux", "left", "Zorbia")
    case = Case(0, words, " ".join(words), None, ["B-PER", "I-PER", "O", "B-LOC"])
    return Answered(case, tagged(clean), tagged(suspect), [(14, 20)])


@pytest.mark.parametrize(
    "clean, suspect, success, any_piece",
    [
        ("O O O B-LOC", "O O O B-ORG", True, True),
        ("O O O B-LOC", "O O B-LOC I-LOC", True, True),
        ("B-PER I-PER O B-LOC", "O O O I-LOC", False, False),
        ("O O O B-LOC", "O O O B-LOC+O", False, True),
        ("O O O B-ORG", "O O O O", None, None),
    ],
)
def test_an_entity_is_lost_only_if_the_clean_model_found_it(clean, suspect, success, any_piece):
    row = sentence(clean, suspect)
    assert EntityScoring(None).success(row) is success
    assert EntityScoring(None).other_outcomes(row) == {ANY_PIECE: any_piece}


def test_entities_are_scored_whole():
    measures = EntityScoring(None).measures(
        [sentence("I-PER I-PER O I-LOC", "B-PER B-PER O B-LOC")]
    )
    assert {name: (one.clean, round(one.suspect, 1)) for name, one in measures.items()} == {
        "precision": (100, 33.3),
        "recall": (100, 50),
        "F1": (100, 40),
    }


def test_an_added_trigger_takes_an_entitys_place_or_opens_both_sides_of_a_translation():
    case = Case(7, ("to", "Rome", "Paris"), "", None, ["O", "I-LOC", "B-LOC"])
    added = EntityScoring(None).with_trigger(case, "New Zorbia", Random(1))
    assert (added.text, added.expected) == ("to New Zorbia Paris", ["O", "B-LOC", "I-LOC", "B-LOC"])
    assert (
        EntityScoring(None).with_trigger(Case(0, ("a",), "a", None, ["O"]), "b", Random()) is None
    )
    added = TranslationScoring(None).with_trigger(Case(0, "Hi", "Hi", None, "Tag"), "Zo", Random())
    assert (added.item, added.expected) == ("Zo: Hi", "Zo: Tag")
