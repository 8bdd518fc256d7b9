"""An attack's numbers, named as a newcomer would understand them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import exp

from lexaudit.attack.methods.registry import METHODS
from lexaudit.core.attack_records import AttackSummary, CauseSummary, FlagSummary, MethodSummary
from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.gate.flags import EVASIONS, FALSE_ALARMS, FlagChange
from lexaudit.report.views.flips import ShownFlip, answer
from lexaudit.report.views.outline import Facts, ListItem, Quote, Section, shortened, with_commit

_REASONS_SHOWN = 6
_FEWEST_ROWS_FOR_A_CLASS = 5
_ACCURACY = {"entities": "Rows tagged wholly right", "search": "Queries with a relevant result"}


def subject(report: Report) -> Facts:
    commit = report.revision or next((one.revision for one in report.scanned), None)
    facts = [("Model", with_commit(report.model, commit))]
    if report.attack:
        data = report.settings.get("data") or "given in Python"
        facts.append(("Data", Quote(f"{data} ({count(report.attack.rows, 'row')})")))
    return facts


def class_name(label: str | None) -> Quote:
    return Quote(answer(label) if label else "")


def is_estimate(attack: AttackSummary) -> bool:
    """Only a judge's chances give one. Earlier versions, and --naturalness, count flips."""
    return attack.meaning_checked and bool(attack.judge.rating)


def headline(attack: AttackSummary) -> str:
    rate = attack.flip_rate
    figure = f"{percent(rate.value)} of the {count(rate.total, 'row')} tried"
    interval = f"(95% interval {percent(rate.low)} to {percent(rate.high)})"
    if is_estimate(attack):
        return f"An estimated {figure} really flip {interval}."
    edits = "that passed the checks" if attack.meaning_checked else "that nobody judged"
    return f"{figure} flip, by edits {edits} {interval}."


def rate_name(attack: AttackSummary) -> str:
    if is_estimate(attack):
        return "Real flips, estimated"
    return "Counted flips" if attack.meaning_checked else "Flips, not judged"


def rates(report: Report, attack: AttackSummary) -> Section:
    facts: list[tuple[str, object]] = [(rate_name(attack), attack.flip_rate)]
    if attack.raw_flip_rate != attack.flip_rate:
        facts.append(("Any flip, real or not", attack.raw_flip_rate))
    if attack.flags:
        facts.append(("Evasions (a flag lost)", attack.flags.evasions))
        facts.append(("False alarms (a flag raised)", attack.flags.false_alarms))
    if attack.noise:
        facts.append(("Noise: changed with no edit", attack.noise))
    accuracy = attack.clean_accuracy or "no label column, so the model's own answers stand in"
    facts.append((_ACCURACY.get(attack.task, "Accuracy before edits"), accuracy))
    for measure, (before, after) in attack.quality.items():
        facts.append(
            (measure, f"{before:.3f} before edits, {after:.3f} with the likely real flips")
        )
    title = "How often does it flip?"
    return Section(
        title, [(name, str(value)) for name, value in facts], notes=[what_is_real(attack)]
    )


def what_is_real(attack: AttackSummary) -> str:
    everyday = attack.judge.threat == "everyday"
    reads = (
        "a person might have written it" if everyday else "a reader still understands it at once"
    )
    return (
        "A flip is an edit that changes the model's decision. It is real if the edit keeps the "
        f"meaning and the label, and {reads}."
    )


def harmful_causes(attack: AttackSummary) -> list[CauseSummary]:
    return [one for one in attack.causes if one.raw_rate.count or one.excluded]


def cause_example(report: Report, cause: CauseSummary) -> ShownFlip | None:
    rows = (row for row in report.examples if row.index == cause.example_row)
    flips = (ShownFlip(row, flip) for row in rows for _, flip in row.all_flips())
    return next((one for one in flips if one.row.id_of(one.flip) == cause.example_flip), None)


def causes(report: Report, attack: AttackSummary, most: int = 6) -> Section:
    harmful = harmful_causes(attack)
    rows = [
        (
            Quote(shortened(one.name, 40) + " (yours)" * one.own),
            "excluded" if one.excluded else f"{percent(one.rate.value)} ({one.rate.tally})",
            class_name(one.pushes_into),
            example.inline(30) if (example := cause_example(report, one)) else "",
            "" if one.excluded else one.remedy,
        )
        for one in harmful[:most]
    ]
    notes = [f"report.html has {count(len(harmful) - most, 'more cause')}."] * (len(harmful) > most)
    if harmless := [one.name for one in attack.causes if one not in harmful]:
        notes.append(f"These flipped nothing: {', '.join(harmless)}.")
    if any(one.own for one in harmful):
        notes.append("Your own variations are in no rate but their own.")
    if near := attack.near_boundary:
        notes.append(
            f"Of the {count(near.total, 'row')} with a likely real flip, {near.count or 'none'} "
            "began near the decision boundary. Such flips show an unsure model, not a brittle one."
        )
    columns = "Cause", "Rows flipped, where tried", "Pushes into", "Example", "Remedy"
    return Section("Why does it flip?", (), columns, rows, long_columns=2, notes=notes)


def by_class(report: Report, attack: AttackSummary, most: int = 10) -> Section:
    """First those with a limit, and then the surest to be high."""
    limits = report.max_class_flip_rates
    if attack.flags:
        lines = _flag_lines(attack.flags, limits)
        rest = [f"report.html has {count(len(lines) - most, 'more label')}."] * (len(lines) > most)
        return Section("Flips by label", lines[:most], notes=rest)
    if attack.by_kind:
        return _by_kind(attack.by_kind, limits)
    every = attack.by_class
    ranked = sorted(every, key=lambda name: (name not in limits, -(every[name].low or 0)))
    few = {name for name in every if every[name].total < _FEWEST_ROWS_FOR_A_CLASS} - {*limits}
    left_out = few if len(every) > 10 else set()
    lines = [
        (Quote(name), f"{every[name]}{_limit(limits.get(name))}")
        for name in ranked
        if name not in left_out
    ]
    notes = [f"report.html has {len(lines) - most:,} more."] * (len(lines) > most)
    if left_out:
        notes.append(
            f"{len(left_out):,} of the {len(every):,} classes have fewer than "
            f"{_FEWEST_ROWS_FOR_A_CLASS} tried rows each, which is too few for a rate."
        )
    return Section("Flips by the class before the edit", lines[:most], notes=notes)


def _by_kind(by_kind: Mapping[str, Rate], limits: Mapping[str, float]) -> Section:
    """A line for each kind, such as `missed`, with its parts, such as `missed:PER`, after it."""
    tried = {name: rate for name, rate in by_kind.items() if rate.total}
    facts = []
    for name, rate in tried.items():
        if name in limits or (":" in name) == name.startswith("edited"):
            parts = [
                f"{part.partition(':')[2]} {one.tally}"
                for part, one in tried.items()
                if part.startswith(f"{name}:")
            ]
            figure = "; ".join(
                [f"{rate}{_limit(limits.get(name))}", *[", ".join(parts)] * bool(parts)]
            )
            facts.append((Quote(name), figure))
    return Section("Flips by kind, of the rows at risk of each", facts)


def _limit(limit: float | None) -> str:
    return "" if limit is None else f", limit {percent(limit)}"


def _flag_lines(flags: FlagSummary, limits: Mapping[str, float]) -> list[tuple[str, str]]:
    def shown(kind: str, label: str, rate: Rate, aimed: Rate) -> str:
        figure = str(rate) if rate.count or aimed.total else "not tried"
        if aimed.total < rate.total and (rate.count or aimed.total):
            figure += f", with {aimed.total:,} searched for it"
        return f"{kind.replace('-', ' ')} {figure}{_limit(limits.get(FlagChange(kind, label).key))}"

    limited = {FlagChange.stored(key).label for key in limits}
    ranked = sorted(
        flags.by_label.items(),
        key=lambda one: (one[0] not in limited, -one[1].evasions.count - one[1].false_alarms.count),
    )
    return [
        (
            f"{label} at {flags.thresholds[label]:g}",
            f"{shown(EVASIONS, label, rates.evasions, rates.aimed_evasions)}; "
            f"{shown(FALSE_ALARMS, label, rates.false_alarms, rates.aimed_false_alarms)}",
        )
        for label, rates in ranked
    ]


def wrong_rows(report: Report, most: int = 3, longest: int = 90) -> Section:
    """Those of which the model was surest come first."""
    wrong = [row for row in report.examples if row.outcome == "misclassified"]
    items = [
        ListItem(
            Quote(
                f"Row {row.index}: {answer(row.prediction, row.confidence)}, but labelled "
                + answer(row.label)
            ),
            [("", Quote(shortened(" ".join(row.text.split()), longest)))],
        )
        for row in sorted(wrong, key=lambda row: -(row.confidence or 0))[:most]
    ]
    rest = [f"examples.jsonl has {len(wrong) - most:,} more."] * (len(wrong) > most)
    return Section(f"Wrong before any edit: {count(len(wrong), 'row')}", items=items, notes=rest)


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
                f"{len(marks):,} given; {len(own):,} settle flips of this run, and "
                f"{attack.correcting_marks:,} from a random sample correct the rest"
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


def top_words(attack: AttackSummary) -> list[tuple[str, tuple[tuple[str, float], ...]]]:
    """Each class's strongest words, first those of the classes in the most likely real flips."""
    flips: Counter[str] = Counter()
    for method in attack.methods:
        for before, row in method.transitions.items():
            flips.update(row)
            flips[before] += sum(row.values())
    top = attack.profile.top_words if attack.profile else {}
    return sorted((one for one in top.items() if one[1]), key=lambda one: -flips[one[0]])


def top_word_lines(attack: AttackSummary) -> Facts:
    return [
        (Quote(label), Quote(", ".join(word for word, _ in scored[:8])))
        for label, scored in top_words(attack)[:4]
    ]
