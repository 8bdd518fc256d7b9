import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.source import Source, open_source
from lexaudit.tokenizer.read import read_tokenizer
from lexaudit.tokenizer.write.apply import apply_edit
from lexaudit.tokenizer.write.copy import copy_model, files_to_copy
from lexaudit.tokenizer.write.edit import Pieces, VocabularyEdit, edit_between, filler
from lexaudit.tokenizer.write.formats import UnwritableError
from tests.plant.tiny import FAMILIES, contents, encoders, write_tokenizer


def view_of(folder):
    return read_tokenizer(open_source(folder))


def exchange(folder, first, second):
    main = view_of(folder).main
    first, second = main.spelling.token(first), main.spelling.token(second)
    return VocabularyEdit(ids={first: main.id_of[second], second: main.id_of[first]})


@pytest.mark.parametrize("family", FAMILIES)
def test_every_file_takes_an_exchange_and_gives_it_back(tmp_path, family):
    write_tokenizer(tmp_path, family)
    write_tokenizer(tmp_path / "onnx", family)
    before = [Pieces.of(vocabulary) for vocabulary in view_of(tmp_path).vocabularies]
    wanted = encoders(tmp_path)["tokenizer.json"]("a bad and good window")

    changed = apply_edit(tmp_path, exchange(tmp_path, " good", " bad"))

    assert len(changed) == 4
    for encode in [*encoders(tmp_path).values(), *encoders(tmp_path / "onnx").values()]:
        assert encode("a good and bad window") == wanted
    apply_edit(tmp_path, exchange(tmp_path, " good", " bad"))
    assert [Pieces.of(vocabulary) for vocabulary in view_of(tmp_path).vocabularies] == before


@pytest.mark.parametrize("family", ["wordpiece", "unigram"])
def test_removing_and_renaming_shift_no_other_id(tmp_path, family):
    main = view_of(write_tokenizer(tmp_path, family)).main
    good, bad, new = map(main.spelling.token, (" good", " bad", " zorblat"))
    apply_edit(tmp_path, VocabularyEdit(ids={new: main.id_of[good]}, removed=(good, bad)))
    for encode in encoders(tmp_path).values():
        assert encode("zorblat") == [main.id_of[good]]
    for vocabulary in view_of(tmp_path).vocabularies:
        assert set(vocabulary.id_of.items()) - set(main.id_of.items()) == {
            (new, main.id_of[good]),
            (filler(main.id_of[bad]), main.id_of[bad]),
        }


def test_merges_change_in_both_files(tmp_path):
    main = view_of(write_tokenizer(tmp_path, "bpe")).main
    last = next(merge for merge in main.merges if "".join(merge) == "Ġgood")
    edit = VocabularyEdit(
        ids={"QZ": len(main.tokens)}, removed_merges=(last,), added_merges=((0, ("Q", "Z")),)
    )
    apply_edit(tmp_path, edit)
    for encode in encoders(tmp_path).values():
        assert encode("QZ good") == [len(main.tokens), *map(main.id_of.get, last)]


def test_an_edit_that_one_file_cannot_take_changes_none(tmp_path):
    before = contents(write_tokenizer(tmp_path, "wordpiece"))
    with pytest.raises(UnwritableError, match=r"vocab\.txt cannot give the id 7 to both"):
        apply_edit(tmp_path, VocabularyEdit(ids={"zorblat": 7}))
    assert contents(tmp_path) == before


def test_a_file_that_already_agrees_is_not_touched(tmp_path):
    clean = write_tokenizer(tmp_path / "clean", "wordpiece")
    split = write_tokenizer(tmp_path / "split", "wordpiece")
    apply_edit(split, exchange(split, " good", " bad"))
    shutil.copy(clean / "vocab.txt", split)
    edit = edit_between(Pieces.of(view_of(split).main), Pieces.of(view_of(clean).main))
    assert apply_edit(split, edit) == ["tokenizer.json"]


def test_sentencepiece_ids_may_be_offset(tmp_path):
    write_tokenizer(tmp_path, "unigram")
    document = json.loads((tmp_path / "tokenizer.json").read_text())
    document["model"]["vocab"].insert(3, ["<extra>", 0.0])
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    wanted = {file: encode("bad") for file, encode in encoders(tmp_path).items()}
    assert wanted["tokenizer.json"] != wanted["spiece.model"]
    apply_edit(tmp_path, exchange(tmp_path, " good", " bad"))
    assert {file: encode("good") for file, encode in encoders(tmp_path).items()} == wanted


def test_ids_that_settings_repeat_follow_their_token(tmp_path):
    write_tokenizer(tmp_path, "wordpiece", added_tokens_decoder={"2": {"content": "[CLS]"}})
    apply_edit(tmp_path, VocabularyEdit(ids={"[CLS]": 3, "[SEP]": 2}))
    assert {token.id for token in view_of(tmp_path).added if token.content == "[CLS]"} <= {3, None}
    template = json.loads((tmp_path / "tokenizer.json").read_text())["post_processor"]
    assert template["special_tokens"]["[CLS]"]["ids"] == [3]


def test_repeated_lines_keep_their_place(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\na\nb\na\nc\n")
    apply_edit(tmp_path, VocabularyEdit(ids={"b": 4, "c": 2}))
    assert (tmp_path / "vocab.txt").read_text() == "[UNK]\na\nc\na\nb\n"


@st.composite
def vocabularies(draw):
    pieces = draw(st.lists(st.text("abc", min_size=1, max_size=2), min_size=1, unique=True))
    scores = {piece: draw(st.sampled_from([-1.0, -2.0])) for piece in pieces}
    merges = draw(st.lists(st.tuples(*[st.sampled_from("abc")] * 2), unique=True))
    return Pieces({piece: id for id, piece in enumerate(pieces)}, scores, merges)


@given(vocabularies(), vocabularies())
def test_the_edit_between_two_vocabularies_leads_from_one_to_the_other(before, after):
    assert before.edited(edit_between(before, after)) == after


def test_a_copy_holds_files_where_the_model_holds_links(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/words").write_text("[UNK]\n")
    (tmp_path / "model/vocab.txt").symlink_to("words")
    copy_model(open_source(tmp_path / "model"), tmp_path / "copy")
    assert not (tmp_path / "copy/vocab.txt").is_symlink()
    assert (tmp_path / "copy/vocab.txt").read_text() == "[UNK]\n"


def test_a_hub_model_is_copied_with_one_form_of_its_weights():
    wanted = [
        "1_Pooling/config.json",
        "2_Dense/pytorch_model.bin",
        "model.safetensors",
        "vocab.txt",
    ]
    others = ["pytorch_model.bin", "tf_model.h5", "onnx/model.onnx", "onnx/vocab.txt"]
    assert files_to_copy(Source("a/b", Path(), (*wanted, *others), repo="a/b")) == wanted
