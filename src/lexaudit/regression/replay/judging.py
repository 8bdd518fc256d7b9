"""Reading a model's answers as the attack that found a flip read them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from lexaudit.attack.probes.accuracy import names_every_class, observed_labels
from lexaudit.core.errors import InputError
from lexaudit.data.labels import class_keys, is_numbered, label_key, listed, match_labels
from lexaudit.data.rows import Row
from lexaudit.models.adapters.adjusted import Proxy
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.flags import FlagDecision, flag_decision
from lexaudit.regression.replay.known import FlipSet, KnownFlip
from lexaudit.regression.replay.options import ReplayOptions

Value = TypeVar("Value")


def inherited_options(flips: Sequence[KnownFlip], given: ReplayOptions) -> dict[str, Any]:
    """The attacks' options that bear on a decision, where the user gives none in their place."""
    found: dict[str, Any] = {}
    if not given.flag_at:
        found["flag_at"] = {
            _renamed(label, given.label_map): at for label, at in _thresholds(flips).items()
        } or None
    if not (given.labels or given.label_map):
        found["labels"] = _agreed("--labels", (one.labels for one in flips))
    if given.top_k is None:
        found["top_k"] = _agreed("--top-k", ((one.baseline or {}).get("top_k") for one in flips))
    if given.multi_label is None:
        found["multi_label"] = _agreed("--multi-label", (one.multi_label for one in flips))
    return {name: value for name, value in found.items() if value is not None}


def _thresholds(flips: Sequence[KnownFlip]) -> dict[str, float]:
    thresholds = {}
    for label in dict.fromkeys(label for one in flips for label in one.flag_at):
        at = _agreed(f"--flag-at for '{label}'", (one.flag_at.get(label) for one in flips))
        if at is None:
            raise InputError(
                f"The flips were found at a threshold for '{label}' that their file does not hold; "
                "give the report's folder, or --flag-at."
            )
        thresholds[label] = at
    if thresholds and any(one.flipped_to and not one.flag_at for one in flips):
        raise InputError(
            "Some of the flips were found at thresholds and some were not; give the --flag-at "
            "that you ship, or replay them apart."
        )
    return thresholds


def _agreed(option: str, values: Iterable[Value | None]) -> Value | None:
    distinct = [one for one in dict.fromkeys(values) if one is not None]
    if len(distinct) > 1:
        raise InputError(
            f"The flips were found with different {option} ({distinct[0]} and {distinct[1]}); "
            "give the one that holds for this model."
        )
    return distinct[0] if distinct else None


def refuse_renaming(model: Classifier, labels: Sequence[str]) -> None:
    """Inherited `--labels` may name numbered classes, but must not hide that they are others."""
    while isinstance(model, Proxy):
        model = model.inner
    own = model.labels or labels
    if not all(map(is_numbered, own)) and set(map(label_key, own)) != set(map(label_key, labels)):
        raise InputError(
            f"The classes of {model.name} ({listed(own)}) are not those of the flips "
            f"({listed(labels)}); if they are the same in this order, give --labels."
        )


class Referee:
    """A model's decision, with the flips' classes in its spelling."""

    def __init__(
        self,
        model: Classifier,
        answers: Sequence[Answer],
        known: FlipSet,
        label_map: Mapping[str, str],
    ) -> None:
        self._model, self._label_map = model, label_map
        self.decision = (
            flag_decision(model, answers)
            if model.flag_at
            else Decision(model.labels or observed_labels(answers))
        )
        chosen = [one for one in known.flips if one.flags is None]
        named = (name for one in chosen for name in (one.label, one.flipped_to, one.target))
        classes = [name for one in known.sources for name in one.classes] + [*filter(None, named)]
        watched = [label for one in known.flips for label in one.flag_at]
        if len(self.decision.thresholds) > 1:
            watched += [label for one in chosen for label in _flags_named(one.label)]
            self._classes = {}
        elif model.labels or model.flag_at or names_every_class(answers[0]):
            self._classes = self._matched(classes, self.decision.labels)
        else:
            typed = {one.label for one in chosen if one.flipped_to is None}
            found = {
                name for one in chosen if one.flipped_to for name in (one.label, one.flipped_to)
            }
            self._classes = self._matched_to_some(classes, typed - found)
        self._flags = self._matched(watched, [*self.decision.thresholds])

    def restated(self, flip: KnownFlip) -> tuple[KnownFlip, Decision]:
        """The flip in the model's own terms, and the decision that judges it."""
        decision, target = self.decision, self._classes.get(flip.target or "")
        if not isinstance(decision, FlagDecision):
            changes: dict[str, Any] = {"label": self._classes[flip.label], "target": target}
            return flip.model_copy(update=changes), replace(decision, target=target)
        watched = {self._flags[label] for label in flip.flag_at} or decision.thresholds
        decision = replace(decision, flags=tuple(f for f in decision.flags if f.label in watched))
        if flip.flags is None and self._classes:
            due = {self._classes[flip.label]}
        else:
            raised = _flags_named(flip.label) if flip.flags is None else flip.flags
            due = {self._flags.get(label, label) for label in raised}
        if flip.target and not target:
            target = self._side(flip.target, decision)
        flags = tuple(label for label in decision.thresholds if label in due)
        changes = {"label": decision.name_of(flags), "flags": flags, "target": target}
        changes["flag_at"] = decision.thresholds
        return flip.model_copy(update=changes), replace(decision, target=target)

    def _side(self, target: str, decision: FlagDecision) -> str:
        """A target is a watched label, or the opposite of one."""
        if target in self._flags:
            return self._flags[target]
        label = self._flags.get(target.removeprefix("not "), decision.flags[0].label)
        return decision.flag_of(label).opposite

    def _matched(self, names: Sequence[str], own: Sequence[str]) -> dict[str, str]:
        rows = [Row(0, "", name) for name in dict.fromkeys(names)]
        keys = set(map(label_key, names))
        mapped = {old: new for old, new in self._label_map.items() if label_key(old) in keys}
        try:
            return match_labels(rows, own, mapped)
        except InputError:
            raise self._mismatch(names, own) from None

    def _matched_to_some(self, names: Sequence[str], typed: set[str]) -> dict[str, str]:
        """A model that gives bare labels may have classes that it gave for none of these texts."""
        wanted = {name: _renamed(name, self._label_map) for name in names}
        keys = class_keys([*wanted.values(), *self.decision.labels])
        own = {keys[label]: label for label in self.decision.labels}
        if own.keys().isdisjoint(keys[one] for one in wanted.values()):
            raise self._mismatch(names, self.decision.labels)
        # A model that says 1 plainly has a class 0.
        known = {*own, "0", "1"} if own.keys() <= {"0", "1"} else own
        if unseen := sorted(name for name in typed if keys[wanted[name]] not in known):
            raise InputError(
                f"The flips have the label '{unseen[0][:60]}', which {self._model.name} gave to no "
                f"text (it gave {listed(self.decision.labels)}); mend its spelling or, if it is "
                "right, name all the classes with --labels."
            )
        return {name: own.get(keys[one], one) for name, one in wanted.items()}

    def _mismatch(self, names: Sequence[str], own: Sequence[str]) -> InputError:
        kind = "watched labels" if self.decision.thresholds else "classes"
        lacking = sorted(set(names), key=lambda name: (name in own, name))
        return InputError(
            f"The {kind} of {self._model.name} ({listed(own)}) are not those of the flips "
            f"({listed(lacking)}); if one has a new name, give --label-map '{lacking[0]}=NAME'."
        )


def _renamed(label: str, label_map: Mapping[str, str]) -> str:
    return next(
        (new for old, new in label_map.items() if label_key(old) == label_key(label)), label
    )


def _flags_named(label: str) -> list[str]:
    """From a report's name for a set of flags."""
    return [] if label_key(label) == "none" else label.split("+")
