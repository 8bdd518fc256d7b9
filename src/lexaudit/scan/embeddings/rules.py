"""Finds tokens whose embedding rows carry other words' meanings, going by a trusted table."""

from collections.abc import Mapping

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.embeddings.search import Misplaced
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import misreading
from lexaudit.tokenizer.spelling import Spelling

EXCHANGED = Rule("rows-exchanged", "Words have each other's embedding rows")
MISPLACED = Rule(
    "row-misplaced",
    "A token has another word's embedding row",
    "Compare the tokenizer and the weights with the publisher's, using --reference.",
)


def describe(
    found: Misplaced, token_of: Mapping[str, str], spelling: Spelling, file: str
) -> Finding:
    tokens = [token_of[text] for text in found.texts]
    others = [token_of.get(text) or spelling.token(text) for text in found.read_as]
    pairs = list(zip(tokens, others, strict=True))
    own = "" if found.own_fit is None else f", against {found.own_fit:.2f} as written"
    examined = "the rows fit those meanings" if found.closed else "its row fits that meaning"
    message = (
        f"{misreading(pairs, spelling)}: {examined} with a cosine of {found.other_fit:.2f}{own}."
    )
    written, read = map(spelling.word, pairs[0])
    if found.closed:
        return EXCHANGED.finding(
            Severity.HIGH,
            file,
            message,
            tokens,
            written=written,
            read=read,
            confidence="high" if found.sure else "medium",
        )
    return MISPLACED.finding(
        Severity.MEDIUM,
        file,
        message,
        [*tokens, *others],
        written=written,
        read=read,
        confidence="medium",
    )
