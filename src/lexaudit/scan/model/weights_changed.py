"""Finds tensors whose values differ from the trusted ones, or that are new or missing."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import listing
from lexaudit.scan.model.contrast import ModelContrast, WeightPair

RULE = Rule(
    "weights-changed",
    "The weights differ",
    "Take the weights from the approved copy again. If they were trained on purpose, lock the new "
    "model, or compare it with a lock made with --tokenizer-only.",
)
_MOST_NAMED = 1000


def check(contrast: ModelContrast) -> Iterator[Finding]:
    if not contrast.unjudged:
        for pair in contrast.pairs:
            yield from _differences(pair)


def _differences(pair: WeightPair) -> Iterator[Finding]:
    changes = pair.changes
    if changes is None:
        if not pair.same_bytes:
            message = (
                f"{pair.entry} differs from the reference's weights as bytes. It cannot be "
                "compared by value, which takes safetensors, GGUF or ONNX, or for a pickle "
                "PyTorch 2.6 or later."
            )
            yield RULE.finding(Severity.MEDIUM, pair.entry, message, evidence=pair.ours.sha256)
        return
    sentences = []
    if changed := changes.changed:
        verb = "differs" if len(changed) == 1 else "differ"
        sentences.append(
            f"{len(changed):,} of {len(changes.pairs):,} tensors {verb} from the reference's: "
            f"{listing(changed)}."
        )
    if changes.new:
        sentences.append(f"The reference lacks {listing(changes.new)}.")
    if changes.missing:
        sentences.append(f"The model lacks {listing(changes.missing)}.")
    if sentences:
        names = [*changed, *changes.new, *changes.missing][:_MOST_NAMED]
        yield RULE.finding(
            Severity.HIGH, pair.entry, " ".join(sentences), names, evidence=pair.ours.identity
        )
    if changes.unused:
        message = f"The model lacks {listing(changes.unused)}, which its architecture does not use."
        yield RULE.finding(Severity.LOW, pair.entry, message, changes.unused)
