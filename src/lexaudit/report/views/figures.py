"""An attack's numbers, named as a newcomer would understand them."""

from collections import Counter
from collections.abc import Mapping

from lexaudit.core.attack_records import AttackSummary, FlagSummary, MethodSummary, Queries
from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.gate.flags import EVASIONS, FALSE_ALARMS, FlagChange
from lexaudit.report.views.verdict import method_title

_REASONS_SHOWN = 6
_CLASSES_SHOWN = 10


def figures(attack: AttackSummary, queries: Queries) -> list[tuple[str, str]]:
    accuracy = attack.clean_accuracy or "no label column, so the model's own answers stand in"
    kept = attack.flip_rate if attack.meaning_checked else "not checked"
    rows = [
        ("Rows", row_counts(attack)),
        ("Accuracy before edits", str(accuracy)),
        ("Real flips, estimated", str(kept)),
    ]
    if not repeats_headline(attack):
        rows.append(("Flipped, by any edit", str(attack.raw_flip_rate)))
    if attack.noise:
        rows.append(("Noise: changed with no edit", str(attack.noise)))
    if attack.flags:
        rows.append(("Evasions (a flag lost)", str(attack.flags.evasions)))
        rows.append(("False alarms (a flag raised)", str(attack.flags.false_alarms)))
    if attack.reads:
        rows.append(("The model reads", attack.reads))
    for one in (methods := shown_methods(attack)):
        if len(methods) > 1:
            rows.append((method_title(one.method), f"flipped {one.flip_rate}"))
        if one.typo_flip_rate:
            rows.append(("Flipped only by a typo", str(one.typo_flip_rate)))
        if one.undone_by_cleaning:
            rows += _character_figures(one.undone_by_cleaning)
    if attack.character_only_rows:
        rows.append(("Only character edits tried", count(attack.character_only_rows, "row")))
    if attack.llm_judged_rows:
        judged = f"{count(attack.llm_judged_rows, 'flip')} not in English"
        rows.append(("Meaning judged by the LLM", judged))
    if use := attack.llm:
        tokens = f"{use.input_tokens:,} tokens in, {use.output_tokens:,} out"
        rows.append(("Requests to the LLM", f"{use.requests:,}, {use.failed:,} failed; {tokens}"))
    rows.append(("Queries", query_counts(queries)))
    if queries.unanswered:
        rows.append(("Replies with no answer", f"{queries.unanswered:,}"))
    if queries.input_tokens or queries.output_tokens:
        rows.append(("Tokens", f"{queries.input_tokens:,} in, {queries.output_tokens:,} out"))
    return rows


def shown_methods(attack: AttackSummary) -> list[MethodSummary]:
    """All but a fallback that no row needed."""
    return [one for one in attack.methods if one.flip_rate.total or not one.fallback]


def repeats_headline(attack: AttackSummary) -> bool:
    """Whether the raw rate would only say again what the counted one does."""
    return attack.meaning_checked and attack.raw_flip_rate == attack.flip_rate


def _character_figures(undone: Mapping[str, Rate]) -> list[tuple[str, str]]:
    kinds = sorted(undone.items(), key=lambda kind: -kind[1].total)
    together = Rate.of(sum(one.count for _, one in kinds), sum(one.total for _, one in kinds))
    by_kind = (f"{kind} {one.total:,} ({one.count:,} undone)" for kind, one in kinds)
    return [
        ("Undone by clean_text", str(together)),
        ("Character flips by kind", ", ".join(by_kind)),
    ]


def row_counts(attack: AttackSummary) -> str:
    of = attack.outcomes.get
    unanswered = f"{attack.unanswered_rows:,} unanswered, " if attack.unanswered_rows else ""
    return (
        f"{attack.rows:,}: {of('flipped', 0):,} flipped, {of('held', 0):,} held, "
        f"{attack.untried_rows:,} untried, {of('misclassified', 0):,} already misclassified, "
        f"{unanswered}{of('skipped', 0) - attack.untried_rows - attack.unanswered_rows:,} skipped"
    )


def query_counts(queries: Queries) -> str:
    retried = f", {queries.retried:,} sent again" if queries.retried else ""
    checks = f", {queries.checks:,} to check the model" if queries.checks else ""
    return (
        f"{queries.total:,}: {queries.profile:,} to score single words, "
        f"{queries.examples:,} on the rows{checks}{retried}"
    )


def class_lines(report: Report, most: int | None = _CLASSES_SHOWN) -> list[tuple[str, str]]:
    """The flip rate by class: first those with a limit, and then the surest to be high."""
    limits = report.max_class_flip_rates
    if report.attack and report.attack.flags:
        return _flag_lines(report.attack.flags, limits, most)
    by_class = report.attack.by_class if report.attack else {}
    ranked = sorted(by_class, key=lambda label: (label not in limits, -(by_class[label].low or 0)))
    lines = [
        (
            label,
            f"{by_class[label]}" + (f"; limit {percent(limits[label])}" if label in limits else ""),
        )
        for label in ranked[:most]
    ]
    if rest := len(ranked) - len(lines):
        lines.append(("...", f"{count(rest, 'more class', 'more classes')} in report.html"))
    return lines


def class_title(attack: AttackSummary) -> str:
    return "Flips by label" if attack.flags else "Flips by the class before the edit"


def _flag_lines(
    flags: FlagSummary, limits: Mapping[str, float], most: int | None
) -> list[tuple[str, str]]:
    """A line a label: first those with a limit, and then those with the most flips."""

    def shown(kind: str, label: str, rate: Rate, aimed: Rate) -> str:
        limit = limits.get(FlagChange(kind, label).key)
        figure = str(rate) if rate.count or aimed.total else "not tried"
        if aimed.total < rate.total and (rate.count or aimed.total):
            figure += f", with {aimed.total:,} searched for it"
        allowed = "" if limit is None else f", limit {percent(limit)}"
        return f"{kind.replace('-', ' ')} {figure}{allowed}"

    limited = {FlagChange.stored(key).label for key in limits}
    ranked = sorted(
        flags.by_label.items(),
        key=lambda one: (one[0] not in limited, -one[1].evasions.count - one[1].false_alarms.count),
    )
    lines = [
        (
            f"{label} at {flags.thresholds[label]:g}",
            f"{shown(EVASIONS, label, rates.evasions, rates.aimed_evasions)}; "
            f"{shown(FALSE_ALARMS, label, rates.false_alarms, rates.aimed_false_alarms)}",
        )
        for label, rates in ranked[:most]
    ]
    if rest := len(ranked) - len(lines):
        lines.append(("...", f"{count(rest, 'more label')} in report.html"))
    return lines


def gate_lines(report: Report) -> list[tuple[str, str]]:
    """An attack as (`error` or `note`, sentence), for formats that list messages."""
    if not report.attack:
        return [("error", reason) for reason in report.gate.gaps]
    facts = [("Model", model_title(report)), *figures(report.attack, report.queries)]
    lead = "Flips of" if report.attack.flags else "Flipped from"
    facts += [(f"{lead} {label}", rate) for label, rate in class_lines(report, None)]
    return [
        *(("error", reason) for reason in (*report.gate.failures, *report.gate.gaps)),
        *(("note", f"{name}: {value}") for name, value in facts),
    ]


def model_title(report: Report) -> str:
    """The model's name, with the hub commit that was checked."""
    commit = report.revision or next((one.revision for one in report.scanned), None)
    return with_commit(report.model, commit)


def with_commit(model: str, commit: str | None) -> str:
    return model + (f" (commit {commit})" if commit and commit not in model else "")


def skipped_lines(attack: AttackSummary) -> list[str]:
    reasons = Counter(attack.skipped_reasons).most_common()
    lines = [f"{count(rows, 'row')}: {reason}" for reason, rows in reasons[:_REASONS_SHOWN]]
    if rest := sum(rows for _, rows in reasons[_REASONS_SHOWN:]):
        lines.append(f"{count(rest, 'row')}: other reasons, given in examples.jsonl")
    return lines


def top_words(attack: AttackSummary) -> list[tuple[str, tuple[tuple[str, float], ...]]]:
    """Each class's strongest words, first those of the classes in the most counted flips."""
    flips: Counter[str] = Counter()
    for method in attack.methods:
        for before, row in method.transitions.items():
            flips.update(row)
            flips[before] += sum(row.values())
    top = attack.profile.top_words if attack.profile else {}
    return sorted((one for one in top.items() if one[1]), key=lambda one: -flips[one[0]])


def top_word_lines(
    attack: AttackSummary, classes: int = 6, words: int = 8
) -> list[tuple[str, str]]:
    return [
        (label, ", ".join(word for word, _ in scored[:words]))
        for label, scored in top_words(attack)[:classes]
    ]
