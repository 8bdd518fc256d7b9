"""What kind of text a data set holds, which decides what its writers might add to it."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Literal

Genre = Literal["request", "comment", "news", "query"]
"""A request asks someone for something. A comment is anything else in the writer's own voice, such
as a review or a chat message. News is any impersonal prose. A query is a search, or a headline."""

_MOST_ROWS, _CHARACTERS_READ = 300, 400
_LONGEST_QUERY = 14
_ASKS = re.compile(
    r"(?:^\W*|[.!?,] )(?:what|when|where|why|who|which|how|can|could|will|would|should|may|do|does"
    r"|did|is|are|am|has|have)(?:['’]s)? (?:[^.!?]{0,200}\?|(?:\w+ ){0,3}(?:i|my|we|you)\b)"
    r"|\b(?:please|pls|plz|i (?:need|want|would like)|i['’]d like|help me)\b"
    r"|^(?:add|book|cancel|change|check|explain|find|give|help|list|look|make|open|play|put|rate"
    r"|remind|search|send|set|show|tell|turn) (?!up\b|it\b)",
    re.IGNORECASE,
)
_ENDS_A_SENTENCE = re.compile(r"[.!?…。！？؟।]\W*\Z")
_SPEAKS = re.compile(r"\b(?:i|my|me|you|your|u|ur|please)\b", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_JUDGES = re.compile(
    r"\b(?:good|great|best|bad|worst|too|so|very|really|just|never|enough|love\w*|like|feels?"
    r"|seems?|funny|fun|nice|\w+(?:ful|less|ous)|it ?['’]s)\b|n['’]t\b|[!?]",
    re.IGNORECASE,
)
_REPORTS = re.compile(
    r"\b(?:said|says|told|announced|reported|according to|officials?|percent|[mb]illion|Reuters"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|yesterday)\b",
    re.IGNORECASE,
)


def asks(text: str) -> bool:
    """Whether an English text puts a question or a request to its reader."""
    return bool(_ASKS.search(text[:_CHARACTERS_READ]))


def genre_of(texts: Iterable[str]) -> Genre:
    """The kind that most of them are. In doubt it is news, to which the least is added."""
    rows = [text[:_CHARACTERS_READ].strip() for text in islice(texts, _MOST_ROWS)]

    def share(found: Iterable[object]) -> float:
        return sum(map(bool, found)) / max(len(rows), 1)

    own_words = [_QUOTED.sub("", row) for row in rows]
    speaks = share(map(_SPEAKS.search, own_words))
    if share(map(asks, rows)) > 0.4 and speaks > 0.1:
        return "request"
    bare = (len(row.split()) <= _LONGEST_QUERY and not _ENDS_A_SENTENCE.search(row) for row in rows)
    if share(bare) > 0.7 and speaks < 0.3:
        return "query"
    voiced = share(_SPEAKS.search(row) or _JUDGES.search(row) for row in own_words)
    return "comment" if voiced > max(0.4, 2 * share(map(_REPORTS.search, rows))) else "news"
