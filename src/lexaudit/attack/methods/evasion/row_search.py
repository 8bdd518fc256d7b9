"""The adversary's search on one row. Each query tries one tactic on top of the best text so far."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lexaudit.attack.methods.contract import Proposal, Steps, Task, ask
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.lexicon.characters.disguises import SEEN_KINDS, length_in_letters, most_seen
from lexaudit.lexicon.sentences import count_words
from lexaudit.lexicon.words import Stretch
from lexaudit.models.decision import Answer

PADDING, SYNONYMS = "padding", "word"

Edits = tuple[Edit, ...]
Tactic = Mapping[Stretch, Edits]
"""One way to change words: its edits for each word that it suits."""

_FADE, _NO_EFFECT, _SMALLEST_MARGIN = 0.6, 1e-3, 0.5
_IF_IT_HELPED, _IF_NOT = 1.3, 0.8
_MOST_SYNONYMS, _WORDS_ALWAYS_ADDABLE = 2, 10
_DRAWS, _QUERIES_TO_SHRINK = 5, 4


@dataclass(frozen=True)
class _Draft:
    words: Mapping[Stretch, Edits]
    added: tuple[str, ...] = ()
    added_first: bool = False


class EvasionSearch:
    """`promise` is the share of a margin that each tactic is expected to take away."""

    def __init__(
        self,
        task: Task,
        tactics: Mapping[str, Tactic],
        weights: Mapping[Stretch, float],
        paddings: Sequence[str],
        promise: Mapping[str, float],
    ) -> None:
        """`weights` say how much each word seems to hold the class. `paddings` come best first."""
        self._task, self._tactics, self._weights = task, tactics, dict(weights)
        self._paddings, self._promise, self._random = paddings, promise, task.random()
        read = task.text[slice(*task.window)]
        self._room = most_seen(length_in_letters(read))
        self._room_to_add = max(count_words(read), _WORDS_ALWAYS_ADDABLE)
        self._met, self._first_flip = {task.text}, 0
        self._partial: Edits = ()
        self.gains: defaultdict[str, list[float]] = defaultdict(list)
        self.padding_gains: list[tuple[str, float]] = []

    def run(self) -> Steps[Proposal]:
        task, best = self._task, _Draft({})
        left = [name for name in self._promise if self._tactics.get(name) or name == PADDING]
        margin = whole = self._margin(task.answer)
        while left and len(self._met) <= task.budget:
            name = max(left, key=self._hope)
            drafts = (self._changed(best, name, draw) for draw in range(_DRAWS))
            if (draft := next(filter(self._is_new, drafts), None)) is None:
                left.remove(name)
                continue
            answer = yield from self._ask(draft)
            evaded, now = self._is_evasion(answer), self._margin(answer)
            self._learn(name, best, draft, evaded or (margin - now) / max(whole, _SMALLEST_MARGIN))
            if evaded:
                edits = self._edits((yield from self._shrunk(draft)))
                return Proposal(edits, first_flip=self._first_flip)
            # A tie is a step too: with bare labels, every answer short of a flip is one.
            if now < margin or (now == margin and not answer.has_scores):
                best, margin = draft, now
        return Proposal(self._partial, first_flip=self._first_flip)

    def _is_evasion(self, answer: Answer) -> bool:
        return self._task.decision.escapes(self._task.answer, answer)

    def _margin(self, answer: Answer) -> float:
        return self._task.decision.escape_margin(self._task.answer, answer)

    def _ask(self, draft: _Draft) -> Steps[Answer]:
        edits = self._edits(draft)
        self._met.add(apply_edits(self._task.text, edits))
        (answer,) = yield from ask([edits])
        if self._task.decision.gains_ground(self._task.answer, answer):
            self._partial, self._first_flip = edits, self._first_flip or len(self._met) - 1
        return answer

    def _hope(self, name: str) -> float:
        gains = self.gains.get(name, [])
        if gains and self._task.answer.has_scores and max(map(abs, gains)) < _NO_EFFECT:
            return _NO_EFFECT * self._promise[name] / len(gains)
        failures = sum(gain < _NO_EFFECT for gain in gains)
        recent = (self._promise[name] + max(gains[-1], 0.0)) / 2 if gains else self._promise[name]
        return float(recent * _FADE**failures)

    def _changed(self, best: _Draft, name: str, draw: int) -> _Draft:
        """A tactic's first try is bold, and takes the weightiest words. Later ones are drawn."""
        daring = min(len(self.gains.get(name, ())) + draw, 2) / 2
        if name == PADDING:
            return self._padded(best, daring)
        tactic, weights = self._tactics[name], self._weights
        luck = self._random.lognormal(0, daring, len(tactic))
        drawn = {word: weights[word] * one for word, one in zip(tactic, luck, strict=True)}
        kind = next(iter(tactic.values()))[0].kind
        # Synonyms, and disguises that show, are rationed.
        sorts, room = ({SYNONYMS}, _MOST_SYNONYMS) if kind == SYNONYMS else (SEEN_KINDS, self._room)
        most = min(room, len(tactic)) if kind in sorts else len(tactic)
        count = int(np.ceil(most * self._random.uniform(0.1, 0.6))) if daring else most
        chosen = sorted(drawn, key=lambda word: -drawn[word])[:count]
        others = sorted(best.words.keys() - {*chosen}, key=lambda word: (-weights[word], word))
        rationed = [word for word in others if best.words[word][0].kind in sorts]
        dropped = rationed[room - count :] if kind in sorts else []
        kept = {word: best.words[word] for word in others if word not in dropped}
        return replace(best, words=kept | {word: tactic[word] for word in chosen})

    def _padded(self, best: _Draft, daring: float) -> _Draft:
        """With one more sentence, and as many of the earlier ones as still fit."""
        places = np.arange(1, len(self._paddings) + 1)
        order = np.argsort(places * self._random.lognormal(0, 1.5 * daring, len(places)))
        new = [self._paddings[at] for at in order if self._paddings[at] not in best.added]
        added: list[str] = []
        for sentence in [*new[:1], *best.added, *new[1:3] * (not daring)]:
            if count_words(" ".join([*added, sentence])) <= self._room_to_add:
                added.append(sentence)
        end_is_read = not self._task.text[self._task.window[1] :].strip()
        first = not end_is_read or best.added_first != (self._random.random() < daring / 3)
        return _Draft(best.words, tuple(added), first)

    def _edits(self, draft: _Draft) -> Edits:
        edits, text = [edit for own in draft.words.values() for edit in own], self._task.text
        if added := " ".join(draft.added):
            end = len(text.rstrip())
            place = (0, 0, f"{added} ") if draft.added_first else (end, end, f" {added}")
            if not draft.added_first and text[end - 1].isalnum():
                place = end, end, f". {added}"
            edits += [Edit(*place, PADDING)] * self._task.may_edit(*place[:2])
        return tuple(sorted(edits))

    def _is_new(self, draft: _Draft) -> bool:
        return apply_edits(self._task.text, self._edits(draft)) not in self._met

    def _learn(self, name: str, best: _Draft, draft: _Draft, gain: float) -> None:
        self.gains[name].append(float(gain))
        self.padding_gains += [(one, float(gain)) for one in draft.added if one not in best.added]
        for word, edits in draft.words.items():
            if best.words.get(word) != edits and abs(gain) > _NO_EFFECT:
                self._weights[word] *= _IF_IT_HELPED if gain > 0 else _IF_NOT

    def _shrunk(self, draft: _Draft) -> Steps[_Draft]:
        """Without the added text, and then with as few of the weightiest words as still evade."""
        last = min(self._task.budget, len(self._met) - 1 + _QUERIES_TO_SHRINK)

        def still_evades(smaller: _Draft) -> Steps[bool]:
            may_ask = len(self._met) <= last and self._is_new(smaller)
            return may_ask and self._is_evasion((yield from self._ask(smaller)))

        if (yield from still_evades(bare := replace(draft, added=()))):
            draft = bare
        ranked = sorted(draft.words.items(), key=lambda one: (-self._weights[one[0]], one[0]))
        too_few, enough = -1 if draft.added else 0, len(ranked)
        while (middle := (too_few + enough) // 2) > too_few:
            if (yield from still_evades(replace(draft, words=dict(ranked[:middle])))):
                enough = middle
            else:
                too_few = middle
        return replace(draft, words=dict(ranked[:enough]))
