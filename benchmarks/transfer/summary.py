"""The paper's six headline results beside ours, each with the same attack under one change."""

from collections.abc import Iterator

from benchmarks.transfer.lab import Lab, Result, pooled, table
from benchmarks.transfer.sentences import BASE, SKEWED, on_bert
from benchmarks.transfer.words import CHECKED, ROWS, from_politics
from lexaudit.core.rates import Rate


def summary(lab: Lab) -> Iterator[str]:
    """The paper's results and ours"""

    def line(title: str, paper: int, runs: list[Result], change: str, changed: Rate | str) -> list:
        raw = pooled([run.raw for run in runs])
        kept = pooled([lab.kept(run, -(-CHECKED // len(runs))) for run in runs])
        reached = "yes" if paper <= 100 * raw.high else "no"
        return [title, f"{paper}%", raw, reached, kept, change, changed]

    lines = [
        line("Word scores, IMDB", 95, [lab.attack("imdb", ROWS)], "", ""),
        line(
            "Word scores, fake news",
            80,
            [lab.attack("news", ROWS)],
            "With a student that reads 1,000 tokens",
            lab.attack("news-long", ROWS).raw,
        ),
    ]
    for classes, paper in ((6, 75), (20, 41)):
        usual, wider = (from_politics(lab, f"newsgroups-{classes}", g_w) for g_w in (20, 50))
        changed = pooled([run.raw for run in wider.values()])
        title = f"Word scores, {classes} newsgroup classes"
        lines.append(line(title, paper, [*usual.values()], "With g_w 50", changed))
    skewed = on_bert(lab, SKEWED, "length").raw
    lines.append(line("Length", 78, [on_bert(lab, BASE, "length")], "With a length skew", skewed))
    added = on_bert(lab, BASE, "sentence")
    lines.append(line("Sentences", 39, [added], "With one sentence", added.curves[0].points[0][1]))
    header = ["Experiment", "Paper", "Ours", "Reached", "Meaning kept", "One change", "Ours then"]
    yield table(header, lines)
