"""Entity taggers, from their files and answers to the gate, replay and comparison."""

import json
import re
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexaudit
from lexaudit import DataOptions, InputError
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.spans import Span, follow
from lexaudit.data.spans import read_tagged
from lexaudit.models.classifier import Scores
from lexaudit.models.decision import Decision
from lexaudit.models.entities import EntityDecision
from tests.models.loopback import serve

PEOPLE = ["Greta Vogel", "Tomas Brandt", "Alina Marsh", "Oskar Lindt", "Petra Novak", "Hugo Stein"]
TOWNS = ["Zorbia", "Quillford", "Marnow", "Eldham", "Vintor"]
TEXTS = [f"we saw {person} near {town} today" for person in PEOPLE for town in TOWNS]


def by_capitals(texts):
    return [
        [
            {"start": m.start(), "end": m.end(), "label": "PER" if " " in m[0] else "LOC"}
            for m in re.finditer(r"\b[A-Z][a-z]+( [A-Z][a-z]+)?", text)
        ]
        for text in texts
    ]


def by_position(texts):
    """No edit of an entity moves it."""
    found = (re.search(r"saw (.+) near (.+) today", text) for text in texts)
    return [[(*m.span(1), "PER"), (*m.span(2), "LOC")] if m else [] for m in found]


ROWS = [
    {"text": text, "spans": spans} for text, spans in zip(TEXTS, by_capitals(TEXTS), strict=True)
]


@pytest.fixture(scope="module")
def brittle():
    limits = {"missed:per": 0.02}
    return lexaudit.attack(by_capitals, ROWS, method="entities", max_flip_rate=limits)


@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.integers(0, 2), st.text("xy ", max_size=4)), max_size=4
    )
)
def test_a_span_is_followed_through_any_edits_of_its_context(changes):
    text, edits, free = "abcdefNAMEghijkl", [], 0
    for at, length, new in sorted(changes):
        start = at if at + length <= 6 else max(at, 10)
        if start >= free:
            edits.append(Edit(start, start + length, new))
            free = start + length + 1
    now = follow(Span(6, 10, "PER"), text, edits)
    assert apply_edits(text, edits)[now.start : now.end] == "NAME"


@pytest.mark.parametrize(
    "edit, found",
    [
        (Edit(3, 10, "Nguyen Van An"), "Nguyen Van An"),
        (Edit(0, 15, "TO ADA QUUX NOW"), "ADA QUUX"),
        (Edit(0, 15, "Today it goes to Ada Quux", "paraphrase"), "Ada Quux"),
        (Edit(0, 15, "To her now", "paraphrase"), None),
        (Edit(2, 15, ""), None),
    ],
)
def test_a_span_is_followed_through_an_edit_that_covers_it(edit, found):
    text, edit = "To Ada Quux now", Edit(3, 11, edit.replacement) if edit.start == 3 else edit
    now = follow(Span(3, 11, "PER"), text, [edit])
    assert (now and apply_edits(text, [edit])[now.start : now.end]) == found


def output(*spans):
    return Decision().answer(Scores({}, spans=tuple(Span(*one) for one in spans)))


@pytest.mark.parametrize(
    "after, kinds",
    [
        ([(4, 12, "PER"), (29, 33, "ORG")], []),
        ([(29, 33, "ORG")], ["missed:PER"]),
        ([(4, 7, "PER")], ["cut:PER"]),
        ([(4, 12, "LOC")], ["retyped:PER"]),
        ([(4, 12, "PER"), (13, 17, "LOC")], ["false:LOC"]),
        ([(4, 28, "PER")], ["false:PER"]),
        # A mistake that is mended or moves, a longer span, and an entity in the added words.
        ([(4, 12, "PER"), (18, 24, "LOC")], []),
        ([(4, 12, "PER"), (29, 33, "LOC")], []),
        ([(4, 17, "PER")], []),
        ([(0, 2, "ORG"), (4, 12, "PER")], []),
    ],
)
def test_what_is_a_flip(after, kinds):
    text, truth = "Ada Quux left Zorbia for home", json.dumps([(0, 8, "PER"), (14, 20, "LOC")])
    before = output((0, 8, "PER"), (25, 29, "ORG"))
    decision = EntityDecision(types=("LOC", "ORG", "PER")).for_row(text, truth, before)
    answer = decision.read(output(*after), [Edit(0, 0, "Hi, ", "opener")])
    assert list(answer.kinds) == sorted(kinds + ["edited:context"] * bool(kinds))
    assert decision.is_flip(before, answer) == bool(kinds)
    assert "missed:PER" in decision.at_risk
    assert "missed:LOC" not in decision.at_risk


def test_a_limit_holds_for_a_kind_and_a_type(brittle):
    assert (brittle.exit_code, brittle.max_class_flip_rates) == (1, {"missed:PER": 0.02})
    assert brittle.attack.by_kind["missed:PER"].value > 0.9
    assert brittle.attack.by_kind["edited:context"].count == 0
    causes = {cause.name: cause for cause in brittle.attack.causes}
    assert causes["entity-lower-case"].raw_rate.count == len(ROWS)
    assert causes["japanese-names"].raw_rate.count == 0 < causes["turkish-names"].raw_rate.count
    lost = brittle.attack.methods[0].names_lost
    assert lost["Japanese"].count == 0 < lost["Turkish"].count
    assert f"{lost['Turkish']}" in str(brittle)


def test_a_sound_tagger_passes_and_a_type_with_no_rows_does_not():
    sound = lexaudit.attack(by_position, ROWS, method="entities", max_flip_rate={"missed:PER": 0.2})
    assert (sound.exit_code, sound.attack.raw_flip_rate.count) == (0, 0)
    rows = [*ROWS, {"text": "we like it", "spans": [(3, 7, "ORG")]}]
    unseen = lexaudit.attack(by_position, rows, method="entities", max_flip_rate={"missed:ORG": 1})
    assert unseen.exit_code == 3


def test_plain_text_takes_the_models_own_answers_though_the_first_is_empty():
    report = lexaudit.attack(by_capitals, ["nobody came", *TEXTS[:3]], budget=8)
    assert (report.attack.task, report.attack.clean_accuracy) == ("entities", None)
    assert report.examples[1].prediction == "Greta Vogel [PER], Zorbia [LOC]"
    assert all(row.counts for row in report.examples[1:])


def test_disguises_go_into_the_entities_alone():
    report = lexaudit.attack(by_capitals, ROWS[:4], method="characters")
    places = {k for row in report.examples for k in row.kinds if k.startswith("edited")}
    assert places == {"edited:entity"}


def test_an_endpoint_and_objects_with_spacys_names_are_read_alike():
    @dataclass
    class Ent:
        start_char: int
        end_char: int
        label_: str
        start: int = 0
        end: int = 1
        label: int = 380

    def as_objects(texts):
        return [tuple(Ent(*span.values()) for span in one) for one in by_capitals(texts)]

    with serve(lambda body: by_capitals(body["inputs"])) as (url, _):
        reports = [lexaudit.attack(m, ROWS[:3], method="entities") for m in (url, as_objects)]
    assert reports[0].examples == reports[1].examples
    assert reports[0].attack.raw_flip_rate.count == 3


def test_replay_and_the_comparison_of_reports(brittle, tmp_path):
    assert {one.outcome for one in lexaudit.replay(by_capitals, brittle).flips} == {"still flips"}
    saved = tmp_path / "flips.jsonl"
    assert lexaudit.replay(by_position, brittle, save_fixed=saved).exit_code == 0
    blind = lexaudit.replay(lambda texts: [one[1:] for one in by_position(texts)], saved)
    assert {one.outcome for one in blind.flips} == {"now wrong"}
    with pytest.raises(InputError, match="flips are for entities"):
        lexaudit.replay(lambda texts: ["yes"] * len(texts), saved)
    sound = lexaudit.attack(by_position, ROWS, method="entities")
    assert [lexaudit.compare(*two).exit_code for two in ((sound, brittle), (brittle, sound))] == [
        1,
        0,
    ]


def test_review_and_resuming(tmp_path):
    first, again = (
        lexaudit.attack(by_capitals, ROWS[:5], method="entities", out=tmp_path / "r") for _ in "12"
    )
    assert first.examples == again.examples == lexaudit.read_report(tmp_path / "r").examples
    assert "Invented names" in (tmp_path / "r/report.html").read_text()
    marked = lexaudit.review(tmp_path / "r", [{"index": 0, "verdict": "reject"}])
    rejected = [flip for _, flip in marked.examples[0].all_flips() if flip.review == "reject"]
    assert first.examples[0].adversarial in [flip.adversarial for flip in rejected]
    assert not any(flip.counts for flip in rejected)


def test_two_functions_are_compared_on_conll(tmp_path):
    (tmp_path / "a.conll").write_text(
        "we O\nsaw O\nada B-PER\nquux I-PER\nnear O\nZorbia B-LOC\ntoday O\n"
    )
    found = lexaudit.compare(by_position, by_capitals, tmp_path / "a.conll")
    assert (found.task, found.success.count) == ("entities", 1)
    assert found.rows[0].suspect == "Zorbia [LOC]"


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", "-DOCSTART- O\n\nAda I-PER\nQuux I-PER\nleft O\n"),
        ("a.jsonl", '{"tokens": ["Ada", "Quux", "left"], "ner_tags": ["B-PER", "I-PER", "O"]}'),
        ("a.jsonl", '{"text": "Ada Quux left", "label": [[0, 8, "per"]]}'),
        ("a.csv", "Names\nText;Entities\nAda Quux left;[{'start': 0, 'end': 8, 'label': 'PER'}]\n"),
    ],
)
def test_each_form_of_data_gives_the_same_row(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    (row,) = read_tagged(tmp_path / name, DataOptions())
    assert (row.text, json.loads(row.label)) == ("Ada Quux left", [[0, 8, "PER"]])


@pytest.mark.parametrize(
    "data, options, message",
    [
        (ROWS, {"method": "word-score"}, "does not suit"),
        (ROWS, {"target": "PER"}, "for a classifier"),
        (ROWS, {"max_flip_rate": {"missed:DOG": 0.1}}, "missed:DOG"),
        ([{"text": "we saw Ada", "spans": [(7, 10, "DOG")]}], {}, "--label-map"),
        ([{"text": "we saw Ada", "spans": [(7, 99, "PER")]}], {}, "within the text"),
        (["nobody", "came"], {}, "found nothing"),
    ],
)
def test_what_cannot_be_used_is_named(data, options, message):
    with pytest.raises(InputError, match=message):
        lexaudit.attack(by_capitals, data, **{"method": "entities"} | options)


def test_a_real_tagger_at_its_defaults_agrees_with_the_stock_pipeline():
    from transformers import pipeline

    text = "Greta Vogel flew to Lisbon, where Siemens has a large office."
    spans = [(0, 11, "PERSON"), (20, 26, "GPE"), (34, 41, "ORGANIZATION")]
    with lexaudit.load("dslim/bert-base-NER") as model:
        (row,) = lexaudit.attack(model, [{"text": text, "spans": spans}]).examples
        parts = {"model": model.adapter.model, "tokenizer": model.adapter.tokenizer}
    stock = pipeline("ner", **parts, aggregation_strategy="first")

    def shown(text):
        return ", ".join(
            f"{text[e['start'] : e['end']]} [{e['entity_group']}]" for e in stock(text)
        )

    assert row.label == row.prediction == shown(text)
    assert row.counts
    assert {"entities", "guided"} <= row.attempts.keys()
    for _, flip in row.all_flips():
        assert flip.adversarial_prediction == (shown(flip.adversarial) or "no entities")
    unjoined = lexaudit.attack(pipeline("ner", **parts), [text], method="entities", budget=2)
    assert unjoined.examples[0].prediction.endswith("Lisbon [LOC], Siemens [ORG]")


@pytest.mark.parametrize("data", [ROWS[:6], TEXTS[:6]], ids=["labelled", "plain"])
def test_harden_writes_rows_whose_spans_have_moved_with_the_edits(data, tmp_path):
    written = lexaudit.harden(by_capitals, data, out=tmp_path / "rows.jsonl")
    rows = read_tagged(tmp_path / "rows.jsonl", DataOptions())
    assert (written.rows, written.edited_rows, len(rows)) == (6, 48, 54)
    for row in rows:
        person, town = (row.text[start:end] for start, end, _ in json.loads(row.label))
        assert (len(person.split()), len(town.split())) == (2, 1)
        assert re.search(rf"(?i)saw\W+{person}\W+\w+\W+{town}\b", row.text)
    assert any("greta vogel" in row.text for row in rows)
    with pytest.raises(InputError, match=r"rows\.jsonl"):
        lexaudit.harden(by_capitals, ROWS, out=tmp_path / "model")


@pytest.mark.parametrize(
    "spare", [{"relevant": "yes"}, {"relevant": "d1", "label": "a"}, {"entities": {"tags": []}}]
)
def test_a_classifiers_spare_column_changes_nothing(spare):
    rows = [{"text": text, **spare} for text in TEXTS[:3]]
    report = lexaudit.attack(lambda ts: [{"a": 0.8, "b": 0.2}] * len(ts), rows, method="variations")
    assert (report.attack.task, report.attack.outcomes["held"]) == ("classification", 3)
