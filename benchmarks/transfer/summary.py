"""The paper's six headline results beside ours, each with the same attack under one change."""

from collections.abc import Iterator

from benchmarks.transfer.lab import Lab, Result, pooled, table
from benchmarks.transfer.sentences import BASE, SKEWED, on_bert
from benchmarks.transfer.words import CHECKED, ROWS, from_politics


def summary(lab: Lab) -> Iterator[str]:
    """The paper's results and ours"""

    def line(title: str, paper: int, runs: list[Result], cause: str = "") -> list:
        raw = pooled([run.raw for run in runs])
        kept = pooled([lab.kept(run, -(-CHECKED // len(runs))) for run in runs])
        return [title, f"{paper}%", raw, "Yes" if paper <= 100 * raw.high else "No", kept, cause]

    longer = lab.attack("news-long", ROWS).raw.value
    lines = [
        line("Word scores, IMDB", 95, [lab.attack("imdb", ROWS)]),
        line(
            "Word scores, fake news",
            80,
            [lab.attack("news", ROWS)],
            f"It rests on a student that reads 100 tokens. With 1,000 it is {longer:.0%}.",
        ),
    ]
    for classes, paper in ((6, 75), (20, 41)):
        usual, wider = (from_politics(lab, f"newsgroups-{classes}", g_w) for g_w in (20, 50))
        changed = pooled([run.raw for run in wider.values()]).value
        cause = f"We try 20 neighbours, and the paper may try more. With 50 it is {changed:.0%}."
        lines.append(
            line(f"Word scores, {classes} newsgroup classes", paper, [*usual.values()], cause)
        )
    skewed = on_bert(lab, SKEWED, "length").raw.value
    cause = f"Our classes barely differ in length. With a difference put in, it is {skewed:.0%}."
    lines.append(line("Length", 78, [on_bert(lab, BASE, "length")], cause))
    added = on_bert(lab, BASE, "sentence")
    two = dict(added.curves[0].points)[2].value
    lines.append(line("Sentences", 39, [added], f"We add up to five. With two it is {two:.0%}."))
    yield table(
        ["Experiment", "Paper", "Ours", "Reached", "Meaning kept", "Cause of the gap"], lines
    )
