"""What a report means, in the words that every format shares."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lexaudit.attack.methods.registry import METHODS
from lexaudit.core.attack_records import AttackSummary
from lexaudit.core.findings import Finding, Severity
from lexaudit.core.report import Report
from lexaudit.core.wording import count

Tone = Literal["bad", "warn", "good", "unknown"]

_REASONS_SHOWN = 4


@dataclass(frozen=True)
class Statement:
    """A title and its reasons, with the tone to show them in."""

    tone: Tone
    title: str
    detail: str


def method_title(method: str) -> str:
    return METHODS[method].title if method in METHODS else method


def ranked_findings(report: Report) -> list[Finding]:
    """The gravest first, and those that the user chose to ignore last."""
    order = list(Severity)
    return sorted(
        report.findings,
        key=lambda one: (one.ignored_because is not None, -order.index(one.severity)),
    )


def verdict(report: Report) -> Statement:
    attack, failing = report.attack, report.failing_findings
    sentences = []
    if failing:
        sentences.append(
            f"The tokenizer has {count(len(failing), 'finding')} of severity "
            f"{report.fail_on} or above."
        )
    for reasons in (report.gate.failures, report.gate.gaps):
        sentences += reasons[:_REASONS_SHOWN]
        if more := len(reasons[_REASONS_SHOWN:]):
            sentences.append(f"report.json has {more:,} more such reasons.")
    if attack:
        sentences += _flip_sentences(report, attack)
    if not failing:
        sentences.append(tokenizer_state(report).detail)
    detail = " ".join(sentences)
    if report.exit_code:
        failed = report.exit_code == 1
        return Statement(
            "bad" if failed else "unknown", "Failed" if failed else "Incomplete", detail
        )
    if attack and not _limits_flips(report):
        if attack.raw_flip_rate.count:
            return Statement("warn", "Flips found", detail)
        return Statement("unknown", "No flips found", detail)
    return Statement("good", "Passed", detail)


def _limits_flips(report: Report) -> bool:
    return report.max_flip_rate is not None or bool(report.max_class_flip_rates)


def _flip_sentences(report: Report, attack: AttackSummary) -> Iterator[str]:
    rate, limits = attack.flip_rate, report.max_class_flip_rates
    passed = not report.exit_code
    if rate.total:
        real = "really flip" if attack.meaning_checked else "flip, by edits that nobody judged"
        yield f"Of the rows that were tried, {rate} {real}."
    if attack.noise and attack.noise.total:
        yield (
            f"With no edit, {attack.noise.count:,} of {count(attack.noise.total, 'decision')} "
            "changed when asked again."
        )
    marks = Counter(one.review for row in report.examples for one in row.attempts.values())
    if marks["accept"] or marks["reject"]:
        rejected = count(marks["reject"], "flip was", "flips were")
        yield f"In review, {rejected} rejected and {marks['accept']:,} accepted."
    if passed and limits:
        yield f"{count(len(limits), 'class limit')} held."
    if attack.character_only_rows:
        yield f"Only character edits were tried on {count(attack.character_only_rows, 'row')}."
    if attack.llm_judged_rows:
        yield (
            f"On {count(attack.llm_judged_rows, 'row')} not in English, the endpoint that wrote "
            "the paraphrase judged its meaning too."
        )
    if attack.untried_rows and rate.total:
        yield f"That leaves out {count(attack.untried_rows, 'untried row')}."


def tokenizer_state(report: Report) -> Statement:
    """Never `good` unless every layer that applies was really checked."""
    layers = [layer for model in report.scanned for layer in model.coverage]
    active = [finding for finding in report.findings if finding.ignored_because is None]
    if report.failing_findings:
        found = count(len(active), "finding")
        return Statement("bad", found, f"The tokenizer has {found}.")
    if any(layer.status == "failed" for layer in layers):
        return Statement(
            "unknown", "Not fully checked", "The tokenizer could not be checked fully."
        )
    if active:
        found = count(len(active), "finding")
        detail = f"The tokenizer has {found} below severity {report.fail_on}."
        return Statement("warn", found, detail)
    if not any(layer.status == "checked" for layer in layers):
        return Statement("unknown", "Not checked", "The tokenizer was not checked.")
    ignored = f", apart from {len(report.findings):,} ignored" if report.findings else ""
    if any(layer.status == "left-out" for layer in layers):
        detail = f"The tokenizer checks that ran gave no findings{ignored}; some were left out."
        return Statement("good", "No findings", detail)
    return Statement("good", "No findings", f"The tokenizer scan gave no findings{ignored}.")


def next_steps(report: Report) -> list[str]:
    steps = []
    if report.failing_findings:
        steps.append(
            "Do not ship this tokenizer until its findings are explained. "
            "`lexaudit repair` writes a mended copy."
        )
    if not all(model.complete for model in report.scanned):
        steps.append("Mend what stopped the tokenizer checks, and run the command again.")
    elif not report.scanned:
        steps.append("Check the tokenizer too: run `lexaudit scan` on the model's files.")
    elif not any(model.reference for model in report.scanned):
        steps.append(
            "For a surer tokenizer check, name the model that it came from with `--reference`."
        )
    if report.attack:
        steps += _attack_steps(report, report.attack)
    elif report.gate.gaps:
        steps.append("Mend what stopped the attack, and run the command again.")
    else:
        steps.append("Test the model's decisions too: run `lexaudit audit` with `--data FILE`.")
    return steps or [
        "Keep it so: record the tokenizer with `lexaudit lock`, and run this audit at each release."
    ]


def _attack_steps(report: Report, attack: AttackSummary) -> list[str]:
    rate, steps = attack.flip_rate, []
    if report.gate.gaps:
        steps.append("Supply what the verdict says is missing, and run the command again.")
    if undone := sum(r.count for one in attack.methods for r in one.undone_by_cleaning.values()):
        steps.append(
            f"Put `lexaudit.clean_text` before the model: it undoes {count(undone, 'flip')}. Then "
            "run this again, since other edits may still flip those rows."
        )
    if attack.raw_flip_rate.count:
        steps += [
            "Mark flips in report.html, and apply the marks with `lexaudit review`.",
            "Train against such edits with `lexaudit harden`, which can also write rows for your "
            "own training. `lexaudit replay` then tests that these flips stay fixed.",
        ]
    if not attack.meaning_checked:
        steps.append("Turn the meaning check on: an edit that changes the meaning ought to flip.")
    if rate.high is not None and rate.low is not None and rate.high - rate.low > 0.2:
        steps.append("Give more rows for a sharper rate: 400 attacked rows give ±5 points at most.")
    if rate.total and not _limits_flips(report):
        steps.append("To gate a release, set `--max-flip-rate`; above it, the exit code is 1.")
    return steps
