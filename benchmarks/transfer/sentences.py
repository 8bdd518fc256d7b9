"""The length and sentence attacks on the BERT students, and the three defences."""

from collections.abc import Iterator

from benchmarks.transfer.lab import HARDENED, Lab, table
from benchmarks.transfer.words import CHECKED, ROWS

SENTENCE_ROWS, SENTENCE_CHECKED = 300, 60


def length(lab: Lab) -> Iterator[str]:
    """Length (paper: 78%)"""
    lines, notes, curves = [], [], {}
    for name in ("news-bert", "news-skew-2", "news-skew-4"):
        result = lab.attack(name, ROWS, method="length")
        ways = [rate for _, rate in sorted(result.raw_by_label.items())]
        kept = lab.kept(name, CHECKED, method="length")
        lines.append([f"`{name}`", result.raw, *ways, kept])
        method = result.summary.methods[0]
        notes.append(f"- `{name}`. {' '.join(method.notes)}")
        curves[f"`{name}`"] = dict(method.curves[0].points)
    yield table(["Student", "Raw", "From fake", "From real", "Meaning kept"], lines)
    yield "\n".join(notes)
    factors = sorted({factor for curve in curves.values() for factor in curve})
    lines = [[f"{x:g}", *(curve.get(x, "") for curve in curves.values())] for x in factors]
    yield table(["Length, as a multiple", *curves], lines)


def sentence(lab: Lab) -> Iterator[str]:
    """Sentences, on `news-bert` (paper: 39%)"""
    result = lab.attack("news-bert", SENTENCE_ROWS, method="sentence")
    method = result.summary.methods[0]
    kept = lab.kept("news-bert", SENTENCE_CHECKED, method="sentence")
    yield table(
        ["Raw", "Raw, on articles read to their end", "Meaning kept"],
        [[result.raw, result.raw_where_read_whole, kept]],
    )
    chosen, control = (dict(curve.points) for curve in method.curves)
    lines = [[f"{count:g}", chosen[count], control[count]] for count in chosen]
    yield table(["Sentences added", "Chosen by the teacher", "Random control"], lines)
    yield method.notes[0]


def defences(lab: Lab) -> Iterator[str]:
    """Defences"""
    lines = [
        [
            defence,
            f"`{name}`",
            lab.accuracy(name).rate,
            lab.attack(name, ROWS).raw,
            lab.kept(name, CHECKED),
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
        result = lab.attack(name, SENTENCE_ROWS, method="sentence")
        one = result.summary.methods[0].curves[0].points[0][1]
        kept = lab.kept(name, SENTENCE_CHECKED, method="sentence")
        lines.append([rate, lab.accuracy(name).rate, result.raw, one, kept])
    header = ["Against sentences: BERT's rate", "Test accuracy", "Raw", "Raw, one sentence"]
    yield table([*header, "Meaning kept"], lines)
