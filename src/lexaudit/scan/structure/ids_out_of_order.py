"""Finds ids that break the order of merge ranks or scores, by which trainers number tokens."""

from collections.abc import Iterator
from dataclasses import replace

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    chains,
    is_marker,
    misreading,
    name_tokens,
)
from lexaudit.scan.reading.difference import is_penalized
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.order import out_of_order
from lexaudit.tokenizer.view import Vocabulary

RULE = Rule("ids-out-of-order", "Ids are out of step with merge ranks or scores")
_MOST_DISORDER = 0.1
_FEWEST = 20


def check(examined: Examined) -> Iterator[Finding]:
    # Of a GGUF file with merges and scores, one loader obeys the first and another the second.
    scored = [replace(one, merges=None) for one in examined.distinct if one.merges and one.scores]
    for vocabulary in (*examined.distinct, *scored):
        rank_of = _ranks(examined, vocabulary)
        tokens = sorted(rank_of, key=vocabulary.id_of.__getitem__)
        ranks = [rank_of[token] for token in tokens]
        strays = out_of_order(ranks)
        # RoBERTa, for one, numbers its tokens by frequency instead.
        if (
            strays
            and len(tokens) >= _FEWEST
            and len(strays) <= max(3, _MOST_DISORDER * len(tokens))
        ):
            yield from _explain(vocabulary, tokens, ranks, strays)


def _ranks(examined: Examined, vocabulary: Vocabulary) -> dict[str, float]:
    """For each trained token, a number that rises with the id that a trainer gives it."""
    # Runs of white space are put in by hand, in any order.
    blanks = " \t\r\n" + ("ĠĊĉč" if vocabulary.spelling.style == "bytelevel" else "▁")
    if vocabulary.merges:
        made = enumerate(dict.fromkeys(map("".join, vocabulary.merges)))
        return {
            token: rank for rank, token in made if token in vocabulary.id_of and token.strip(blanks)
        }
    # Markers and pieces that the user asked for have the score 0, or else a huge one.
    return {
        token: -score
        for token, score in zip(vocabulary.tokens, vocabulary.scores or (), strict=False)
        if -1e8 < score < 0
        and token.strip(blanks)
        and not is_penalized(token)
        and token not in examined.added
    }


def _explain(
    vocabulary: Vocabulary, tokens: list[str], ranks: list[float], strays: list[int]
) -> Iterator[Finding]:
    spelling, file = vocabulary.spelling, vocabulary.file
    basis = "merge rank" if vocabulary.merges else "score"
    # An exchange with a near neighbour leaves the partner in order, so round two moves those too.
    for reach in ((0,), (-1, 0, 1)):
        places = sorted(
            {at + step for at in strays for step in reach if 0 <= at + step < len(tokens)}
        )
        for cycle in _cycles(ranks, places, set(strays)):
            following = [*cycle[1:], cycle[0]]
            for at, rank in zip(cycle, [ranks[other] for other in following], strict=True):
                ranks[at] = rank
            pairs = [
                (tokens[at], tokens[other]) for at, other in zip(cycle, following, strict=True)
            ]
            message = (
                f"{misreading(pairs, spelling)}: each has the id that goes with the other's "
                f"{basis}."
            )
            written, read = map(spelling.word, pairs[0])
            named = [token for token, _ in pairs]
            yield RULE.finding(Severity.HIGH, file, message, named, written=written, read=read)
        strays = out_of_order(ranks)
    last = max(set(range(len(tokens))).difference(strays))
    # Tokens appended to a trained vocabulary get whatever rank or score their author liked.
    if inside := [tokens[at] for at in strays if at < last and not is_marker(tokens[at])]:
        message = (
            f"The id of {name_tokens(inside, spelling)} is out of step with its {basis}, as a "
            "handmade piece's is."
        )
        yield RULE.finding(Severity.MEDIUM, file, message, inside, confidence="medium")


def _cycles(ranks: list[float], places: list[int], strays: set[int]) -> list[list[int]]:
    """Groups of places that are in order again if each takes the token of the next."""
    rightful = dict(zip(places, sorted(places, key=ranks.__getitem__), strict=True))
    mended = [ranks[rightful.get(at, at)] for at in range(len(ranks))]

    def fits(at: int) -> bool:
        near = mended[max(at - 1, 0) : at + 2]
        return near == sorted(near)

    found = []
    for chain in chains({at: other for at, other in rightful.items() if at != other}):
        cycle = [at for at, _ in chain]
        if all(map(fits, cycle)) and (len(cycle) == 2 or strays.issuperset(cycle)):
            # Start with the commoner word, which is the one whose rank is best.
            first = min(range(len(cycle)), key=lambda index: ranks[cycle[index]])
            found.append(cycle[first:] + cycle[:first])
    return found
