"""The estimated flip rate, its interval, and what a person's marks do to them."""

import random
import re

import numpy as np
import pytest
from scipy.special import expit, logit

import lexaudit
from lexaudit.core.attack_records import Attempt, Example
from lexaudit.core.edits import Edit, main_causes_of
from lexaudit.core.marks import Marks
from lexaudit.core.rates import Rate
from lexaudit.gate.review import marked
from lexaudit.gate.summary import leading
from tests.report.samples import flipped, make_report


def report_of(chances, rows=300, word="decent", stem="fine", **fields):
    """The first rows flip, with these chances. Every third flip adds a phrase."""
    examples = []
    for at in range(rows):
        label, other = ("neg", "pos") if at % 2 else ("pos", "neg")
        row = {"index": at, "text": f"{stem} {at}", "label": label, "prediction": label}
        if at < len(chances):
            kind = "word" if at % 3 else "opener"
            flip = flipped(at, row["text"], stem, word, label, other, True, kind, chances[at])
            examples.append(flip.model_copy(update={"some_edits_held": True}))
        else:
            examples.append(Example(**row, outcome="held", method="guided"))
    return make_report(examples, **fields)


def reviewed(report, real, indexes=None):
    indexes = report.attack.review_sample if indexes is None else indexes
    table = [{"index": at, "verdict": "accept" if real(at) else "reject"} for at in indexes]
    return lexaudit.review(report, table)


def width(rate):
    return rate.high - rate.low


def test_with_no_doubt_about_the_flips_it_is_wilson_s_interval():
    assert report_of([1.0] * 30 + [0.0] * 30).attack.flip_rate == Rate.of(30, 300)


def test_the_estimate_adds_up_the_chances_and_its_interval_holds_the_judge_s_doubt():
    attack = report_of([0.3] * 150).attack
    assert (attack.flip_rate.value, attack.flip_rate.count) == (0.15, 45)
    assert attack.raw_flip_rate == Rate.of(150, 300)
    assert width(attack.flip_rate) > 3 * width(Rate.of(45, 300))


def test_a_row_with_two_flips_counts_once():
    row = flipped(0, "A fine film.", "fine", "passable", chance=0.5)
    other = flipped(0, "A fine film.", "film", "movie", chance=0.6).own_attempt()
    report = make_report([row.model_copy(update={"other_methods": {"sentence": other}})])
    assert (report.attack.flip_rate.value, report.examples[0].chance) == (0.8, 0.6)


def test_simulated_reviews_narrow_the_interval_and_it_holds_the_truth():
    draw, held, errors, widths = np.random.default_rng(0), 0, [], []
    chances = draw.beta(2, 3, 150).clip(0.02, 0.98).round(2).tolist()
    report = report_of(chances)
    for _ in range(30):
        real = draw.random(150) < expit(logit(chances) + draw.normal(0, 1))
        rate = reviewed(report, real.__getitem__).attack.flip_rate
        held += rate.low <= real.sum() / 300 <= rate.high
        errors.append(abs(rate.value - real.sum() / 300))
        widths.append(width(rate))
    assert held >= 28
    assert np.mean(errors) < 0.04
    assert np.mean(widths) < 0.2 < width(report.attack.flip_rate)


def test_the_sample_is_spread_over_the_sorts_and_marks_do_not_change_it():
    report = report_of([0.5] * 150)
    sample = report.attack.review_sample
    assert (len(sample), sum(at % 3 == 0 for at in sample)) == (30, 10)
    assert reviewed(report, lambda at: False).attack.review_sample == sample


def test_marks_correct_their_own_sort_most():
    rows = reviewed(report := report_of([0.5] * 150), lambda at: at % 3).examples
    unmarked = [row for row in rows[:150] if row.index not in report.attack.review_sample]
    assert {row.counts for row in unmarked if row.index % 3} == {True}
    assert {row.counts for row in unmarked if not row.index % 3} == {False}


def test_marks_outside_the_sample_settle_only_their_own_flips():
    report = report_of([0.5] * 150)
    picked = [at for at in range(150) if at not in report.attack.review_sample][:40]
    attack = reviewed(report, lambda at: False, picked).attack
    assert (attack.flip_rate.count, attack.correcting_marks) == (55, 0)


@pytest.mark.parametrize("share_real", [0.15, 0.5, 0.8])
def test_marking_only_the_bad_flips_of_the_sample_cannot_talk_the_rate_down(share_real):
    report, draw = report_of([0.5] * 150), random.Random(1)
    real = [draw.random() < share_real for _ in range(150)]
    bad = [at for at in report.attack.review_sample if not real[at]]
    sly, honest = (
        reviewed(report, real.__getitem__, some).attack.flip_rate for some in (bad, None)
    )
    own_flips_alone = (75 - len(bad) / 2) / 300
    assert sly.value >= min(honest.value, own_flips_alone) - 0.02
    assert sly.high >= sum(real) / 300


def test_a_few_skipped_flips_do_not_waste_the_review():
    report = report_of([0.5] * 150)
    some = [at for place, at in enumerate(report.attack.review_sample) if place not in (1, 12)]
    attack = reviewed(report, lambda at: at % 4 == 0, some).attack
    assert attack.correcting_marks == 28
    assert width(attack.flip_rate) < 0.6 * width(report.attack.flip_rate)


def test_marks_carry_over_to_another_model_s_flips_with_more_doubt():
    first = reviewed(report_of([0.5] * 150), lambda at: at % 5 == 0)
    second = report_of([0.5] * 150, word="passable")
    carried = marked(second, first.marks).attack.flip_rate
    assert carried.value < 0.17 < second.attack.flip_rate.value
    assert width(first.attack.flip_rate) < width(carried) < width(second.attack.flip_rate)


@pytest.mark.parametrize("other", ["threat", "rating", "rows"])
def test_marks_made_otherwise_correct_nothing(other):
    marks = reviewed(report_of([0.5] * 150), lambda at: False).marks
    later = report_of([0.5] * 150, word="passable", stem="good" if other == "rows" else "fine")
    if other != "rows":
        judge = later.attack.judge.model_copy(update={other: "adversary"})
        later = later.model_copy(
            update={"attack": later.attack.model_copy(update={"judge": judge})}
        )
    assert marked(later, marks).attack.flip_rate == marked(later, Marks()).attack.flip_rate


def test_the_gate_allows_for_the_judge_both_ways_and_its_advice_works():
    chances = [0.4] * 120
    assert report_of(chances, max_flip_rate=0.01).exit_code == 1
    assert report_of(chances, max_flip_rate=0.45).exit_code == 0
    for limit, settled in ((0.08, 1), (0.28, 0)):
        report = report_of(chances, max_flip_rate=limit)
        assert (report.exit_code, "Marking about" in report.gate.gaps[0]) == (3, True)
        accepted = {at for place, at in enumerate(report.attack.review_sample) if place % 5 < 2}
        assert reviewed(report, accepted.__contains__).exit_code == settled


def test_a_model_that_seldom_flips_passes_with_no_marks():
    assert report_of([0.5] * 12, max_flip_rate=0.1).exit_code == 0


def test_a_row_with_an_unread_reply_counts_against_a_pass():
    report = report_of([], rows=100, max_flip_rate=0.1)
    rows = [row.model_copy(update={"unread": int(row.index < 12)}) for row in report.examples]
    unread = marked(report.model_copy(update={"examples": tuple(rows)}), Marks())
    assert (report.exit_code, unread.exit_code, unread.attack.unread_rows) == (0, 3, 12)
    assert "On 12 rows a reply gave no answer" in unread.gate.gaps[0]


def with_variation(report, name, rows, own=False):
    def varied(row):
        attempt = Attempt(outcome="held", causes_tried=(name,))
        if row.index < rows:
            kind, after = f"variation:{name}", "pos" if row.index % 4 else "neg"
            attempt = flipped(0, row.text, "fine", "FINE", after=after, kind=kind).own_attempt()
        field = {"own_variations": attempt} if own else {"other_methods": {"variations": attempt}}
        changed = row.model_copy(update=field)
        return changed if own else row.model_copy(update=leading(changed.attempts))

    examples = tuple(map(varied, report.examples))
    return marked(report.model_copy(update={"examples": examples}), Marks())


def test_causes_come_worst_first_with_an_example_and_a_remedy():
    report = with_variation(report_of([1.0] * 6, rows=100), "upper-case", 25)
    by_name = {one.name: one for one in report.attack.causes}
    worst = by_name["upper-case"]
    assert (worst.rate, worst.pushes_into) == (Rate.of(25, 100), "pos")
    assert worst.remedy.startswith("Lower-case the input")
    assert "FINE" in str(report.examples[worst.example_row])
    rates = [one.rate.low for one in report.attack.causes if one.rate.total >= 5]
    assert rates == sorted(rates, reverse=True)
    assert "fine -> decent" not in by_name and by_name["word swap"].rate.count == 4


def test_a_cause_can_be_limited_or_excluded():
    report = with_variation(report_of([], rows=100), "upper-case", 25)
    assert lexaudit.review(report, max_flip_rate="variation:Upper-Case=0.1").exit_code == 1
    assert lexaudit.review(report, max_flip_rate="variation:typo=0.1").exit_code == 3
    excluded = lexaudit.review(report, exclude="Upper case")
    assert (excluded.attack.flip_rate.count, excluded.attack.causes[0].excluded) == (0, True)
    again = lexaudit.review(excluded, [{"cause": "upper-case", "verdict": "unmark"}])
    assert again.attack.flip_rate.count == 25
    with pytest.raises(lexaudit.InputError, match="no cause 'shouting'"):
        lexaudit.review(report, exclude="shouting")


def test_the_user_s_own_variation_stays_out_of_the_headline():
    report = with_variation(report_of([], rows=100, max_flip_rate=0.1), "footer", 25, own=True)
    assert (report.attack.flip_rate.count, report.exit_code) == (0, 0)
    assert (report.attack.causes[0].own, report.attack.causes[0].rate.count) == (True, 25)
    assert lexaudit.review(report, max_flip_rate="variation:footer=0.1").exit_code == 1


def test_an_excluded_cause_outranks_a_mark_and_is_neither_evidence_nor_a_gap():
    report = lexaudit.review(report_of([0.5] * 150), exclude="added phrase")
    asked = [at for at in report.attack.review_sample if at % 3]
    skipping = reviewed(report, lambda at: True, asked)
    assert skipping.attack.correcting_marks == len(asked) == 20
    for verdict in (True, False):
        marking = reviewed(report, lambda at, verdict=verdict: bool(at % 3) or verdict)
        assert marking.attack.flip_rate == skipping.attack.flip_rate
    later = marked(report_of([0.5] * 150, word="passable"), skipping.marks)
    assert later.attack.correcting_marks == 20
    assert "decent" not in skipping.marks.model_dump_json()


def test_one_edit_that_two_methods_found_counts_once():
    row = flipped(0, "A fine film.", "fine", "passable", chance=0.5)
    twice = row.model_copy(update={"other_methods": {"sentence": row.own_attempt()}})
    assert make_report([twice]).attack.flip_rate.value == 0.5


def test_a_cause_that_holds_the_whole_sample_can_be_excluded():
    report = reviewed(report_of([0.5] * 60), lambda at: True)
    assert (
        lexaudit.review(report, exclude=["word swap", "added phrase"]).attack.flip_rate.count == 0
    )


def test_once_the_sample_is_used_up_the_advice_still_works():
    report = reviewed(report_of([0.5] * 200), lambda at: at % 2)
    limit = round(report.attack.flip_rate.value - 0.05, 2)
    report = lexaudit.review(report, max_flip_rate=limit)
    wanted = int(re.search(r"about (\d+) more flips", report.gate.gaps[0])[1])
    rest = [at for at in range(200) if at not in report.attack.review_sample][:wanted]
    assert reviewed(report, lambda at: rest.index(at) % 2 == 0, rest).exit_code == 1


def test_flips_that_differ_only_in_case_are_told_apart():
    row = flipped(0, "Fine film", "Fine film", "fine film", chance=0.9)
    other = flipped(0, "Fine film", "Fine film", "FINE FILM", chance=0.8).own_attempt()
    report = make_report([row.model_copy(update={"other_methods": {"sentence": other}})])
    mark = {"index": 0, "verdict": "reject"}
    (after,) = lexaudit.review(report, [mark | {"adversarial": "FINE FILM"}]).examples
    assert [flip.adversarial for _, flip in after.all_flips() if flip.review] == ["FINE FILM"]
    with pytest.raises(lexaudit.InputError, match="Several flips"):
        lexaudit.review(report, [mark | {"adversarial": "Fine Film"}])


def test_a_word_or_a_phrase_is_blamed_by_name_only_when_it_stands_alone():
    text, phrase = "a fine film.", Edit(0, 0, "In short, ", "opener")
    swap, stop = Edit(2, 6, "decent"), Edit(11, 12, "", "stop")
    assert [*main_causes_of(text, [phrase, stop])] == ["added phrase", 'adding "in short"']
    assert [*main_causes_of(text, [phrase, swap])] == ["added phrase", "word swap"]
    assert [*main_causes_of(text, [stop])] == ["final punctuation"]
