"""What to do about a report, most urgent first. Each command runs as it is printed."""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields

from lexaudit.core.attack_records import AttackSummary
from lexaudit.core.options import declared
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.gate.sample import sampled_flip
from lexaudit.models.options import ModelOptions
from lexaudit.report.views.figures import is_estimate
from lexaudit.report.views.outline import ListItem, command_line

REVIEW = "review"
"""The label of the step for which the page has a button."""


def next_steps(report: Report) -> list[ListItem]:
    urgent, later = [], []
    # An attack records its model's name only if that opens it again, unlike an object's.
    model = report.settings.get("model") if report.attack else report.model
    if not all(finding.is_about_tokenizer for finding in report.failing_findings):
        advice = (
            "Do not ship this model until its findings are explained. If a change is not meant, "
            "take the approved files again."
        )
        urgent.append(_step(advice))
    elif report.failing_findings:
        reference = report.settings.get("reference")
        repair = ["repair", report.settings.get("tokenizer") or model, "--out", "repaired"]
        advice = (
            "Do not ship this tokenizer until its findings are explained. `lexaudit repair` "
            "writes a mended copy. To run it:"
        )
        urgent.append(_step(advice, *repair, *["--reference", reference] * bool(reference)))
    if not all(one.complete for one in report.scanned):
        urgent.append(_step("Mend what stopped the tokenizer checks, and run the command again."))
    elif not report.scanned:
        from lexaudit.models.load import has_files

        # `audit` has scanned whatever it could, and a function or an endpoint has no files.
        if report.command == "attack" and isinstance(model, str) and has_files(model):
            later.append(
                _step("Check the tokenizer too: run `lexaudit scan` on the model's files.")
            )
    elif not any(one.reference for one in report.scanned):
        advice = "For a surer tokenizer check, name the model that it came from with `--reference`."
        later.append(_step(advice))
    if report.attack:
        urgent += _attack_steps(report, report.attack)
    elif report.gate.gaps:
        urgent.append(_step("Mend what stopped the attack, and run the command again."))
    else:
        urgent.append(_step("Test the model's decisions too: run this again with `--data FILE`."))
    return urgent + later or [
        _step("Record the model with `lexaudit lock`, and run this audit at each release.")
    ]


def _step(text: str, *command: object) -> ListItem:
    """Without the command, if a part of it is not known."""
    if not command or None in command:
        return ListItem(text.rpartition(". ")[0] + "." if command else text)
    return ListItem(text, [("", command_line(*command))])


def _attack_steps(report: Report, attack: AttackSummary) -> Iterator[ListItem]:
    folder, rate, sample = report.location, attack.flip_rate, set(attack.review_sample)
    if report.gate.gaps:
        yield _step("Do what the verdict says would settle it.")
    sampled = (sampled_flip(row) for row in report.examples if row.index in sample)
    if unmarked := sum(bool(flip.chance) and not flip.review for flip in sampled if flip):
        page = folder / "report.html" if folder else "the report's page, which `save` writes,"
        advice = (
            f"Say whether {count(unmarked, 'flip is', 'flips are')} real, to narrow the estimate"
        )
        yield ListItem(f"{advice}: open {page} and choose Start the review.", label=REVIEW)
    if rate.total and not is_estimate(attack):
        advice = (
            "This rate is a count of flips, and no estimate of the real ones. To estimate them:"
        )
        yield _step(advice, "review", folder, "--judge-again")
    if undone := sum(r.count for one in attack.methods for r in one.undone_by_cleaning.values()):
        yield _step(
            f"Put `lexaudit.clean_text` before the model: it undoes {count(undone, 'flip')}. Then "
            "run this again, since other edits may still flip those rows."
        )
    if any(row.counts for row in report.examples):
        advice = (
            "Apply the remedies for the worst causes; `lexaudit harden` trains against such edits, "
            "or writes rows for your own training. Then test that these flips are gone:"
        )
        yield _step(
            advice, "replay", report.settings.get("model"), "--flips", folder, *_model_flags(report)
        )
    if rate.total and not report.limits_flips:
        advice = "To gate a release, set `--max-flip-rate`. "
        if (lowest := attack.lowest_passing_limit) is None:
            yield _step(advice + "Above it, the exit code is 1.")
        else:
            advice += (
                f"To try one on this report, such as the lowest that passes, {percent(lowest)}:"
            )
            yield _step(advice, "review", folder, "--max-flip-rate", f"{lowest:g}")
    if 0 < rate.total < 100:
        yield _step("Give more rows for a sharper rate; 300 suit most limits.")


def _model_flags(report: Report) -> Iterator[str]:
    """The options with which the model was loaded, where they are not the defaults."""
    usual = {one.name: one.default for one in fields(ModelOptions) if one.default is not MISSING}
    for one in declared(ModelOptions):
        value = report.settings.get(one.name)
        if value in (None, usual.get(one.name), [], {}) or not one.option.shapes_results:
            continue
        if isinstance(value, bool):
            yield one.flag.split("/")[0 if value else -1]
        elif isinstance(value, Mapping):
            yield from (f"{one.flag}={f'{key}=' * bool(key)}{at}" for key, at in value.items())
        elif isinstance(value, list) and not one.option.repeats:
            yield f"{one.flag}={','.join(map(str, value))}"
        else:
            yield from (
                f"{one.flag}={at}" for at in (value if isinstance(value, list) else [value])
            )
