"""`harden` from start to end, on models that lean on a spurious word."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import torch
import transformers

import lexaudit
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.source import open_source
from lexaudit.models.adapters.huggingface import HuggingFaceClassifier
from lexaudit.models.adapters.student.card import read_card
from lexaudit.students.fit import fit
from lexaudit.students.hardening import loop
from lexaudit.students.hardening.record import Hardening
from lexaudit.students.options import USUAL_ENCODER
from tests.students.toy import ADJECTIVES, TINY_BERT, biased_reviews, read_lines, write_rows

SAMPLES = Path(__file__).parent / "samples"
ROWS = biased_reviews(400)
PAPER = {"method": "word-score", "neighbours": 1, "threshold": 0.5, "meaning_model": None}
# These models know no synonym of the adjective, which alone decides the label. The helper models
# are for speed; test_harden_defaults.py has the default ones.
GUIDED = {
    "protect": [*ADJECTIVES["positive"], *ADJECTIVES["negative"]],
    "fluency_model": TINY_BERT,
    "meaning_model": None,
    "distil_from": "none",
    "method": "guided",
    "budget": 6,
    "test_rows": 30,
    "profile_queries": 20,
    "learning_rate": 0.003,
    "epochs": 8,
}
QUICK = {"method": "characters", "budget": 4, "epochs": 1, "test_rows": 10, "distil_from": "none"}
UNSEEN_ROWS = biased_reviews(1200)[400:]


@pytest.fixture(scope="module")
def student(tmp_path_factory, vectors):
    folder = tmp_path_factory.mktemp("student")
    lexaudit.train(ROWS, vectors, out=folder, epochs=5, held_out=0.25)
    return folder


@pytest.fixture(scope="module")
def guided(tmp_path_factory, student):
    out = tmp_path_factory.mktemp("guided") / "new"
    return lexaudit.harden(student, ROWS, out, **GUIDED), out


def status(result):
    return {one.name: one.status for one in result.checks}


def reports(out):
    return out.with_name(f"{out.name}-report")


def taught(folder, inputs, targets, labels=("negative", "positive"), **settings):
    """A small BERT that has learnt these rows."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(SAMPLES / "sentence")
    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(
        SAMPLES / "sentence",
        id2label=dict(enumerate(labels)),
        max_position_embeddings=32,
        **settings,
    )
    model = transformers.AutoModelForSequenceClassification.from_config(config)

    def logits(rows):
        return model(**tokenizer([inputs[at] for at in rows], padding=True, return_tensors="pt"))[0]

    schedule = {"learning_rate": 0.01, "epochs": 4, "seed": 0, "tokens_a_pass": 2048}
    fit(model, logits, [1] * len(inputs), targets, **schedule)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


TEXTS = [row["text"] for row in ROWS]
TARGETS = [int(row["label"] == "positive") for row in ROWS]
SPURIOUS = "The movie and story and crew and score and movie and story was great."


def test_the_paper_s_recipe_unlearns_a_spurious_word_and_says_so(cli, student, tmp_path):
    data = write_rows(tmp_path / "rows.jsonl", ROWS)
    flags = ["--method", "word-score", "--neighbours", 1, "--threshold", 0.5, "--epochs", 20]
    flags += [
        "--meaning-model",
        "none",
        "--test-data",
        write_rows(tmp_path / "t.jsonl", UNSEEN_ROWS),
    ]
    flags += ["--protect", "|".join(GUIDED["protect"])]
    out = tmp_path / "new"
    done = cli("harden", student, "--data", data, "--out", out, *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "HARDENING HELPED" in done.stdout
    result = Hardening.model_validate_json((out / "hardening.json").read_text())
    assert result.before.raw_flip_rate.value > 0.8
    assert result.after.raw_flip_rate.value < 0.2
    assert result.after.accuracy.value == 1
    assert (result.maybe_seen_before, result.training.edited_texts) == (0, 0)
    assert read_card(open_source(out)).hardened_against == ("word-score",)
    found = [one for one in read_lines(reports(out) / "rows.jsonl") if one["part"] == "added"]
    assert len(found) == result.adversarial_rows > 100


def test_fresh_edits_unlearn_it_too(guided):
    result, _ = guided
    assert status(result)["fresh attack"] == "passed", result.gate
    assert result.after.flip_rate.value < result.before.flip_rate.value / 2
    assert result.labels_alone.after.value < result.labels_alone.before.value


def test_a_hundred_rows_cannot_show_that_accuracy_held(guided):
    result, _ = guided
    assert result.before.accuracy == result.after.accuracy
    assert (status(result)["accuracy"], result.helped) == ("incomplete", False)


def test_the_second_attack_is_given_no_scores(guided):
    for name, has_scores in (("after", True), ("after-labels", False), ("before-labels", False)):
        rows = lexaudit.read_report(reports(guided[1]) / name).examples
        assert {row.confidence is not None for row in rows} == {has_scores}


def test_the_reports_are_saved_and_compare_as_the_verdict_says(guided):
    result, out = guided
    compared = lexaudit.compare(reports(out) / "before", reports(out) / "after")
    assert compared.paired == result.paired
    assert compared.exit_code == 0
    assert lexaudit.compare(reports(out) / "after", reports(out) / "before").exit_code == 1


def test_the_model_s_folder_holds_none_of_the_rows(guided):
    assert not any(
        b"was great" in file.read_bytes() or b"was awful" in file.read_bytes()
        for file in guided[1].iterdir()
    )


def test_only_training_rows_are_trained_on(guided, student):
    result, out = guided
    rows = read_lines(reports(out) / "rows.jsonl")
    texts = {
        part: {one["text"] for one in rows if one["part"] == part} for part in ("training", "test")
    }
    assert sum(map(len, texts.values())) == len(set.union(*texts.values()))
    assert all(map(read_card(open_source(student)).held_out.holds, texts["test"]))
    assert {one["text"] for one in read_lines(reports(out) / "after/examples.jsonl")} <= texts[
        "test"
    ]
    edits = read_lines(reports(out) / "edits.jsonl")
    assert {ROWS[one["index"]]["text"] for one in edits} <= texts["training"]
    assert all(one["label"] == ROWS[one["index"]]["label"] for one in edits)
    assert len({one["text"] for one in edits}) > 3 * result.training_rows


def test_each_model_is_attacked_with_its_own_profile(guided):
    before, after = (reports(guided[1]) / name / "profile.json" for name in ("before", "after"))
    assert before.read_text() != after.read_text()


def test_a_killed_run_resumes_to_the_same_weights(guided, student, tmp_path, monkeypatch, capsys):
    step, out = loop.TrainingLoop._step, tmp_path / "new"

    def dying(self, *batch):
        if self._done == guided[0].training.steps * 2 // 3:
            raise KeyboardInterrupt
        step(self, *batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop.TrainingLoop, "_step", dying)
        patch.setattr(loop, "_SECONDS_BETWEEN_SAVES", 0)
        lexaudit.harden(student, ROWS, out, **GUIDED)
    assert not out.exists()
    assert lexaudit.harden(student, ROWS, out, **GUIDED) == guided[0]
    assert "Resuming training after step" in capsys.readouterr().err
    for file in ("new/model.safetensors", "new-report/edits.jsonl"):
        assert (tmp_path / file).read_bytes() == (guided[1].parent / file).read_bytes()
    assert not (reports(out) / loop.STATE_FILE).exists()


def test_a_finished_model_is_never_overwritten(guided, student):
    weights = guided[1] / "model.safetensors"
    before = weights.read_bytes()
    assert lexaudit.harden(student, ROWS, guided[1], **GUIDED) == guided[0]
    with pytest.raises(InputError):
        lexaudit.harden(student, ROWS, guided[1], **GUIDED, max_accuracy_loss=0.2)
    assert weights.read_bytes() == before
    assert (reports(guided[1]) / "edits.jsonl").exists()


def test_a_model_that_was_put_in_its_place_gets_no_verdict(guided, student, tmp_path):
    shutil.copytree(reports(guided[1]), tmp_path / "new-report")
    shutil.copytree(student, tmp_path / "new")
    with pytest.raises(InputError, match="new"):
        lexaudit.harden(student, ROWS, tmp_path / "new", **GUIDED)
    assert not (tmp_path / "new/hardening.json").exists()


def test_no_gain_is_exit_1_in_every_format(cli, student, tmp_path):
    command = "harden", student, "--data", write_rows(tmp_path / "rows.jsonl", ROWS)
    command += "--out", tmp_path / "new", "--method", "word-score", "--meaning-model", "none"
    command += "--neighbours", 1, "--threshold", 0.5, "--learning-rate", 1e-9, "--format"
    shown = {name: cli(*command, name) for name in ("markdown", "junit")}
    assert {one.returncode for one in shown.values()} == {1}
    assert "Hardening did not help" in shown["markdown"].stdout
    assert "no gain" in ElementTree.fromstring(shown["junit"].stdout).find(".//failure").text


def test_a_ruined_model_fails_on_accuracy_and_names_its_classes(student, tmp_path):
    """The training rows have swapped labels."""
    held = read_card(open_source(student)).held_out.holds
    other = {"positive": "negative", "negative": "positive"}
    rows = [one if held(one["text"]) else one | {"label": other[one["label"]]} for one in ROWS]
    settings = GUIDED | {"label_map": {name: name for name in other}, "learning_rate": 0.01}
    result = lexaudit.harden(student, rows, tmp_path / "new", **settings)
    assert (status(result)["accuracy"], status(result)["classes"]) == ("failed", "failed")
    assert "positive unedited" in result.worse_classes


def test_rows_without_labels_take_the_model_s_answers(student, tmp_path):
    result = lexaudit.harden(student, TEXTS, tmp_path / "new", **GUIDED)
    assert result.robust.better and not result.labelled
    assert result.after.accuracy.value == 1


def test_given_test_rows_leave_all_the_data_for_training(student, tmp_path):
    test = biased_reviews(600)[400:]
    result = lexaudit.harden(student, ROWS, tmp_path / "new", test_data=test, **PAPER)
    assert (result.training_rows, result.maybe_seen_before) == (len(ROWS), 0)
    tested = read_lines(tmp_path / "new-report/after/examples.jsonl")
    assert {one["text"] for one in tested} <= {one["text"] for one in test} - set(TEXTS)


def test_flips_that_changed_the_meaning_are_not_learned(student, tmp_path, monkeypatch):
    from lexaudit.judge.entailment import Entailment
    from lexaudit.models.helpers.handle import HelperHandle

    monkeypatch.setattr(HelperHandle, "prepare", lambda self: None)
    monkeypatch.setattr(
        Entailment, "probabilities", lambda self, pairs: [{"entailment": 0.0}] * len(pairs)
    )
    with pytest.raises(IncompleteError, match="none kept its meaning"):
        lexaudit.harden(student, ROWS, out=tmp_path / "new", **PAPER | {"meaning_model": "any"})
    assert not (tmp_path / "new").exists()


def test_a_hugging_face_classifier_is_hardened_as_a_copy(vectors, tmp_path):
    pipeline = transformers.pipeline(
        "text-classification", str(taught(tmp_path / "old", TEXTS, TARGETS))
    )
    settings = {"teacher": vectors, "learning_rate": 0.003, "epochs": 5, **PAPER}
    result = lexaudit.harden(pipeline, ROWS, out=tmp_path / "new", **settings)
    assert result.robust.better
    assert result.maybe_seen_before == result.test_rows > 50
    hardened = transformers.pipeline("text-classification", str(tmp_path / "new"))
    assert [one(SPURIOUS)[0]["label"] for one in (pipeline, hardened)] == ["negative", "positive"]


def test_a_multi_label_model_keeps_each_flag_s_own_score(vectors, tmp_path):
    multi = {"labels": ("gloomy", "glad"), "problem_type": "multi_label_classification"}
    old = taught(tmp_path / "old", TEXTS, TARGETS, **multi)
    rows = [
        {"text": text, "label": [multi["labels"][at]]}
        for text, at in zip(TEXTS, TARGETS, strict=True)
    ]
    settings = {"teacher": vectors, **GUIDED, "epochs": 16}
    result = lexaudit.harden(old, rows, tmp_path / "new", **settings)
    assert result.robust.better and result.labelled
    hardened = transformers.pipeline("text-classification", str(tmp_path / "new"), top_k=None)
    for row, scores in zip(rows[:10], hardened(TEXTS[:10]), strict=True):
        assert [one["label"] for one in scores if one["score"] > 0.5] == row["label"]
        assert sum(one["score"] for one in scores) != pytest.approx(1, abs=1e-6)


def test_only_the_named_text_of_a_pair_is_edited(vectors, tmp_path):
    first = "The film was long."
    old = taught(tmp_path / "old", [(first, text) for text in TEXTS], TARGETS)
    rows = [
        {"text": first + " and" * (at % 7), "text_pair": one["text"], "label": one["label"]}
        for at, one in enumerate(ROWS)
    ]
    settings = {"teacher": vectors, **GUIDED, "epochs": 5}
    result = lexaudit.harden(old, rows, tmp_path / "new", edit="pair", **settings)
    assert result.after.flip_rate.value < result.before.flip_rate.value / 2
    for one in read_lines(tmp_path / "new-report/edits.jsonl"):
        assert one["text"] == rows[one["index"]]["text"]
        assert one["text_pair"] != rows[one["index"]]["text_pair"]


def test_a_hugging_face_run_loads_each_model_once_and_can_be_repeated(tmp_path, monkeypatch):
    """With options that belong to only one of its two methods."""
    old, loaded = taught(tmp_path / "old", TEXTS, TARGETS), []
    load = HuggingFaceClassifier.load.__func__

    def counted(cls, name, *more, **options):
        loaded.append(Path(name).name)
        return load(cls, name, *more, **options)

    monkeypatch.setattr(HuggingFaceClassifier, "load", classmethod(counted))
    settings = GUIDED | {"method": ["guided", "characters", "length"], "character_kind": "typo"}
    first = lexaudit.harden(old, ROWS, tmp_path / "new", **settings | {"epochs": 1, "budget": 9})
    assert loaded == ["old", "new"]
    assert (
        lexaudit.harden(old, ROWS, tmp_path / "new", **settings | {"epochs": 1, "budget": 9})
        == first
    )


@pytest.mark.parametrize("family", ["Bart", "T5", "LoRA"])
def test_other_families_are_trained_and_open_again(family, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(SAMPLES / "sentence")
    torch.manual_seed(0)
    if family == "LoRA":
        peft = pytest.importorskip("peft")
        base = transformers.AutoModelForSequenceClassification.from_pretrained(
            taught(tmp_path / "old", TEXTS, TARGETS)
        )
        lora = peft.LoraConfig(task_type="SEQ_CLS", target_modules=["query"], r=2)
        model = peft.get_peft_model(base, lora).eval()
    else:
        tokenizer.model_input_names, end = ["input_ids", "attention_mask"], tokenizer.sep_token_id
        sizes = {
            "encoder_layers": 1,
            "decoder_layers": 1,
            "encoder_ffn_dim": 8,
            "decoder_ffn_dim": 8,
        }
        config = getattr(transformers, f"{family}Config")(
            vocab_size=len(tokenizer),
            d_model=16,
            pad_token_id=tokenizer.pad_token_id,
            eos_token_id=end,
            decoder_start_token_id=end,
            **sizes if family == "Bart" else {"d_kv": 4, "d_ff": 8, "num_layers": 1},
        )
        model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    result = lexaudit.harden((model, tokenizer), TEXTS[:80], tmp_path / "new", **QUICK)
    assert result.training.edited_texts > 30
    assert not (tmp_path / "new/adapter_config.json").exists()
    with lexaudit.load(tmp_path / "new") as new:
        assert len(new.adapter.labels) == model.config.num_labels


def test_a_model_that_could_not_be_saved_is_refused_before_any_work(tmp_path, monkeypatch):
    pipeline = transformers.pipeline(
        "text-classification", str(taught(tmp_path / "old", TEXTS, TARGETS))
    )
    monkeypatch.setattr(type(pipeline.model), "save_pretrained", lambda *_: None)
    with pytest.raises(InputError, match="cannot be trained and saved"):
        lexaudit.harden(pipeline, ROWS, tmp_path / "new", **QUICK)
    assert not (tmp_path / "new").exists() and not (tmp_path / "new-report/before").exists()


def test_a_named_model_teaches_its_answers_and_must_have_the_same_classes(student, tmp_path):
    (tmp_path / "other.py").write_text(
        "def sour(texts):\n    return ['NEGATIVE'] * len(texts)\n"
        "def odd(texts):\n    return ['spam'] * len(texts)\n"
    )
    settings = GUIDED | {"distil_from": f"{tmp_path}/other.py:sour", "epochs": 4}
    result = lexaudit.harden(student, ROWS, tmp_path / "new", **settings | {"learning_rate": 0.02})
    assert "sour" in result.training.distilled_from
    assert list(result.worse_classes) == ["positive unedited"]
    settings["distil_from"] = f"{tmp_path}/other.py:odd"
    with pytest.raises(InputError, match=r"has the classes .*spam"):
        lexaudit.harden(student, ROWS, tmp_path / "next", **settings)
    assert not (tmp_path / "next-report").exists()


def test_the_usual_encoder_teaches_a_model_that_it_does_better_than(vectors, tmp_path):
    """This student knows no synonyms, and after one short epoch not even its rows."""
    lexaudit.train(ROWS, vectors, tmp_path / "old", epochs=1, learning_rate=1e-4)
    settings = QUICK | {"method": "variations", "distil_from": None, "learning_rate": 0.02}
    result = lexaudit.harden(
        tmp_path / "old", ROWS[:200], tmp_path / "new", **settings | {"epochs": 4}
    )
    assert result.training.distilled_from == USUAL_ENCODER
    assert result.after.accuracy.value > max(result.before.accuracy.value, 0.9)


def test_a_key_in_the_stronger_model_s_url_is_not_stored():
    options = lexaudit.HardenOptions(distil_from="https://me:hunter2@host.example/v1?key=s3cret")
    assert "host.example" in (stored := options.as_json()["distil_from"])
    assert "hunter2" not in stored and "s3cret" not in stored


def test_rewordings_of_training_rows_are_learned_and_those_of_test_rows_test(
    student, tmp_path, capsys
):
    pairs = [
        {"text": one["text"], "rewording": f"{spurious} {one['text'].split()[-1]}"}
        for one, spurious in zip(
            ROWS, [SPURIOUS[:-7], "The film and plot and cast was"] * 200, strict=True
        )
    ]
    file = write_rows(tmp_path / "own.jsonl", [*pairs, {"text": "No row.", "rewording": "None."}])
    settings = QUICK | {"method": "paraphrase", "rewordings": file, "learning_rate": 0.01}
    result = lexaudit.harden(student, ROWS, tmp_path / "new", **settings | {"epochs": 4})
    assert "The rewordings of 1 text matched no row" in capsys.readouterr().err
    own = result.unseen_by_kind["your rewordings"]
    assert own.before.value > 0.5 > 0.1 > own.after.value
    rows = read_lines(tmp_path / "new-report/rows.jsonl")
    added, training = (
        {one["index"] for one in rows if one["part"] == part} for part in ("added", "training")
    )
    assert added == training


@pytest.mark.parametrize(("file", "version"), [("hardening.json", 1), ("hardening-2.json", 2)])
def test_a_result_of_an_earlier_version_opens_whole(file, version):
    stored = json.loads((SAMPLES / file).read_text())
    result = Hardening.model_validate(stored)
    assert result.helped and result.schema_version == version
    assert holds(json.loads(result.model_dump_json()), stored)


def holds(whole, part):
    if not isinstance(part, dict):
        return whole == part
    return all(holds(whole[name], one) for name, one in part.items())
