"""What may be repeated of a server's words, when the request held secrets.

A server can send a secret back in any encoding, so no list of spellings is safe. Only what is
known to be harmless passes: dictionary words and a few short numbers that are in no secret.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import unquote

_MOST_READ = 2000
_MOST_NUMBERS = 4
# Letters, digits and all that an encoding joins them with are judged as one.
_RUN = re.compile(r"""[^\s"'`,:;()\[\]{}<>]+""")
_PARTS = re.compile(r"[_.-]|(?<=[a-z])(?=[A-Z][a-z])")
_NUMBER = re.compile(r"\d{1,5}")
# The dictionary has nearly every pair of letters, and few of a server's terms.
_MORE_WORDS = (
    "a an as at be by do id if in is it kb mb no of on or to up we auth dataframe datatype "
    "deserialize dtype errno hostname json payload schema ssl timeout tls tokenize tokenizer "
    "unprocessable utf"
)
_NAME_PART = re.compile(r"(?:[A-Za-z][a-z]+(?:[A-Z][a-z]+)*|[A-Z]+)\d{0,4}")


class Censor:
    """A filter that passes only what cannot be one of these secrets. With none, all passes."""

    def __init__(self, secrets: Iterable[str], perhaps: Iterable[str] = ()) -> None:
        """What is only `perhaps` a secret may be a model's name, which shares words with labels."""
        sure, unsure = (
            [unquote(one).casefold() for one in given if one] for given in (secrets, perhaps)
        )
        self._secrets = sure + unsure
        self._pieces = _pieces_of(self._secrets)
        self._telling_pieces = _pieces_of(sure) | {
            piece for piece in _pieces_of(unsure) if len(piece) > 12 or not piece.isalpha()
        }

    def quote(self, text: str) -> str:
        """The text on one line, with *** for each stretch that is not known to be harmless."""
        if not self._secrets:
            return " ".join(text[:_MOST_READ].split())
        with suppress(ValueError, RecursionError):
            text = ": ".join(_leaves(json.loads(text)))
        text = " ".join(text[:_MOST_READ].split())
        # Many numbers may be a secret's bytes.
        numbers = sum(map(bool, map(_NUMBER.fullmatch, _RUN.findall(text)))) <= _MOST_NUMBERS
        text = _RUN.sub(lambda run: run[0] if self._harmless(run[0], numbers) else "***", text)
        return re.sub(r"\*\*\*(\W*\*\*\*)+", "***", text)

    def is_name(self, text: str) -> bool:
        """Whether this reads as the name of a class or a host, in any language, and no secret."""
        if not self._secrets:
            return True
        return (
            len(text) <= 100
            and len(re.findall(r"\d+", text)) <= _MOST_NUMBERS + 1
            and all(map(_NAME_PART.fullmatch, re.findall(r"[A-Za-z0-9%\\]{8,}", text)))
            and not self.repeats_secret(text)
        )

    def repeats_secret(self, text: str) -> bool:
        """For a text that may look like anything, as a document's id does."""
        bare = _bare(text)
        whole = any(len(one) >= 4 and one in bare for one in map(_bare, self._secrets))
        return whole or any(len(piece) >= 6 and piece in bare for piece in self._telling_pieces)

    def _harmless(self, run: str, numbers: bool) -> bool:
        run = run.rstrip(".!?")
        if _NUMBER.fullmatch(run):
            return numbers and not self._in_secret(run)
        return run in ("", "=", "-") or all(
            is_word(part) and not self._in_secret(part.casefold()) for part in _PARTS.split(run)
        )

    def _in_secret(self, word: str) -> bool:
        return any(
            word == piece or (len(word) > 2 and word in piece) or (len(piece) > 3 and piece in word)
            for piece in self._pieces
        )


def _pieces_of(secrets: Iterable[str]) -> set[str]:
    return {piece for secret in secrets for piece in re.findall(r"[^\W_]+", secret)}


def _leaves(node: Any) -> Iterator[str]:
    """JSON's keys and values with its escapes undone, which would else hide the next word."""
    if isinstance(node, dict):
        node = [part for pair in node.items() for part in pair]
    if isinstance(node, list):
        for child in node:
            yield from _leaves(child)
    else:
        yield str(node)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def is_word(part: str) -> bool:
    word = part.lower()
    usual_case = part in (word, word.capitalize(), word.upper())
    return usual_case and word in _dictionary()


@cache
def _dictionary() -> set[str]:
    from wordfreq import get_frequency_dict

    common = get_frequency_dict("en", "small")
    return {*_MORE_WORDS.split(), *filter(re.compile("[a-z]{3,}").fullmatch, common)}
