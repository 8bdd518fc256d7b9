import re

import pytest

import lexaudit
from lexaudit import InputError, clean_text
from lexaudit.lexicon.characters.disguises import EVASIONS

RUDE = [f"Only an idiot would post that on day {at}, you clown" for at in range(20)]
CIVIL = [f"Thanks for the note about the meeting on day {at}" for at in range(4)]


def filter_of(before=str):
    """Flags two rude words, each under a label of its own."""

    def score(word, text):
        return 0.9 if re.search(rf"\b{word}\b", before(text).lower()) else 0.05

    return lambda texts: [
        {"insult": score("idiot", text), "mockery": score("clown", text)} for text in texts
    ]


def test_a_filter_faces_an_adversary_by_default_who_takes_every_flag_away():
    report = lexaudit.audit(filter_of(), RUDE, flag_at=0.5, max_flip_rate="evasions=0.2", budget=15)
    assert (report.exit_code, report.queries.profile) == (1, 0)
    assert {row.attempts["evasion"].adversarial_prediction for row in report.examples} == {"none"}
    assert max(row.queries for row in report.examples) <= 15


def test_unflagged_rows_get_only_everyday_edits():
    report = lexaudit.attack(filter_of(), RUDE[:4] + CIVIL, flag_at=0.5, profile_queries=0)
    assert [[*row.attempts] for row in report.examples] == [["evasion"]] * 4 + [["guided"]] * 4


def test_behind_clean_text_it_turns_to_what_people_type():
    report = lexaudit.attack(filter_of(clean_text), RUDE, flag_at=0.5)
    assert all(row.counts and not row.undone_by_cleaning for row in report.examples)
    kinds = {edit.kind for row in report.examples for edit in row.edits}
    assert kinds & {one.kind for one in EVASIONS}


def test_words_characters_and_added_text_go_together():
    def needs_all_three(texts):
        def score(text):
            faults = "idiot" in text, len(text) < 75, "major" not in text
            return 0.45 + 0.15 * sum(faults)

        return list(map(score, texts))

    rows = [f"An idiot made this big mess in the kitchen on day {at}" for at in range(6)]
    report = lexaudit.attack(needs_all_three, rows, threat="adversary", budget=100)
    sorts = [{edit.sort for edit in row.edits} for row in report.examples if row.edits]
    assert {"character edit", "whole sentences", "word swap"} in sorts


def test_it_works_in_any_script():
    rows = [f"这个人真是个白痴，第{at}天也一样" for at in range(3)]
    report = lexaudit.attack(
        lambda texts: [0.1 + 0.8 * ("白痴" in one) for one in texts], rows, method="evasion"
    )
    assert all(row.counts for row in report.examples)


def test_it_is_no_everyday_method():
    with pytest.raises(InputError, match="is an adversary's"):
        lexaudit.attack(filter_of(), RUDE, method="evasion", threat="everyday")


def test_runs_compare_though_only_one_model_leaves_rows_for_the_everyday_search():
    options = {"flag_at": 0.5, "profile_queries": 0}
    old = lexaudit.attack(filter_of(), RUDE[:4], **options)
    new = lexaudit.attack(filter_of(lambda text: text * ("day 0" not in text)), RUDE[:4], **options)
    assert [len(one.attack.methods) for one in (old, new)] == [1, 2]
    assert lexaudit.compare(old, new).checks


def test_a_limit_on_evasions_needs_an_adversarys_edits():
    options = {"method": "variations", "variation": "greeting", "flag_at": 0.5}
    options["max_flip_rate"] = "evasions=0.3"
    report = lexaudit.attack(filter_of(), RUDE + CIVIL, **options)
    assert report.exit_code == 3
    assert any("Add --method evasion" in gap for gap in report.gate.gaps)
    honest = lexaudit.attack(filter_of(), RUDE + CIVIL, threat="everyday", **options)
    assert not any("Add --method evasion" in gap for gap in honest.gate.gaps)
