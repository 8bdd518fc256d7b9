"""Verify a model: first the lock itself, then the files' bytes, and their values only if needed."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from lexaudit.core.checks import Check, Gate, exit_code_of
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.findings import Finding
from lexaudit.core.source import Source, open_source
from lexaudit.core.wording import count
from lexaudit.scan.locks.digests import hashing
from lexaudit.scan.locks.file import LockFile, LockSummary, lock_file
from lexaudit.scan.locks.model_files import is_at_top_or_exported, is_whole_model, model_files
from lexaudit.scan.locks.signature import signature_fault, signature_path
from lexaudit.scan.verification.options import VerifyOptions
from lexaudit.scan.verification.record import Verification
from lexaudit.tokenizer.weights import PREFERRED, weight_sets


def verify_model(model: str, lock: str, options: VerifyOptions) -> Verification:
    file = _open_lock(lock)
    checks = list(_lock_checks(file, options))
    source = summary = digest = None
    findings: list[Finding] = []
    try:
        if not exit_code_of(checks):
            source = _fetched(model)
            summary = file.parse(LockSummary)
            with hashing(source, summary.contents) as digests:
                by_file, digest = digests.by_file, digests.of_model()
            found, findings = _model_checks(source, by_file, file, summary, options.tokenizer_only)
            digests.require_unchanged()
            checks += found
    except IncompleteError as error:
        checks.append(Check(name="model", status="incomplete", sentence=str(error)))
    key = None if options.key is None else Path(options.key).expanduser()
    passed = None if exit_code_of(checks) else source
    return Verification(
        model=model,
        revision=source.revision if source else None,
        path=(passed.folder / (passed.chosen_file or "")).absolute() if passed else None,
        model_digest=digest,
        lock=lock,
        lock_digest=file.digest,
        locked_source=summary.source if summary else None,
        locked_revision=summary.revision if summary else None,
        key_digest=sha256(key.read_bytes()).hexdigest() if key else None,
        tokenizer_only=options.tokenizer_only,
        checked_at=datetime.now(UTC).replace(microsecond=0),
        gate=Gate(checks=tuple(checks)),
        findings=tuple(findings),
    )


def _open_lock(name: str) -> LockFile:
    if not Path(name).expanduser().is_file():
        raise InputError(f"There is no file {name}; make the lock with `lexaudit lock`.")
    if file := lock_file(open_source(name)):
        return file
    raise InputError(f"{name} is not a lock; give the file that `lexaudit lock` wrote.")


def _lock_checks(file: LockFile, options: VerifyOptions) -> Iterator[Check]:
    """Whether this is the lock that was approved."""
    if options.lock_digest == file.digest:
        yield Check(name="lock digest", status="passed", sentence="The lock is the pinned one.")
    elif options.lock_digest:
        sentence = (
            f"{file.name} is not the pinned lock: its digest is {file.digest}, and not "
            f"{options.lock_digest}."
        )
        yield Check(name="lock digest", status="failed", sentence=sentence)
    if options.key is not None:
        signature = signature_path(Path(file.name).expanduser())
        if fault := signature_fault(file, signature, Path(options.key).expanduser()):
            sentence = f"{file.name} cannot be trusted: {fault}."
            yield Check(name="signature", status="failed", sentence=sentence)
        else:
            sentence = f"The holder of {os.fspath(options.key)} signed the lock."
            yield Check(name="signature", status="passed", sentence=sentence)


def _fetched(model: str) -> Source:
    """The model, with what a loader needs on this machine. Other exports are left on the hub."""
    source = open_source(model)
    if lock_file(source):
        raise InputError(f"{model} is a lock; name the model, and pass the lock as --lock.")
    source.require_full_listing()
    if source.repo:
        sets = weight_sets(source)
        loaded = [one for one in sets if one.entry in PREFERRED][:1]
        exports = [one for one in sets if one.format != "safetensors"] if loaded else []
        exports = [
            one for one in exports if is_whole_model(one.entry) and is_at_top_or_exported(one.entry)
        ]
        spare = {file for one in exports for file in one.files}
        spare.difference_update(*(one.files for one in loaded))
        source.fetch(file for file in model_files(source) if file not in spare)
        # A loader reads whatever lies in the cached folder, whether or not the hub lists it.
        here = open_source(source.folder)
        source = replace(source, files=tuple(sorted({*source.files, *here.files})))
        here.require_full_listing()
    return source


def _model_checks(
    source: Source,
    digests: dict[str, str],
    file: LockFile,
    summary: LockSummary,
    tokenizer_only: bool,
) -> tuple[list[Check], list[Finding]]:
    checks: list[Check] = []
    findings: list[Finding] = []
    locked = summary.contents
    if locked and digests and locked.digests == digests:
        sentence = f"Every byte of {count(len(digests), 'file')} is as locked."
        checks.append(Check(name="model", status="passed", sentence=sentence))
    else:
        # This brings in NumPy and the scan's rules, which an unchanged model should not wait for.
        from lexaudit.scan.verification.values import compare_values

        checks, findings = compare_values(source, digests, file, tokenizer_only)
    if tokenizer_only:
        checks.append(Check(name="weights", status="skipped", sentence="They were not asked for."))
    elif not (locked and locked.weights):
        sentence = (
            f"{file.name} holds no weights, so nothing shows that they are unchanged; lock the "
            "whole model, or pass --tokenizer-only to check the tokenizer alone."
        )
        checks.append(Check(name="weights", status="incomplete", sentence=sentence))
    return checks, findings
