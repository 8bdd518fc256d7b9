"""Pal and Tople's Algorithm 1: replace the highest-scoring words by their teacher neighbours.

Where the paper is silent: an untargeted attack aims at the runner-up class, a replacement must
score higher for the target than the word it replaces, and a short text may lose one word even if
that is more than the threshold allows. The threshold is a share of the whole text, though only
words that the model reads are replaced: `python -m benchmarks transfer readings` compares that
with other readings of the paper.
"""

from collections.abc import Sequence

from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task
from lexaudit.attack.profile.words import PAPER_PROFILE_QUERIES
from lexaudit.core.edits import Edit
from lexaudit.lexicon.parts_of_speech import part_of_speech
from lexaudit.lexicon.words import find_words, match_case


class WordScoreMethod(Method):
    queries_wanted = 1
    english_only = True

    def __init__(self, context: SearchContext) -> None:
        assert context.profile
        self._options, self._vectors = context.toolkit.options, context.toolkit.vectors()
        self.shadow = self._shadow = context.profile.shadow(self._vectors)
        self._replacements: dict[tuple[str, int], str | None] = {}

    @staticmethod
    def prepare(toolkit: Toolkit) -> None:
        toolkit.vectors()
        if toolkit.entailment:
            toolkit.language_model.prepare()

    @staticmethod
    def profile_size(rows: int) -> int:
        return PAPER_PROFILE_QUERIES

    def search(self, task: Task) -> Steps[Proposal]:
        yield from ()  # It sends no query of its own.
        words = task.words()
        spellings = [word.text.lower() for word in words]
        scores = self._shadow.scores(spellings)
        present, target = task.decision.direction(task.answer, scores.sum(axis=0))
        self._find_replacements(spellings, target)
        allowed = max(1, int(self._options.threshold * len(find_words(task.text)) + 1e-9))
        edits = [
            Edit(words[at].start, words[at].end, match_case(replacement, words[at].text))
            for at in (-scores[:, present]).argsort(kind="stable")
            if (replacement := self._replacements[spellings[at], target])
            and task.may_edit(words[at].start, words[at].end)
        ]
        del edits[allowed:]
        return Proposal(tuple(edits))

    def _find_replacements(self, words: Sequence[str], target: int) -> None:
        new = [word for word in dict.fromkeys(words) if (word, target) not in self._replacements]
        self._replacements.update({(word, target): None for word in new})
        open_class = [word for word in new if word.isalpha() and part_of_speech(word)]
        for word, near in zip(
            open_class, self._vectors.neighbours(open_class, self._options.neighbours), strict=True
        ):
            # The word itself comes first, and so stays unless a neighbour scores higher.
            choices = [word] + [
                other
                for other in near
                if other.isalpha() and part_of_speech(other) == part_of_speech(word)
            ]
            best = choices[int(self._shadow.scores(choices)[:, target].argmax())]
            self._replacements[word, target] = best if best.lower() != word else None
