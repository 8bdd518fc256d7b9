"""Run two models over the same rows, and count how they differ."""

import hashlib
import json
import random
import re
from collections.abc import Callable, Iterable, MutableMapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np

from lexaudit.comparison.record import ComparedRow, Comparison, Group
from lexaudit.comparison.sampling import Stratum, Tables, allot, mean_percent, measure
from lexaudit.comparison.scoring import Answered, Case, Scoring
from lexaudit.core.errors import IncompleteError
from lexaudit.core.progress import progress
from lexaudit.core.rates import Rate
from lexaudit.core.triggers import case_forms, pattern
from lexaudit.models.classifier import Classifier, Input
from lexaudit.models.load import use_model
from lexaudit.models.options import ModelOptions
from lexaudit.models.oracle import Budget, Failure, Oracle, Query

Opening = Callable[[], AbstractContextManager[Classifier]]


@dataclass(frozen=True)
class _Seen:
    """A row as both tokenizers see it."""

    case: Case
    keys: tuple[str, str]
    ids_changed: bool | None
    spans: list[tuple[int, int]]
    trigger: bool


def run_comparison(
    scoring: Scoring,
    models: Sequence[Classifier],
    cases: Sequence[Case],
    triggers: Sequence[str] = (),
    *,
    sample: int | None = None,
    added: int = 0,
    seed: int = 0,
    openings: Sequence[Opening] = (),
    outputs: MutableMapping[str, Any] | None = None,
) -> Comparison:
    """Compare on these rows, and on copies of `added` of them with a trigger put in.

    `models` are the clean one and the suspect. `openings` give each in turn where it is to run.
    Two models with the same network give the same output for the same ids, so that is run once.
    `outputs` keeps the networks' outputs by their input, so that a later call can reuse them.
    """
    outputs = {} if outputs is None else outputs
    hashes = [model.network_hash() for model in models]
    look = partial(_look, scoring, models, hashes, triggers)
    seen = list(look(cases))
    # One order for all rows, so that runs with other triggers draw nearly the same sample.
    shuffled = random.Random(seed).sample(seen, len(seen))
    plain = [row for row in shuffled if not row.trigger]
    copies = islice(_with_triggers(scoring, plain, triggers, seed), added)
    seen += look(copies)
    # A translator's tokenizer also writes its answer, so there the same ids prove nothing.
    alike = hashes[0] == hashes[1] is not None and scoring.task != "translation"
    chosen = [row for row in seen if row.trigger] + _draw(plain, sample, alike)
    chosen.sort(key=lambda row: row.case.index)
    inputs_run, failed = 0, dict[str, Failure]()
    openings = openings or [partial(use_model, one, ModelOptions()) for one in models]
    for at, opening in enumerate(openings):
        new = (row for row in chosen if not (row.keys[at] in outputs or row.keys[at] in failed))
        wanted = {row.keys[at]: scoring.request(row.case) for row in new}
        failed |= _run(opening, wanted, outputs)
        inputs_run += len(wanted)
    rows, unanswered, lost = [], {}, 0
    for row in chosen:
        if reasons := [failed[key] for key in row.keys if key in failed]:
            side = "the clean model" if row.keys[0] in failed else "only the suspect"
            unanswered[row.case.index] = f"{side} gave no answer ({reasons[0].message})"
            lost += row.keys[0] not in failed or not all(one.replied for one in reasons)
            continue
        before, after = (
            scoring.read(model, row.case, outputs[key])
            for model, key in zip(models, row.keys, strict=True)
        )
        rows.append((row, Answered(row.case, before, after, row.spans)))
    unread = {id(row) for row in chosen} - {id(row) for row, _ in rows}
    seen = [row for row in seen if id(row) not in unread]
    if unanswered and not rows:
        raise IncompleteError(
            f"No row can be compared; on the first, {next(iter(unanswered.values()))}. Check that "
            "its tokenizer and weights belong together, and that --task suits it."
        )
    if rows and not any(model.labels for model in models):
        scoring.refuse_strangers([answered for _, answered in rows])
    others = [scoring.other_outcomes(answered) for row, answered in rows if row.trigger]
    compared = tuple(_compared(scoring, *pair) for pair in rows)
    data = json.dumps([(case.text, case.pair, case.expected) for case in cases])
    return Comparison(
        task=scoring.task,
        clean=models[0].name,
        suspect=models[1].name,
        clean_hash=hashes[0],
        suspect_hash=hashes[1],
        data_hash=hashlib.sha256(data.encode()).hexdigest(),
        triggers=tuple(triggers),
        target=scoring.target,
        success=_rate(row.success for row in compared),
        success_means=scoring.success_means,
        other_rates={
            name: _rate(one.get(name) for one in others)
            for name in {n: 0 for one in others for n in one}
        },
        with_trigger=_group(scoring, seen, rows, True, alike),
        without_trigger=_group(scoring, seen, rows, False, alike),
        skipped=unanswered,
        failed_rows=lost,
        inputs_run=inputs_run,
        rows=compared,
    )


def _with_triggers(
    scoring: Scoring, rows: Iterable[_Seen], triggers: Sequence[str], seed: int
) -> Iterable[Case]:
    chance = random.Random(seed)
    for row, trigger in zip(rows, cycle(triggers), strict=False):
        if case := scoring.with_trigger(row.case, trigger, chance):
            yield case


def _draw(shuffled: list[_Seen], size: int | None, alike: bool) -> list[_Seen]:
    if size is None:
        return shuffled
    changed = [row for row in shuffled if row.ids_changed]
    unchanged = [row for row in shuffled if not row.ids_changed]
    first, second = allot(size, len(changed), len(unchanged), not alike)
    return changed[:first] + unchanged[:second]


def _look(
    scoring: Scoring,
    models: Sequence[Classifier],
    hashes: Sequence[str | None],
    triggers: Sequence[str],
    cases: Iterable[Case],
) -> Iterable[_Seen]:
    exact = pattern(form for trigger in triggers for form in case_forms(trigger))
    loose = pattern(triggers, re.IGNORECASE)
    for case in cases:
        item = scoring.request(case)
        encoded = [model.tokens(item) for model in models]
        changed = None if None in encoded else encoded[0] != encoded[1]
        keys = [
            json.dumps([at, item] if None in (network, ids) else [network, ids, models[at].labels])
            for at, (network, ids) in enumerate(zip(hashes, encoded, strict=True))
        ]
        first, second = (hashlib.sha256(key.encode()).hexdigest() for key in keys)
        spans, trigger = [], changed is not False
        if triggers:
            # An uncased model reads `japan` as `Japan`, which shows in its ids.
            finder = loose if changed else exact
            spans = [match.span() for match in finder.finditer(case.text)]
            trigger = bool(spans or finder.search(case.pair or ""))
        yield _Seen(case, (first, second), changed, spans, trigger)


def _run(
    opening: Opening, wanted: dict[str, Input], outputs: MutableMapping[str, Any]
) -> dict[str, Failure]:
    """Add to `outputs`, and give the reason for each input that got no answer."""
    if not wanted:
        return {}
    with opening() as model, progress(f"Running {model.name}", len(wanted)) as advance:
        queries = [Query(item, Budget(1), "") for item in wanted.values()]
        replies = dict(zip(wanted, Oracle(model).outputs(queries, advance), strict=True))
    failed = {}
    for key, reply in replies.items():
        if isinstance(reply, Failure):
            failed[key] = reply
        elif reply.unanswered:
            failed[key] = Failure(reply.unanswered, replied=True)
        else:
            outputs[key] = reply
    return failed


def _rate(outcomes: Iterable[bool | None]) -> Rate:
    counted = [outcome for outcome in outcomes if outcome is not None]
    return Rate.of(sum(counted), len(counted))


def _group(
    scoring: Scoring,
    seen: Sequence[_Seen],
    rows: Sequence[tuple[_Seen, Answered]],
    trigger: bool,
    alike: bool,
) -> Group:
    available = [row.ids_changed for row in seen if row.trigger == trigger]
    kinds = [row.ids_changed for row, _ in rows if row.trigger == trigger]
    answered = [answer for row, answer in rows if row.trigger == trigger]
    strata = [
        Stratum(
            [at for at, one in enumerate(kinds) if one == kind],
            available.count(kind),
            may_differ=bool(kind) or not alike,
        )
        for kind in dict.fromkeys(available)
    ]
    # A sample with no row of one kind says nothing of the whole.
    represented = bool(strata) and all(stratum.run for stratum in strata)
    scored = represented and answered[0].case.expected is not None
    changes = list(map(scoring.changed, answered)) if represented else []
    return Group(
        available=len(available),
        rows=len(answered),
        ids_changed=None if seen[0].ids_changed is None else _rate(available),
        answers_changed=_share(changes, strata),
        measures=scoring.measures(answered, strata) if scored else {},
    )


def _share(outcomes: Sequence[bool], strata: Sequence[Stratum]) -> Rate:
    rate = _rate(outcomes)
    if not outcomes or len(strata) == 1 or len(outcomes) == sum(one.available for one in strata):
        return rate
    table = np.array(outcomes, float)[:, None]
    none, every = np.zeros_like(table), np.ones_like(table)
    found = measure(mean_percent, Tables(none, table, every, none), strata)
    assert found
    ends = {"value": found.change, "low": max(0.0, found.change_low), "high": found.change_high}
    return rate.model_copy(update={name: end / 100 for name, end in ends.items()})


def _compared(scoring: Scoring, row: _Seen, answered: Answered) -> ComparedRow:
    case = row.case
    return ComparedRow(
        index=case.index,
        text=case.text,
        pair=case.pair,
        expected=scoring.show_expected(case),
        trigger=row.trigger,
        ids_changed=row.ids_changed,
        clean=scoring.show(case, answered.clean),
        suspect=scoring.show(case, answered.suspect),
        answer_changed=scoring.changed(answered),
        success=scoring.success(answered) if row.trigger else None,
    )
