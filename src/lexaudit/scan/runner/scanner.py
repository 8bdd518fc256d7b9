"""Scanning a model by its name: hash its files, then recall an earlier result or scan it."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.findings import Finding, ScannedModel
from lexaudit.core.source import Source, open_source
from lexaudit.scan.findings.lines import with_lines
from lexaudit.scan.locks.digests import FileDigests, hashing
from lexaudit.scan.locks.file import lock_file
from lexaudit.scan.runner.kept_results import KeptResult
from lexaudit.scan.runner.model_layer import check_model, check_without_files
from lexaudit.scan.runner.one_model import TokenizerScan, scan_model, unreadable, with_whole_model
from lexaudit.scan.runner.reference import Reference, open_reference


class Scanner:
    """Scans any number of models against one reference, or none."""

    def __init__(self, reference: str | None, skip: Collection[str], fresh: bool) -> None:
        self._trusted = None if reference is None else open_source(reference)
        self._skip = sorted(set(skip))
        self._trusted_digests = None if fresh or not self._trusted else _hashed(self._trusted)
        self._keeps = not fresh and bool(self._trusted_digests or not self._trusted)

    @cached_property
    def reference(self) -> Reference | None:
        """Read only once a model needs it. Its faults stop the run, whichever model is first."""
        return open_reference(self._trusted) if self._trusted else None

    def __call__(self, name: str) -> list[TokenizerScan]:
        try:
            source = open_source(name)
            if lock_file(source):
                raise InputError(
                    f"{name} is a lock; name the model, and pass the lock as --reference."
                )
        except (IncompleteError, OSError) as error:
            return [unreadable(name, error)]
        digests, trusted, kept = _hashed(source), self._trusted_digests, None
        if digests and self._keeps:
            against = trusted and (self._trusted, trusted.of_model())
            kept = KeptResult(source, digests.of_model(), against, self._skip)
            if results := kept.recall():
                return results
        reference = self.reference
        try:
            results = scan_model(source, reference, self._skip, digests.by_file if digests else {})
            for hashed in filter(None, (digests, trusted)):
                hashed.require_unchanged()
        except (IncompleteError, OSError) as error:
            return [unreadable(source.name, error)]
        results = [
            TokenizerScan(one.scanned, tuple(with_lines(source, one.findings))).noting(
                digest=digests and digests.of_model(),
                lock_digest=reference and reference.lock_digest,
            )
            for one in results
        ]
        if kept:
            kept.keep(results)
        return results

    def weights_of(self, model: str | None) -> TokenizerScan:
        """The model layer alone, for a model whose tokenizer lies elsewhere."""
        reference = self.reference
        assert reference is not None
        if model is None:
            scanned, found = ScannedModel(model="the audited model"), list[Finding]()
            covered = check_without_files(reference)
        else:
            source = open_source(model)
            digests = _hashed(source)
            scanned = ScannedModel(
                model=source.name,
                revision=source.revision,
                digest=digests.of_model() if digests else None,
            )
            by_file = digests.by_file if digests else {}
            covered, found = check_model(source, reference, (), by_file, own_tokenizer=False)
        result = TokenizerScan(scanned).noting(lock_digest=reference.lock_digest)
        return with_whole_model(result, covered, found, reference)


def _hashed(source: Source) -> FileDigests | None:
    """None if a file cannot be read. The layer that needs that file says why."""
    with suppress(IncompleteError), hashing(source) as digests:
        digests.of_model()
        return digests
    return None
