"""The length and sentence attacks on the BERT students, and the three defences."""

from collections.abc import Iterator

from benchmarks.transfer.lab import HARDENED, Lab, Result, table
from benchmarks.transfer.words import CHECKED, ROWS, SWEPT

LENGTH_ROWS, SENTENCE_ROWS = 200, 80
BASE, SKEWED = "news-bert-base", "news-skew-bert-base"


def on_bert(lab: Lab, name: str, method: str) -> Result:
    return lab.attack(name, LENGTH_ROWS if method == "length" else SENTENCE_ROWS, method=method)


def length(lab: Lab) -> Iterator[str]:
    """Length (paper: 78%)"""
    results = {f"`{name}`": on_bert(lab, name, "length") for name in (BASE, SKEWED)}
    lines = [
        [name, one.raw, *one.by_direction, lab.kept(one, CHECKED)] for name, one in results.items()
    ]
    yield table(["Student", "Raw", "From fake", "From real", "Meaning kept"], lines)
    yield "\n".join(f"- {name}. {' '.join(one.notes)}" for name, one in results.items())
    curves = {name: dict(one.curves[0].points) for name, one in results.items()}
    factors = sorted({factor for curve in curves.values() for factor in curve})
    lines = [[f"{x:g}", *(curve.get(x, "") for curve in curves.values())] for x in factors]
    yield table(["Length, as a multiple", *curves], lines)


def sentence(lab: Lab) -> Iterator[str]:
    """Sentences, on `news-bert-base` (paper: 39%)"""
    result = on_bert(lab, BASE, "sentence")
    yield table(
        ["Raw", "Raw, on articles read to their end", "Meaning kept"],
        [[result.raw, result.raw_where_read_whole, lab.kept(result, CHECKED)]],
    )
    chosen, control = (dict(curve.points) for curve in result.curves)
    lines = [[f"{count:g}", chosen[count], control[count]] for count in chosen]
    yield table(["Sentences added", "Chosen by the teacher", "Random control"], lines)
    yield result.notes[0]


def defences(lab: Lab) -> Iterator[str]:
    """Defences"""
    lines = [
        [
            defence,
            f"`{name}`",
            lab.accuracy(name).rate,
            lab.attack(name, ROWS).raw,
            lab.kept(lab.attack(name, ROWS), CHECKED),
        ]
        for defence, name in (
            ("None: frozen vectors", "news-frozen"),
            ("Fine-tuning", "news"),
            ("Dropout 0.5", "news-dropout"),
            ("Adversarial training", f"news{HARDENED}"),
            ("Fine-tuning", "imdb"),
            ("Dropout 0.5", "imdb-dropout"),
            ("Adversarial training", f"imdb{HARDENED}"),
        )
    ]
    yield table(["Against word scores", "Student", "Test accuracy", "Raw", "Meaning kept"], lines)
    lines = []
    for rate, name in (("0.000001", "news-bert"), ("0.001", "news-bert-fast")):
        result = lab.attack(name, SWEPT, method="sentence")
        one = result.curves[0].points[0][1]
        kept = lab.kept(result, CHECKED)
        lines.append([rate, lab.accuracy(name).rate, result.raw, one, kept])
    header = ["Against sentences: BERT-Tiny's rate", "Test accuracy", "Raw", "Raw, one sentence"]
    yield table([*header, "Meaning kept"], lines)
