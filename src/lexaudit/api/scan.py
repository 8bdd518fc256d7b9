"""`lexaudit.scan`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from lexaudit.api.verb import verb
from lexaudit.cluster.options import ClusterOptions
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, StrPath
from lexaudit.scan.options import EvidenceOptions, ScanOptions

if TYPE_CHECKING:
    from lexaudit.core.report import Report


@dataclass(frozen=True)
class ScanCall(ScanOptions, EvidenceOptions, ClusterOptions):
    models: Annotated[
        StrPath | Iterable[StrPath],
        Option("MODEL...", "Hub ids, folders or tokenizer files.", argument=True, repeats=True),
    ] = ()
    cache: Annotated[bool, Option(None, "Scan every model in the Hugging Face cache.")] = False


@verb(ScanCall)
def scan(call: ScanCall) -> "Report":
    """Check whether models read text as it is written.

    A model that does not exist raises InputError. One that cannot be read is in the report as not
    checked, which makes its `exit_code` 3.
    """
    from lexaudit.report.store.evidence import evidence_file
    from lexaudit.scan.reading.places import cached_models
    from lexaudit.scan.runner.many_models import scan_models

    assert isinstance(call.models, tuple)
    names = list(dict.fromkeys([*call.models, *(cached_models() if call.cache else ())]))
    if not names:
        raise InputError(
            "The hub cache holds no tokenizer." if call.cache else "Name a model, or pass --cache."
        )
    write = evidence_file(call.out, "scan", names)
    return write(scan_models(names, call, call.ray))
