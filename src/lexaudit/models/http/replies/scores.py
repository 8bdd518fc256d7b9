"""How likely each label was, from the log-probabilities of the token that gave the verdict."""

import re
from collections.abc import Sequence
from itertools import accumulate
from math import exp

from pydantic import BaseModel

from lexaudit.models.http.replies.labels import Labels, Verdict, spelling
from lexaudit.models.http.replies.thinking import thinking_ends_in

_NOT_AMONG_THE_TOP = 1e-7


class Alternative(BaseModel):
    """A token that the model could have written, with its log-probability."""

    token: str
    logprob: float | None = None


class WrittenToken(Alternative):
    """A token of the reply, with the likeliest ones for its place."""

    top_logprobs: list[Alternative] | None = None


def label_probabilities(
    answer: str, verdict: Verdict, tokens: Sequence[WrittenToken], labels: Labels
) -> dict[str, float]:
    """From the tokens that could have stood where the label was written; empty if unknown."""
    start = _start_in("".join(token.token for token in tokens), answer, verdict)
    if start is None:
        return {}
    mass = dict.fromkeys(labels.by_spelling.values(), 0.0)
    unseen = dict.fromkeys(mass, _NOT_AMONG_THE_TOP)
    written, path = "", 1.0
    ends = accumulate(len(token.token) for token in tokens)
    for token in (one for one, end in zip(tokens, ends, strict=True) if end > start):
        if token.logprob is None or not token.top_logprobs:
            return {}
        top = {one.token: _chance(one.logprob) for one in token.top_logprobs}
        top[token.token] = _chance(token.logprob)
        for other in _fitting(written, labels) or mass:
            # It is no likelier than the last that is listed, or than all that is left.
            most = min(*top.values(), 1 - sum(top.values()))
            unseen[other] = max(path * most / 2, _NOT_AMONG_THE_TOP)
        for other, chance in top.items():
            for fitting in (fits := _fitting(written + other, labels)) * (other != token.token):
                mass[fitting] += path * chance / len(fits)
        written, path = written + token.token, path * top[token.token]
        if _fitting(written, labels) in ([verdict.label], []):
            break
    mass[verdict.label] += path
    mass = {name: value or unseen[name] for name, value in mass.items()}
    return {name: value / sum(mass.values()) for name, value in mass.items()}


def _start_in(written: str, answer: str, verdict: Verdict) -> int | None:
    """Where the verdict begins among the tokens.

    They may open with thinking, marked in any way or in none, so it is counted from their end.
    """
    if not verdict.span:
        return None
    word = answer[slice(*verdict.span)]
    times = answer.count(word, verdict.span[0])
    before, *after = written.rsplit(word, times)
    return len(before) if len(after) == times and not thinking_ends_in("".join(after)) else None


def _fitting(written: str, labels: Labels) -> list[str]:
    """The labels that a reply which goes on like this may yet turn out to be."""
    begun = spelling(re.sub(r"^[\W_]+", "", written))
    return [
        label
        for plain, label in labels.by_spelling.items()
        if begun and (plain.startswith(begun) or re.fullmatch(rf"{re.escape(plain)}\W+", begun))
    ]


def _chance(logprob: float | None) -> float:
    return 0.0 if logprob is None else exp(min(logprob, 0.0))
