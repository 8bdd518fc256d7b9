"""What the page's script knows of a report: its flips, and what the estimate is made from."""

import hashlib
import json
from typing import Any

from lexaudit.core.attack_records import AttackSummary
from lexaudit.core.edits import SORTS, Edit
from lexaudit.core.marks import Marks, cause_id
from lexaudit.core.printable import printable
from lexaudit.core.report import Report
from lexaudit.gate.correction import MOST_SKIPPED, error_terms
from lexaudit.gate.sample import bearing_samples, sample_of
from lexaudit.gate.summary import moves
from lexaudit.report.views.flips import ShownFlip, all_flips, likeliest_first, readable_edits
from lexaudit.report.views.run_facts import method_title


def script_data(report: Report) -> dict[str, Any]:
    attack = report.attack
    assert attack
    shown = likeliest_first(all_flips(report))
    flips = [_flip_fields(one, attack) for one in shown]
    run = [report.model, report.model_hash, report.data_hash, attack.judge.threat]
    run += sorted(one["id"] for one in flips)
    sample = sample_of(attack, report.examples)
    # The script applies the exclusions itself, as the reader may take one back.
    every = Marks(samples=report.marks.samples).with_later(Marks(samples=(sample,)))
    own, others = bearing_samples(attack, report.examples, every)
    causes = {*report.marks.excluded_causes, *(name for one in flips for name in one["causes"])}
    by_sort, drifts = error_terms(attack.judge, own, others)
    return {
        "run": hashlib.sha256(json.dumps(run).encode()).hexdigest()[:16],
        "folder": str(report.location or "REPORT_DIR"),
        "rows": {
            one.row.index: {
                "text": one.row.text,
                "context": one.row.context,
                "answer": one.row.prediction,
            }
            for one in shown
        },
        "flips": flips,
        "sample": [one.id for one in sample.flips],
        "verdicts": report.marks.verdicts,
        "excluded": report.marks.excluded_causes,
        "rate": attack.flip_rate.model_dump(),
        "errorsBySort": dict(zip(SORTS, by_sort.tolist(), strict=True)),
        "samples": [
            {"drift": drift.tolist(), "flips": [flip.model_dump() for flip in one.flips]}
            for one, drift in zip([*own, *others], drifts, strict=True)
        ],
        "causeWithId": {cause_id(name): name for name in sorted(causes)},
        "mostSkipped": MOST_SKIPPED,
    }


def _flip_fields(shown: ShownFlip, attack: AttackSummary) -> dict[str, Any]:
    row, flip, judged = shown.row, shown.flip, shown.flip.judgement
    before, after = [*moves(row, flip), (str(row.prediction), str(flip.adversarial_prediction))][0]
    edits, readable = sorted(shown.edits), readable_edits(row.text, shown.edits)
    is_plain = (before, after) == (row.prediction, flip.adversarial_prediction)
    is_false_alarm = flip.false_alarms and not flip.evaded
    return {
        "id": row.id_of(flip),
        "row": row.index,
        "method": printable(method_title(shown.method)),
        "own": any(flip is one for one in getattr(row.own_variations, "flips", ())),
        "edits": [*map(_span, edits)],
        "readable": None if readable == edits else [*map(_span, readable)],
        "characters": shown.character_names,
        "causes": shown.causes,
        "from": printable(before),
        "to": printable(after),
        "before": row.confidence if is_plain else None,
        "after": flip.adversarial_confidence if is_plain else None,
        "answers": None if is_plain else shown.answers.replace(" -> ", " → "),
        "judged": judged.chance if judged else flip.chance,
        "sort": judged and judged.sort,
        "grounds": printable(shown.grounds),
        "threat": "everyday" if is_false_alarm else attack.judge.threat,
        "queries": flip.queries_to_flip,
    }


def _span(edit: Edit) -> tuple[int, int, str]:
    return edit.start, edit.end, edit.replacement
