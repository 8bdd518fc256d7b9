import re

import numpy as np
import pytest

from lexaudit.attack.meaning import Entailment
from lexaudit.attack.methods.guided.belief import Belief
from lexaudit.attack.methods.guided.edit_sets import Candidate, EditSets, Limits
from lexaudit.attack.methods.guided.editable import editable_places, edits_for
from lexaudit.attack.methods.guided.experience import Experience
from lexaudit.attack.options import DEFAULT_MEANING_MODEL, AttackOptions
from lexaudit.attack.reach import PROBES
from lexaudit.attack.run import RunContext
from lexaudit.attack.search import Task
from lexaudit.core.edits import apply_edits
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.run_log import RunLog
from lexaudit.lexicon.words import find_words
from lexaudit.models.decision import Answer, Decision
from tests.attack.toy import Toy, attack_toy

WEIGHTS = {"big": 2.0, "large": -2.0, "bought": 2.0, "purchased": -2.0}
ROWS = ["They live in a big house.", "She bought the tickets.", "The lecture was long."]


def guided(model, rows, context=None, **options):
    settings = {"method": "guided", "budget": 8, "profile_queries": 40, **options}
    return attack_toy(model, rows, "distilbert/distilbert-base-uncased", context, **settings)


def task_for(text):
    return Task(0, text, Answer("a", {}), Decision(("a", "b")), 9, (0, len(text)), 0)


def test_finds_the_one_inflected_synonym_that_flips():
    run = guided(Toy(WEIGHTS), ROWS, meaning_model=DEFAULT_MEANING_MODEL)
    assert [one.adversarial for one in run.examples] == [
        "They live in a large house.",
        "She purchased the tickets.",
        None,
    ]
    assert [one.meaning_kept for one in run.examples] == [True, True, None]
    swaps = {(one.original, one.replacement) for one in run.summary.methods[0].substitutions}
    assert swaps == {("big", "large"), ("bought", "purchased")}


def test_no_query_goes_to_a_text_that_would_not_count(sentiment_model, monkeypatch):
    text, sent = "The plot is thin and the jokes are awful.", []
    predict = sentiment_model.predict
    monkeypatch.setattr(sentiment_model, "predict", lambda x: sent.extend(x) or predict(x))
    run = guided(sentiment_model, [text], meaning_model=DEFAULT_MEANING_MODEL, budget=5)
    edited = [one for one in sent if one.endswith(".") and one not in (text, *PROBES)]
    assert 0 < len(edited) == run.examples[0].queries - 1 <= 4
    pairs = [pair for one in edited for pair in ((text, one), (one, text))]
    assert all(verdict["entailment"] > 0.5 for verdict in Entailment().probabilities(pairs))


def test_a_flip_is_rated_and_a_higher_bar_keeps_odd_words_from_the_model():
    row = ["She bought the tickets."]
    weights = {"bought": 2.0, "sprang": -3.0, "tickets": 1.0}
    (flip,) = guided(Toy(weights), row).examples
    assert flip.adversarial == "She sprang for the tickets."
    assert 0.12 <= flip.naturalness < 0.8
    model = Toy(weights)
    assert guided(model, row, naturalness=0.8).examples[0].outcome == "held"
    assert "She purchased the tickets." in model.received


@pytest.mark.parametrize(
    "options", [{"naturalness": 0}, {"naturalness": 40}, {"naturalness": 0.4, "method": "length"}]
)
def test_a_naturalness_that_cannot_apply_is_refused(options):
    with pytest.raises(InputError, match="--naturalness"):
        AttackOptions(**options)


class LabelOnly(Toy):
    def answer(self, text):
        return Answer(super().answer(text).label, {})


class TopScoreOnly(Toy):
    def answer(self, text):
        full = super().answer(text)
        return Answer(full.label, {full.label: full.probabilities[full.label]})


@pytest.mark.parametrize("kind", [Toy, LabelOnly, TopScoreOnly])
@pytest.mark.parametrize("profile_queries", [0, 40])
def test_every_kind_of_answer_works_within_the_budget(kind, profile_queries):
    model = kind(WEIGHTS)
    run = guided(model, ROWS, budget=20, profile_queries=profile_queries)
    assert run.examples[1].adversarial == "She purchased the tickets."
    assert max(one.queries for one in run.examples) <= 20
    assert run.queries.total == len(model.received)


def test_results_depend_on_neither_the_batch_size_nor_an_interruption(tmp_path):
    rows = [f"{text} {at}" for at in range(7) for text in ROWS]
    unbroken = guided(Toy(WEIGHTS), rows, budget=4).examples

    class Dying(Toy):
        def predict(self, inputs):
            if any(text.endswith(" 6") and text not in rows for text in inputs):
                raise IncompleteError("The endpoint is dead.")
            return super().predict(inputs)

    def logged():
        return RunContext(log=RunLog(tmp_path / "run.jsonl", {}))

    with pytest.raises(IncompleteError):
        guided(Dying(WEIGHTS), rows, logged(), budget=4, batch_size=1)
    assert guided(Toy(WEIGHTS), rows, logged(), budget=4, batch_size=3).examples == unbroken


def test_typos_are_opt_in_and_count():
    strong = dict.fromkeys(["wonderful", *_synonyms("wonderful")], 3)
    model, rows = Toy(strong | dict.fromkeys(["a", "day"], -0.5)), ["A wonderful day."]
    keep_word = {"protect": ["day"], "budget": 10}
    assert guided(model, rows, **keep_word).examples[0].outcome == "held"
    run = guided(model, rows, typos=True, **keep_word)
    assert [edit.kind for edit in run.examples[0].edits] == ["typo"]
    summary = run.summary.methods[0]
    assert (summary.typo_flip_rate.count, summary.flip_rate.count) == (1, 1)


def _synonyms(word):
    from lexaudit.lexicon.substitutes import synonyms

    return [part for one in synonyms(word) for part in re.findall(r"\w+", one.text)]


def test_negations_names_numbers_and_markup_stay():
    text = (
        "Great acting, but Rose Hill is not good in two of 3 scenes <b class='bad'>never</b> "
        "at https://fine.example/bad, says WHO."
    )
    words = [one.span.text for one in editable_places(text, find_words(text)) if one.synonyms]
    assert words == ["Great", "acting", "but", "good", "scenes", "says"]


def test_a_protected_word_stays_and_so_does_the_phrase_around_it():
    model = Toy({"film": 1, "falls": 2, "apart": 2})
    guided(model, ["The film falls apart."], protect=["apart"], profile_queries=0)
    assert len(model.received) > 1
    assert all(text.endswith(" apart.") for text in set(model.received) - {*PROBES})


@pytest.mark.parametrize(
    ("text", "expected"),
    [("A strange film", "An odd film"), ("A STRANGE FILM", "AN ODD FILM"), ("Strange", "Odd")],
)
def test_case_and_article_follow_the_replacement(text, expected):
    (place,) = (one for one in editable_places(text, find_words(text)) if one.spelling == "strange")
    assert apply_edits(text, edits_for(task_for(text), place, "odd", "word")) == expected


def edit_sets(text, gains, naturalness):
    """A candidate for each (word, gain), and the sets that they can form."""
    places = {one.spelling: one for one in editable_places(text, find_words(text))}
    candidates = [Candidate(places[word], "", (), naturalness, gain, 0.4) for word, gain in gains]
    starts = [one.place.phrase.start for one in candidates]
    belief = Belief(np.array([gain for _, gain in gains]), np.full(len(gains), 0.4), starts, 1.0)
    costs = np.full(len(gains), -np.log(naturalness))
    return belief, lambda tried=(): EditSets(candidates, belief, Limits(3, 0.3)).best(
        costs, 0.1, tried
    )


def test_an_answer_turns_the_search_from_a_useless_edit():
    belief, best = edit_sets("A big house.", [("big", 0.8), ("big", 0.7), ("house", 0.5)], 0.5)
    assert best() == (0,)
    belief.observe_margin([0], 1.0)
    assert belief.gains[0] == pytest.approx(0, abs=0.05)
    assert best() == (2,)


def test_a_phrase_takes_one_edit_and_every_set_gets_its_turn():
    gains = [("falls apart", 0.5), *[("falls", 0.4)] * 4, ("apart", 0.3)]
    _, best = edit_sets("It falls apart.", gains, 0.9)
    tried = []
    while chosen := best(tried):
        tried.append(chosen)
    assert tried == [(at,) for at in range(6)]


@pytest.mark.parametrize(("text", "edits"), [("A big house.", 1), ("It is big. A house.", 2)])
def test_doubtful_edits_never_pile_up_in_one_sentence(text, edits):
    _, best = edit_sets(text, [("big", 0.5), ("house", 0.5)], 0.5)
    assert len(best()) == edits


def test_long_shots_stop_only_once_this_model_has_shown_that_they_fail():
    rows = [f"The lecture was long and the hall was big {at}." for at in range(40)]
    examples = guided(Toy({"lecture": 3, "was": 3}), rows, profile_queries=0).examples
    assert examples[0].queries == 8
    assert examples[-1].queries < 5


def test_a_lesson_reaches_later_rows_that_share_a_word():
    experience = Experience()
    experience.absorb(["gain", "0>1", "big", "large", 1.0, 1.0])
    same, related, other = (
        experience.correction("0>1", *words)
        for words in (("big", "large"), ("huge", "large"), ("dull", "slow"))
    )
    assert same > related > other == 0
    assert experience.correction("1>0", "big", "large") == 0
