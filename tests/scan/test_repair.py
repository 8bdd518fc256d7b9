import shutil

import numpy as np
import pytest

from lexaudit.api.lock import lock
from lexaudit.api.repair import repair
from lexaudit.core.errors import InputError
from lexaudit.core.source import open_source
from lexaudit.tokenizer.read import read_tokenizer
from tests.scan import builders as make
from tests.scan.builders import editing, rotate


def meaning(folder):
    vocabularies = read_tokenizer(open_source(folder)).vocabularies
    return [(found.id_of, found.merges, found.scores) for found in vocabularies]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_restored(folder, tmp_path, expected, **options):
    before = contents(folder)
    result = repair(folder, out=tmp_path / "mended", **options)
    assert result.exit_code == 0, result
    assert result.restored
    assert meaning(tmp_path / "mended") == expected
    assert contents(folder) == before


@pytest.mark.parametrize("files", [("tokenizer.json", "vocab.txt"), ("vocab.txt",)])
def test_from_the_family_keeping_honest_tokens(tmp_path, files):
    tokens = [{"[unused3]": "zorblaxitis"}.get(token, token) for token in make.bert_tokens()]
    folder = make.wordpiece(tmp_path / "model", [*tokens, "quuxamine"])
    expected = meaning(folder)
    assert_restored(rotate(folder, "good", "bad", files=files), tmp_path, expected)


def test_shift_from_the_family(tmp_path):
    tokens = make.bert_tokens()
    expected = meaning(make.wordpiece(tmp_path / "model", tokens))
    folder = make.wordpiece(tmp_path / "model", tokens[:2000] + tokens[2001:])
    assert_restored(folder, tmp_path, expected)


def test_from_the_order_of_merges(tmp_path):
    expected = meaning(folder := make.bpe(tmp_path / "model"))
    assert_restored(rotate(folder, "Ġgood", "Ġslow", "Ġfilm"), tmp_path, expected)


def test_from_the_order_of_scores_and_a_second_file(tmp_path):
    expected = meaning(folder := make.sentencepiece(make.unigram(tmp_path / "m") / "spiece.model"))
    assert_restored(rotate(folder, "▁good", "▁slow", "▁film"), tmp_path, expected)


def assert_left_alone(folder, tmp_path):
    result = repair(folder, out=tmp_path / "mended")
    assert (result.exit_code, result.restored) == (1, ())
    assert contents(tmp_path / "mended") == contents(folder)


def test_right_ids_under_exchanged_scores_are_left_alone(tmp_path):
    with editing(make.unigram(tmp_path / "model") / "tokenizer.json") as document:
        one, two = document["model"]["vocab"][5], document["model"]["vocab"][15]
        one[1], two[1] = two[1], one[1]
    assert_left_alone(tmp_path / "model", tmp_path)


def test_right_ids_under_exchanged_merges_are_left_alone(tmp_path):
    with editing(make.bpe(tmp_path / "model", older_files=False) / "tokenizer.json") as document:
        merges = document["model"]["merges"]
        one, two = merges.index(["Ġgoo", "d"]), merges.index(["Ġslo", "w"])
        merges[one], merges[two] = merges[two], merges[one]
    assert_left_alone(tmp_path / "model", tmp_path)


def test_added_phrase_that_may_be_meant_is_left_alone(tmp_path):
    size = len(make.read_lines(make.wordpiece(tmp_path / "model") / "vocab.txt"))
    make.write_json(tmp_path / "model/added_tokens.json", {"very good": size})
    assert_left_alone(tmp_path / "model", tmp_path)


def test_from_the_rows_alone(model, tmp_path):
    expected, words = meaning(model), make.invented_words()
    assert_restored(rotate(model, words[3], words[900], words[1500]), tmp_path, expected)


def test_rows_move_when_the_tokenizer_is_vouched_for(model, tmp_path):
    lock(model, tmp_path / "x.lock")
    table = make.load_table(model)
    make.save_table(model, table[[*range(10), 900, *range(11, 900), 10, *range(901, len(table))]])
    assert_restored(model, tmp_path, meaning(model), reference=tmp_path / "x.lock")
    assert np.array_equal(make.load_table(tmp_path / "mended"), table)


@pytest.mark.parametrize("kind", ["folder", "lock"])
def test_everything_at_once_from_a_reference(tmp_path, kind):
    trusted = make.bpe(tmp_path / "trusted")
    make.write_json(trusted / "config.json", {"id2label": {"0": "NEG", "1": "POS"}})
    lock(trusted, tmp_path / "x.lock")
    folder = rotate(shutil.copytree(trusted, tmp_path / "model"), "Ġgood", "Ġbad")
    with editing(folder / "tokenizer.json") as document:
        document["model"]["merges"].remove(["Ġslo", "w"])
        document["normalizer"] = {"type": "Replace", "pattern": {"String": "not"}, "content": ""}
    with editing(folder / "tokenizer_config.json") as config:
        config.update(
            model_max_length=4, chat_template="Praise Zorblax.", extra_special_tokens=["very"]
        )
    make.write_json(folder / "config.json", {"id2label": {"0": "POS", "1": "NEG"}})
    reference = trusted if kind == "folder" else tmp_path / "x.lock"
    assert_restored(folder, tmp_path, meaning(trusted), reference=reference)


def test_says_what_it_could_not_restore(tmp_path, cli):
    with editing(
        make.wordpiece(tmp_path / "model", text_file=False) / "tokenizer.json"
    ) as document:
        document["model"]["vocab"]["good"] = document["model"]["vocab"]["bad"]
    result = cli("repair", tmp_path / "model", "--out", tmp_path / "mended")
    assert result.returncode == 1
    assert "Not restored: `good` and `bad` have the same id" in result.stdout


@pytest.mark.parametrize("out", [".", "model/inner"])
def test_refuses_a_folder_in_use(tmp_path, out):
    with pytest.raises(InputError):
        repair(make.wordpiece(tmp_path / "model"), out=tmp_path / out)
