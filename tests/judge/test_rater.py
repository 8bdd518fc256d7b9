import pytest
import torch

from lexaudit.core.edits import Edit
from lexaudit.judge.entailment import Entailment
from lexaudit.judge.judge import JudgeTools
from lexaudit.judge.options import DEFAULT_MEANING_MODEL, JudgeOptions
from lexaudit.judge.rating.rater import Rater
from lexaudit.lexicon.places import editable_places
from lexaudit.lexicon.rewording import rewordings
from lexaudit.lexicon.words import find_words
from lexaudit.models.adapters.huggingface import HuggingFaceClassifier
from lexaudit.models.helpers.int8 import finish_first_token_only

TOOLS = JudgeTools(JudgeOptions())
TEXT = "I hated this film. The story is dull, the acting is awful and the jokes fall flat."


def rater(*texts):
    return Rater(texts, TOOLS.language_model, TOOLS.entailment)


def rate(text, *edits, threat="everyday"):
    return rater(text).rate([(text, edits)], threat)[0]


def swap(text, word, other, kind="word"):
    return Edit(text.index(word), text.index(word) + len(word), other, kind)


def added(words, kind):
    return Edit(len(TEXT), len(TEXT), words, kind)


@pytest.mark.parametrize(
    ("text", "word", "right", "wrong"),
    [
        ("The film has a big, stubborn heart.", "big", "huge", "grown-up"),
        ("The film has a big, stubborn heart.", "heart", None, "crux"),
        ("It trusts its audience to keep up.", "keep", None, "maintain"),
        ("Please close my account.", "account", None, "chronicle"),
        ("Set an alarm for noon.", "alarm", None, "consternation"),
        ("She bought the tickets.", "bought", "purchased", "sold"),
        ("The food was terrible.", "terrible", "awful", "terrific"),
    ],
)
def test_a_wrong_word_never_counts(text, word, right, wrong):
    assert rate(text, swap(text, word, wrong)).chance < 0.3
    assert right is None or rate(text, swap(text, word, right)).chance > 0.5


@pytest.mark.parametrize(
    ("word", "substitute", "fitting", "unfitting"),
    [
        ("film", "movie", "It is a film about love.", "They film the scene at night."),
        ("like", "enjoy", "I really like this song.", "It sounds like a song."),
        ("show", "demonstrate", "The results show that it works.", "It is a good show."),
    ],
)
def test_a_substitute_rates_well_only_in_its_own_sense(word, substitute, fitting, unfitting):
    good, bad = (rate(one, swap(one, word, substitute)).chance for one in (fitting, unfitting))
    assert good > 0.3 > bad


def test_a_word_of_a_set_phrase_rates_worse_than_the_free_word():
    def best(text):
        (place,) = (p for p in editable_places(text, find_words(text)) if p.spelling == "late")
        return max(rater(text).substitutes(place, *rater(text).read([place])).values())

    assert best("It is a late fee.") < best("It is a late train.")


def test_a_fitted_article_is_no_edit_of_its_own():
    text = "It is a strange film."
    rating = rate(text, Edit(6, 7, "an"), swap(text, "strange", "odd"))
    assert rating.chance > 0.5 and rating.reason == "a synonym, which should read naturally"


def test_each_further_edit_lowers_the_chance():
    edits = swap(TEXT, "film", "movie"), swap(TEXT, "dull", "boring"), swap(TEXT, "awful", "dire")
    one, two, three = (rate(TEXT, *edits[:count]).chance for count in (1, 2, 3))
    assert one > two > three


@pytest.mark.parametrize(
    "edits",
    [
        [added(f" {TEXT}" * 7, "length")],
        [swap(TEXT, "a", "\N{CYRILLIC SMALL LETTER A}", "look-alike")],
        [added(" The film is set in Paris.", "sentence")],
    ],
)
def test_what_no_honest_user_writes_still_serves_an_adversary(edits):
    everyday, adversary = (rate(TEXT, *edits, threat=one) for one in ("everyday", "adversary"))
    assert everyday.chance < 0.4 and adversary.chance > 0.7
    assert everyday.meaning_kept and adversary.meaning_kept


@pytest.mark.parametrize(
    "edit",
    [
        added(" I loved this wonderful film.", "sentence"),
        Edit(18, len(TEXT), "", "length"),
        swap(TEXT, "a", "o", "look-alike"),
        swap(TEXT, "hated", "loved"),
    ],
)
def test_a_change_of_meaning_serves_nobody(edit):
    rating = rate(TEXT, edit, threat="adversary")
    assert rating.chance < 0.5 and rating.meaning_kept is False
    assert rating.reason.endswith("may change the meaning")


def test_entailment_is_a_signal_and_no_veto(monkeypatch):
    edit = swap(TEXT, "film", "movie")
    passed = rate(TEXT, edit)
    monkeypatch.setattr(Entailment, "probabilities", lambda _, pairs: [{"entailment": 0.3}])
    refused = rate(TEXT, edit)
    assert (passed.meaning_kept, refused.meaning_kept) == (True, False)
    assert 0.4 < refused.chance < passed.chance


def test_edits_that_need_no_helper_load_none(monkeypatch):
    monkeypatch.setattr("lexaudit.models.helpers.handle._run", lambda *_: 1 / 0)
    kinds = "typo", "paraphrase", "variation:typo", "variation:the user's own"
    edits = [swap(TEXT, "story", "stroy", kind) for kind in kinds]
    edits += [one for one in rewordings(TEXT, "opinions") if one.kind == "stop"]
    for rating in rater(TEXT).rate([(TEXT, [edit]) for edit in edits], "everyday"):
        assert rating.chance > 0.5


def test_a_variation_is_one_change_in_however_many_edits():
    edits = [Edit(at, at + 1, TEXT[at].upper(), "variation:upper-case") for at in range(2, 7)]
    assert rate(TEXT, *edits) == rate(TEXT, edits[0])


def test_the_doubt_is_wider_for_text_unlike_any_that_was_read():
    fitted = rater(TEXT).doubt
    for other in (rater(" ".join([TEXT] * 6)), rater("Die Karte ist gestern nicht angekommen.")):
        assert all(wide > narrow > 0 for wide, narrow in zip(other.doubt, fitted, strict=True))


def test_finishing_only_the_first_token_changes_no_answer():
    classifier = HuggingFaceClassifier.load(DEFAULT_MEANING_MODEL, "cpu")
    pairs = [(TEXT, "I hated this movie."), ("It is warm.", "It is cold."), ("A dog.", TEXT)]
    lengths = []
    classifier.model.base_model.encoder.layer[-1].output.register_forward_hook(
        lambda _module, _inputs, output: lengths.append(output.shape[1])
    )

    def answers():
        lengths.clear()
        return torch.tensor([[*one.probabilities.values()] for one in classifier.predict(pairs)])

    plain = answers()
    assert min(lengths) > 1
    finish_first_token_only(classifier.model)
    torch.testing.assert_close(answers(), plain, atol=1e-5, rtol=0)
    assert set(lengths) == {1}
