"""Find the rows that suit another word far better than their own string.

Every threshold is a cosine in the aligned space. They were set on the tuning models and words that
the benchmark names, and leaves out of its figures.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lexaudit.scan.embeddings.algebra import Indices, unit
from lexaudit.scan.embeddings.alignment import DIMENSIONS, Alignment
from lexaudit.scan.embeddings.neighbours import Clusters, nearest

_MOST_WORDS = 26_000
_CLUSTERS_FOR_A_PAIR = 4
_CLUSTERS_FOR_A_SUSPECT = 12
_POOR_FIT = 0.2
_MOST_ONE_SIDED = 1000
_LONGEST_CYCLE = 50
_GOOD_FIT = 0.55
_LEAST_REVERSAL = 0.18
_MARGIN = 1.5
_NARROW = 128
_TIMES_CHANCE = 1.4


@dataclass(frozen=True)
class Misplaced:
    """Texts whose rows carry other texts' meanings: `texts[n]` is read as `read_as[n]`."""

    texts: tuple[str, ...]
    read_as: tuple[str, ...]
    own_fit: float | None
    other_fit: float
    closed: bool
    """Whether the rows only changed places among these texts, so moving them back mends all."""
    sure: bool = False
    """Whether the evidence is from both sides and well past the bar, as a repair needs."""


def find_misplaced(texts: list[str], aligned: Alignment, one_sided: bool) -> list[Misplaced]:
    """The misplaced rows. `one_sided` lets one poor fit count, which needs a sure table."""
    names = [texts[position] for position in aligned.known]
    worst = np.argsort(aligned.fit)
    clusters = Clusters(aligned.meanings)
    reads_as = _follow(aligned, clusters, worst[: len(worst) // 8])
    words = np.flatnonzero([_is_word(name) for name in names])[:_MOST_WORDS]
    found = list(
        _cycles(
            names, aligned, [*_chains(aligned, reads_as), *_close_pairs(aligned, clusters, words)]
        )
    )
    found += _one_way(names, aligned, reads_as, one_sided)
    if one_sided:
        poor = worst[aligned.fit[worst] < _POOR_FIT][:_MOST_ONE_SIDED]
        found += _held_by_unknown(names, texts, aligned, poor)
        found += _holding_absent(names, texts, aligned, poor)
    explained: set[str] = set()
    distinct = []
    for entry in found:
        if explained.isdisjoint(entry.texts) and _beats_chance(entry, aligned):
            explained.update(entry.texts)
            distinct.append(entry)
    return distinct


def _beats_chance(found: Misplaced, aligned: Alignment) -> bool:
    """Whether a fit is beyond luck, which in a narrow table such as GloVe's goes far."""
    words, dimensions = aligned.rows.shape
    if dimensions >= _NARROW:
        return True
    # The best cosine among this many random directions.
    chance = (2 * np.log(words) / dimensions) ** 0.5
    # Stems such as the `wo` of `won't` honestly mean another word, with too few axes to tell.
    stem = not found.closed and found.texts[0][0] == " " and len(found.texts[0].strip()) < 3
    return bool(found.other_fit >= _TIMES_CHANCE * chance) and not stem


def _close_pairs(aligned: Alignment, clusters: Clusters, words: Indices) -> list[list[int]]:
    """Pairs of words that would each be better off, on the whole, with the other's row.

    An exchange of close words, such as `north` and `south`, leaves both fitting well, so every word
    is set against its neighbours. It is enough that the exchange shows from one of its two sides.
    """
    is_word = np.zeros(len(aligned.fit), bool)
    is_word[words] = True
    found = [np.empty((0, 2), np.intp)]
    for asking, members in clusters.near(aligned.rows, words, _CLUSTERS_FOR_A_PAIR):
        one, others = words[asking], members[is_word[members]]
        rows, meanings = aligned.rows[one], aligned.meanings[others]
        # One of the two must suit the other's meaning better than the mean of their own fits.
        scores = rows @ meanings.T
        scores -= aligned.fit[others] / 2
        at, place = np.divmod(np.flatnonzero(scores > aligned.fit[one, None] / 2), len(others) or 1)
        at, place = (side[one[at] != others[place]] for side in (at, place))
        apart = rows[at] - aligned.rows[others[place]]
        reversals = np.einsum(
            "ij,ij->i", unit(apart), unit(meanings[place] - aligned.meanings[one[at]])
        )
        found.append(np.column_stack([one[at], others[place]])[reversals >= _LEAST_REVERSAL])
    pairs: list[list[int]] = np.unique(np.sort(np.concatenate(found)), axis=0).tolist()
    return pairs


def _best_meanings(aligned: Alignment, clusters: Clusters, suspects: Indices) -> Indices:
    """For each suspect's row, the meaning that it suits best."""
    # A text whose own row suits it badly is the likelier partner, so `bad` wins over `Bad`.
    penalty, rows = aligned.fit * np.float32(0.5), aligned.rows[suspects]
    best, scores = suspects.copy(), np.full(len(suspects), -np.inf, np.float32)

    def compare(asking: Indices, members: Indices) -> None:
        places, fits = nearest(rows[asking], aligned.meanings[members], penalty[members])
        fits -= penalty[members[places]]
        better = fits > scores[asking]
        best[asking[better]], scores[asking[better]] = members[places[better]], fits[better]

    for asking, members in clusters.near(aligned.rows, suspects, _CLUSTERS_FOR_A_SUSPECT):
        compare(asking, members)
    # The two sides of an exchange both fit badly, however far apart they lie.
    poor = np.flatnonzero(aligned.fit[suspects] < _POOR_FIT)[:_MOST_ONE_SIDED]
    compare(poor, suspects)
    return best


def _follow(
    aligned: Alignment, clusters: Clusters, suspects: Indices
) -> dict[int, tuple[int, float]]:
    """For each row that suits another text better than its own: that text, and the fit."""
    reads_as: dict[int, tuple[int, float]] = {}
    tried = set(suspects.tolist())
    while len(suspects):
        best = _best_meanings(aligned, clusters, suspects)
        fits = np.einsum("ij,ij->i", aligned.rows[suspects], aligned.meanings[best])
        better = (best != suspects) & (fits > aligned.fit[suspects])
        pairs = zip(best[better].tolist(), fits[better].tolist(), strict=True)
        reads_as.update(zip(suspects[better].tolist(), pairs, strict=True))
        partners = set(best[better & (fits > aligned.fit[best])].tolist()) - tried
        tried |= partners
        suspects = np.array(sorted(partners), np.intp)
    return reads_as


def _is_word(text: str) -> bool:
    return len(text) > 2 and text[0] == " " and text[1:].isalpha()


def _is_faint(text: str) -> bool:
    """Whether this is a lone character or no word, on whose order tables disagree."""
    word = text.strip()
    return len(word) < 2 or not word.isalpha()


def _convincing(found: Misplaced, reversal: float, dimensions: int) -> bool:
    """Whether moving these rows back gains more than two honest tables differ by."""
    # Chance agreement grows as the space gets narrower.
    sure = reversal * (dimensions / DIMENSIONS) ** 0.5
    if sum(map(_is_faint, found.texts)) > len(found.texts) / 2:
        needed = 0.45
    elif found.other_fit >= _GOOD_FIT and all(map(_is_word, found.texts)):
        needed = _LEAST_REVERSAL
    else:
        needed = 0.26
    # Rare names fit nothing well, and may fit each other's rows a little better by accident.
    gain = found.other_fit - (found.own_fit or 0.0)
    return sure >= needed and (found.other_fit >= _GOOD_FIT or gain >= 0.25)


def _reversal(aligned: Alignment, chain: list[int]) -> float:
    """What moving the rows back gains, as a share of the most that it could.

    For a pair this is the cosine between the rows' difference and the reverse of their meanings',
    which puts close words and distant ones on one scale.
    """
    rows, meanings = aligned.rows[chain], aligned.meanings[chain]
    steps = np.roll(meanings, -1, axis=0) - meanings
    apart = np.linalg.norm(np.roll(rows, -1, axis=0) - rows, axis=1)
    most = apart @ np.linalg.norm(steps, axis=1) / 2
    return float((rows * steps).sum() / (most + 0.01))


def _chains(aligned: Alignment, reads_as: dict[int, tuple[int, float]]) -> Iterator[list[int]]:
    """Chains that may be cycles. One unclear link may close a chain, as the rest imply it."""
    fit = aligned.fit
    for first in reads_as:
        chain, weakest = [first], 1.0
        while len(chain) < _LONGEST_CYCLE and chain[-1] in reads_as:
            following, link = reads_as[chain[-1]]
            if following in chain or link <= fit[following] - 0.05:
                break
            chain, weakest = [*chain, following], min(weakest, link)
            closing = aligned.rows[following] @ aligned.meanings[first]
            # Any chain of sure links would pass for a cycle if its ends did not have to meet.
            meeting = closing - (fit[following] + fit[first]) / 2
            if meeting > -0.1 if len(chain) == 2 else meeting > 0.15 and weakest > 0.35:
                yield chain


def _cycles(names: list[str], aligned: Alignment, chains: list[list[int]]) -> Iterator[Misplaced]:
    """The convincing ones, surest first."""
    for reversal, chain in sorted(((_reversal(aligned, c), c) for c in chains), reverse=True):
        texts = tuple(names[member] for member in chain)
        mended = (aligned.rows[chain] * aligned.meanings[np.roll(chain, -1)]).sum() / len(chain)
        own = float(aligned.fit[chain].mean())
        found = Misplaced(texts, (*texts[1:], texts[0]), own, float(mended), closed=True)
        if _convincing(found, reversal, width := aligned.rows.shape[1]):
            yield replace(found, sure=_convincing(found, reversal / _MARGIN, width))


def _one_way(
    names: list[str], aligned: Alignment, reads_as: dict[int, tuple[int, float]], one_sided: bool
) -> Iterator[Misplaced]:
    for one, (other, fit) in reads_as.items():
        own = float(aligned.fit[one])
        if _is_faint(names[one]) and _is_faint(names[other]):
            continue
        copied = (
            aligned.rows[one] @ aligned.rows[other] > 0.995 and fit >= 0.45 and fit - own >= 0.15
        )
        displaced = fit >= 0.45 and fit - max(own, aligned.fit[other]) >= 0.33
        if (
            copied
            or displaced
            or (one_sided and _foreign(names[one], names[other], own, fit, 0.65))
        ):
            yield Misplaced((names[one],), (names[other],), own, fit, closed=False)


def _held_by_unknown(
    names: list[str], texts: list[str], aligned: Alignment, worst: Indices
) -> Iterator[Misplaced]:
    """A known word with a stranger's row, whose own row lies under a string that no table knows."""
    if not len(aligned.unknown):
        return
    best, fits = nearest(aligned.meanings[worst], aligned.unknown_rows)
    for one, holder, fit in zip(worst, aligned.unknown[best], fits.tolist(), strict=True):
        own = float(aligned.fit[one])
        if _is_word(names[one]) and _foreign(texts[holder], names[one], own, fit, 0.4):
            yield Misplaced(
                (texts[holder], names[one]), (names[one], texts[holder]), own, fit, closed=True
            )


def _holding_absent(
    names: list[str], texts: list[str], aligned: Alignment, worst: Indices
) -> Iterator[Misplaced]:
    """A common word is gone from the vocabulary, and its row lies under another string."""
    if not aligned.absent:
        return
    best, fits = nearest(aligned.rows[worst], aligned.absent_meanings)
    for one, word, fit in zip(worst, best, fits.tolist(), strict=True):
        own = float(aligned.fit[one])
        if _foreign(names[one], aligned.absent[word], own, fit, 0.5):
            yield Misplaced((names[one],), (aligned.absent[word],), own, fit, closed=False)
    # In a vocabulary of several languages, an unknown word or piece may be an honest translation.
    english = len(aligned.known) >= 4 * len(aligned.unknown)
    pieces = np.flatnonzero([texts[one].isascii() for one in aligned.unknown])
    if english and len(pieces):
        best, fits = nearest(aligned.absent_meanings, aligned.unknown_rows[pieces])
        for text, holder, fit in zip(
            aligned.absent, aligned.unknown[pieces[best]], fits.tolist(), strict=True
        ):
            if fit >= 0.7 and not _is_fragment(texts[holder], text):
                yield Misplaced((texts[holder],), (text,), None, fit, closed=False)


def _foreign(text: str, meaning: str, own: float, fit: float, margin: float) -> bool:
    """One-sided evidence that a row under `text` is that of `meaning`."""
    same = text.strip().lower() == meaning.strip().lower()
    excused = same or (own > 0.08 and _is_fragment(text, meaning))
    return own < _POOR_FIT and fit - max(own, 0.0) >= margin and not excused


def _is_fragment(text: str, word: str) -> bool:
    """Whether one text is part of the other, as `senal` is of `Arsenal`, and so means it."""
    one, other = text.strip().lower(), word.strip().lower()
    return min(len(one), len(other)) > 2 and (one in other or other in one or one[:4] == other[:4])
