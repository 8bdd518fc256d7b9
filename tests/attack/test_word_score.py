import numpy as np
import pytest

from lexaudit.attack.profile.shadow import Shadow
from lexaudit.lexicon.vectors import WordVectors
from lexaudit.models.decision import Answer
from tests.attack.toy import WEIGHTS, Toy, attack_toy


def test_only_the_edited_word_changes(toy_teacher):
    text = '  <b class="good">GOOD</b>\tfilm\r\n http://good.example/good &good; '
    (example,) = attack_toy(Toy({"good": 0.1, "fine": -9}), [text], toy_teacher).examples
    assert example.adversarial == text.replace("GOOD", "FINE")
    assert (example.outcome, example.queries) == ("flipped", 2)


def test_highest_scores_go_first_and_the_threshold_stops_it(toy_teacher):
    text = "the good film the great film the good film the"
    model = Toy()
    (example,) = attack_toy(model, [text], toy_teacher, threshold=0.2).examples
    assert "the fine film the fine film the good film the" in model.received
    model = Toy()
    (example,) = attack_toy(model, [text], toy_teacher, threshold=0.1).examples
    assert "the good film the fine film the good film the" in model.received
    assert (example.outcome, example.adversarial) == ("held", None)


def test_a_neighbour_of_another_part_of_speech_is_passed_over(toy_teacher):
    (example,) = attack_toy(Toy({**WEIGHTS, "quickly": -9}), ["good film"], toy_teacher).examples
    assert example.adversarial == "fine film"


def test_only_the_nearest_neighbours_are_tried(toy_teacher):
    (example,) = attack_toy(Toy(), ["great film"], toy_teacher, neighbours=1).examples
    assert example.outcome == "held"


def test_no_edit_goes_past_the_window(toy_teacher):
    text = "good film " + "the great movie " * 50
    (example,) = attack_toy(Toy(reads=10), [text], toy_teacher).examples
    assert example.adversarial == "fine" + text[4:]


def test_the_threshold_is_a_share_of_the_whole_text(toy_teacher):
    text = "good good good good " + "the film " * 8
    (example,) = attack_toy(Toy(reads=20), [text], toy_teacher, threshold=0.15).examples
    assert example.adversarial == text.replace("good", "fine", 3)


def test_protected_spans_stay(toy_teacher):
    (example,) = attack_toy(Toy(), ["good film"], toy_teacher, protect=["GOOD f"]).examples
    assert example.cause == "untried"


class Topics(Toy):
    labels = ("a", "b", "c")

    def answer(self, text):
        counts = np.exp([3 * text.count(word) for word in ("good", "great", "fine")])
        scores = dict(zip(self.labels, (counts / counts.sum()).tolist(), strict=True))
        return Answer(max(scores, key=scores.get), scores)


@pytest.mark.parametrize(("target", "expected"), [("B", "great film"), ("2", "fine film")])
def test_a_target_among_many_classes(toy_teacher, target, expected):
    (example,) = attack_toy(Topics(), ["good film"], toy_teacher, target=target).examples
    assert example.adversarial == expected


def test_the_report_names_the_words_that_the_model_leans_on(toy_teacher):
    profile = attack_toy(Toy(), ["good film", "awful film"], toy_teacher).summary.profile
    assert profile.top_words["positive"] == (("great", 3.0), ("good", 2.0), ("poor", 1.0))
    assert profile.sum_agreement.value == 1


def test_the_shadow_predicts_words_that_were_never_queried():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(400, 8)).astype(np.float32)
    words = [f"w{number}" for number in range(400)]
    truth = np.stack([matrix[:, 0], -matrix[:, 0]], axis=1).astype(float)
    shadow = Shadow(WordVectors(words, matrix), words[:200], truth[:200])
    assert np.corrcoef(shadow.scores(words[200:])[:, 0], truth[200:, 0])[0, 1] > 0.9
    assert shadow.correlation > 0.9
