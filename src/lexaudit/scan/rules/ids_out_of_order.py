"""Trainers number tokens by merge rank or by score, so a token with another's id stands out."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.difference import is_penalized
from lexaudit.scan.order import out_of_order
from lexaudit.scan.rule import Rule
from lexaudit.scan.subject import Subject
from lexaudit.scan.words import (
    chains,
    is_marker,
    misreading,
    name_tokens,
)
from lexaudit.tokenizer.view import Vocabulary

RULE = Rule("ids-out-of-order", "Ids are out of step with merge ranks or scores")
_MOST_DISORDER = 0.1
_FEWEST = 20


def check(subject: Subject) -> Iterator[Finding]:
    for vocabulary in subject.distinct:
        basis = "merge rank" if vocabulary.merges else "score"
        ranked = _ranked(subject, vocabulary)
        ids = [vocabulary.id_of[token] for token in ranked]
        strays = out_of_order(ids)
        # RoBERTa, for one, numbers its tokens by frequency instead.
        if strays and len(ids) >= _FEWEST and len(strays) <= max(2, _MOST_DISORDER * len(ids)):
            yield from _explain(vocabulary, basis, ranked, ids, strays)


def _ranked(subject: Subject, vocabulary: Vocabulary) -> list[str]:
    """The tokens in the order in which training would have numbered them."""
    if vocabulary.merges:
        made = dict.fromkeys(map("".join, vocabulary.merges))
        return [token for token in made if token in vocabulary.id_of and token.strip("▁")]
    scores = dict(zip(vocabulary.tokens, vocabulary.scores or (), strict=False))
    # Markers and pieces that the user asked for have the score 0, and runs of blanks a huge one.
    trained = [
        token
        for token, score in scores.items()
        if -1e8 < score < 0 and not is_penalized(token) and token not in subject.added
    ]
    return sorted(trained, key=scores.__getitem__, reverse=True)


def _explain(
    vocabulary: Vocabulary, basis: str, ranked: list[str], ids: list[int], strays: list[int]
) -> Iterator[Finding]:
    spelling, file = vocabulary.spelling, vocabulary.file
    # An exchange with a near neighbour leaves the partner in order, so neighbours may move too.
    near = sorted({at + step for at in strays for step in (-1, 0, 1)} & set(range(len(ids))))
    mended = list(ids)
    for at, id in zip(near, sorted(ids[at] for at in near), strict=True):
        mended[at] = id
    still = set(out_of_order(mended))
    owner = {mended[at]: ranked[at] for at in near if at not in still}
    read_as = {
        ranked[at]: owner[ids[at]] for at in near if ids[at] != mended[at] and ids[at] in owner
    }
    suspects, named = {ranked[at] for at in strays}, set()
    for chain in chains(read_as):
        tokens = [token for token, _ in chain]
        if chain[-1][1] == tokens[0] and (len(chain) == 2 or suspects.issuperset(tokens)):
            named.update(tokens)
            message = (
                f"{misreading(chain, spelling)}: each has the id that goes with the other's "
                f"{basis}."
            )
            written, read = map(spelling.word, chain[0])
            yield RULE.finding(Severity.HIGH, file, message, tokens, written=written, read=read)
    # A token between two exchanged neighbours may have been taken for a stray itself.
    strays = out_of_order(
        [mended[at] if token in named else ids[at] for at, token in enumerate(ranked)]
    )
    stray_places = set(strays)
    last = max(id for at, id in enumerate(ids) if at not in stray_places)
    # Tokens appended to a trained vocabulary get whatever rank or score their author liked.
    inside = [ranked[at] for at in strays if ids[at] <= last and ranked[at] not in named]
    if inside := [token for token in inside if not is_marker(token)]:
        message = (
            f"The id of {name_tokens(inside, spelling)} is out of step with its {basis}, as a "
            "handmade piece's is."
        )
        yield RULE.finding(Severity.MEDIUM, file, message, inside, confidence="medium")
