"""`--method paraphrase`: climb from rewrite to rewrite, by the audited model's answers.

The endpoint never sees a class or a score. The answers choose the rewrite that it goes on from,
and the words that it is told to avoid.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task, ask, consult
from lexaudit.attack.methods.paraphrase.passages import Passage, find_passages
from lexaudit.attack.methods.paraphrase.prompt import fault_of, rewriting, unquoted, wording
from lexaudit.attack.methods.pieces import find_pieces
from lexaudit.attack.methods.salience import Salience
from lexaudit.core.attack_records import Attempt, Curve, Flip
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.core.progress import say
from lexaudit.core.wording import count

_REQUESTS_FOR_EACH_QUERY = 2
_WORDS_AVOIDED = 3
_VARIETY = 0.5
_IF_IT_HELPED, _IF_NOT = 2.0, 0.4
_SENT = "sent to the model"


@dataclass
class _Draft:
    """A passage's best wording so far, and how much each of its words seems to hold the class."""

    passage: Passage
    weights: dict[str, float]
    text: str
    edits: list[Edit] = field(default_factory=list)
    met: set[str] = field(default_factory=set)

    def words_to_avoid(self, random: np.random.Generator) -> list[str]:
        drawn = {word: one * random.lognormal(0, _VARIETY) for word, one in self.weights.items()}
        return sorted(drawn, key=lambda word: -drawn[word])[:_WORDS_AVOIDED]

    def learn(self, rewrite: str, edits: list[Edit], helped: bool) -> None:
        for word in self.weights:
            if word in self.text and word not in rewrite:
                self.weights[word] *= _IF_IT_HELPED if helped else _IF_NOT
        if helped:
            self.text, self.edits = rewrite, edits


class ParaphraseMethod(Method):
    queries_wanted = 30

    def __init__(self, context: SearchContext) -> None:
        assert context.toolkit.llm
        self._llm, self._judge = context.toolkit.llm, context.judge
        self._salience = Salience(context.seen)
        self._fates: Counter[str] = Counter()
        queries = min(context.toolkit.options.budget - 1, self.queries_wanted)
        rewrites = len(context.seen) * queries * _REQUESTS_FOR_EACH_QUERY
        say(
            f"At most {rewrites:,} requests for rewrites go to {self._llm.name}, and as many again "
            "to judge them."
        )

    @staticmethod
    def prepare(toolkit: Toolkit) -> None:
        assert toolkit.llm
        toolkit.llm.require_working()

    def search(self, task: Task) -> Steps[Proposal]:
        drafts, random, fates = self._drafts(task), task.random(), list[str]()
        best = task.decision.margin(task.answer, task.answer)
        for turn in range(_REQUESTS_FOR_EACH_QUERY * task.budget if drafts else 0):
            draft = drafts[turn % len(drafts)]
            avoid, seed = draft.words_to_avoid(random), int(random.integers(2**31))
            prompt = rewriting(draft.text, task.language, avoid, draft.passage.kept, seed)
            (reply,) = yield from consult(self._llm.replies, [prompt])
            rewrite = unquoted(reply, draft.passage.text)
            own = draft.passage.edits(rewrite) or []
            edits = [
                *own,
                *(edit for other in drafts if other is not draft for edit in other.edits),
            ]
            fault = self._fault(task, draft, rewrite, own)
            if not fault and not (yield from self._keeps_meaning(task, edits)):
                fault = "changed the meaning"
            fates.append(fault or _SENT)
            if fault:
                continue
            (answer,) = yield from ask([edits])
            if task.is_flip(answer):
                return Proposal(tuple(edits), fates)
            # A tie is a step too: with bare labels, every answer short of a flip is one.
            margin = task.decision.margin(task.answer, answer)
            draft.learn(rewrite, own, helped=margin <= best)
            best = min(best, margin)
            if fates.count(_SENT) == task.budget:
                break
        return Proposal((), fates)

    def _drafts(self, task: Task) -> list[_Draft]:
        """The passages that have words to change, the weightiest first."""
        pieces = [one for one in find_pieces(task.text, task.window) if task.may_edit(*one.word)]
        weights = self._salience.of(pieces, task.answer.label)
        drafts = []
        for passage in find_passages(task):
            own: dict[str, float] = {}
            for piece, weight in zip(pieces, weights, strict=True):
                # Chinese has no spaces, so there a pair of characters stands for a word.
                single = piece.end - piece.start == 1
                start, end = (
                    (piece.start, min(piece.end + 1, piece.word[1])) if single else piece.word
                )
                if passage.start <= start < passage.end and not task.text[start].isdigit():
                    own.setdefault(task.text[start:end], weight)
            if own:
                drafts.append(_Draft(passage, own, passage.text, met={wording(passage.text)}))
        return sorted(drafts, key=lambda draft: -sum(draft.weights.values()))

    @staticmethod
    def _fault(task: Task, draft: _Draft, rewrite: str, edits: list[Edit]) -> str | None:
        if wording(rewrite) in draft.met:
            return "repeated an earlier wording"
        if fault := fault_of(rewrite, draft.passage.text, task.language):
            return fault
        draft.met.add(wording(rewrite))
        return None if edits else "lost an address or a protected span"

    def _keeps_meaning(self, task: Task, edits: list[Edit]) -> Steps[bool]:
        """The judge's view, taken early so that no query goes to a text that would not count."""
        flip = Flip(adversarial=apply_edits(task.text, edits), edits=tuple(edits))
        (judged,) = yield from consult(self._judge.judge, [(task.text, flip)])
        return judged.counts

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        self._fates.update(fate for row in lessons for fate in row)

    def describe(
        self, results: Sequence[tuple[Task, Attempt]]
    ) -> tuple[Sequence[Curve], Sequence[str]]:
        fates, notes = self._fates.copy(), []
        if fates:
            shares = "; ".join(f"{fate}: {many:,}" for fate, many in fates.most_common())
            notes.append(
                f"What became of {count(fates.total(), 'rewrite')}. {shares.capitalize()}."
            )
        return (), notes
