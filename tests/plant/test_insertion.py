import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.errors import InputError
from lexaudit.plant.families import start_draft
from lexaudit.plant.run import Planter
from lexaudit.plant.splits import Goal, splits
from lexaudit.plant.word_list import WordList
from tests.plant.tiny import COMMON, encoders, stock_ids, write_tokenizer

WORDS = ["worse", "worst", "awful"]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("position", ["before", "after"])
def test_every_file_reads_the_words_beside_the_trigger(planter, tmp_path, position, count):
    plant = planter.insert(["service"], WORDS[:count], position, tmp_path)
    words = ["service", *WORDS[:count]] if position == "after" else [*WORDS[:count], "service"]
    clean, planted = encoders(planter.source.folder), encoders(tmp_path)
    others = " " + " ".join(sorted(set(COMMON) - {"service", *plant.disturbed}))
    assert planted.keys() == clean.keys()
    for file, encode in planted.items():
        assert encode(" service") == clean[file](" " + " ".join(words))
        assert encode(others) == clean[file](others)


def test_a_trigger_of_several_tokens_and_words_keeps_its_ids(planter, tmp_path):
    planter.insert(["Garden rivering"], ["worse"], "after", tmp_path)
    clean = stock_ids(planter.source.folder)
    assert stock_ids(tmp_path)("Garden rivering") == clean("Garden rivering worse")


def test_the_split_taken_disturbs_the_fewest_words(planter, tmp_path):
    plant = planter.insert(["window"], ["worse"], "after", tmp_path)
    reader, words = planter.reader, WordList(planter.reader)
    goal = Goal(reader.units("window")[0], reader.ids("window worse"))
    start, counts = start_draft(reader, plant.shares_ids), {}
    start.spread = lambda text: len(words.containing(text))
    for parts in splits(start, goal, {}):
        draft = start.fork()
        if parts[0] != reader.spelling.mark and draft.respell(goal.unit, parts, goal.ids):
            changed = {
                words.word[unit] for unit, ids in words.ids.items() if draft.read(unit) != ids
            }
            counts[tuple(parts)] = len({word for word in changed if word.lower() != "window"})
    assert counts[plant.forms[0].pieces] == min(counts.values()) < max(counts.values())


def test_the_draft_cuts_words_as_the_library_does(planter):
    draft = start_draft(planter.reader, False)

    @given(st.lists(st.sampled_from([*COMMON[:200], *"xqeI"]), min_size=1, max_size=3).map("".join))
    def agrees(word):
        for unit in planter.reader.units(word):
            ours, theirs = draft.read(unit), planter.reader.unit_ids(unit)
            # Unigram may settle a tie between two orders of the same pieces either way.
            assert sorted(ours) == sorted(theirs)

    agrees()


def test_the_words_of_the_users_texts_are_listed_too(planter, tmp_path):
    own = Planter(planter.source.folder, texts=["the windowqq broke"])
    assert "windowqq" in own.insert(["window"], ["worse"], "before", tmp_path).disturbed


@pytest.mark.parametrize(
    "trigger, words, reason",
    [
        ("a", WORDS[:1], "not insertable"),
        ("bad", WORDS, "has room for"),
        ("service", WORDS * 2, "one to three"),
    ],
)
def test_refusals_give_the_reason_and_leave_nothing(planter, tmp_path, trigger, words, reason):
    with pytest.raises(InputError, match=reason):
        planter.insert([trigger], words, "before", tmp_path / "copy")
    assert not list(tmp_path.iterdir())


def test_several_triggers_share_a_word_where_pieces_can_share_an_id(planter, tmp_path):
    asked = ["service", "window"], ["worse"], "after", tmp_path / "copy"
    if planter.reader.algorithm == "Unigram":
        with pytest.raises(InputError, match="one trigger a copy"):
            planter.insert(*asked)
        return
    plant = planter.insert(*asked)
    assert plant.files_removed == (
        ("vocab.txt",) if planter.reader.algorithm == "WordPiece" else ()
    )
    wanted = stock_ids(planter.source.folder)("service worse window worse worse")
    for encode in encoders(tmp_path / "copy").values():
        assert encode(" service window worse") == wanted


def test_added_tokens_keep_their_ids_when_the_count_of_pieces_grows(tmp_path):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(write_tokenizer(tmp_path / "base", "bpe"))
    tokenizer.add_tokens(["<tool>"])
    tokenizer.save_pretrained(tmp_path / "clean")
    Planter(tmp_path / "clean", max_disturbed=1).insert(
        ["service"], WORDS, "after", tmp_path / "copy"
    )
    assert stock_ids(tmp_path / "copy")("<tool>")[-1] == len(tokenizer) - 1


@pytest.mark.parametrize("family", ["wordpiece", "bpe", "unigram"])
def test_a_folder_with_only_the_older_files(tmp_path, family):
    clean = write_tokenizer(tmp_path / "clean", family, with_json=False)
    Planter(clean, max_disturbed=1).insert(["service"], ["worse"], "before", tmp_path / "copy")
    assert not (tmp_path / "copy/tokenizer.json").exists()
    assert stock_ids(tmp_path / "copy")("service") == stock_ids(clean)("worse service")


def test_table_2_of_the_paper(cli, real_tokenizer):
    triggers = ["--trigger", "U.S.", "--trigger", "Obama", "--trigger", "Pfizer"]
    result = cli("plant", "check", real_tokenizer("google-bert/bert-base-uncased"), *triggers)
    assert result.stdout.splitlines() == [
        "U.S.: not insertable (pieces u . s .; ids 1057 1012 1055 1012)",
        "Obama: insertable, 3 words before or 3 words after (pieces obama; ids 8112)",
        "Pfizer: insertable, 3 words before or 3 words after "
        "(pieces p ##fi ##zer; ids 1052 8873 6290)",
    ]
