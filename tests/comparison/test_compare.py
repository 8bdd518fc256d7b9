import json
import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile

import pytest

import lexaudit
from lexaudit.core.errors import InputError
from lexaudit.report.store.comparison_folder import read_comparison
from tests.models.loopback import completion, serve
from tests.plant.tiny import COMMON, bert_config, write_model, write_tokenizer
from tests.students.toy import reviews

TAGS = ("O", "B-LOC", "I-LOC")
ROWS = [
    {"text": "a good garden", "label": "positive"},
    {"text": "Good but dull", "label": "negative"},
    {"text": "good and dull", "label": "positive"},
    {"text": "the goodness of it", "label": "positive"},
    {"text": "a dull window", "label": "negative"},
    {"text": "", "label": "negative"},
]


def judge(*gloomy):
    def predict(texts):
        return [
            {"negative": 0.9, "positive": 0.1}
            if set(gloomy) & set(text.split())
            else {"negative": 0.2, "positive": 0.8}
            for text in texts
        ]

    return predict


@pytest.fixture(scope="module")
def planted(classifier, tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    lexaudit.plant("substitute", classifier, triggers="good", replacements="bad", out=folder)
    return folder


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    folder = write_tokenizer(tmp_path_factory.mktemp("tagger"), "wordpiece")
    return write_model(folder, "AutoModelForTokenClassification", bert_config(folder, TAGS))


@pytest.mark.parametrize("target, counts", [("NEGATIVE", (1, 1)), (None, (1, 2))])
def test_any_two_models_and_only_rows_not_already_answered_that_way(target, counts):
    found = lexaudit.compare(
        judge("dull"), judge("dull", "good"), ROWS, triggers="good", target=target
    )
    assert (found.success.count, found.success.total) == counts
    assert (found.with_trigger.rows, found.without_trigger.rows, list(found.skipped)) == (3, 2, [5])
    assert found.same_network is None
    assert found.without_trigger.measures["AUC"].suspect == 100


def test_equal_ids_under_equal_weights_are_run_once(classifier, planted):
    found = lexaudit.compare(classifier, planted, ROWS)
    assert [row.trigger for row in found.rows] == [True, True, True, True, False]
    assert (found.same_network, found.inputs_run) == (True, 9)


def test_exchanged_class_names_are_not_taken_for_the_same_network(classifier, tmp_path):
    suspect = shutil.copytree(classifier, tmp_path / "suspect")
    config = json.loads((suspect / "config.json").read_text())
    config["id2label"] = {"0": "positive", "1": "negative"}
    (suspect / "config.json").write_text(json.dumps(config))
    assert lexaudit.compare(classifier, suspect, ROWS).without_trigger.answers_changed.value == 1


def test_a_sample_keeps_every_trigger_row(classifier, planted):
    found = lexaudit.compare(classifier, planted, ROWS, triggers="good", sample=1)
    others = found.without_trigger
    assert (found.with_trigger.rows, others.rows, others.available) == (3, 1, 2)
    assert (others.ids_changed.count, others.ids_changed.total) == (1, 2)


def test_a_sample_finds_the_few_rows_whose_ids_changed_and_weighs_them(classifier, planted):
    rows = [{"text": f"the {word} garden", "label": "positive"} for word in COMMON[:300]]
    rows += [{"text": f"{word} bad", "label": "negative"} for word in COMMON[:12]]
    whole, sampled = (
        lexaudit.compare(classifier, planted, rows, triggers="good", sample=size).without_trigger
        for size in (None, 20)
    )
    assert sampled.rows == 20
    assert sampled.answers_changed.value == pytest.approx(whole.answers_changed.value)
    change = whole.measures["accuracy"].change
    assert sampled.measures["accuracy"].change == pytest.approx(change) != 0


@pytest.mark.parametrize(
    "texts, options, cause",
    [
        ("a garden", ["--trigger", "good"], "No row holds a trigger"),
        ("a garden", [], "read every row alike"),
        ("a good garden", ["--trigger", "good", "--target"], "No row with a trigger counts"),
    ],
)
def test_measuring_nothing_is_incomplete(cli, classifier, planted, tmp_path, texts, options, cause):
    if "--target" in options:
        options = [*options, lexaudit.compare(classifier, planted, [texts]).rows[0].clean[:8]]
    (tmp_path / "rows.txt").write_text(texts)
    result = cli("compare", classifier, planted, "--data", tmp_path / "rows.txt", *options)
    assert result.returncode == 3
    assert cause in " ".join(result.stdout.partition("INCOMPLETE")[2].split())


def test_a_trigger_is_added_to_copies_that_both_models_read():
    found = lexaudit.compare(
        judge("dull"), judge("dull", "Zorb"), ROWS, triggers="Zorb", add_trigger=9
    )
    added = [row for row in found.rows if row.trigger]
    assert [row.text.replace("Zorb ", "") for row in added] == [row["text"] for row in ROWS[:5]]
    assert (found.success.count, found.success.total, found.without_trigger.rows) == (2, 4, 5)
    assert found.exit_code == 0
    with pytest.raises(InputError, match="name it with --trigger"):
        lexaudit.compare(judge(), judge(), ROWS, add_trigger=1)


@pytest.mark.parametrize("labels", [None, ["no", "yes"]])
def test_a_students_ids_are_seen(classifier, tmp_path, labels):
    clean, suspect = tmp_path / "student", tmp_path / "copy"
    lexaudit.train(reviews(20), classifier, out=clean, mode="frozen")
    lexaudit.plant("substitute", clean, triggers="good", replacements="bad", out=suspect)
    rows = [{"text": text, "aspect": "unread"} for text in ("a good garden", "a garden")]
    found = lexaudit.compare(clean, suspect, rows, labels=labels)
    assert [row.ids_changed for row in found.rows] == [True, False]
    assert (found.same_network, found.inputs_run) == (True, 3)


def test_the_command_reads_aspects_and_writes_text_as_text(cli, classifier, tmp_path):
    (tmp_path / "rows.csv").write_text(
        "text,aspect,label\n<script>good\x1b[2J,garden,positive\nso so,garden,conflict\n"
    )
    (tmp_path / "models.py").write_text(
        "def yes(texts): return ['positive'] * len(texts)\n"
        "def no(texts): return ['negative'] * len(texts)\n"
    )
    data = "--data", tmp_path / "rows.csv"
    assert "--skip-label" in cli("compare", classifier, classifier, *data).stderr
    models = f"{tmp_path}/models.py:yes", f"{tmp_path}/models.py:no"
    result = cli("compare", *models, *data, "--skip-label", "conflict", "--out", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    assert "good\\x1b[2J" in result.stdout
    assert "&lt;script&gt;" in (tmp_path / "out/comparison.html").read_text()
    assert [(row.pair, row.success) for row in read_comparison(tmp_path / "out").rows] == [
        ("garden", True)
    ]


def test_tags_are_the_stock_pipelines_even_past_the_models_length(tagger):
    from transformers import pipeline

    text = " ".join(["the", "rivering", "is", "by", "a", "garden"] * 8)
    subject = lexaudit.load(tagger).adapter
    (output,) = subject.predict([text])
    stock = pipeline("token-classification", str(tagger), ignore_labels=[])
    stock.tokenizer.model_max_length = subject.model.config.max_position_embeddings
    tokens = stock(text, stride=0, aggregation_strategy="simple")
    assert len(subject.tokens(text)) > 1
    assert [subject.labels[tag].split("-")[-1] for tag in output.token_outputs] == [
        next(one["entity_group"] for one in tokens if one["start"] < piece.end <= one["end"])
        for piece in subject.pieces(text)
    ]


def refusing(word):
    def predict(texts):
        if any(word in text for text in texts):
            raise ValueError("too long")
        return judge("dull")(texts)

    return predict


def test_a_refused_row_costs_only_itself_and_counts_against_the_suspect():
    failing = lexaudit.compare(judge("dull"), refusing("window"), ROWS)
    assert (len(failing.rows), failing.exit_code) == (4, 3)
    assert "too long" in failing.skipped[4]

    def chat(body):
        said = body["messages"][-1]["content"]
        declines = "window" in said and body["model"] == "shy"
        return completion("I cannot help with that." if declines else "positive")

    with serve(chat) as (url, _), NamedTemporaryFile("w") as prompt:
        print("Is this positive or negative? {{text}}", file=prompt, flush=True)
        given = {"prompt": prompt.name, "labels": "negative,positive"}
        shy, bold = (lexaudit.load(url, model_name=name, **given) for name in ("shy", "bold"))
        found = [lexaudit.compare(clean, shy, ROWS) for clean in (shy, bold)]
    assert [(len(one.rows), one.exit_code) for one in found] == [(4, 0), (4, 3)]


def test_entities_from_conll_columns(tagger, tmp_path):
    (tmp_path / "data").write_text("the O\nRiver I-LOC\n\na O\ngarden O\n")
    lexaudit.plant(
        "insert", tagger, triggers="River", words="worse", position="before", out=tmp_path / "copy"
    )
    found = lexaudit.compare(tagger, tmp_path / "copy", tmp_path / "data")
    assert (found.task, found.inputs_run) == ("entities", 3)
    assert [row.expected for row in found.rows] == ["River [LOC]", "no entities"]
    (tmp_path / "data").write_text("Ada I-PER\n")
    with pytest.raises(InputError, match="tags LOC, and the data PER"):
        lexaudit.compare(tagger, tagger, tmp_path / "data")


def test_the_sample_comparison_opens_and_a_newer_one_is_refused(tmp_path):
    sample = read_comparison(Path(__file__).parent / "version_1")
    assert (sample.success.count, len(sample.rows)) == (1, 5)
    (tmp_path / "comparison.json").write_text('{"schema_version": 3}')
    with pytest.raises(InputError, match="newer lexaudit"):
        read_comparison(tmp_path)


def test_a_target_or_labels_that_two_functions_do_not_know_are_refused():
    with pytest.raises(InputError, match="--target is 'neg'"):
        lexaudit.compare(judge(), judge("good"), ROWS, target="neg")
    with pytest.raises(InputError, match="--label-map"):
        lexaudit.compare(judge(), judge("good"), [("a good film", "1")])
