"""A fingerprint without the tokens, for a family whose licence does not let them be passed on.

It holds a checksum for each token, and the markers by name. A vocabulary under examination supplies
the strings, so the family can be rebuilt as far as the two have tokens in common.
"""

import json
import lzma
from base64 import b64decode, b64encode
from collections import defaultdict
from hashlib import sha256
from zlib import crc32

import numpy as np

from lexaudit.scan.findings.words import is_marker
from lexaudit.scan.locks.snapshot import Snapshot, StoredVocabulary
from lexaudit.tokenizer.limits import MalformedError
from lexaudit.tokenizer.view import Vocabulary

_UNNAMED = "token no. "


def is_unnamed(token: str) -> bool:
    return token.startswith(_UNNAMED)


def checksum(token: str) -> int:
    return crc32(token.encode(errors="surrogatepass"))


def pack_digests(vocabulary: Vocabulary) -> bytes:
    tokens = [vocabulary.token_of[id] for id in range(len(vocabulary.tokens))]
    markers = {id: token for id, token in enumerate(tokens) if is_marker(token)}
    sums = np.array([0 if id in markers else checksum(t) for id, t in enumerate(tokens)], "<u4")
    document = {
        "format": vocabulary.format,
        "algorithm": vocabulary.algorithm,
        "sha256": _hash(tokens),
        "markers": markers,
        "checksums": b64encode(sums.tobytes()).decode(),
    }
    return lzma.compress(json.dumps(document, ensure_ascii=False).encode())


def unpack_digests(data: bytes, known: Vocabulary) -> Snapshot:
    """The family in the strings of `known`. A token that it lacks has only a number."""
    document = json.loads(lzma.decompress(data))
    markers = {int(id): token for id, token in document["markers"].items()}
    holders = defaultdict(list)
    for token, id in known.id_of.items():
        holders[checksum(token)].append((id, token))
    tokens = []
    for id, wanted in enumerate(np.frombuffer(b64decode(document["checksums"]), "<u4").tolist()):
        if id in markers:
            tokens.append(markers[id])
        elif found := holders.get(wanted):
            # Among so many tokens, a few share a checksum.
            tokens.append(min(found, key=lambda holder: abs(holder[0] - id))[1])
        else:
            tokens.append(f"{_UNNAMED}{id}")
    # A checksum is easy to match on purpose. The hash of the whole is not.
    if _hash(tokens) != document["sha256"] and not any(map(is_unnamed, tokens)):
        raise MalformedError("a token differs from its family's, though their checksums match")
    stored = StoredVocabulary(
        file="", format=document["format"], algorithm=document["algorithm"], tokens=tokens
    )
    return Snapshot(vocabularies=[stored])


def _hash(tokens: list[str]) -> str:
    return sha256(json.dumps(tokens).encode()).hexdigest()
