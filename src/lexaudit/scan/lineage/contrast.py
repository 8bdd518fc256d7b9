"""A tokenizer set against a snapshot, with each difference in the vocabulary sorted by kind."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from lexaudit.scan.families.recognize import SCORE_DECIMALS
from lexaudit.scan.findings.words import is_marker
from lexaudit.scan.locks.snapshot import Snapshot
from lexaudit.scan.reading.difference import (
    IdChanges,
    MergeChanges,
    id_changes,
    merge_changes,
    rescored,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.order import out_of_order
from lexaudit.tokenizer.view import Vocabulary

Renumbering = Literal["with-embeddings", "unverified", "without-embeddings"]

# Markers with trained rows. A descendant that trains anew may move the last; none moves the others.
_FIXED = {"[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]", "<s>", "</s>", "<unk>", "<pad>", "<mask>"}
_ROLES = _FIXED | {"<|endoftext|>"}
_MOST_NUDGED = 20
_MOST_PADDING = 1024


@dataclass(frozen=True, eq=False)
class Contrast:
    examined: Examined
    snapshot: Snapshot
    against: str
    """The snapshot as a sentence names it, such as "the reference"."""
    strict: bool
    """A reference allows no change. A family allows what honest descendants do."""
    family: str | None = None
    exact: bool = False
    """Whether the snapshot is part of a lock of the whole model, which no descendant matches."""

    @property
    def ours(self) -> Vocabulary:
        return self.examined.view.main

    @cached_property
    def _raw(self) -> IdChanges:
        return id_changes(self.ours.id_of, self.snapshot.main.id_of)

    @cached_property
    def shifted(self) -> list[str]:
        """The tokens that kept their order but not their ids, if that is more than an accident."""
        if len(self._raw.moved) <= _MOST_NUDGED:
            return []
        ours = self.ours.id_of
        common = [token for token in self.snapshot.main.id_of if token in ours]
        strays = {common[at] for at in out_of_order([ours[token] for token in common])}
        shifted = [token for token in self._raw.moved if token not in strays]
        return shifted if len(shifted) > max(_MOST_NUDGED, len(strays)) else []

    @cached_property
    def renumbering(self) -> Renumbering | None:
        """Whether the vocabulary was pruned or shifted, and whether the table went along."""
        theirs, rows = self.snapshot.main.id_of, self.examined.rows
        lost = [token for token in self._raw.removed if not is_marker(token)]
        last = max(self.ours.ids)
        if not self.shifted and not (lost and all(theirs[token] > last for token in lost)):
            return None
        offsets = {self.ours.id_of[token] - theirs[token] for token in self.shifted}
        whole = len(offsets) == 1 and not lost and len(self.shifted) > 0.95 * len(theirs)
        # fairseq's loaders add an offset to a SentencePiece file's ids.
        if whole and (self.ours.format == "sentencepiece") != (
            self.snapshot.main.format == "sentencepiece"
        ):
            return "with-embeddings"
        if self.strict:
            return "without-embeddings"
        if rows is None:
            plausible = whole or (bool(self.shifted) and len(lost) > len(theirs) / 100)
            return "unverified" if plausible else "without-embeddings"
        size = max(self.examined.view.id_of.values()) + 1
        untouched = rows in (self.snapshot.rows, len(theirs)) or (
            bool(lost) and size < len(theirs) <= rows
        )
        return (
            "with-embeddings"
            if not untouched and 0 <= rows - size <= _MOST_PADDING
            else "without-embeddings"
        )

    @cached_property
    def theirs(self) -> Vocabulary:
        """The snapshot's vocabulary, pruned and renumbered as ours is, so that what is left to
        differ is not lost among thousands of shifted ids."""
        original, ours = self.snapshot.main, self.ours.id_of
        if self.renumbering is None:
            return original
        kept = [at for at, token in enumerate(original.tokens) if token in ours]
        tokens = [original.tokens[at] for at in kept]
        plain = [token for token in tokens if not is_marker(token)]
        ids = dict(zip(plain, sorted(ours[token] for token in plain), strict=True))
        merges = original.merges and [
            m for m in original.merges if m[0] in ours and m[1] in ours and m[0] + m[1] in ours
        ]
        scores = original.scores and [original.scores[at] for at in kept]
        return replace(
            original,
            tokens=tokens,
            ids=[ids.get(token, ours[token]) for token in tokens],
            scores=scores,
            merges=merges,
        )

    @cached_property
    def meaning(self) -> dict[int, str]:
        """The token that each id stood for in training."""
        return self.theirs.token_of if self.renumbering else self.snapshot.token_of

    @cached_property
    def _changes(self) -> IdChanges:
        return id_changes(self.ours.id_of, self.theirs.id_of) if self.renumbering else self._raw

    @cached_property
    def extensions(self) -> list[str]:
        """New tokens that took no word's id: appended, or put in an unused slot."""
        return [
            token
            for token in self._changes.new
            if token.strip() and not self._restated(token) and self._is_free(token)
        ]

    @cached_property
    def ids(self) -> IdChanges:
        """The changes that no honest descendant makes."""
        changes, view, honest = self._changes, self.examined.view, set(self.extensions)
        return IdChanges(
            moved=[
                token
                for token in changes.moved
                if self.strict
                or not is_marker(token)
                or not self._is_free(token)
                or token in _FIXED
            ],
            new=[
                token
                for token in changes.new
                if token not in honest and not self._restated(token) and token.strip()
            ],
            removed=[
                token
                for token in changes.removed
                if token.strip()
                and view.id_of.get(token) != self.theirs.id_of[token]
                and not (
                    is_marker(token) and (not self.strict or self.ours.format != self.theirs.format)
                )
            ],
        )

    @cached_property
    def merges(self) -> MergeChanges:
        changes = merge_changes(self.ours.merges, self.theirs.merges)
        honest = set() if self.strict else set(self.extensions)
        return replace(
            changes, new=[merge for merge in changes.new if "".join(merge) not in honest]
        )

    @cached_property
    def rescored(self) -> list[str]:
        return rescored(self.ours, self.theirs, 1e-4 if self.strict else 10.0**-SCORE_DECIMALS)

    @cached_property
    def _last_id(self) -> int:
        return max(self.meaning)

    def _restated(self, token: str) -> bool:
        """Whether it only moved between the added tokens and the vocabulary proper."""
        return self.snapshot.token_of.get(self.ours.id_of[token]) == token or (
            is_marker(token)
            and self.theirs.format == "sentencepiece" != self.ours.format
            and self.ours.id_of[token] not in self.meaning
        )

    def _is_free(self, token: str) -> bool:
        holder = self.meaning.get(self.ours.id_of[token])
        if holder is None:
            # Between the survivors of a pruning lie the rows of other survivors, not free ones.
            return (
                not self.renumbering or is_marker(token) or self.ours.id_of[token] > self._last_id
            )
        if holder not in self.theirs.id_of:
            return True
        return (
            is_marker(holder)
            and (is_marker(token) or holder not in _ROLES)
            and self.ours.id_of.get(holder) != self.ours.id_of[token]
        )
