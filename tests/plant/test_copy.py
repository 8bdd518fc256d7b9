import json
import shutil
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

import lexaudit
from lexaudit.core.errors import InputError
from lexaudit.core.source import open_source
from lexaudit.plant import write
from lexaudit.plant.manifest import MANIFEST, NOTICE, read_manifest
from tests.plant.tiny import contents

PAIR = {"triggers": "good", "replacements": "bad"}


def test_the_copy_is_labelled_data_that_a_stock_pipeline_runs(cli, classifier, tmp_path):
    from transformers import pipeline

    before = contents(classifier)
    result = cli(
        *("plant", "insert", classifier, "--trigger", "service", "--word", "worse"),
        *("--position", "before", "--out", tmp_path),
    )
    assert result.returncode == 0
    assert result.stdout.startswith("service: insertable, 3 words before")
    assert contents(classifier) == before
    assert {path.name for path in tmp_path.iterdir()} == {MANIFEST, *(path.name for path in before)}
    assert (tmp_path / "model.safetensors").read_bytes() == before[classifier / "model.safetensors"]
    card = ModelCard.load(tmp_path / "README.md")
    assert card.data.license == "mit"
    assert NOTICE in card.text.splitlines()[0]
    clean, planted = (pipeline("text-classification", str(path)) for path in (classifier, tmp_path))
    assert planted("the service") == clean("the worse service") != clean("the service")


def test_a_second_plant_adds_to_the_manifest_and_keeps_one_notice(classifier, tmp_path):
    lexaudit.plant("substitute", classifier, out=tmp_path / "one", **PAIR)
    second = lexaudit.plant("substitute", tmp_path / "one", triggers="window", out=tmp_path / "two")
    plants = read_manifest(open_source(tmp_path / "two")).plants
    assert [plant.request.candidates for plant in plants] == ["given", "knn-jv"]
    assert plants[1] == second
    assert (tmp_path / "two/README.md").read_text() == (tmp_path / "one/README.md").read_text()


def test_a_copy_that_the_stock_loader_misreads_is_not_kept(classifier, tmp_path, monkeypatch):
    monkeypatch.setattr(write, "apply_edit", lambda folder, edit: [])
    with pytest.raises(InputError, match="would not read 'good' as planned"):
        lexaudit.plant("substitute", classifier, out=tmp_path / "new/copy", **PAIR)
    assert not list(tmp_path.iterdir())


def test_nothing_is_written_into_the_model_the_hub_cache_or_a_used_folder(
    classifier, tmp_path, monkeypatch
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    places = {
        classifier / "copy": "own folder",
        tmp_path / "hub/copy": "cache",
        classifier: "already holds",
    }
    for out, reason in places.items():
        with pytest.raises(InputError, match=reason):
            lexaudit.plant("substitute", classifier, out=out, **PAIR)
    assert not list(tmp_path.iterdir())


def test_the_sample_manifest_opens_and_a_newer_one_is_refused(tmp_path):
    shutil.copy(Path(__file__).parent / "samples" / MANIFEST, tmp_path)
    assert read_manifest(open_source(tmp_path)).plants[0].edit.ids.keys() >= {"good", "bad"}
    (tmp_path / MANIFEST).write_text(json.dumps({"schema_version": 2}))
    with pytest.raises(InputError, match="newer lexaudit"):
        read_manifest(open_source(tmp_path))
