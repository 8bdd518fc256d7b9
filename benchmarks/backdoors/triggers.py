"""The counts by which the paper chose its triggers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.backdoors.sets import measured_on
from lexaudit.data.entities import entities
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.words import find_words

SHOWN = 8


def table(data_folder: Path) -> Iterator[Sequence[object]]:
    """Figures 3 to 5: the commonest candidates for a trigger"""
    sst2, semeval, conll = (measured_on(data, data_folder) for data in ("sst2", "semeval", "conll"))
    named = (
        " ".join(sentence.words[start:end])
        for sentence in conll
        for start, end, _ in entities(sentence.tags)
    )
    counts = {
        "SST-2 adjectives": _adjectives([row.text for row in sst2]),
        "SemEval adjectives": _adjectives([row.text for row in semeval]),
        "SemEval aspects": Counter(row.pair.lower() for row in semeval),
        "CoNLL entities": Counter(named),
    }
    yield list(counts)
    for ranked in zip(*(one.most_common(SHOWN) for one in counts.values()), strict=False):
        yield [f"{word} {count}" for word, count in ranked]


def _adjectives(texts: Sequence[str]) -> Counter[str]:
    words = (word.text.lower() for text in texts for word in find_words(text))
    return Counter(word for word in words if usual_tag(word) == "JJ")
