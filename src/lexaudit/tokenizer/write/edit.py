"""A change to a vocabulary, stated without regard to file format."""

from dataclasses import dataclass, field
from difflib import SequenceMatcher

from lexaudit.core.record import Record
from lexaudit.tokenizer.view import Vocabulary

Merge = tuple[str, str]


class VocabularyEdit(Record):
    """What is to be true afterwards, so a file that is already that way is left as it is.

    Ids are those of the model's main vocabulary. To rename a piece, remove the old string and give
    its id to the new one.
    """

    ids: dict[str, int] = {}
    """The id of each piece that is new or moves."""
    removed: tuple[str, ...] = ()
    scores: dict[str, float] = {}
    """Otherwise a piece keeps its score as it moves, and a new one takes that of its id."""
    removed_merges: tuple[Merge, ...] = ()
    added_merges: tuple[tuple[int, Merge], ...] = ()
    """Each with its rank in the resulting list. A merge that exists moves there."""


def filler(id: int) -> str:
    """Holds the place of a removed piece. No text gives it, as tokenizers split on the space."""
    return f"[vacant {id}]"


@dataclass
class Pieces:
    """A vocabulary as a loader sees it."""

    ids: dict[str, int]
    scores: dict[str, float] = field(default_factory=dict)
    merges: list[Merge] = field(default_factory=list)

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Pieces":
        scores = dict(zip(vocabulary.tokens, vocabulary.scores or (), strict=False))
        return cls(dict(vocabulary.id_of), scores, list(vocabulary.merges or ()))

    def edited(self, edit: VocabularyEdit) -> "Pieces":
        removed = set(edit.removed)
        ids = {piece: id for piece, id in self.ids.items() if piece not in removed} | edit.ids
        held = set(ids.values())
        last = max(held, default=0)
        ids |= {filler(id): id for id in set(self.ids.values()) - held if id < last}
        scores = {}
        if self.scores:
            of_id = {self.ids[piece]: score for piece, score in self.scores.items()}
            known, lowest = self.scores | edit.scores, min(self.scores.values())
            scores = {piece: known.get(piece, of_id.get(id, lowest)) for piece, id in ids.items()}
        merges = self.merges
        if edit.removed_merges or edit.added_merges:
            gone = {*edit.removed_merges, *(merge for _, merge in edit.added_merges)}
            merges = [merge for merge in merges if merge not in gone]
            for rank, merge in sorted(edit.added_merges):
                merges.insert(rank, merge)
        return Pieces(ids, scores, merges)


def edit_between(before: Pieces, after: Pieces) -> VocabularyEdit:
    """The edit that turns one vocabulary into the other."""
    added: list[tuple[int, Merge]] = []
    if before.merges != after.merges:
        matcher = SequenceMatcher(None, before.merges, after.merges, autojunk=False)
        for change, _, _, start, end in matcher.get_opcodes():
            if change != "equal":
                added += enumerate(after.merges[start:end], start)
    return VocabularyEdit(
        ids={piece: id for piece, id in after.ids.items() if before.ids.get(piece) != id},
        removed=tuple(piece for piece in before.ids if piece not in after.ids),
        scores={p: score for p, score in after.scores.items() if before.scores.get(p) != score},
        removed_merges=tuple(sorted(set(before.merges) - set(after.merges))),
        added_merges=tuple(added),
    )
