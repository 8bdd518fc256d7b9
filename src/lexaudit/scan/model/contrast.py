"""A model's contents set against a trusted model's, and whether it is a copy or a descendant."""

import posixpath
from dataclasses import dataclass
from functools import cached_property

from lexaudit.core.findings import Severity
from lexaudit.core.wording import count
from lexaudit.scan.locks.contents import Contents
from lexaudit.scan.locks.weight_values import WeightValues
from lexaudit.scan.model.tensor_changes import TensorChanges, tensor_changes


@dataclass(frozen=True)
class WeightPair:
    entry: str
    """Our file."""
    ours: WeightValues
    theirs: WeightValues
    changes: TensorChanges | None
    """None unless both were read by value."""

    @property
    def same_bytes(self) -> bool:
        return self.ours.sha256 is not None and self.ours.sha256 == self.theirs.sha256


@dataclass(frozen=True, eq=False)
class ModelContrast:
    ours: Contents
    theirs: Contents
    exact: bool
    """A lock is matched by a copy alone. A reference model also serves its fine-tuned children."""
    one_file: bool = False
    """Whether the user named one GGUF file, so that its neighbours are not missing."""
    lost_tokenizers: tuple[str, ...] = ()
    """The folders that hold a tokenizer on the trusted side alone. The top is `.`."""
    unrecorded: tuple[str, ...] = ()
    """The files of which an older lock cannot say whether they are new."""
    new_tokenizers: tuple[str, ...] = ()
    """The files with a vocabulary, where the trusted side has no tokenizer at all."""

    @cached_property
    def partners(self) -> dict[str, str]:
        """For each of our sets of weights that has one, the trusted set that it stands for."""
        found = {entry: entry for entry in self.ours.weights if entry in self.theirs.weights}
        for folder in {posixpath.dirname(entry) for entry in self.ours.weights}:
            ours, theirs = self.ours.preferred(folder), self.theirs.preferred(folder)
            if ours and theirs:
                found[ours] = theirs
        # A GGUF is loaded by whatever name it has.
        left = [
            [
                entry
                for entry in side.weights
                if (self.one_file or entry.endswith(".gguf")) and entry not in found
            ]
            for side in (self.ours, self.theirs)
        ]
        if len(left[0]) == len(left[1]) == 1:
            found[left[0][0]] = left[1][0]
        return found

    def _pair(self, entry: str) -> WeightPair:
        ours, theirs = self.ours.weights[entry], self.theirs.weights[self.partners[entry]]
        if ours.tensors is None or theirs.tensors is None:
            return WeightPair(entry, ours, theirs, None)
        config = self.ours.config(posixpath.dirname(entry))
        return WeightPair(entry, ours, theirs, tensor_changes(ours.tensors, theirs.tensors, config))

    @cached_property
    def _deciding(self) -> list[WeightPair]:
        """The pairs that tell a copy from a descendant: what transformers loads, or else all."""
        entry = self.ours.preferred("")
        return list(map(self._pair, [entry] if entry and entry in self.partners else self.partners))

    @cached_property
    def pairs(self) -> list[WeightPair]:
        return self._deciding if self.unjudged else list(map(self._pair, self.partners))

    @cached_property
    def unjudged(self) -> str | None:
        """Why differences prove nothing, or None if the model must be a copy."""
        if self.exact or not (self.ours.weights or self.theirs.weights):
            return None
        if not (self.ours.weights and self.theirs.weights):
            return f"The {'reference' if self.ours.weights else 'model'} has no weights"
        compared = [pair.changes for pair in self._deciding if pair.changes]
        shared = sum(len(changes.pairs) for changes in compared)
        changed = sum(len(changes.changed) for changes in compared)
        if 2 * changed > shared:
            return f"{changed:,} of {shared:,} tensors differ, as after fine-tuning"
        if shared or any(pair.same_bytes for pair in self._deciding):
            return None
        return "The model and the reference have no tensors in common that can be read"

    @property
    def file_severity(self) -> Severity:
        """Of a file on one side only. A tokenizer saved alone makes no claim about those."""
        binding = self.exact or (self.theirs.weights and not self.unjudged)
        return Severity.MEDIUM if binding else Severity.LOW

    @property
    def summary(self) -> str:
        tensors = sum(len(pair.changes.pairs) for pair in self.pairs if pair.changes)
        others = sum(pair.changes is None for pair in self.pairs)
        others += len(self.ours.settings) + len(self.ours.files)
        return f"{tensors:,} tensors by value, and {count(others, 'other file')}."
