"""Edits go where a function really reads."""

import pytest

import lexaudit
from tests.attack.toy import Toy, toy_options

PADDING = " ".join(["and then the great people went home"] * 40)
READERS = {
    "first words": lambda text: " ".join(text.split()[:40]),
    "last words": lambda text: " ".join(text.split()[-40:]),
    "first characters": lambda text: text[:200],
    "last characters": lambda text: text[-200:],
}


def rows_for(part):
    """Past the part that is read lie many words that look better to edit."""
    cores = [
        f"the {word} film {at} " + "and so on " * 20 for at in range(5) for word in ("good", "bad")
    ]
    if part.startswith("first"):
        return [f"{core} {PADDING}" for core in cores]
    return [f"{PADDING} {' '.join(reversed(core.split()))}" for core in cores]


@pytest.mark.parametrize("scores", [True, False])
@pytest.mark.parametrize("part", READERS)
def test_the_part_that_is_read_is_found(toy_teacher, part, scores):
    def predict(texts):
        answers = (Toy().answer(READERS[part](text)) for text in texts)
        return [dict(one.probabilities) if scores else one.label for one in answers]

    options = toy_options(toy_teacher) | {"threshold": 0.03}
    report = lexaudit.attack(predict, rows_for(part), **options)
    _, _, end, size, unit = report.attack.reads.split()
    assert f"{end} {unit}" == part
    assert int(size) == pytest.approx(40 if unit == "words" else 200, rel=0.1)
    assert report.attack.flip_rate.value == 1


@pytest.mark.parametrize(
    "predict",
    [
        lambda texts: [dict(Toy().answer(text).probabilities) for text in texts],
        lambda texts: ["spam" if "bad" in text else "ham" for text in texts],
        lambda texts: [text.count("good") / len(text.split()) ** 0.5 / 30 + 0.45 for text in texts],
    ],
)
def test_a_model_that_reads_everything_is_not_narrowed(toy_teacher, predict):
    rows = [f"the {word} film" + " and so on" * 50 for word in ("good " * 30, "bad")]
    assert lexaudit.attack(predict, rows, **toy_options(toy_teacher)).attack.reads is None
