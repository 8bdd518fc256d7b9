"""Edited copies of a tagger's or a search model's rows, for its owner to train on."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from lexaudit.attack.methods.contract import Task
from lexaudit.attack.methods.entities import drawn_edits
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.output import write_whole
from lexaudit.core.spans import Span, follow
from lexaudit.data.rows import Row
from lexaudit.data.spans import true_spans
from lexaudit.lexicon.language import other_languages
from lexaudit.lexicon.text_kinds import TextKind, kind_of_text
from lexaudit.lexicon.variations import VARIATIONS
from lexaudit.models.classifier import Classifier, Scores
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.entities import EntityDecision
from lexaudit.models.oracle import Oracle
from lexaudit.models.ranking import top_hits
from lexaudit.students.hardening.found_flips import Rewordings
from lexaudit.students.hardening.record import Augmentation
from lexaudit.students.options import HardenOptions

# Rounds of drawing, after which a short text has no new edit left to give.
_ROUNDS = 20


def write_task_rows(
    model: Classifier,
    task: str,
    rows: Sequence[Row],
    out: Path,
    options: HardenOptions,
    reworded: Rewordings,
) -> Augmentation:
    """Each row and then its edits, as `attack` reads them. Only unlabelled rows cost a query."""
    if options.method or options.threat == "adversary" or (options.rewordings and task != "search"):
        raise InputError(
            "These rows get everyday edits alone, and a tagger's spans cannot follow a rewording; "
            "drop --method and --threat, and for a tagger --rewordings."
        )
    rows = [row for row in rows if not row.problem]
    bare = [row for row in rows if row.label is None]
    inputs = [row.text if row.pair is None else (row.text, row.pair) for row in bare]
    replies = zip(bare, Oracle(model, options.batch_size).check(inputs, ""), strict=True)
    own = {row.index: reply.output for row, reply in replies if isinstance(reply, Answer)}
    rows = [row for row in rows if row.label is not None or row.index in own]
    texts = [row.text for row in rows]
    kind, lines = "queries" if task == "search" else kind_of_text(texts), list[dict[str, Any]]()
    for row, language in zip(rows, other_languages(texts), strict=True):
        output, decision, spans = own.get(row.index, Scores({})), Decision(), None
        if task == "entities":
            spans = true_spans(row.label, {}) or output.spans or ()
            decision = EntityDecision(text=row.text, before=Scores({}, spans=spans))
        protected, whole = options.protected_in(row.text), (0, len(row.text))
        known = Task(
            row.index,
            row.text,
            Answer("", {}),
            decision,
            1,
            whole,
            options.seed,
            protected,
            language,
        )
        given: dict[str, list[Edit]] = {row.text: []} | {
            one: [Edit(*whole, one)] for one in reworded(row.text) if one != row.text
        }
        copies = {text: _line(row, edits, spans, output) for text, edits in given.items()}
        for edits in _draws(known, kind):
            if len(copies) >= len(given) + options.copies:
                break
            if line := _line(row, edits, spans, output):
                copies.setdefault(line["text"], line)
        lines += filter(None, copies.values())
    if len(lines) == len(rows):
        raise IncompleteError("No row offers an edit, so nothing was written; check --protect.")
    write_whole(out, "".join(json.dumps(line) + "\n" for line in lines))
    return Augmentation(
        model=model.name,
        method="entities, variations" if task == "entities" else "variations",
        rows=len(rows),
        edited_rows=len(lines) - len(rows),
        own_answers=len(own),
    )


def _draws(task: Task, kind: TextKind) -> Iterator[Sequence[Edit]]:
    """Of the entities and of the whole text, in turn."""
    random = Random(f"{task.seed} {task.index}")
    for _ in range(_ROUNDS):
        given: dict[str, Any] = {"language": task.language, "protected": task.protected}
        some = random.sample([*VARIATIONS.values()], len(VARIATIONS))
        varied = (one.edits(task.text, kind, seed=random.getrandbits(32), **given) for one in some)
        drawn = [*islice(filter(None, varied), 4)]
        drawn += drawn_edits(task, random) if task.decision.entities else []
        yield from random.sample(drawn, len(drawn))


def _line(
    row: Row, edits: Sequence[Edit], spans: Sequence[Span] | None, own: Scores
) -> dict[str, Any] | None:
    """None if an entity cannot be followed, or added words might hold one that has no label."""
    line = {"text": apply_edits(row.text, edits), "index": row.index, "edited": bool(edits)}
    if spans is None:
        relevant = json.loads(row.label) if row.label else dict.fromkeys(top_hits(own, 1), 1)
        return (
            line
            | {"relevant": relevant}
            | ({"candidates": json.loads(row.pair)} if row.pair else {})
        )
    moved = [now for span in spans if (now := follow(span, row.text, edits))]
    added = (edit.replacement for edit in edits if edit.start == edit.end)
    if len(moved) < len(spans) or any(len(words.split()) > 1 for words in added):
        return None
    return line | {"spans": [{"start": s.start, "end": s.end, "label": s.label} for s in moved]}
