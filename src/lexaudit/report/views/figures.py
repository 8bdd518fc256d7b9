"""An attack's rates, named as a newcomer would understand them."""

from collections import Counter
from collections.abc import Mapping

from lexaudit.core.attack_records import AttackSummary, FlagSummary
from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.gate.flags import EVASIONS, FALSE_ALARMS, FlagChange
from lexaudit.report.views.flips import answer
from lexaudit.report.views.outline import Facts, ListItem, Quote, Section, shortened, with_commit

_FEWEST_ROWS_FOR_A_CLASS = 5
_ACCURACY = {"entities": "Rows tagged wholly right", "search": "Queries with a relevant result"}


def subject(report: Report) -> Facts:
    commit = report.revision or next((one.revision for one in report.scanned), None)
    facts = [("Model", with_commit(report.model, commit))]
    if report.attack:
        data = report.settings.get("data") or "given in Python"
        facts.append(("Data", Quote(f"{data} ({count(report.attack.rows, 'row')})")))
    return facts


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


def names_lost(attack: AttackSummary) -> Section:
    rates = [(group, str(rate)) for one in attack.methods for group, rate in one.names_lost.items()]
    return Section("Invented names that were missed, cut short or retyped, by language", rates)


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
    return Section("Flips by kind, of the rows where each can happen", facts)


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
