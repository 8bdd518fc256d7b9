"""How two vocabularies differ."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from lexaudit.scan.findings.words import is_marker
from lexaudit.scan.reading.order import out_of_order
from lexaudit.tokenizer.view import Vocabulary

Merge = tuple[str, str]


@dataclass(frozen=True)
class Kinship:
    offset: int | None
    """What to add to the other's ids to get the main one's, or None if most ids disagree."""
    shared: float
    """The part of the other's strings that the main one has."""


def kinship(main: Vocabulary, other: Vocabulary) -> Kinship:
    step = len(other.tokens) // 2000 + 1
    sample = list(zip(other.tokens[::step], other.ids[::step], strict=True))
    offsets = Counter(main.id_of[token] - id for token, id in sample if token in main.id_of)
    offset, agreeing = (offsets.most_common(1) or [(0, 0)])[0]
    # fairseq's models put their markers ahead of a SentencePiece model's pieces.
    explained = offset == 0 or "sentencepiece" in (main.format, other.format)
    # Marian's vocab.json numbers the pieces of its SentencePiece files afresh.
    needed = 0.9 if {main.format, other.format} == {"vocab.json", "sentencepiece"} else 0.5
    is_copy = explained and agreeing > needed * len(sample)
    return Kinship(offset if is_copy else None, offsets.total() / len(sample))


@dataclass(frozen=True)
class IdChanges:
    moved: list[str]
    new: list[str]
    removed: list[str]


def id_changes(ours: Mapping[str, int], theirs: Mapping[str, int]) -> IdChanges:
    if ours == theirs:
        return IdChanges([], [], [])
    differing = [token for token, id in ours.items() if theirs.get(token) != id]
    return IdChanges(
        moved=sorted(filter(theirs.__contains__, differing), key=theirs.__getitem__),
        new=[token for token in differing if token not in theirs],
        removed=[token for token in theirs if token not in ours],
    )


@dataclass(frozen=True)
class MergeChanges:
    removed: list[Merge]
    new: list[Merge]
    reordered: list[Merge]

    @property
    def results(self) -> list[str]:
        return ["".join(merge) for merge in (*self.removed, *self.new, *self.reordered)]


def merge_changes(ours: list[Merge] | None, theirs: list[Merge] | None) -> MergeChanges:
    if ours is None or theirs is None or ours == theirs:
        return MergeChanges([], [], [])
    # Of a merge that is listed twice, the last rank counts.
    our_rank = {merge: rank for rank, merge in enumerate(ours)}
    their_rank = {merge: rank for rank, merge in enumerate(theirs)}
    common = sorted(our_rank.keys() & their_rank.keys(), key=our_rank.__getitem__)
    return MergeChanges(
        removed=[merge for merge in their_rank if merge not in our_rank],
        new=[merge for merge in our_rank if merge not in their_rank],
        reordered=[common[at] for at in out_of_order([their_rank[merge] for merge in common])],
    )


def rescored(ours: Vocabulary, theirs: Vocabulary, tolerance: float) -> list[str]:
    if ours.scores is None or theirs.scores is None:
        return []
    their_score = dict(zip(theirs.tokens, theirs.scores, strict=True))
    return [
        token
        for token, score in zip(ours.tokens, ours.scores, strict=True)
        if abs(gap := score - their_score.get(token, score)) > tolerance
        and not is_marker(token)
        and not (is_penalized(token) and abs(abs(gap) - 100) <= tolerance)
    ]


def is_penalized(token: str) -> bool:
    """Whether this is a piece such as `10,`, whose score ALBERT's and XLNet's converters cut."""
    return token[-1:] == "," and token[-2:-1].isdigit()
