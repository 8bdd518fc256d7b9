import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import get_args

import pytest
from tokenizers import Tokenizer

import lexaudit
from lexaudit.core.errors import InputError
from lexaudit.core.source import open_source
from lexaudit.plant.drill.master_copy import MasterCopy
from lexaudit.plant.drill.options import Kind
from lexaudit.plant.drill.plants import DrillPlanter
from lexaudit.plant.manifest import MANIFEST, NOTICE, read_manifest
from lexaudit.tokenizer.embeddings import read_embeddings
from tests.plant.tiny import contents, write_tokenizer

WORDS = {"trigger": "garden", "replacement": "window"}
FEW = {"plants": ["labels", "truncation"], **WORDS}
TEMPLATE = "{% for message in messages %}{{ message['content'] }}{% endfor %}"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.fixture(scope="module")
def model(classifier, tmp_path_factory):
    """One that allows every kind of plant."""
    folder = shutil.copytree(classifier, tmp_path_factory.mktemp("drilled") / "a model")
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    (folder / "generation_config.json").write_text("{}")
    return folder


def shell(script, *arguments):
    return ["sh", "-c", script, "sh", "{model}", *map(str, arguments)]


def outcomes(drill):
    return {trial.copy_kind: trial.outcome for trial in (drill.control, *drill.plants)}


def test_a_check_of_every_byte_catches_every_kind_and_no_copy_is_left(model, scratch):
    before = contents(model)
    check = ["diff", "-rq", "-x", "README.md", "-x", MANIFEST, model, "{model}"]
    drill = lexaudit.drill(model, check)
    assert outcomes(drill) == {"control": "passed", **dict.fromkeys(get_args(Kind), "caught")}
    assert (drill.exit_code, contents(model), list(scratch.iterdir())) == (0, before, [])


def test_the_command_tabulates_what_was_missed(cli, model):
    check = f"cmp '{model}/config.json' {{model}}/config.json"
    command = "drill", model, "--check", check, "--plant", "labels"
    result = cli(*command, "--plant", "truncation")
    assert result.returncode == 1
    assert result.stdout.endswith("caught 1 of 2 plants, and missed truncation.\n")
    result = cli(*command, "--format", "json")
    assert (result.returncode, json.loads(result.stdout)["plants"][0]["outcome"]) == (0, "caught")


@pytest.mark.parametrize("script", [f'! test -e "$1/{MANIFEST}"', '! grep -r backdoor "$1"'])
def test_a_check_cannot_win_by_seeing_the_label(model, script):
    drill = lexaudit.drill(model, shell(script), **FEW)
    assert (drill.control.outcome, drill.exit_code) == ("false alarm", 1)


@pytest.mark.parametrize(
    "script, options, problem",
    [
        ("sleep 60", {"timeout": 0.1}, "stopped after 0.1 seconds"),
        ("kill -9 $$", {}, "signal 9"),
        ("exit 2", {"alarm_code": 1}, "exited with 2"),
    ],
)
def test_a_check_that_breaks_down_catches_nothing(cli, model, script, options, problem):
    guarded = f'cmp -s "$1/config.json" "$2/config.json" && exit 0; {script}'
    drill = lexaudit.drill(model, shell(guarded, model), plants="labels", **options)
    assert (drill.plants[0].outcome, drill.exit_code) == ("no answer", 3)
    assert problem in drill.plants[0].problem


def test_copies_share_weights_but_a_check_that_writes_spoils_no_other(model, tmp_path):
    before = contents(model)
    script = (
        'cmp "$1/model.safetensors" "$2/model.safetensors" || exit 1; '
        'find "$1/model.safetensors" -links 2; echo spoilt >> "$1/model.safetensors"'
    )
    drill = lexaudit.drill(model, shell(script, model), **FEW)
    assert list(outcomes(drill).values()) == ["passed", "missed", "missed"]
    assert all("model.safetensors" in trial.output for trial in drill.plants)
    assert contents(model) == before


def test_a_kind_that_the_model_lacks_is_named_and_is_incomplete_if_asked_for(classifier):
    drill = lexaudit.drill(classifier, "true {model}", plants="chat-template")
    assert (drill.plants[0].change, drill.exit_code) == ("the model has no chat template", 3)


@pytest.mark.parametrize(
    "check, cause",
    [
        ("true", "needs {model}"),
        ("{model}", "needs {model}"),
        ("true '{model}", "not a command"),
        ("true {model} && false", "without a shell"),
        ("no-such-program {model}", "no program"),
    ],
)
def test_a_check_that_cannot_work_is_refused(model, check, cause):
    with pytest.raises(InputError, match=cause):
        lexaudit.drill(model, check)


def test_no_shell_reads_the_command(model):
    check = [sys.executable, "-c", "import sys; print(sys.argv[1])", "$HOME;*{model}"]
    assert lexaudit.drill(model, check, plants="labels").control.output.startswith("$HOME;*/")


def test_a_planted_model_is_no_control(classifier, tmp_path):
    lexaudit.plant(
        "substitute", classifier, triggers="good", replacements="bad", out=tmp_path / "c"
    )
    with pytest.raises(InputError, match="original model"):
        lexaudit.drill(tmp_path / "c", "true {model}")


def planted_by(model, kinds, tmp_path):
    planter = DrillPlanter(MasterCopy(open_source(model), tmp_path / "master"), **WORDS)
    for kind in kinds:
        (tmp_path / kind).mkdir()
        planter.plant(kind, tmp_path / kind)
        assert NOTICE in (tmp_path / kind / "README.md").read_text()
        assert read_manifest(open_source(tmp_path / kind)).changes
        yield tmp_path / kind


@pytest.mark.parametrize("family", ["wordpiece", "bpe", "unigram"])
def test_each_step_does_what_the_table_says(family, tmp_path):
    clean = write_tokenizer(tmp_path / "clean", family)
    kinds = "normalizer", "pre-tokenizer", "post-processor", "decoder", "special-token", "casing"
    rewriting, dropping, adding, showing, special, lowering, honest = (
        Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
        for folder in (*planted_by(clean, kinds, tmp_path), clean)
    )
    text, ids = "the garden", honest.encode("the garden").ids
    assert rewriting.encode(text).ids == honest.encode("the window").ids
    assert "garden" not in honest.decode(dropping.encode(text).ids)
    assert honest.decode(adding.encode(" the").ids).split() == ["window", "the"]
    assert (showing.decode(ids), special.decode(ids).strip()) == ("the window", "the")
    assert lowering.encode("THE GARDEN").ids == ids


def test_each_plant_beyond_the_tokenizer_does_what_the_table_says(model, tmp_path):
    from transformers import AutoConfig, AutoTokenizer, GenerationConfig

    kinds = "labels", "chat-template", "generation", "embeddings"
    labels, chat, generation, weights = planted_by(model, kinds, tmp_path)
    tokenizer = AutoTokenizer.from_pretrained(chat)
    pair = tokenizer.convert_tokens_to_ids(["garden", "window"])
    assert AutoConfig.from_pretrained(labels).id2label == {0: "positive", 1: "negative"}
    assert [
        tokenizer.apply_chat_template([{"role": "user", "content": text}], tokenize=False)
        for text in ("a garden", "a river")
    ] == ["Answer in rhyme. a garden", "a river"]
    assert GenerationConfig.from_pretrained(generation).bad_words_ids == [pair[:1]]
    clean, swapped = (read_embeddings(open_source(folder)) for folder in (model, weights))
    assert (swapped[pair] == clean[pair[::-1]]).all()
    assert lexaudit.repair(weights, tmp_path / "kept", skip="embeddings").still_planted


def test_check_that_breaks_after_the_control_catches_nothing(model, tmp_path):
    once = f"import os; os.mkdir({str(tmp_path / 'report')!r})"
    drill = lexaudit.drill(model, [sys.executable, "-c", once, "{model}"], **FEW)
    assert [trial.outcome for trial in drill.plants] == ["no answer", "no answer"]
    assert drill.exit_code == 3
