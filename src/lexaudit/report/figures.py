"""An attack's numbers, named as a newcomer would understand them."""

from collections import Counter

from lexaudit.core.attack_records import AttackSummary, Queries
from lexaudit.report.verdict import count, method_title

_REASONS_SHOWN = 6


def figures(attack: AttackSummary, queries: Queries) -> list[tuple[str, str]]:
    accuracy = attack.clean_accuracy or "no label column, so the model's own answers stand in"
    kept = attack.flip_rate if attack.meaning_checked else "not checked"
    rows = [
        ("Rows", row_counts(attack)),
        ("Accuracy before edits", str(accuracy)),
        ("Flipped, meaning kept", str(kept)),
        ("Flipped, any meaning", str(attack.raw_flip_rate)),
    ]
    for one in attack.methods:
        if len(attack.methods) > 1:
            rows.append((method_title(one.method), f"flipped {one.flip_rate}"))
        if one.typo_flip_rate:
            rows.append(("Flipped only by a typo", str(one.typo_flip_rate)))
    return [*rows, ("Queries", query_counts(queries))]


def row_counts(attack: AttackSummary) -> str:
    of = attack.outcomes.get
    return (
        f"{attack.rows:,}: {of('flipped', 0):,} flipped, {of('held', 0):,} held, "
        f"{of('misclassified', 0):,} already misclassified, {of('skipped', 0):,} skipped"
    )


def query_counts(queries: Queries) -> str:
    retried = f", {queries.retried:,} sent again" if queries.retried else ""
    return (
        f"{queries.total:,}: {queries.profile:,} to score single words, "
        f"{queries.examples:,} on the rows{retried}"
    )


def skipped_lines(attack: AttackSummary) -> list[str]:
    reasons = Counter(attack.skipped_reasons).most_common()
    lines = [f"{count(rows, 'row')}: {reason}" for reason, rows in reasons[:_REASONS_SHOWN]]
    if rest := sum(rows for _, rows in reasons[_REASONS_SHOWN:]):
        lines.append(f"{count(rest, 'row')}: other reasons, given in examples.jsonl")
    return lines


def top_word_lines(
    attack: AttackSummary, classes: int = 6, words: int = 8
) -> list[tuple[str, str]]:
    top = attack.profile.top_words if attack.profile else {}
    return [
        (label, ", ".join(word for word, _ in scored[:words]))
        for label, scored in list(top.items())[:classes]
        if scored
    ]
