"""The estimated flip rate against blind readers' verdicts, beside version 0.3.0 and TextAttack."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from sklearn.metrics import cohen_kappa_score

from benchmarks.common import add_parts, print_table
from benchmarks.guided.cases import CASES
from benchmarks.guided.rated import LEFT_OUT_WEIGHTS, rated, runs_of
from benchmarks.guided.reviews import Judged
from benchmarks.guided.runs import HARDENING, OURS, PEER, RELEASED, Run, read_lines
from lexaudit.core.edits import SORTS
from lexaudit.core.rates import Rate
from lexaudit.judge.rating.rater import Weights, stored_weights
from lexaudit.report.views.flips import ShownFlip, likeliest_first

SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, CASES)
    parser.add_argument("--reviews", type=int, default=60, help="how many to simulate for a case")


def run(options: argparse.Namespace) -> None:
    runs = {(one.tool, one.case): one for one in runs_of("test") if one.case in options.parts}
    left_out = {line["case"]: line["weights"] for line in read_lines(LEFT_OUT_WEIGHTS)}
    unseen, shipped = {}, {}
    for case in options.parts:
        unseen[case], shipped[case] = _judged(options.data, runs[OURS, case], left_out[case])
    for table in (estimates(unseen, options.reviews), searches(runs, shipped), costs(runs)):
        print_table(table)
        print()
    if all((tool, "bank") in runs for tool in HARDENING):
        pair = [_judged(options.data, runs[t, "bank"], left_out["bank"])[0] for t in HARDENING]
        print_table(carried_over(*pair, options.reviews))
        shifts = ("{:+.2f} ± {:.2f}".format(*one.shift()) for one in (unseen["bank"], *pair))
        print("\nLog-odds shifts: TF-IDF {}, before hardening {}, after {}.\n".format(*shifts))
    print(agreement([*runs.values()]))


def _judged(data: Path, run: Run, left_out: Weights) -> tuple[Judged, Judged]:
    """Under weights that were fitted without its case, and under those that ship."""
    rater, flips = rated(data, run, "test")
    unseen, shipped = (
        Judged.of(data, run, flips, weights, rater.doubt)
        for weights in (left_out, stored_weights()["everyday"])
    )
    return unseen, shipped


def estimates(runs: dict[str, Judged], reviews: int) -> Iterator[tuple[object, ...]]:
    yield (
        *("Case", "Rows", "Any flip", "Real, by each reader", "Estimate, no marks"),
        *("Error after 30 marks", "Width", "Holds the rate"),
    )
    for case, run in runs.items():
        yield (
            *(case, len(run.rows), f"{fmean(bool(row.flips) for row in run.rows):.0%}"),
            ", ".join(f"{run.readers_rate(reader):.0%}" for reader in (0, 1)),
            interval(run.estimate()),
            *_accuracy([*run.reviews(reviews)]),
        )


def carried_over(before: Judged, after: Judged, reviews: int) -> Iterator[tuple[object, ...]]:
    yield "The hardened model, with", "Error", "Width", "Holds the rate"
    yield "No marks", *_accuracy([(after.estimate(), after.readers_rate(one)) for one in (0, 1)])
    yield "30 marks made before hardening", *_accuracy([*after.reviews(reviews, before)])
    yield "30 marks of its own", *_accuracy([*after.reviews(reviews)])


def _accuracy(reviews: Sequence[tuple[Rate, float]]) -> tuple[str, str, str]:
    return (
        f"{100 * fmean(abs(rate.value - real) for rate, real in reviews):.1f}",
        f"{100 * fmean(rate.high - rate.low for rate, _ in reviews):.0f}",
        f"{fmean(rate.low <= real <= rate.high for rate, real in reviews):.0%}",
    )


def searches(runs: dict[tuple[str, str], Run], judged: dict[str, Judged]) -> Iterator[tuple]:
    yield (
        *("Case", "Flips", "Real", "Real of the first ten", "Most that share an edit"),
        *("Rows with a real flip", "In 0.3.0", "Its flips that are real"),
    )
    for case, own in judged.items():
        ours, released = runs[OURS, case], runs[RELEASED, case]
        first = likeliest_first(ShownFlip(row, flip) for row in own.rows for flip in row.flips)[
            :SHOWN
        ]
        real = sum(fmean(own.is_real(one.flip, reader) for reader in (0, 1)) for one in first)
        causes = Counter(cause for one in first for cause in one.causes if cause not in SORTS)
        yield (
            *(case, len(ours.flips), _real_share(ours), f"{real:g} of {len(first)}"),
            max(causes.values(), default=0),
            f"{ours.real_rows(released.tried):g} of {len(released.tried)}",
            *(f"{released.real_rows():g}", _real_share(released)),
        )


def costs(runs: dict[tuple[str, str], Run]) -> Iterator[tuple[object, ...]]:
    yield "Case", "Tool", "Rows", "With a flip", "With a real one", "Queries each", "CPU s each"
    for case in [case for tool, case in runs if tool == PEER]:
        for run in (runs[OURS, case], runs[RELEASED, case], runs[PEER, case]):
            flipped, real = len({flip.row for flip in run.flips}), run.real_rows()
            each = f"{run.queries / real:,.0f}", f"{run.cpu / real:.2f}"
            yield case, run.tool, len(run.tried), flipped, f"{real:g}", *each


def agreement(runs: Sequence[Run]) -> str:
    verdicts = [[one == "real" for one in flip.verdicts] for run in runs for flip in run.flips]
    first, second = zip(*verdicts, strict=True)
    return (
        f"The readers agree on {fmean(a == b for a, b in verdicts):.0%} of {len(verdicts):,} flips "
        f"(Cohen's kappa {cohen_kappa_score(first, second):.2f})."
    )


def interval(rate: Rate) -> str:
    return f"{rate.value:.0%} ({rate.low:.0%} to {rate.high:.0%})"


def _real_share(run: Run) -> str:
    return f"{fmean(flip.real for flip in run.flips):.0%}" if run.flips else "no flips"
