"""A prompted model on a server that others wrote, such as llama.cpp's or `transformers serve`.

Serve HuggingFaceTB/SmolLM2-360M-Instruct on loopback, and then:
    export LEXAUDIT_TEST_CHAT_URL=http://127.0.0.1:8080/v1/chat/completions
"""

import os
from contextlib import closing

import pytest

import lexaudit
from benchmarks.classifiers.thresholds import PROMPT
from lexaudit.models.load import ModelOptions, load_classifier

URL = os.environ.get("LEXAUDIT_TEST_CHAT_URL")
pytestmark = pytest.mark.skipif(not URL, reason="LEXAUDIT_TEST_CHAT_URL names no chat server")

ASKING = {
    "prompt": PROMPT,
    "labels": "negative,positive",
    "model_name": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "concurrency": 1,
    "timeout": 300,
}
ROWS = [("A wonderful film, I loved it.", "positive"), ("A terrible, boring film.", "negative")]


def test_an_attack_reads_its_labels_and_its_tokens():
    report = lexaudit.attack(URL, ROWS, method="characters", budget=2, max_tokens=8, **ASKING)
    assert (report.attack.clean_accuracy.count, report.attack.noise.total) == (2, 2)
    assert report.queries.input_tokens > 40 * report.queries.total
    assert report.queries.output_tokens >= report.queries.total
    assert all(row.confidence is None or row.confidence > 0.5 for row in report.examples)


def test_a_reply_that_is_cut_off_is_no_answer(tmp_path):
    (tmp_path / "prompt.txt").write_text("Tell me a long story about {{text}}")
    options = ModelOptions(**{**ASKING, "prompt": tmp_path / "prompt.txt"}, max_tokens=2)
    with closing(load_classifier(URL, options)) as model:
        assert "cut off" in model.predict(["a cat"])[0].unanswered
