"""What a report means, in the words that every format shares."""

from dataclasses import dataclass
from typing import Literal

from lexaudit.attack.methods.registry import METHODS
from lexaudit.core.attack_records import AttackSummary
from lexaudit.core.findings import Finding, Severity
from lexaudit.core.report import Report

Tone = Literal["bad", "warn", "good", "unknown"]


@dataclass(frozen=True)
class Statement:
    tone: Tone
    title: str
    detail: str


def count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1%}"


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
    if attack:
        sentences.append(_flip_sentence(report, attack))
    if attack and attack.mostly_untried:
        sentences.append(
            f"That says little, as the method found no edit to try in {attack.untried_rows:,} of "
            "them. Word edits need unprotected English text, and sentence edits longer text."
        )
    if attack and attack.failed_rows:
        sentences.append(f"The model failed on {count(attack.failed_rows, 'row')}.")
    if not failing:
        sentences.append(tokenizer_state(report).detail)
    detail = " ".join(sentences)
    if report.exit_code:
        failed = report.exit_code == 1
        return Statement(
            "bad" if failed else "unknown", "Failed" if failed else "Incomplete", detail
        )
    flips = attack and attack.flip_rate.count
    if flips and report.max_flip_rate is None:
        return Statement("warn", "Flips found", detail)
    return Statement("good", "Passed", detail)


def _flip_sentence(report: Report, attack: AttackSummary) -> str:
    rate = attack.flip_rate
    if not rate.total:
        return "No row could be attacked."
    edits = "Edits that kept the meaning"
    if not attack.meaning_checked:
        edits = "Edits, not checked for meaning,"
    sentence = (
        f"{edits} flipped {rate.count:,} of the {count(rate.total, 'decision')} attacked "
        f"({percent(rate.value)})"
    )
    if report.max_flip_rate is None:
        return sentence + "."
    side = "above" if report.flips_too_often else "within"
    return f"{sentence}, {side} the limit of {percent(report.max_flip_rate)}."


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
    else:
        steps.append("Test the model's decisions too: run `lexaudit audit` with `--data FILE`.")
    return steps or [
        "Keep it so: record the tokenizer with `lexaudit lock`, and run this audit at each release."
    ]


def _attack_steps(report: Report, attack: AttackSummary) -> list[str]:
    rate, steps = attack.flip_rate, []
    if attack.failed_rows or not rate.total:
        steps.append("See in examples.jsonl why rows were skipped or misclassified.")
    if rate.count:
        steps.append(
            "Read some flips to judge them yourself, then train against them: `lexaudit harden` "
            "does that for a Hugging Face model or a student."
        )
    if not attack.meaning_checked:
        steps.append("Turn the meaning check on: an edit that changes the meaning ought to flip.")
    if rate.high is not None and rate.low is not None and rate.high - rate.low > 0.2:
        steps.append("Give more rows for a sharper rate: 400 attacked rows give ±5 points at most.")
    if rate.total and report.max_flip_rate is None:
        steps.append("To gate a release, set `--max-flip-rate`; above it, the exit code is 1.")
    return steps
