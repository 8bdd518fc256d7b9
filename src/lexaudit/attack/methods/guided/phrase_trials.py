"""Trying openers and closers on a one-word text, as part of the profile.

A phrase alone shows which way it leans. Only beside a word of another class does it show whether it
can outweigh a text, which few do.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from lexaudit.attack.methods.guided.margins import unsquash
from lexaudit.attack.profile.shadow import Shadow
from lexaudit.attack.profile.words import is_trial
from lexaudit.lexicon.rewording.framing import OPINION_CLOSERS, OPINION_OPENERS

Frame = tuple[str, str]
"""Its kind and its phrase."""

_FRAMES = {
    *(("opener", one.lower()) for one in OPINION_OPENERS),
    *(("closer", one.lower()) for one in OPINION_CLOSERS),
}


def trial_texts(frames: Iterable[Frame], shadow: Shadow, classes: Sequence[int]) -> list[str]:
    """Each frame on the strongest word of the class that it leans against, the keenest first."""
    scores, phrases = shadow.measured, {phrase for _, phrase in _FRAMES}
    words = [word for word in scores if word.isalpha() and word not in phrases]
    if not words:
        return []
    strongest = {at: max(words, key=lambda word: scores[word][at]) for at in classes}
    leanings = [
        (*min((scores[phrase][at], at) for at in classes), (kind, phrase))
        for kind, phrase in frames
        if (kind, phrase) in _FRAMES and phrase in scores
    ]
    return [_framed(frame, strongest[at]) for _, at, frame in sorted(leanings)]


def trial_losses(odds: Mapping[str, Sequence[float]]) -> dict[int, dict[Frame, float]]:
    """By class, the share of a word's log-odds that each frame took: above 1 if it flipped."""
    losses: dict[int, dict[Frame, float]] = {}
    ceiling = max((max(map(abs, row)) for row in odds.values()), default=0.0)
    for text in filter(is_trial, odds):
        first, _, second = text.removesuffix(".").partition(", ")
        closes = ("closer", second) in _FRAMES
        frame, word = (("closer", second), first) if closes else (("opener", first), second)
        if word in odds and max(odds[word]) > 0:
            at = int(np.argmax(odds[word]))
            before, after = unsquash(np.array([odds[word][at], odds[text][at]]), ceiling)
            losses.setdefault(at, {})[frame] = float(np.clip(1 - after / before, 0, 2))
    return losses


def _framed(frame: Frame, word: str) -> str:
    kind, phrase = frame
    return f"{phrase}, {word}." if kind == "opener" else f"{word}, {phrase}."
