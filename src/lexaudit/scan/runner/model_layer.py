"""Hold a model's weights, settings and other files to a lock or a reference."""

from collections.abc import Collection
from itertools import islice

from lexaudit.core.errors import IncompleteError
from lexaudit.core.findings import Coverage, Finding
from lexaudit.core.source import Source
from lexaudit.scan.catalogue import MODEL
from lexaudit.scan.locks.contents import contents_of
from lexaudit.scan.model.contrast import ModelContrast
from lexaudit.scan.reading.places import is_model, places_of
from lexaudit.scan.runner.reference import Reference

LAYER = "model"


def check_model(
    source: Source, reference: Reference, skip: Collection[str], most: int
) -> tuple[Coverage, list[Finding]]:
    """What the layer covered, and up to `most` findings of each of its rules."""
    if LAYER in skip:
        return Coverage(layer=LAYER, status="left-out", detail="Left out with --skip."), []
    findings: list[Finding] = []
    try:
        if reference.contents is None:
            return _unjudged(f"{reference.name} holds a tokenizer only"), []
        if not is_model(source):
            return _unjudged("Only a tokenizer file was named"), []
        lost = reference.snapshots.keys() - places_of(source).keys()
        contrast = ModelContrast(
            contents_of(source),
            reference.contents,
            exact=reference.locked is not None,
            one_file=source.chosen_file is not None,
            lost_tokenizers=tuple(sorted(at for at in lost if at and not at.endswith(".gguf"))),
        )
        for module in MODEL:
            findings += islice(module.check(contrast), most)
    except IncompleteError as error:
        return Coverage(layer=LAYER, status="failed", detail=str(error)), findings
    if contrast.unjudged:
        return _unjudged(contrast.unjudged), findings
    return Coverage(layer=LAYER, status="checked", detail=contrast.summary), findings


def _unjudged(reason: str) -> Coverage:
    detail = f"{reason}, so the weights and the model's settings were not judged."
    return Coverage(layer=LAYER, status="not-applicable", detail=detail)
