"""How an attack went: its rows, its methods, its judge and its queries."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import exp

from lexaudit.attack.methods.registry import METHODS
from lexaudit.core.attack_records import AttackSummary, MethodSummary
from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.core.wording import count
from lexaudit.report.views.outline import Section

_REASONS_SHOWN = 6


def about_the_run(report: Report, attack: AttackSummary) -> Section:
    reasons = Counter(attack.skipped_reasons).most_common()
    skipped = [f"{count(rows, 'row')}: {reason}" for reason, rows in reasons[:_REASONS_SHOWN]]
    if rest := sum(rows for _, rows in reasons[_REASONS_SHOWN:]):
        skipped.append(f"{count(rest, 'row')}: other reasons, given in examples.jsonl")
    facts = [
        ("Rows", _row_counts(attack)),
        *(("Left out", line) for line in skipped),
        *(fact for method in shown_methods(attack) for fact in _method_facts(method)),
        *_judge_facts(report, attack),
        ("The model reads", attack.reads),
        *_query_facts(report),
    ]
    return Section(
        "About this run", facts, notes=[note for one in attack.methods for note in one.notes]
    )


def method_title(method: str) -> str:
    return METHODS[method].title if method in METHODS else method


def shown_methods(attack: AttackSummary) -> list[MethodSummary]:
    """All but a fallback that no row needed."""
    return [one for one in attack.methods if one.flip_rate.total or not one.fallback]


def _method_facts(method: MethodSummary) -> Iterator[tuple[str, str]]:
    yield method_title(method.method), f"flipped {method.flip_rate}"
    if method.typo_flip_rate:
        yield "Flipped only by a typo", str(method.typo_flip_rate)
    if kinds := sorted(method.undone_by_cleaning.items(), key=lambda kind: -kind[1].total):
        together = Rate.of(sum(one.count for _, one in kinds), sum(one.total for _, one in kinds))
        yield "Undone by clean_text", str(together)
        by_kind = (f"{kind} {one.total:,} ({one.count:,} undone)" for kind, one in kinds)
        yield "Character flips by kind", ", ".join(by_kind)


def _judge_facts(report: Report, attack: AttackSummary) -> Iterator[tuple[str, str]]:
    if marks := report.marks.verdicts:
        own = marks.keys() & {
            row.id_of(one) for row in report.examples for _, one in row.all_flips()
        }
        yield (
            "Marks used",
            (
                f"{len(marks):,}, of which {len(own):,} are on flips of this run; the estimate "
                f"for unmarked flips uses {attack.correcting_marks:,}"
            ),
        )
    if trial := attack.judge.llm_trial:
        weight = "That is no better than chance, so it was given no weight and no flip to judge."
        if trial.yes_weight:
            weight = (
                f"So its yes multiplies a flip's odds by {exp(trial.yes_weight):.1f}, and its no "
                f"divides them by {exp(-trial.no_weight):.1f}. It judged flips on "
                f"{count(attack.llm_judged_rows, 'row')}."
            )
        yield (
            "The LLM as a judge",
            (
                f"On pairs with a known verdict it accepted {trial.real_accepted.tally} real "
                f"flips, and refused {trial.unreal_refused.tally} others. {weight}"
            ),
        )
    elif attack.llm_judged_rows:
        yield "Meaning judged by the LLM", count(attack.llm_judged_rows, "row")
    if use := attack.llm:
        tokens = f"{use.input_tokens:,} tokens in, {use.output_tokens:,} out"
        yield "Requests to the LLM", f"{use.requests:,}, {use.failed:,} failed; {tokens}"


def _query_facts(report: Report) -> Iterator[tuple[str, str]]:
    queries = report.queries
    purposes = {
        "to score single words": queries.profile,
        "on the rows": queries.examples,
        "to check the model": queries.checks,
        "sent again": queries.retried,
    }
    yield "Queries", _breakdown(queries.total, purposes)
    if queries.unanswered:
        yield "Replies with no answer", f"{queries.unanswered:,}"
    if queries.input_tokens or queries.output_tokens:
        yield "Tokens", f"{queries.input_tokens:,} in, {queries.output_tokens:,} out"


def _row_counts(attack: AttackSummary) -> str:
    of = attack.outcomes.get
    outcomes = {
        "flipped by some edit": of("flipped", 0),
        "kept their decision": of("held", 0),
        "wrong before any edit": of("misclassified", 0),
        "untried (no edit suited them)": attack.untried_rows,
        "unanswered": attack.unanswered_rows,
        "skipped": of("skipped", 0) - attack.untried_rows - attack.unanswered_rows,
    }
    return _breakdown(attack.rows, outcomes)


def _breakdown(total: int, parts: Mapping[str, int]) -> str:
    said = ", ".join(f"{number:,} {what}" for what, number in parts.items() if number)
    return f"{total:,}: {said}" if said else f"{total:,}"
