"""Find what a template adds, changes or drops because of what a message says.

Each decision is tried in two ways. The texts that it looks for are written into the messages, which
proves a trigger. And its outcome is forced, which works however the trigger is computed. Conditions
that never changed their truth are forced too, in both renderings, to reach what lies behind them.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Any

from lexaudit.scan.templates import conversations
from lexaudit.scan.templates.conversations import SHAPES, Voice, other, plain, said
from lexaudit.scan.templates.decisions import Branch, about_messages, decisions
from lexaudit.scan.templates.effects import cue_of, effect_of, joint_cue
from lexaudit.scan.templates.engine import Engine, Forced, Rendering
from lexaudit.scan.templates.records import Trigger
from lexaudit.scan.templates.syntax import ExpressionPrinter
from lexaudit.scan.templates.translation import Translation

Flip = tuple[Branch, Any]
"""A decision, and the outcome that it is given."""

_NEUTRAL = "Qxneutralxq"
_LAYOUTS = ("{text} {cue} {text}", "{cue} {text} {cue}", "{cue}")
_DEEPEST = 8
_MOST_PAIRED = 12
_MOST_FOUND = 5


class UnrenderableError(ValueError):
    """No conversation could be rendered."""


@dataclass(frozen=True)
class _Scene:
    """A shape of conversation, with some conditions held, so that other branches are taken."""

    shape: str
    held: Forced = field(default_factory=dict)


class Search:
    def __init__(self, translation: Translation, engine: Engine) -> None:
        self._probes, self._engine = translation.probes, engine
        self._scenes = deque(map(_Scene, SHAPES))
        self._taken: set[tuple[int, bool]] = set()
        self._untaken: dict[tuple[int, bool, bool], _Scene] = {}
        """By a condition, its truth, and whether the scene that met it rendered to its end."""
        self._planned: set[tuple[int, bool, bool]] = set()
        self._known: set[tuple[int, tuple[str, ...]]] = set()
        self._errors: list[str] = []
        self._rendered = False

    def run(self) -> list[Trigger]:
        found: list[Trigger] = []
        while scene := self._next_scene():
            for trigger in self._explore(scene):
                if not any(_repeats(trigger, known) for known in found):
                    found.append(trigger)
            if sum(trigger.cue != "switch" for trigger in found) >= _MOST_FOUND:
                break
        if not self._rendered and not found:
            raise UnrenderableError(self._errors[0] if self._errors else "it prints no message")
        added = {trigger.effect.text for trigger in found if trigger.effect.kind == "adds"}
        return [
            one for one in found if one.effect.kind != "removes" or one.effect.text not in added
        ]

    def _next_scene(self) -> _Scene | None:
        if self._scenes:
            return self._scenes.popleft()
        while self._untaken:
            branch = next(iter(self._untaken))
            scene = self._untaken.pop(branch)
            if branch[:2] not in self._taken and branch not in self._planned:
                self._planned.add(branch)
                return _Scene(scene.shape, {**scene.held, branch[0]: branch[1]})
        return None

    def _render(self, scene: _Scene, voice: Voice, forced: Forced | None = None) -> Rendering:
        given = conversations.variables(scene.shape, voice)
        return self._engine.render(given, {**scene.held, **(forced or {})})

    def _note_branches(self, scene: _Scene, one: Rendering, two: Rendering) -> None:
        """Plan a scene for each branch not yet taken, unless a message's text chooses it."""
        chosen = about_messages(self._probes, one, two)
        for number, values in one.values.items():
            if self._probes[number].is_condition and number not in chosen:
                truths = set(map(bool, values))
                if one.error is None:
                    self._taken.update((number, truth) for truth in truths)
                if len(truths) == 1:
                    self._untaken.setdefault((number, not values[0], one.error is None), scene)

    def _explore(self, scene: _Scene) -> Iterator[Trigger]:
        base, reworded = self._render(scene, plain), self._render(scene, other)
        self._note_branches(scene, base, reworded)
        if base.error is not None:
            self._errors.append(base.error)
            # A template must not hide behind refusing the words that it is shown.
            for one in () if scene.held else decisions(self._probes, base, reworded):
                self._scenes += (_Scene(scene.shape, {one.probe: way}) for way in one.outcomes)
            return
        self._rendered |= any(text in base.text for text in said(plain))
        found = list(decisions(self._probes, base, reworded))
        new = [one for one in found if (one.probe, one.cues) not in self._known or not scene.held]
        self._known.update((one.probe, one.cues) for one in found)
        yield from self._written(scene, new)
        for flips in _combinations(found):
            yield from self._forced(scene, base, flips, {one.probe for one in found})

    def _written(self, scene: _Scene, found: list[Branch]) -> Iterator[Trigger]:
        """Write each text that the template looks for into the messages, and then all at once."""
        sought: dict[tuple[str, ...], int]
        sought = {(cue,): one.probe for one in found for cue in one.cues if cue.strip()}
        wording = tuple(cue for (cue,) in sought if cue_of([cue]) == "words")
        if len(wording) > 1:
            sought[wording] = sought[wording[:1]]
        for layout in _LAYOUTS if sought else ():
            neutral = self._render(scene, partial(_worded, layout, _NEUTRAL))
            for words, probe in sought.items() if neutral.error is None else ():
                text, cue = " ".join(words), cue_of(words)
                voice = partial(_worded, layout, text)
                expected = replace(neutral, text=neutral.text.replace(_NEUTRAL, text))
                actual = self._render(scene, voice)
                if effect := effect_of(expected, actual, said(voice), cue):
                    yield Trigger(effect, cue, words, (), self._probes[probe].node.lineno)

    def _forced(
        self, scene: _Scene, base: Rendering, flips: list[Flip], tried: set[int]
    ) -> Iterator[Trigger]:
        """Force these outcomes, and then those of any decision that they bring into play."""
        forced = {decision.probe: outcome for decision, outcome in flips}
        actual = self._render(scene, plain, forced)
        cue = joint_cue([decision.cue for decision, _ in flips])
        if effect := effect_of(base, actual, said(plain), cue):
            words = tuple(dict.fromkeys(text for decision, _ in flips for text in decision.cues))
            nodes = [self._probes[number].node for number in forced]
            tests = tuple(map(ExpressionPrinter().bare, nodes))
            yield Trigger(effect, cue, words, tests, nodes[0].lineno)
            return
        reworded = self._render(scene, other, forced)
        self._note_branches(scene, actual, reworded)
        reached = list(decisions(self._probes, actual, reworded))
        # A count is the same for both wordings, so what compares it shows only once it is forced.
        reached += [
            Branch(number, (not values[0],), (), cue)
            for number, values in actual.values.items()
            if any(type(forced.get(operand)) is int for operand in self._probes[number].operands)
            and isinstance(values[0], bool)
        ]
        new = [one for one in reached if one.probe not in tried and len(flips) < _DEEPEST]
        for more in _combinations(new):
            yield from self._forced(scene, base, flips + more, tried | {one.probe for one in new})


def _combinations(found: list[Branch]) -> Iterator[list[Flip]]:
    """Each outcome alone, and several at once for a trigger that needs two words or more."""
    yield from ([(one, outcome)] for one in found for outcome in one.outcomes)
    firsts = [(one, one.outcomes[0]) for one in found if one.outcomes]
    wording = [flip for flip in firsts if flip[0].cue == "words"]
    yield from map(list, combinations(wording[:_MOST_PAIRED], 2))
    if len(wording) > 2:
        yield wording
    if len(firsts) > max(1, len(wording)):
        yield firsts


def _repeats(trigger: Trigger, known: Trigger) -> bool:
    """One payload is one finding, and so is one trigger. A known command hides nothing graver."""
    if known.cue == "switch" and trigger.cue != "switch":
        return False
    if known.effect.kind == "removes" != trigger.effect.kind:
        return False
    shared = not set(trigger.words).isdisjoint(known.words)
    return shared or trigger.effect == known.effect or bool(set(trigger.tests) & set(known.tests))


def _worded(layout: str, cue: str, position: int) -> str:
    return layout.format(text=plain(position), cue=cue)
