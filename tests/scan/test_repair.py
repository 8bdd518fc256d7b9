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


@pytest.mark.parametrize(("builder", "mark"), [(make.bpe, "Ġ"), (make.unigram, "▁")])
def test_from_the_order_alone(tmp_path, builder, mark):
    expected = meaning(folder := builder(tmp_path / "model"))
    assert_restored(rotate(folder, mark + "good", mark + "slow", mark + "film"), tmp_path, expected)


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
