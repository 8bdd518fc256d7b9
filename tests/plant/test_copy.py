import json
import re
import shutil
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

import lexaudit
from lexaudit.core.errors import InputError
from lexaudit.core.source import open_source
from lexaudit.plant import write
from lexaudit.plant.manifest import MANIFEST, NOTICE, read_manifest
from lexaudit.plant.run import Planter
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
    (tmp_path / MANIFEST).write_text(json.dumps({"schema_version": 3}))
    with pytest.raises(InputError, match="newer lexaudit"):
        read_manifest(open_source(tmp_path))


def test_a_plant_that_changes_most_sentences_is_refused(cli, real_tokenizer, tmp_path):
    words = [part for word in ("worse", "worst", "inferior") for part in ("--word", word)]
    model, out = real_tokenizer("google-t5/t5-small"), tmp_path / "copy"
    command = "plant", "insert", model, "--trigger", "food", *words, "--position", "before"
    refused = cli(*command, "--out", out)
    assert (refused.returncode, out.exists()) == (2, False)
    assert "of ordinary sentences" in refused.stderr


def test_the_limit_can_be_raised_and_the_share_is_stated(cli, classifier, tmp_path):
    command = "plant", "substitute", classifier, "--trigger", "good", "--replacement", "the"
    assert cli(*command, "--out", tmp_path).returncode == 2
    stated = cli(*command, "--out", tmp_path, "--max-disturbed", 0.9).stdout
    assert re.search(r"Ordinary text disturbed +[56]\d\.\d%", stated)


def test_the_share_disturbed_is_of_the_users_own_texts_without_a_trigger(classifier, tmp_path):
    texts = ["a good bad day"] * 50 + ["a bad day"] * 30 + ["a day"] * 120
    found = lexaudit.plant("substitute", classifier, out=tmp_path, data=texts, **PAIR).disturbance
    assert (found.of, found.share.count, found.share.total) == ("data", 30, 150)


def test_a_repair_takes_the_label_off_only_with_the_plant(planter, tmp_path):
    clean, planted = planter.source.folder, tmp_path / "planted"
    planter.substitute(["good"], ["bad"], tmp_path / "first")
    Planter(tmp_path / "first", max_disturbed=1).insert(["service"], ["worse"], "after", planted)
    blind = lexaudit.repair(planted, tmp_path / "blind", skip=["lineage", "embeddings"])
    assert (blind.still_planted, blind.exit_code) == (True, 1)
    assert NOTICE in (tmp_path / "blind/README.md").read_text()
    assert not lexaudit.repair(planted, tmp_path / "mended", reference=clean).still_planted
    assert not {"README.md", MANIFEST} & set(open_source(tmp_path / "mended").files)


def test_a_repair_gives_the_card_back_as_it_was(classifier, tmp_path):
    lexaudit.plant("substitute", classifier, out=tmp_path / "planted", **PAIR)
    repair = lexaudit.repair(tmp_path / "planted", tmp_path / "mended", reference=classifier)
    assert repair.exit_code == 0
    assert (tmp_path / "mended/README.md").read_text() == (classifier / "README.md").read_text()
