"""The MLflow and KServe shapes, against those projects' own servers.

They need an environment of their own:
    python3 -m venv DIR && DIR/bin/pip install mlflow-skinny kserve
    export LEXAUDIT_TEST_SERVERS=DIR
"""

import os
import socket
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from lexaudit.core.errors import InputError
from lexaudit.models.decision import Answer
from lexaudit.models.load import ModelOptions, load_classifier
from tests.attack.toy import answers_of

ENVIRONMENT = os.environ.get("LEXAUDIT_TEST_SERVERS")
pytestmark = pytest.mark.skipif(
    not ENVIRONMENT, reason="LEXAUDIT_TEST_SERVERS names no venv with mlflow-skinny and kserve"
)

TEXTS = ["a good café", "poor", "123"]
GOOD, POOR = Answer("pos", {"neg": 0.25, "pos": 0.75}), Answer("neg", {"neg": 0.75, "pos": 0.25})


@contextmanager
def running(kind, folder):
    # The socket listens from the start, so the first request waits for the server to load.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = Path(__file__).with_name("other_servers.py")
        server = subprocess.Popen(
            [Path(ENVIRONMENT, "bin/python"), script, kind, str(listener.fileno()), folder],
            pass_fds=[listener.fileno()],
            cwd=folder,
            env={**os.environ, "MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"},
        )
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        yield url
    finally:
        server.kill()
        server.wait()


def predict(url, texts, **options):
    with closing(load_classifier(url, ModelOptions(timeout=300, retries=0, **options))) as model:
        return answers_of(model, texts)


def test_mlflow(tmp_path):
    with running("mlflow", tmp_path) as url:
        assert predict(f"{url}/invocations", TEXTS) == [GOOD, POOR, POOR]
        assert predict(f"{url}/invocations", TEXTS[:1]) == [GOOD]
        assert predict(f"{url}/invocations", TEXTS, input_name="review") == [GOOD, POOR, POOR]


def test_kserve(tmp_path):
    with running("kserve", tmp_path) as url:
        infer = f"{url}/v2/models/words/infer"
        assert predict(infer, TEXTS, labels=("neg", "pos")) == [GOOD, POOR, POOR]
        assert predict(infer, TEXTS[:1], labels=("neg", "pos")) == [GOOD]
        with pytest.raises(InputError, match="404"):
            predict(f"{url}/v2/models/words/versions/1/x/infer", TEXTS)
