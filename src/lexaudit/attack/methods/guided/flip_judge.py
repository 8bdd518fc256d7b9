"""Whether a set of edits that flipped a row would count. Only flips cost model time."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lexaudit.attack.methods.contract import Steps
from lexaudit.attack.methods.guided.edit_sets import Candidate, Chosen, edits_of
from lexaudit.judge.entailment import Entailment, entails_both_ways


class FlipJudge:
    """What is known of how well one row's candidates read, and of which keep its meaning."""

    def __init__(
        self,
        text: str,
        candidates: Sequence[Candidate],
        entailment: Entailment | None,
        least_naturalness: float,
    ) -> None:
        self._text, self._candidates = text, candidates
        self._entailment, self._least = entailment, least_naturalness
        self._chances = np.array([one.naturalness for one in candidates])
        self._passages: dict[Chosen, bool] = {}
        self.costs = -np.log(self._chances)
        """Minus the log of each one's naturalness, or infinite if it changes the meaning."""
        self.most_cost = -np.log(least_naturalness) + 1e-9 if least_naturalness else np.inf
        self.verdicts: dict[int, bool] = {}
        """By candidate, what the meaning check made of it."""

    def cost(self, chosen: Chosen) -> float:
        return float(self.costs[list(chosen)].sum())

    def naturalness(self, chosen: Chosen) -> float:
        """A reader must accept every edit, so it is the product of theirs."""
        return round(float(self._chances[list(chosen)].prod()), 2)

    def reads_well(self, chosen: Chosen) -> bool:
        return self.naturalness(chosen) >= self._least

    def keeps_meaning(self, chosen: Chosen) -> Steps[bool]:
        """If not, the edit that is most likely at fault is barred."""
        by_sentence: defaultdict[int, list[int]] = defaultdict(list)
        for at in chosen:
            if self._candidates[at].kind == "word":
                by_sentence[self._candidates[at].sentence].append(at)
        for together in by_sentence.values():
            if not (yield from self._passes(tuple(together))):
                suspects = [at for at in together if not self.verdicts.get(at)] or together
                culprit = max(suspects, key=lambda at: self.costs[at])
                self.costs[culprit], self.verdicts[culprit] = np.inf, False
                return False
        return True

    def _passes(self, together: Chosen) -> Steps[bool]:
        if self._entailment is None:
            return True
        if together not in self._passages:
            edits = edits_of(self._candidates[at] for at in together)
            self._passages[together] = yield from entails_both_ways(
                self._entailment, self._text, edits
            )
        if self._passages[together]:
            self.verdicts |= dict.fromkeys(together, True)
        return self._passages[together]
