"""Hold a model's weights, settings and other files to a lock or a reference."""

import re
from collections.abc import Collection, Mapping
from itertools import islice

from lexaudit.core.errors import IncompleteError
from lexaudit.core.findings import Coverage, Finding
from lexaudit.core.source import Source
from lexaudit.scan.catalogue import MODEL
from lexaudit.scan.findings.rule import MOST_FINDINGS
from lexaudit.scan.findings.words import listing
from lexaudit.scan.locks.contents import contents_of
from lexaudit.scan.model.contrast import ModelContrast
from lexaudit.scan.reading.places import is_model, places_of
from lexaudit.scan.runner.reference import Reference
from lexaudit.tokenizer.layout import vocabulary_files

LAYER = "model"
_INERT_IN_VERSION_2 = re.compile(r"(.*/)?(scheduler|scaler)\.bin|.+\.pyc")


def check_model(
    source: Source,
    reference: Reference,
    skip: Collection[str],
    digests: Mapping[str, str],
    own_tokenizer: bool = True,
) -> tuple[Coverage, list[Finding]]:
    """What the layer covered, and its findings.

    Without `own_tokenizer`, the model is run with a tokenizer from elsewhere and need hold none.
    """
    if LAYER in skip:
        return Coverage(layer=LAYER, status="left-out", detail="Left out with --skip."), []
    findings: list[Finding] = []
    try:
        if reference.contents is None:
            return _unjudged(f"{reference.name} holds a tokenizer only"), []
        if not is_model(source):
            return _unjudged("Only a tokenizer file was named"), []
        places = places_of(source)
        exact = reference.locked is not None
        held = (one.prefix + file for one in places.values() for file in vocabulary_files(one))
        contrast = ModelContrast(
            contents_of(source, digests, reference.locked),
            reference.contents,
            exact=exact,
            one_file=source.chosen_file is not None,
            lost_tokenizers=lost_tokenizers(source, reference, exact) if own_tokenizer else (),
            unrecorded=_unrecorded(source, reference),
            new_tokenizers=()
            if reference.snapshots
            else tuple(f for f in held if not source.is_gguf(f)),
        )
        for module in MODEL:
            findings += islice(module.check(contrast), MOST_FINDINGS)
        if contrast.unrecorded:
            raise IncompleteError(
                f"{reference.name} is of an older format, which did not record "
                f"{listing(contrast.unrecorded)}; check that, and lock again with --replace."
            )
    except IncompleteError as error:
        return Coverage(layer=LAYER, status="failed", detail=str(error)), findings
    if contrast.unjudged:
        return _unjudged(contrast.unjudged), findings
    return Coverage(layer=LAYER, status="checked", detail=contrast.summary), findings


def lost_tokenizers(source: Source, reference: Reference, exact: bool) -> tuple[str, ...]:
    """The folders that hold a tokenizer in the reference alone. The top is `.`."""
    places = places_of(source)
    lost = reference.snapshots.keys() - places.keys()
    # The top's tokenizer may have moved into GGUF files, and a reference model's anywhere.
    if not exact or any(at.endswith(".gguf") for at in places):
        lost.discard("")
    return tuple(sorted(at or "." for at in lost if not at.endswith(".gguf")))


def _unrecorded(source: Source, reference: Reference) -> tuple[str, ...]:
    if reference.locked is None or reference.locked.digests:
        return ()
    return tuple(filter(_INERT_IN_VERSION_2.fullmatch, source.files))


def check_without_files(reference: Reference) -> Coverage:
    """For a model such as a function or an endpoint, whose weights cannot be read."""
    if not (reference.locked and reference.locked.weights):
        return _unjudged("The model has no files")
    detail = (
        f"The model has no files, so its weights cannot be held to {reference.name}; pass --skip "
        "model to check the tokenizer alone."
    )
    return Coverage(layer=LAYER, status="failed", detail=detail)


def _unjudged(reason: str) -> Coverage:
    detail = f"{reason}, so the weights and the model's settings were not judged."
    return Coverage(layer=LAYER, status="not-applicable", detail=detail)
