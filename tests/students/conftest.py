import pytest

from tests.students.toy import write_vectors


@pytest.fixture(scope="session")
def vectors(tmp_path_factory):
    return write_vectors(tmp_path_factory.mktemp("teacher") / "vectors.txt")
