from tests.plant.conftest import classifier, short_word_list  # noqa: F401
