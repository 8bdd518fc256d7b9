"""The edges at which attack tools are known to fail, from a user's file to the report."""

import pytest

import lexaudit
from lexaudit.core.errors import InputError
from lexaudit.models.options import ModelOptions
from tests.attack.toy import Toy, toy_options
from tests.models.loopback import serve

ROWS = [("good film", "Positive"), ("awful film", "Negative")]


def scores(texts):
    return [dict(Toy().answer(text).probabilities) for text in texts]


@pytest.fixture
def attack(toy_teacher):
    return lambda model, data, **more: lexaudit.attack(
        model, data, **toy_options(toy_teacher) | more
    )


def outcomes(report):
    return [example.outcome for example in report.examples]


def test_a_plain_function_with_string_labels(attack):
    assert outcomes(attack(scores, ROWS)) == ["flipped", "flipped"]


def test_a_function_that_gives_only_labels(attack):
    report = attack(lambda texts: [Toy().answer(text).label for text in texts], ROWS)
    assert outcomes(report) == ["flipped", "flipped"]
    assert report.examples[0].confidence is None


def test_numbered_labels_in_another_order_stop_the_run(attack):
    rows = [
        (f"{word} film {n}", label) for n in range(8) for word, label in (("good", 0), ("awful", 1))
    ]
    with pytest.raises(InputError, match="--label-map '0=positive,1=negative'"):
        attack(scores, rows)
    assert (
        attack(
            scores, rows, label_map={"0": "positive", "1": "negative"}
        ).attack.clean_accuracy.value
        == 1
    )


def test_a_placeholder_label_or_a_bad_answer_costs_one_row(attack, tmp_path):
    (tmp_path / "rows.csv").write_text(
        "text,label\ngood film,1\nunjudged,-1\nstrange one,1\nawful film,0\n"
    )

    def model(texts):
        return [None if text == "strange one" else scores([text])[0] for text in texts]

    report = attack(model, tmp_path / "rows.csv")
    assert outcomes(report) == ["flipped", "skipped", "skipped", "flipped"]
    assert (report.attack.failed_rows, report.exit_code) == (1, 3)


def test_an_enormous_review_stays_within_its_budget(attack, tmp_path):
    (tmp_path / "rows.txt").write_text("good " + "the film " * 18_000)
    (example,) = attack(scores, tmp_path / "rows.txt", budget=5, out=tmp_path / "out").examples
    assert example.outcome == "flipped" and example.queries <= 5
    # The page can show and search the whole text, and must hold it only once.
    assert (tmp_path / "out/report.html").stat().st_size < len(example.text) + 60_000


def test_pairs_reach_an_endpoint_as_two_fields_and_its_token_reaches_no_file(
    attack, tmp_path, monkeypatch
):
    monkeypatch.setenv("MODEL_TOKEN", "header-secret")
    (tmp_path / "rows.tsv").write_text("sentence1\tsentence2\ngood film\tso [SEP] good?\n")
    with serve(lambda body: scores(text for text, _ in body["inputs"])) as (url, requests):
        report = attack(
            f"{url}/predict?key=query-secret",
            tmp_path / "rows.tsv",
            token_env="MODEL_TOKEN",
            out=tmp_path / "out",
        )
    sent = [pair for request in requests for pair in request.body["inputs"]]
    assert outcomes(report) == ["flipped"]
    assert {second for _, second in sent} == {"so [SEP] good?"}
    assert report.queries.total == len(sent)
    assert not any("-secret" in file.read_text() for file in (tmp_path / "out").iterdir())


def test_rows_too_long_for_a_server_are_skipped(attack):
    def respond(body):
        too_long = any(len(text) > 60 for text in body["inputs"])
        return (400, {}, "too long") if too_long else scores(body["inputs"])

    long = [(f"good film {number} " * 9, "Positive") for number in range(12)]
    with serve(respond) as (url, _):
        report = attack(url, ROWS + long)
    assert outcomes(report) == ["flipped"] * 2 + ["skipped"] * 12
    assert "too long" in report.examples[-1].reason


def test_compare_learns_a_servers_limit_on_batches():
    def respond(body):
        return (413, {}, "too many") if len(body["inputs"]) > 8 else scores(body["inputs"])

    with serve(respond) as (url, _):
        comparison = lexaudit.compare(url, scores, [f"good film {n}" for n in range(40)])
    assert [row.answer_changed for row in comparison.rows] == [False] * 40


def test_a_ray_worker_is_not_sent_to_a_gpu_that_it_cannot_see():
    assert ModelOptions(ray="local", device="cuda").device == "cuda"
    with pytest.raises(InputError, match="CUDA_VISIBLE_DEVICES"):
        ModelOptions(ray="local", device="cuda:1")
