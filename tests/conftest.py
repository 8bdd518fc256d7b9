import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the research data in ../shared is not part of the repository")
    return SHARED


@pytest.fixture(autouse=True)
def results_kept_apart(tmp_path_factory, monkeypatch):
    """No test meets the scan results of another, or leaves its own in the user's cache."""
    from lexaudit.scan.runner import kept_results as kept

    folder = cache(lambda: tmp_path_factory.mktemp("results"))
    monkeypatch.setattr(kept, "_folder", folder)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process, which spares each test the import of PyTorch."""
    from lexaudit.cli.app import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["lexaudit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def toy_teacher(tmp_path_factory):
    from tests.attack.toy import VECTORS

    path = tmp_path_factory.mktemp("teacher") / "vectors.txt"
    path.write_text(VECTORS)
    return path


@pytest.fixture(scope="session")
def toy_llm():
    from tests.attack.toy import rewriter
    from tests.models.loopback import serve

    with serve(rewriter) as (url, _):
        yield f"{url}/v1/chat/completions"


@pytest.fixture(scope="session")
def sentiment_model():
    from lexaudit.models.adapters.huggingface import HuggingFaceClassifier

    return HuggingFaceClassifier.load("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
