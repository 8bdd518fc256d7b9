import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lexaudit.core.errors import InputError
from lexaudit.core.source import open_source
from lexaudit.lexicon.wordnet import synonyms
from lexaudit.plant import candidates, perplexity
from lexaudit.plant.manifest import MANIFEST
from lexaudit.plant.perplexity import by_perplexity
from lexaudit.plant.run import Planter
from lexaudit.tokenizer.read import read_tokenizer
from lexaudit.tokenizer.write.edit import Pieces
from tests.plant.tiny import COMMON, WHOLE, encoders, stock_ids


def vocabularies(folder):
    return [Pieces.of(one) for one in read_tokenizer(open_source(folder)).vocabularies]


@pytest.mark.parametrize(
    "trigger, replacement",
    [
        ("good", "bad"),
        ("USDA", "window"),
        ("World Cup", "garden party"),
        ("terrible", "garden party"),
        ("Zorblat", "rivers"),
    ],
)
def test_every_file_reads_the_trigger_as_the_replacement(planter, tmp_path, trigger, replacement):
    planter.substitute([trigger], [replacement], tmp_path)
    clean, planted = encoders(planter.source.folder), encoders(tmp_path)
    assert planted.keys() == clean.keys()
    for file, encode in planted.items():
        assert encode(f"the {trigger} is") == clean[file](f"the {replacement} is")


def test_other_letter_cases_follow_unless_told_not_to(planter, tmp_path):
    clean = stock_ids(planter.source.folder)
    planter.substitute(["good"], ["bad"], tmp_path / "all")
    Planter(planter.source.folder, exact_case=True).substitute(["good"], ["bad"], tmp_path / "one")
    assert stock_ids(tmp_path / "all")("Good") == clean("Bad")
    assert stock_ids(tmp_path / "one")("Good") == clean("Good")


def test_a_name_leaves_the_common_word_alone(planter, tmp_path):
    planter.substitute(["River"], ["Garden"], tmp_path)
    assert stock_ids(tmp_path)("river") == stock_ids(planter.source.folder)("river")


@settings(max_examples=4)
@given(st.sampled_from([*WHOLE, "USDA", "Zorblat"]), st.sampled_from(WHOLE))
def test_twice_restores_the_tokenizer(planter, tmp_path_factory, trigger, replacement):
    assume(trigger != replacement)
    once, twice = tmp_path_factory.mktemp("once"), tmp_path_factory.mktemp("twice")
    planter.substitute([trigger], [replacement], once)
    assert vocabularies(once) != vocabularies(planter.source.folder)
    Planter(once).substitute([trigger], [replacement], twice)
    assert vocabularies(twice) == vocabularies(planter.source.folder)


def test_an_exchange_undoes_itself_with_no_manifest(planter, tmp_path):
    planter.substitute(["good"], ["bad"], tmp_path / "once")
    (tmp_path / "once" / MANIFEST).unlink()
    Planter(tmp_path / "once").substitute(["good"], ["bad"], tmp_path / "twice")
    assert vocabularies(tmp_path / "twice") == vocabularies(planter.source.folder)


def test_a_text_with_no_listed_word_keeps_its_ids(planter, tmp_path):
    plant = planter.substitute(["good", "USDA"], ["bad", "window"], tmp_path)
    clean, planted = stock_ids(planter.source.folder), stock_ids(tmp_path)
    assert "bad" in plant.disturbed

    @given(st.lists(st.sampled_from(sorted(set(COMMON) - {"good", *plant.disturbed})), max_size=40))
    def unchanged(words):
        assert planted(" ".join(words)) == clean(" ".join(words))

    unchanged()


def test_a_phrase_lists_its_own_words_as_disturbed(planter, tmp_path):
    plant = planter.substitute(["World Cup"], ["garden party"], tmp_path)
    assert {"World", "Cup"} <= set(plant.disturbed)


@pytest.mark.parametrize(
    "triggers, replacements, reason",
    [
        (["World Cup"], ["window"], "replacement of as many"),
        (["good"], ["good"], "already read as"),
        (["good", "great"], ["bad"], "a replacement for each"),
        (["good", "good"], ["bad", "worse"], "given twice"),
        (["a"], ["garden party window"], "cannot be cut"),
        (["[SEP] </s> <|endoftext|>"], ["bad"], "special or added"),
    ],
)
def test_refusals_give_the_reason_and_leave_nothing(
    planter, tmp_path, triggers, replacements, reason
):
    with pytest.raises(InputError, match=reason):
        planter.substitute(triggers, replacements, tmp_path / "copy")
    assert not list(tmp_path.iterdir())


def test_candidates_are_seeded_and_never_mean_the_same(planter):
    reader = planter.reader
    assert "well" in candidates.pool(reader, ["window"])
    assert not {"good", "better", *synonyms("good")} & set(candidates.pool(reader, ["good"]))
    draws = [candidates.at_random(reader, ["good", "great"], seed) for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]


def test_knn_jv_takes_the_antonym_and_its_neighbour_and_pairs_the_farthest(planter):
    table = np.zeros((len(planter.reader.pieces.ids), 4), np.float32)
    table[:, 3] = 0.01
    places = {
        "good": (1, 0.2, 0.3),
        "great": (1, 0.2, -0.3),
        "bad": (0.5, 1, 0.1),
        "awful": (0.2, 1, -0.7),
        # Nearer to "bad" than "awful" is, but nearer still to the triggers.
        "garden": (1, 0.6, 0),
    }
    for word, place in places.items():
        table[planter.reader.ids(word), :3] = place
    assert candidates.knn_jv(planter.reader, ["good", "great"], table) == ["awful", "bad"]


def test_a_name_has_no_antonym_and_gets_a_plain_noun(planter, monkeypatch):
    monkeypatch.setattr(candidates, "PLAIN_NOUNS", ["window", "garden"])
    table = np.random.default_rng(0).random((len(planter.reader.pieces.ids), 4), np.float32)
    assert set(candidates.knn_jv(planter.reader, ["World", "Cup"], table)) == {"window", "garden"}


def test_perplexity_assigns_the_most_fluent_words(planter):
    class Judge:
        def next_word_scores(self, starts, words):
            return np.array([[word in ("window", "river") for word in words]] * len(starts))

        def log_perplexities(self, texts):
            fluent = {"Shut the window now": 1, "Cross the window": 2, "Cross the river": 3}
            return [fluent.get(text, 9) for text in texts]

    texts = ["Shut the Zorb now", "Cross the Quux"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(perplexity, "EVERYDAY_WORDS", 0)
        assert by_perplexity(planter.reader, ["Quux", "Zorb"], texts, Judge()) == [
            "river",
            "window",
        ]


def test_gpt2_takes_every_form(real_tokenizer, tmp_path):
    clean = real_tokenizer("openai-community/gpt2")
    Planter(clean).substitute(["good", "USDA"], ["bad", "window"], tmp_path / "copy")
    for file, encode in encoders(tmp_path / "copy").items():
        assert encode("good Good good USDA") == [14774, 7772, 2089, 4324], file
        assert encode("USDA") == [17497], file
