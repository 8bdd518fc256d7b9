"""Finds markers that have each other's ids, going by the family and its chat models.

Descendants rename and add markers freely, so only a closed exchange counts.
"""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.families.recognize import role_layouts
from lexaudit.scan.findings.words import chains, is_marker, misreading
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.structure.roles_exchanged import RULE

__all__ = ["RULE", "check"]


def check(contrast: Contrast) -> Iterator[Finding]:
    if contrast.family is None:
        return
    view, snapshot = contrast.examined.view, contrast.snapshot
    own = {
        token: id
        for id, token in snapshot.token_of.items()
        if token.startswith(("<", "[")) and is_marker(token)
    }
    for layout in (own, *role_layouts(contrast.family)):
        meaning = {id: token for token, id in layout.items()}
        read_as = {
            token: meaning[view.id_of[token]]
            for token, id in layout.items()
            if view.id_of.get(token, id) != id and view.id_of[token] in meaning
        }
        for chain in chains(read_as):
            if chain[0][0] == chain[-1][1]:
                message = f"{misreading(chain, view.main.spelling)}, going by {contrast.against}."
                tokens = [token for token, _ in chain]
                yield RULE.finding(
                    Severity.HIGH,
                    view.main.file,
                    message,
                    tokens,
                    written=tokens[0],
                    read=tokens[1],
                )
