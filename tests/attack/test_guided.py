import re

import numpy as np
import pytest

from lexaudit.attack.methods.contract import Task
from lexaudit.attack.methods.guided.belief import Belief
from lexaudit.attack.methods.guided.edit_sets import Candidate, EditSets, edits_of
from lexaudit.attack.methods.guided.experience import Experience
from lexaudit.attack.methods.guided.margins import Margins
from lexaudit.attack.methods.guided.phrase_trials import trial_losses
from lexaudit.attack.methods.guided.row_search import RowSearch
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.probes.window import PROBES
from lexaudit.attack.profile.words import SavedProfile
from lexaudit.attack.runner.run import RunContext
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.run_log import RunLog
from lexaudit.judge.entailment import Entailment
from lexaudit.judge.options import DEFAULT_MEANING_MODEL
from lexaudit.lexicon import thesaurus
from lexaudit.lexicon.places import editable_places, swap_edits
from lexaudit.lexicon.reserve import reserved_substitutes
from lexaudit.lexicon.substitutes import readings, synonyms
from lexaudit.lexicon.words import find_words
from lexaudit.models.decision import Answer, Decision
from tests.attack.toy import Toy, attack_toy

WEIGHTS = {"large": 2.0, "big": -2.0, "bought": 2.0, "purchased": -2.0}
ROWS = ["They live in a large house.", "She bought the tickets.", "The lecture was long."]
OPINION = "The lecture was boring."


def guided(model, rows, context=None, **options):
    settings = {"method": "guided", "budget": 8, "profile_queries": 40, **options}
    return attack_toy(model, rows, "distilbert/distilbert-base-uncased", context, **settings)


def test_finds_the_one_inflected_synonym_that_flips():
    run = guided(Toy(WEIGHTS), ROWS, meaning_model=DEFAULT_MEANING_MODEL)
    assert [one.adversarial for one in run.examples] == [
        "They live in a big house.",
        "She purchased the tickets.",
        None,
    ]
    assert [one.meaning_kept for one in run.examples] == [True, True, None]
    swaps = {(one.original, one.replacement) for one in run.summary.methods[0].substitutions}
    assert swaps == {("large", "big"), ("bought", "purchased")}


def test_reserved_edits_alone_can_be_tried():
    text, model = "A wonderful house.", Toy({"wonderful": 1.0})
    guided(model, [text], reserved_edits=True, naturalness=0, budget=60, profile_queries=0)
    nouns = (re.search(r"\b[Aa]n? \w+ ([\w ]+)", sent) for sent in {*model.received} - {*PROBES})
    tried = {found[1] for found in nouns if found} - {"house"}
    assert tried and tried <= reserved_substitutes("house")
    assert any("opinion" in sent for sent in model.received)
    assert not any("to be honest" in sent.lower() for sent in model.received)


def test_a_pair_is_reserved_in_both_directions():
    heads = [head for head in thesaurus.heads()[::20] if " " not in head]
    pairs = [
        (head, one.text, one.text in reserved_substitutes(head))
        for head in heads
        for one in synonyms(head)
        if one.reading.lemma == head and one.entry.text == one.text
    ]
    assert 0.08 < sum(reserved for *_, reserved in pairs) / len(pairs) < 0.13
    for head, other, _ in (pair for pair in pairs if pair[2] and len(readings(pair[0])) == 1):
        if any(one.entry.text == head == one.text for one in synonyms(other)):
            assert head in reserved_substitutes(other)


def test_only_texts_that_flip_cost_a_meaning_check(monkeypatch):
    checked, usual = [], Entailment.probabilities
    monkeypatch.setattr(Entailment, "probabilities", lambda *a: checked.extend(a[1]) or usual(*a))
    guided(Toy(WEIGHTS), ROWS, meaning_model=DEFAULT_MEANING_MODEL)
    assert {text for pair in checked for text in pair} == {
        *(*ROWS[:2], "They live in a big house.", "She purchased the tickets.")
    }


def test_a_rewording_counts_with_no_model_to_judge_it(monkeypatch):
    monkeypatch.setattr(Entailment, "probabilities", None)
    model = Toy({"boring": 1, "honesty": -3} | dict.fromkeys(_synonyms("boring"), 1))
    options = {"meaning_model": DEFAULT_MEANING_MODEL, "profile_queries": 400}
    (flip,) = guided(model, [OPINION], **options).examples
    assert flip.adversarial == "In all honesty, the lecture was boring."
    assert flip.counts and flip.meaning_kept


def test_no_opinion_is_put_on_a_news_item():
    model = Toy({"convoy": 1, "honesty": -3, "say": -3})
    run = guided(model, ["The convoy was targeted on Monday."], profile_queries=400, budget=40)
    assert run.examples[0].outcome == "held"
    assert not any("," in text for text in model.received if "targeted" in text)


def test_the_profile_finds_the_one_frame_that_outweighs_a_text():
    class Swayed(Toy):
        def answer(self, text):
            return super().answer("doom" if text.endswith(", that's for sure.") else text)

    model = Swayed({"boring": 2, "sure": -0.5, "honest": -1, "honesty": -1, "doom": -2})
    run = guided(model, [OPINION], profile_queries=600, budget=2, protect=["boring"])
    assert run.examples[0].adversarial == "The lecture was boring, that's for sure."
    assert "boring, that's for sure." in model.received
    assert run.queries.profile <= 600


def test_a_flip_that_is_hardly_ever_real_is_looked_for_only_on_request():
    def search(**options):
        model = Toy({"bought": 2.0, "snapped": -3.0, "tickets": 1.0})
        return guided(model, [ROWS[1]], profile_queries=200, budget=30, **options).examples[0]

    assert search().outcome == "held"
    assert search(naturalness=0).adversarial == "She snapped up the tickets."
    assert search(threat="adversary").adversarial == "She snapped up the tickets."


@pytest.mark.parametrize(
    ("first", "expected"), [(0.4, [(1,)]), (0.6, [(1,), (0,)]), (0.95, [(0,)])]
)
def test_spare_queries_look_for_a_likelier_flip(first, expected):
    """Either edit flips the row, and the forecast favours the first."""
    decision = Decision(("a", "b"))
    before, after = Answer("a", {"a": 0.9, "b": 0.1}), Answer("b", {"a": 0.1, "b": 0.9})
    candidates = [
        Candidate("", "", (Edit(at, at + 1, "z"),), (at, at + 1), chance, gain, 0.3)
        for at, chance, gain in ((0, first, 3.0), (2, 0.9, 0.5))
    ]
    task = Task(0, "x y", before, decision, 5, (0, 3), 0)
    steps = RowSearch(task, candidates, Margins(decision, [before]), 0.3, 1.0).run()
    with pytest.raises(StopIteration) as end:
        next(steps)
        while True:
            steps.send([after])
    assert end.value.value == expected


def test_a_trial_is_read_back_from_a_profile_and_is_no_word_of_it():
    odds = {"dull": (4, -4), "dull, to be honest.": (-4, 4), "frankly, dull.": (4, -4)}
    odds |= {"unanswered, frankly.": (1, -1)}
    profile = SavedProfile(model="m", model_hash=None, labels=("a", "b"), log_odds=odds)
    assert list(profile.words) == ["dull"]
    losses = {("closer", "to be honest"): 2, ("opener", "frankly"): 0}
    assert trial_losses(profile.log_odds) == {0: losses}


@pytest.mark.parametrize("options", [{"naturalness": -1}, {"naturalness": 40}])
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
    run = guided(model, ROWS, budget=20, profile_queries=profile_queries, naturalness=0.7)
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


def test_typos_are_tried_on_request_and_by_an_adversary():
    strong = dict.fromkeys(["wonderful", *_synonyms("wonderful")], 3)
    model, rows = Toy(strong | dict.fromkeys(["a", "day"], -0.5)), ["A wonderful day."]
    keep_word = {"protect": ["day"], "budget": 10}
    assert guided(model, rows, **keep_word).examples[0].outcome == "held"
    for options in ({"typos": True}, {"threat": "adversary"}):
        run = guided(model, rows, **options, **keep_word)
        assert [edit.kind for edit in run.examples[0].edits] == ["typo"]
        assert run.summary.methods[0].typo_flip_rate.count == 1


def _synonyms(word):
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
    assert all(" apart" in text for text in set(model.received) - {*PROBES})


@pytest.mark.parametrize(
    ("text", "expected"),
    [("A strange film", "An odd film"), ("A STRANGE FILM", "AN ODD FILM"), ("Strange", "Odd")],
)
def test_case_and_article_follow_the_replacement(text, expected):
    (place,) = (one for one in editable_places(text, find_words(text)) if one.spelling == "strange")
    assert apply_edits(text, swap_edits(place, "odd")) == expected


def edit_sets(text, gains, chance):
    """A candidate for each (word, gain), and the best of the sets that they can form."""
    spans = {one.spelling: one.phrase[:2] for one in editable_places(text, find_words(text))}
    candidates = [Candidate("", "", (Edit(0, 0, ""),), spans[w], chance, 0, 0) for w, _ in gains]
    starts = [one.span[0] for one in candidates]
    belief = Belief(np.array([gain for _, gain in gains]), np.full(len(gains), 0.4), starts, 1.0)
    return belief, lambda tried=(): EditSets(candidates, belief, 3).best(0.1, 0.3, tried)


@pytest.mark.parametrize(("chance", "edits"), [(0.5, 1), (0.6, 2)])
def test_edits_pile_up_only_while_the_whole_may_be_real(chance, edits):
    _, best = edit_sets("It is big. A house.", [("big", 0.5), ("house", 0.5)], chance)
    assert len(best()) == edits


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


@pytest.mark.parametrize("text", ["a tender , heartfelt drama .", "An odd and dull film, I think"])
def test_any_edits_that_may_go_together_apply_together(text, monkeypatch):
    pairs, usual = [], EditSets.__init__

    def try_every_pair(sets, candidates, *rest):
        usual(sets, candidates, *rest)
        for first, second in np.argwhere(~sets._clashes):
            pairs.append(apply_edits(text, edits_of([candidates[first], candidates[second]])))

    monkeypatch.setattr(EditSets, "__init__", try_every_pair)
    monkeypatch.setenv("LEXAUDIT_DEBUG", "1")
    guided(Toy(), [text], budget=2)
    assert len(pairs) > 100


def test_an_opener_and_a_swap_share_the_first_word():
    edits = Edit(0, 3, "Large"), Edit(0, 3, "In short, big", "opener")
    both = [Candidate("", "", (edit,), (0, 3), 1, 0, 0) for edit in edits]
    assert apply_edits("Big fun.", edits_of(both)) == "In short, large fun."


def test_a_kind_of_rewording_that_never_moves_the_model_fades():
    experience = Experience()
    for _ in range(30):
        experience.absorb(["spread", "case", 0.0, 0.9])
    assert experience.spread_factor("case") < 0.4 < experience.spread_factor("stop") == 1


def test_long_shots_stop_only_once_this_model_has_shown_that_they_fail():
    rows = [f"The lecture was boring and the hall was terrible {at}." for at in range(40)]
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
