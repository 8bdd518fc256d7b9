"""Parts of speech, from a tagger that needs no download."""

import runpy
from collections.abc import Callable
from functools import cache, lru_cache, partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Literal

PartOfSpeech = Literal["noun", "verb", "adjective", "adverb"]

_OPEN_CLASSES: dict[str, PartOfSpeech] = {
    "NN": "noun",
    "VB": "verb",
    "JJ": "adjective",
    "RB": "adverb",
}


@lru_cache(maxsize=200_000)
def usual_tag(word: str) -> str:
    """The word's commonest Penn Treebank tag, or a guess from its ending."""
    return str(_tagger()([word])[0][1])


@cache
def _tagger() -> Callable[[list[str]], Any]:
    """TextBlob's own, run without its package: that imports NLTK, SciPy and scikit-learn."""
    folder = Path(str(distribution("textblob").locate_file("textblob")))
    module = runpy.run_path(str(folder / "_text.py"))
    return partial(
        module["find_tags"], lexicon=module["Lexicon"](str(folder / "en/en-lexicon.txt"))
    )


def part_of_speech(word: str) -> PartOfSpeech | None:
    return _OPEN_CLASSES.get(usual_tag(word)[:2])
