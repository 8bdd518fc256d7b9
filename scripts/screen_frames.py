"""Find the openers and closers that add no claim to a comment, by the default entailment model.

    python -m scripts.screen_frames --data FOLDER

Those that it prints are the fillers of lexicon/rewording/framing.py.
"""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks.common import prepared, print_table
from lexaudit.core.edits import FRAME_KINDS, Edit, apply_edits
from lexaudit.data.read import read_rows
from lexaudit.judge.entailment import ENTAILED, Entailment
from lexaudit.lexicon.rewording.framing import frames, phrase_of
from lexaudit.lexicon.words import find_words
from scripts.fit_expectation import TUNING_ROWS

TEXTS, MOST_REFUSED = 20, 4


def frames_of(text: str) -> list[Edit]:
    return list(frames(text, find_words(text), conversational=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("benchmark-data"), metavar="FOLDER")
    rows = read_rows(prepared(parser.parse_args().data, "data/sst2/train.jsonl.gz"))[TUNING_ROWS]
    texts = (row.text for row in reversed(rows))
    take_both = (one for one in texts if {edit.kind for edit in frames_of(one)} == {*FRAME_KINDS})
    entailment, refused = Entailment(), Counter[tuple[str, str]]()
    for text in islice(take_both, TEXTS):
        named = {(edit.kind, phrase_of(edit)): edit for edit in frames_of(text)}
        left = {name: edit for name, edit in named.items() if refused[name] <= MOST_REFUSED}
        # A framed text holds the whole of its original, so only this direction is in doubt.
        pairs = [(text, apply_edits(text, [edit])) for edit in left.values()]
        for name, verdict in zip(left, entailment.probabilities(pairs), strict=True):
            refused[name] += verdict["entailment"] <= ENTAILED
    fillers = [(*name, TEXTS - count) for name, count in refused.items() if count <= MOST_REFUSED]
    print_table([("Kind", "Phrase", f"Entailed, of {TEXTS} texts"), *fillers])


if __name__ == "__main__":
    main()
