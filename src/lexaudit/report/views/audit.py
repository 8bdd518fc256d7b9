"""What `audit`, `attack` and `review` tell the user."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from lexaudit.core.attack_records import AttackSummary
from lexaudit.core.report import Report
from lexaudit.core.wording import count, percent
from lexaudit.report.views import figures
from lexaudit.report.views.causes import causes_section
from lexaudit.report.views.flips import first_flips
from lexaudit.report.views.next_steps import next_steps
from lexaudit.report.views.outline import Outline, Section, Statement, verdict_of
from lexaudit.report.views.run_facts import about_the_run
from lexaudit.report.views.scan import scan_outline, tokenizer_section, tokenizer_state

_FLIPS_SHOWN = 5
THREATS = {
    "everyday": "an honest user who words things differently",
    "adversary": "someone who wants past a filter",
}


def report_outline(report: Report) -> Outline:
    if report.command == "scan":
        return scan_outline(report)
    sections = [Section(facts=figures.subject(report))]
    if attack := report.attack:
        flips = [one.item() for one in first_flips(report) if one.flip.counts][:_FLIPS_SHOWN]
        sections += [
            figures.rates(report, attack),
            causes_section(report, attack),
            Section("Example flips, with each edit as `[before -> after]`", items=flips),
            figures.by_class(report, attack),
            figures.names_lost(attack),
            figures.wrong_rows(report),
            Section("Words that pull hardest towards each class", figures.top_word_lines(attack)),
            about_the_run(report, attack),
        ]
    sections += [tokenizer_section(report), Section("What to do next", steps=next_steps(report))]
    return Outline(report.command, verdict(report), sections)


def verdict(report: Report) -> Statement:
    attack = report.attack
    said = verdict_of(report.checks)
    sentences = [said.detail, *(_attack_sentences(report, attack) if attack else ())]
    if not report.failing_findings and all(model.complete for model in report.scanned):
        sentences.append(tokenizer_state(report).detail)
    said = replace(said, detail=" ".join(filter(None, sentences)))
    if attack and not (report.exit_code or report.limits_flips):
        return replace(
            said, tone="warn" if attack.raw_flip_rate.count else "unknown", title="Not judged"
        )
    return said


def _attack_sentences(report: Report, attack: AttackSummary) -> Iterator[str]:
    if not report.limits_flips:
        yield figures.headline(attack) if attack.flip_rate.total else ""
        yield "No `--max-flip-rate` was set, so the flip rate neither passes nor fails."
        if (lowest := attack.lowest_passing_limit) is not None:
            yield f"The lowest limit that this run would pass is {percent(lowest)}."
    threat = attack.judge.threat
    other = next(one for one in THREATS if one != threat)
    yield (
        f"The threat tested was {threat}, {THREATS[threat]}; "
        f"`--threat {other}` tests {THREATS[other]}."
    )
    if excluded := report.marks.excluded_causes:
        yield f"You excluded {count(len(excluded), 'cause')} in review: {', '.join(excluded)}."
    marks = Counter(
        {
            row.id_of(one): one.review
            for row in report.examples
            for _, one in row.all_flips()
            if one.review
        }.values()
    )
    if marks:
        rejected = count(marks["reject"], "flip was", "flips were")
        yield f"In review, {rejected} marked as not real and {marks['accept']:,} as real."
    if attack.noise and attack.noise.total:
        yield f"With no edit, {attack.noise.tally} decisions changed when asked again."
    if attack.unread_rows:
        unread = count(attack.unread_rows, "row")
        yield f"On {unread} a reply could not be read, which may hide a flip."
    if attack.character_only_rows:
        rows = count(attack.character_only_rows, "row")
        yield f"On {rows} the only search was for character edits."
    if attack.untried_rows and attack.flip_rate.total:
        yield f"The rate leaves out {count(attack.untried_rows, 'row')} that no method could edit."
