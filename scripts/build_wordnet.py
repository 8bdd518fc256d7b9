"""Build lexicon/wordnet/table.json.xz from the database files of Princeton WordNet 3.0.

    python scripts/build_wordnet.py WORDNET_DICT_FOLDER

The table keeps single lower-case words only, so it holds no names and no phrases.
"""

import json
import lzma
import re
import sys
from pathlib import Path

TABLE = Path(__file__).parents[1] / "src/lexaudit/lexicon/wordnet/table.json.xz"
FILES = {"noun": "noun", "verb": "verb", "adjective": "adj", "adverb": "adv"}
ANTONYM, USAGE = "!", ";u"
OFFENSIVE = {"ethnic_slur", "obscenity", "disparagement"}


def read_synsets(path: Path) -> dict[str, tuple[list[str], list[list[str]]]]:
    """By offset, a synset's words and its pointers (see wndb(5))."""
    synsets = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith(" "):
            fields = line.partition(" | ")[0].split()
            end = 4 + 2 * int(fields[3], 16)
            words = [re.sub(r"\(\w+\)$", "", word) for word in fields[4:end:2]]
            starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
            synsets[fields[0]] = (words, [fields[start : start + 4] for start in starts])
    return synsets


def plain(word: str) -> bool:
    return word.isalpha() and word.islower()


def build_part(folder: Path, suffix: str, offensive: set[str]) -> dict[str, object]:
    synsets = read_synsets(folder / f"data.{suffix}")
    kept = [
        offset
        for offset, (words, pointers) in synsets.items()
        if any(map(plain, words))
        and not any(kind == USAGE and target in offensive for kind, target, _, _ in pointers)
    ]
    number = {offset: position for position, offset in enumerate(kept)}
    senses, antonyms = {}, {}
    for line in (folder / f"index.{suffix}").read_text(encoding="utf-8").splitlines():
        if not line.startswith(" "):
            word, _, count, *rest = line.split()
            own = [at for at in rest[-int(count) :] if at in number and word in synsets[at][0]]
            if plain(word) and own:
                senses[word] = [number[offset] for offset in own]
    for offset in kept:
        words, pointers = synsets[offset]
        for kind, target, _, ends in pointers:
            if kind == ANTONYM:
                pair = words[int(ends[:2], 16) - 1], synsets[target][0][int(ends[2:], 16) - 1]
                if all(map(plain, pair)) and pair[1] not in antonyms.setdefault(pair[0], []):
                    antonyms[pair[0]].append(pair[1])
    return {
        "synsets": [" ".join(filter(plain, synsets[offset][0])) for offset in kept],
        "senses": senses,
        "antonyms": antonyms,
    }


def main(folder: Path) -> None:
    nouns = read_synsets(folder / "data.noun")
    offensive = {offset for offset, (words, _) in nouns.items() if OFFENSIVE & set(words)}
    table = {part: build_part(folder, suffix, offensive) for part, suffix in FILES.items()}
    TABLE.write_bytes(lzma.compress(json.dumps(table, separators=(",", ":")).encode()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
