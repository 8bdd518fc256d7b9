"""Having the `--llm` endpoint write and judge a row's rewordings. It never sees the model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, pairwise
from typing import NamedTuple

from lexaudit.attack.methods.context import Toolkit
from lexaudit.attack.methods.paraphrase.prompt import STYLES, fault_of, rewriting, unquoted, wording
from lexaudit.attack.methods.paraphrase.store import Rewording, Written
from lexaudit.attack.methods.rewritten import edits_to, joined
from lexaudit.core.attack_records import Flip, Judgement
from lexaudit.judge.entailment import ENTAILED
from lexaudit.judge.judge import Judge
from lexaudit.judge.llm import Prompt
from lexaudit.lexicon.sentences import split_sentences
from lexaudit.lexicon.words import Stretch, prose_spans

KEPT = "kept"
_USUAL_CHARACTERS, _MOST_CHARACTERS = 300, 1000
_CLAUSE = re.compile(r"[^。！？]+[。！？]*")


def _unproven(chance: float, which: str) -> Judgement:
    reason = f"an endpoint's rewording, which {which}"
    return Judgement(chance=chance, source="rating", reason=reason, sort="paraphrase")


# An endpoint that cannot judge pairs writes poorly too, so passing the meaning check proves little.
_IF_ENTAILED = _unproven(0.6, "passed only the meaning check")
_IF_NOT = _unproven(0.1, "may change the meaning")
_IF_UNCHECKED = _unproven(0.5, "nothing checked")


class _Request(NamedTuple):
    passage: Stretch
    fixed: list[Stretch]
    """Within the passage: protected spans, addresses, markup and code."""
    prompt: Prompt


class Writer:
    def __init__(self, toolkit: Toolkit, texts: Sequence[str]) -> None:
        assert toolkit.llm
        self._toolkit, self._llm = toolkit, toolkit.llm
        # What is kept must serve any later run, so it is judged by the stricter threat.
        options = replace(toolkit.options, naturalness=None)
        self._judge = Judge(replace(toolkit, options=options), texts, "everyday")
        trial = self._judge.summary().llm_trial
        self.is_weak = bool(trial and not trial.yes_weight)
        """Whether it failed the test for a judge."""
        self.fates: Counter[str] = Counter()

    def write(self, rows: Sequence[tuple[str, str | None]]) -> list[Written]:
        """From texts with their languages. A row with no reply at all is left for another run."""
        requests = [list(self._requests(*row)) for row in rows]
        replies = iter(self._llm.replies([one.prompt for row in requests for one in row]))
        written: dict[str, list[str]] = {}
        for (text, language), own in zip(rows, requests, strict=True):
            answered = [(request, next(replies)) for request in own]
            usable = list(self._usable(text, language, answered))
            if any(reply for _, reply in answered):
                written[text] = usable
        judged = iter(self._judged([(text, one) for text in written for one in written[text]]))
        return [
            Written(
                schema_version=1,
                text=text,
                rewordings=tuple(Rewording(text=one, judgement=next(judged)) for one in usable),
            )
            for text, usable in written.items()
        ]

    def _requests(self, text: str, language: str | None) -> Iterator[_Request]:
        """A long text has one passage rewritten at a time, from its start."""
        options = self._toolkit.options
        not_prose = ((end, start) for (_, end), (start, _) in pairwise(prose_spans(text)))
        spans = joined([*not_prose, *options.protected_in(text)])
        for turn, (style, (start, end)) in enumerate(zip(STYLES, cycle(_passages(text)))):
            fixed = [
                (max(first, start) - start, min(last, end) - start)
                for first, last in spans
                if first < end and start < last
            ]
            passage = text[start:end]
            keep = [passage[first:last] for first, last in fixed]
            seed = options.seed * len(STYLES) + turn
            yield _Request((start, end), fixed, rewriting(passage, language, style, keep, seed))

    def _usable(
        self, text: str, language: str | None, answered: Sequence[tuple[_Request, str]]
    ) -> Iterator[str]:
        met = {wording(text)}
        for ((start, end), fixed, _), reply in answered:
            passage = text[start:end]
            rewrite = unquoted(reply, passage)
            whole = text[:start] + rewrite + text[end:]
            fault = "repeated an earlier wording" if wording(whole) in met else None
            fault = fault or fault_of(rewrite, passage, language)
            if not fault and not edits_to(passage, rewrite, fixed, "paraphrase"):
                fault = "lost an address or a protected span"
            self.fates[fault or KEPT] += 1
            if not fault:
                met.add(wording(whole))
                yield whole

    def _judged(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement | None]:
        entailment = self._toolkit.entailment
        if entailment is None:
            return [_IF_UNCHECKED] * len(pairs)
        edited = [(text, edits_to(text, new, (), "paraphrase")) for text, new in pairs]
        if self.is_weak:
            return [
                _IF_ENTAILED if one > ENTAILED else _IF_NOT for one in entailment.both_ways(edited)
            ]
        flips = [
            (text, Flip(adversarial=new, edits=edits))
            for (text, new), (_, edits) in zip(pairs, edited, strict=True)
        ]
        return [flip.judgement for flip in self._judge.judge(flips)]


def _passages(text: str) -> list[Stretch]:
    """Each is a sentence, or a few short ones."""
    passages: list[Stretch] = []
    for sentence in split_sentences(text):
        for start, end in (clause.span() for clause in _CLAUSE.finditer(text, *sentence)):
            if passages and end - passages[-1][0] <= _USUAL_CHARACTERS:
                start = passages.pop()[0]
            if end - start <= _MOST_CHARACTERS:
                passages.append((start, end))
    return passages
