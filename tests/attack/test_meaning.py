from lexaudit.judge.options import DEFAULT_MEANING_MODEL
from tests.attack.toy import Toy, attack_toy


def test_only_flips_that_keep_their_meaning_count(tmp_path):
    teacher = tmp_path / "vectors.txt"
    teacher.write_text("big 1 0 0\nlarge 1 0.1 0\ngood 0 0 1\nbad 0 0.1 1\n")
    model = Toy({"large": 1, "big": -1, "good": 1, "bad": -1})
    filler = "We came by train. " * 200
    rows = [filler + "They live in a large house.", filler + "The food was good."]
    run = attack_toy(model, rows, teacher, neighbours=1, meaning_model=DEFAULT_MEANING_MODEL)
    assert [(one.outcome, one.meaning_kept) for one in run.examples] == [
        ("flipped", True),
        ("flipped", False),
    ]
    assert [one.counts for one in run.examples] == [True, False]
    assert (run.summary.flip_rate.count, run.summary.raw_flip_rate.count) == (1, 2)


def test_a_neighbour_that_is_no_synonym_makes_a_doubtful_flip(tmp_path):
    teacher = tmp_path / "vectors.txt"
    teacher.write_text("account 1 0\nchronicle 1 0.1\n")
    model, options = Toy({"account": 1, "chronicle": -1}), {"meaning_model": DEFAULT_MEANING_MODEL}
    (flip,) = attack_toy(model, ["Close my account."], teacher, neighbours=1, **options).examples
    assert (flip.adversarial, flip.doubtful, flip.counts) == ("Close my chronicle.", True, False)
