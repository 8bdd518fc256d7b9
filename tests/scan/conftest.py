import pytest

from lexaudit.scan.embeddings import check
from lexaudit.scan.runner.reference import open_reference
from tests.scan.builders import trained_model


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A model of invented words, with a sibling standing in for the pinned tables."""
    table = open_reference(str(trained_model(tmp_path / "sibling", seed=1))).table("")
    monkeypatch.setattr(check, "load_trusted", lambda recipe: table)
    return trained_model(tmp_path / "model", seed=2)
