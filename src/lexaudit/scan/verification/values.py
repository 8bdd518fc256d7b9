"""Compare a model with its lock by what its files mean, since their bytes differ."""

from collections.abc import Iterator, Mapping

from lexaudit.core.checks import Check, Gate
from lexaudit.core.errors import InputError
from lexaudit.core.findings import Finding, Severity
from lexaudit.core.source import Source
from lexaudit.core.wording import count
from lexaudit.scan.findings.grouping import grouped
from lexaudit.scan.locks.file import LockFile
from lexaudit.scan.locks.model_files import EXPORT_FOLDERS
from lexaudit.scan.model import files_missing
from lexaudit.scan.runner.model_layer import lost_tokenizers
from lexaudit.scan.runner.one_model import scan_model
from lexaudit.scan.runner.reference import Reference, locked_reference

_MOST_DETAILS = 10


def compare_values(
    source: Source, digests: Mapping[str, str], file: LockFile, tokenizer_only: bool
) -> tuple[list[Check], list[Finding]]:
    reference = locked_reference(file)
    if tokenizer_only and not reference.snapshots:
        raise InputError(f"{file.name} holds no tokenizer; drop --tokenizer-only.")
    skip = ["embeddings", *["model"] * tokenizer_only]
    results = scan_model(source, reference, skip, digests, changes_only=True)
    findings = [finding for result in results for finding in grouped(result.findings)]
    layers = [layer for result in results for layer in result.scanned.coverage]
    judged = any((layer.layer, layer.status) == ("model", "checked") for layer in layers)
    if not (judged or source.chosen_file):
        findings += _lost_tokenizers(source, reference)
    failing = [finding for finding in findings if finding.fails_at(Severity.MEDIUM)]
    gaps = [layer.detail for layer in layers if layer.status == "failed"]
    if reference.locked and not (judged or tokenizer_only or gaps):
        gaps.append("Only a tokenizer file was named; name the model's folder.")
    if failing:
        sentence = f"{source.name} differs from its lock in {count(len(failing), 'way')}."
        details = [f"{one.file}: {one.message}" for one in failing[:_MOST_DETAILS]]
        check = Check(name="model", status="failed", sentence=sentence, details=(*details, *gaps))
        return [check], findings
    what = "tokenizer, settings and weights hold" if judged else "tokenizer holds"
    passed = f"The {what} the locked values."
    return list(Gate.of("model", gaps=dict.fromkeys(gaps), passed=passed).checks), findings


def _lost_tokenizers(source: Source, reference: Reference) -> Iterator[Finding]:
    """The model layer reports these where it runs."""
    for place in lost_tokenizers(source, reference, exact=True):
        if place.partition("/")[0] not in EXPORT_FOLDERS:
            finding = files_missing.RULE.finding(
                Severity.MEDIUM, f"{place}/", "The locked tokenizer is gone."
            )
            yield finding.model_copy(update={"model": source.name})
