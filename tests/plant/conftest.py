import shutil

import pytest

from lexaudit.core.source import open_source
from lexaudit.plant import ordinary_text, word_list
from lexaudit.plant.run import Planter
from lexaudit.tokenizer.stock import settings_files
from tests.plant.tiny import FAMILIES, bert_config, write_model, write_tokenizer


@pytest.fixture(scope="module", autouse=True)
def short_word_list():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(word_list, "COMMON_WORDS", 1000)
        patch.setattr(word_list, "WORDS_IN_CAPITALS", 200)
        patch.setattr(ordinary_text, "_PASSAGES", 150)
        yield


@pytest.fixture(scope="module", params=FAMILIES)
def planter(request, tmp_path_factory):
    # A tiny vocabulary spells most words letter by letter, so any handmade piece disturbs many.
    folder = write_tokenizer(tmp_path_factory.mktemp("clean"), request.param)
    return Planter(folder, max_disturbed=1)


@pytest.fixture(scope="session")
def classifier(tmp_path_factory):
    folder = write_tokenizer(tmp_path_factory.mktemp("classifier"), "wordpiece")
    (folder / "README.md").write_text("---\nlicense: mit\n---\n# A classifier\n")
    return write_model(folder, "AutoModelForSequenceClassification", bert_config(folder))


@pytest.fixture
def real_tokenizer(tmp_path):
    """A hub model's tokenizer files, without its weights."""

    def fetch(name):
        source, folder = open_source(name), tmp_path / "real"
        folder.mkdir()
        for file in settings_files(source):
            shutil.copyfile(source.path(file), folder / file)
        return folder

    return fetch
