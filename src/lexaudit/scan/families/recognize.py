"""Recognize a well-known vocabulary from its tokens alone, by the fingerprints in the package."""

import json
import lzma
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import Any

from lexaudit.scan.families.checksums import checksum, unpack_digests
from lexaudit.scan.findings.words import is_marker
from lexaudit.scan.locks.snapshot import Snapshot
from lexaudit.scan.reading.order import out_of_order
from lexaudit.tokenizer.view import TokenizerView, Vocabulary

SCORE_DECIMALS = 2
_ANCHORS = 200
_ENDS = 4
_FOLDER = files(__package__) / "fingerprints"


@dataclass(frozen=True)
class Family:
    name: str
    snapshot: Snapshot


@cache
def _index() -> dict[str, dict[str, Any]]:
    families: dict[str, dict[str, Any]] = json.loads((_FOLDER / "index.json").read_bytes())
    return families


def family_count() -> int:
    return len(_index())


def role_layouts(name: str) -> list[dict[str, int]]:
    """The ids that the family's chat models give their markers."""
    return list(_index()[name].get("layouts", []))


def recognize(view: TokenizerView) -> Family | None:
    id_of = {checksum(token): id for token, id in view.id_of.items()}
    same_ids = {
        name: sum(id_of.get(digest) == id for digest, id in entry["anchors"] + entry["ends"])
        for name, entry in _index().items()
    }
    # Llama 3 holds all of cl100k, so count the tokens that agree, less those that do not.
    net = {name: (2 * same - _ANCHORS - 2 * _ENDS) * _size(name) for name, same in same_ids.items()}
    best = max(net, key=net.__getitem__)
    if net[best] > 0:
        return load_family(best, view.main)
    # A pruned or shifted vocabulary keeps its family's order, though not its ids.
    kept = {name: _anchors_in_order(id_of, entry["anchors"]) for name, entry in _index().items()}
    for name in sorted(
        filter(kept.__getitem__, kept),
        key=lambda name: (-kept[name], -same_ids[name], abs(_size(name) - len(id_of))),
    )[:3]:
        family = load_family(name, view.main)
        if _is_renumbering(view.main, family.snapshot.main):
            return family
    return None


def _size(name: str) -> int:
    return int(_index()[name]["tokens"])


def _anchors_in_order(id_of: Mapping[int, int], anchors: list[list[int]]) -> int:
    ids = [id_of[digest] for digest, _ in anchors if digest in id_of]
    return len(ids) if len(ids) >= 4 and len(out_of_order(ids)) <= len(ids) / 10 else 0


def _is_renumbering(ours: Vocabulary, theirs: Vocabulary) -> bool:
    tokens = [token for _, token in sorted(ours.token_of.items()) if not is_marker(token)]
    ids = [theirs.id_of[token] for token in tokens if token in theirs.id_of]
    return len(ids) - len(out_of_order(ids)) >= 0.97 * len(tokens)


def load_family(name: str, known: Vocabulary | None = None) -> Family:
    """A family that is kept as digests needs the strings of a `known` vocabulary."""
    if known and _index()[name].get("digests"):
        return Family(name, unpack_digests((_FOLDER / f"{name}.xz").read_bytes(), known))
    return _load_whole(name)


@lru_cache(maxsize=4)
def _load_whole(name: str) -> Family:
    return Family(name, unpack((_FOLDER / f"{name}.xz").read_bytes()))


def index_entry(snapshot: Snapshot) -> dict[str, Any]:
    """What recognizes a family: the checksums and ids of a few of its tokens."""
    entries = [entry for entry in snapshot.main.id_of.items() if not is_marker(entry[0])]
    anchors = [entries[(2 * n + 1) * len(entries) // (2 * _ANCHORS)] for n in range(_ANCHORS)]
    # Near relatives differ in their markers, which stand at the two ends.
    ends = sorted(snapshot.token_of.items())
    return {
        "tokens": len(snapshot.main.tokens),
        "anchors": [(checksum(token), id) for token, id in anchors],
        "ends": [(checksum(token), id) for id, token in (*ends[:_ENDS], *ends[-_ENDS:])],
    }


def pack(snapshot: Snapshot) -> bytes:
    """A fingerprint's bytes: compressed strings, smaller than hashes and able to name a word."""
    document = snapshot.model_dump()
    stored = document["vocabularies"][0]
    if stored["scores"]:
        stored["scores"] = [round(score, SCORE_DECIMALS) for score in stored["scores"]]
    if merges := stored["merges"]:
        place = {token: at for at, token in enumerate(stored["tokens"])}
        results = [place[left + right] for left, right in merges]
        steps = [after - before for before, after in pairwise([0, *results])]
        stored["merges"] = [steps, [len(left) for left, _ in merges]]
    return lzma.compress(
        json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode(),
        preset=9 | lzma.PRESET_EXTREME,
    )


def unpack(data: bytes) -> Snapshot:
    document = json.loads(lzma.decompress(data))
    stored = document["vocabularies"][0]
    if stored["merges"]:
        steps, cuts = stored["merges"]
        results = map(stored["tokens"].__getitem__, accumulate(steps))
        stored["merges"] = [
            (token[:cut], token[cut:]) for token, cut in zip(results, cuts, strict=True)
        ]
    return Snapshot.model_validate(document)
