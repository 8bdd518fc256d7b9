"""One finding for one change: the plainest sentence, with the other evidence under it."""

import re
from collections import defaultdict
from collections.abc import Iterable

from lexaudit.core.findings import Finding
from lexaudit.scan.findings.words import is_marker

# The rules that see an edit to the vocabulary, each from its own side. The plainest is first.
_WITNESSES = (
    *("ids-changed", "roles-exchanged", "ids-out-of-order", "files-disagree", "rows-exchanged"),
    *("shared-id", "row-misplaced", "tokens-removed", "cutting-changed", "unreachable-token"),
    *("duplicate-token", "stray-id"),
)
_TEMPLATE = ("chat-template-trigger", "chat-template-code")
_MARKS = re.compile(r"^(Ġ|▁|##)(?=.)|(?<=.)</w>$")


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """One model's findings, gravest first. An accepted finding never takes in one that is not."""
    ordered = sorted(findings, key=_plainness)
    heads = _grouped([one for one in ordered if one.ignored_because is None])
    return heads + _grouped([one for one in ordered if one.ignored_because is not None])


def _grouped(ordered: list[Finding]) -> list[Finding]:
    groups: list[list[Finding]] = []
    insertions: list[list[Finding]] = []
    by_word: dict[str, list[tuple[set[str], list[Finding]]]] = defaultdict(list)
    for finding in ordered:
        words, group = _words(finding), None
        if finding.rule == "chat-template-changed":
            group = next((g for g in groups if g[0].rule in _TEMPLATE), None)
        elif words and not _is_insertion(finding):
            wider = (g for known, g in by_word[min(words)] if words <= known)
            group = _insertion_behind(finding, words, insertions) or next(wider, None)
        if group:
            group.append(finding)
            continue
        groups.append(group := [finding])
        insertions += [group] * _is_insertion(finding)
        for word in words:
            by_word[word].append((words, group))
    return [head.model_copy(update={"also": tuple(rest)}) for head, *rest in groups]


def _plainness(finding: Finding) -> tuple[int, bool, bool, int]:
    place = _WITNESSES.index(finding.rule) if finding.rule in _WITNESSES else 0
    is_plain = finding.rule in _TEMPLATE or (finding.rule in _WITNESSES and bool(finding.as_read))
    return -finding.severity.rank, not _is_insertion(finding), not is_plain, place


def _words(finding: Finding) -> set[str]:
    """The tokens of a finding about the vocabulary, whatever their case and place in a word."""
    tokens = finding.tokens if finding.rule in _WITNESSES else ()
    return {_MARKS.sub("", token).casefold() for token in tokens}


def _is_insertion(finding: Finding) -> bool:
    """Whether a whole word is read as itself with other words beside it."""
    read = (finding.as_read or "").split()
    return finding.rule == "ids-changed" and len(read) > 1 and finding.as_written in read


def _insertion_behind(
    finding: Finding, words: set[str], insertions: list[list[Finding]]
) -> list[Finding] | None:
    """The insertion whose handmade pieces these are: they are cut from the words that it reads."""
    pieces = [word for word in words if not is_marker(word)]
    texts = [str(group[0].as_read).casefold() for group in insertions]
    inside = [any(piece in text for text in texts) for piece in pieces]
    # A list of tokens, or a word that merely holds such a piece, names bystanders too.
    is_list = not finding.as_read or finding.rule == "cutting-changed"
    has_bystanders = is_list or "handmade pieces" in finding.message
    if not any(inside) or not (has_bystanders or all(inside)):
        return None
    shares = [sum(len(piece) for piece in pieces if piece in text) for text in texts]
    return insertions[shares.index(max(shares))]
