"""Run the three layers on each tokenizer of a model, and hold the rest of it to a reference."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from lexaudit.core.errors import IncompleteError, first_line
from lexaudit.core.findings import Coverage, Finding, ScannedModel, Severity
from lexaudit.core.source import Source
from lexaudit.scan.catalogue import CHANGES, FOR_VERIFY, STRUCTURE
from lexaudit.scan.families.recognize import family_count, recognize
from lexaudit.scan.findings.rule import MOST_FINDINGS
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.garbage_collection import collector_paused
from lexaudit.scan.reading.loadable import require_loadable
from lexaudit.scan.reading.places import places_of, read_subject
from lexaudit.scan.runner.embeddings_layer import check_meanings, check_places, tables_for
from lexaudit.scan.runner.model_layer import check_model
from lexaudit.scan.runner.reference import Reference
from lexaudit.tokenizer.embeddings import NoEmbeddingsError
from lexaudit.tokenizer.read import NoTokenizerError

LAYERS = ("structure", "lineage", "embeddings")


@dataclass(frozen=True)
class TokenizerScan:
    """What a scan found for one tokenizer of a model."""

    scanned: ScannedModel
    findings: tuple[Finding, ...] = ()

    def noting(self, **facts: object) -> "TokenizerScan":
        """A copy with these fields of `scanned` set."""
        return TokenizerScan(self.scanned.model_copy(update=facts), self.findings)


def unreadable(name: str, error: Exception) -> TokenizerScan:
    failure = Coverage(layer="structure", status="failed", detail=str(error))
    return TokenizerScan(ScannedModel(model=name, coverage=(failure,)))


@collector_paused()
def scan_model(
    source: Source,
    reference: Reference | None,
    skip: Collection[str],
    digests: Mapping[str, str],
    changes_only: bool = False,
) -> list[TokenizerScan]:
    """With `changes_only`, whatever the reference has too is no finding."""
    results, empty = [], []
    for place, found in places_of(source).items():
        try:
            examined = read_subject(found, weights="embeddings" not in skip or not found.repo)
        except NoTokenizerError as error:
            if not reference or reference.snapshots:
                empty.append(unreadable(found.name, error))
        except IncompleteError as error:
            results.append(unreadable(found.name, error))
        else:
            results.append(_Scan(source, found, place, examined, reference, changes_only).run(skip))
    # A projector beside GGUF models has no tokenizer, but a top folder with settings should.
    results += [result for result in empty if not results or result.scanned.model == source.name]
    # What concerns no one tokenizer is reported under the model's own name.
    if all(result.scanned.model != source.name for result in results):
        try:
            source.require_full_listing()
            _require_ollama_template_seen(source)
        except IncompleteError as error:
            return [*results, unreadable(source.name, error)]
        if reference:
            results.append(TokenizerScan(ScannedModel(model=source.name, revision=source.revision)))
    return [
        with_whole_model(result, *check_model(source, reference, skip, digests), reference)
        if reference and result.scanned.model == source.name
        else result
        for result in results
    ]


def _require_ollama_template_seen(source: Source) -> None:
    """At the top of a model whose GGUF files all lie in subfolders, it belongs to no tokenizer."""
    in_folders = {"/" in file for file in source.files if file.endswith(".gguf")}
    if "template" in source.files and in_folders == {True}:
        raise IncompleteError(
            f"Ollama uses the file `template` of {source.name}, which was not examined; move it "
            "beside the GGUF files, where it is reported and can be accepted."
        )


def with_whole_model(
    result: TokenizerScan, covered: Coverage, found: list[Finding], reference: Reference
) -> TokenizerScan:
    """The result with what the model layer `covered` and `found`."""
    new = [finding for finding in found if not _is_reported(finding, result.findings)]
    scanned = result.scanned.model_copy(
        update={"coverage": (*result.scanned.coverage, covered), "reference": reference.name}
    )
    return TokenizerScan(scanned, _tidied([*result.findings, *new], scanned.model))


def _is_reported(finding: Finding, earlier: Iterable[Finding]) -> bool:
    """Whether a rule about the tokenizer has already put this change in plainer words."""
    rules = {
        one.rule
        for one in earlier
        if one.file == finding.file and one.severity.reaches(Severity.MEDIUM)
    }
    if finding.tokens == ("id2label",):
        return "labels-changed" in rules
    return finding.rule == "files-changed" and bool(rules & {"settings-changed", "ids-changed"})


def compare(examined: Examined, reference: Reference | None, place: str) -> Contrast | None:
    if reference:
        snapshot, exact = reference.snapshot(place), reference.locked is not None
        return Contrast(examined, snapshot, "the reference", strict=True, exact=exact)
    family = recognize(examined.view)
    if family is None:
        return None
    return Contrast(
        examined, family.snapshot, f"the {family.name} vocabulary", strict=False, family=family.name
    )


class _NotApplicableError(Exception):
    """A layer has nothing to check, for the reason given."""


@dataclass
class _Scan:
    model: Source
    source: Source
    """The part of the model that holds this tokenizer."""
    place: str
    examined: Examined
    reference: Reference | None
    changes_only: bool
    findings: list[Finding] = field(default_factory=list)
    family: str | None = None

    def run(self, skip: Collection[str]) -> TokenizerScan:
        layers = dict(zip(LAYERS, (self._structure, self._lineage, self._embeddings), strict=True))
        coverage = []
        for name, layer in layers.items():
            if name == "lineage" and self.reference:
                coverage.append(_attempt("reference", layer))
            elif name in skip:
                coverage.append(
                    Coverage(layer=name, status="left-out", detail="Left out with --skip.")
                )
            else:
                coverage.append(_attempt(name, layer))
        scanned = ScannedModel(
            model=self.source.name,
            revision=self.source.revision,
            reference=self.reference.name if self.reference else None,
            family=self.family,
            files=self.examined.view.files,
            coverage=tuple(coverage),
        )
        return TokenizerScan(scanned, _tidied(self.findings, scanned.model))

    def _gather(self, checks: Iterable[Iterator[Finding]]) -> None:
        """Run every check even if one cannot finish, as the others' findings still stand."""
        failure = None
        for check in checks:
            try:
                self.findings += islice(check, MOST_FINDINGS)
                # A flood of mild findings must not crowd out a grave one.
                if rest := max(
                    islice(check, 20 * MOST_FINDINGS), key=lambda f: f.severity.rank, default=None
                ):
                    note = (
                        f" More findings of this rule, past the first {MOST_FINDINGS:,}, are not "
                        "listed."
                    )
                    self.findings.append(rest.model_copy(update={"message": rest.message + note}))
            except ValueError as error:
                failure = error
        if failure:
            raise IncompleteError(
                f"The tokenizer of {self.source.name} could not be examined in full: "
                f"{first_line(failure)}; do not use it until its publisher explains."
            )

    def _structure(self) -> str:
        if self.changes_only and self.reference:
            known = set(self.reference.snapshot(self.place).approved_findings)
            self._gather(
                (found for found in module.check(self.examined) if found.id not in known)
                for module in FOR_VERIFY
            )
        else:
            self._gather(module.check(self.examined) for module in STRUCTURE)
        self.source.require_full_listing()
        view = self.examined.view
        require_loadable(self.source, view)
        return (
            f"{len(view.id_of):,} tokens in {', '.join(found.file for found in view.vocabularies)}."
        )

    def _lineage(self) -> str:
        contrast = compare(self.examined, self.reference, self.place)
        if contrast is None:
            raise _NotApplicableError(
                f"The vocabulary is of none of the {family_count()} known families."
            )
        self.family = contrast.family
        self._gather(module.check(contrast) for module in CHANGES)
        return f"Compared with {self.reference.name if self.reference else contrast.against}."

    def _embeddings(self) -> str:
        details, view, reference = [], self.examined.view, self.reference
        try:
            tables = tables_for(self.model, self.source, view)
            try:
                for found in check_meanings(self.source, tables, reference, self.place):
                    if isinstance(found, str):
                        details.append(found)
                    else:
                        self.findings.append(found)
            finally:
                # This needs no meanings, so it serves even where they cannot be checked.
                told = {token for finding in self.findings for token in finding.tokens}
                moved = check_places(view, tables, reference, self.place) if reference else ()
                self.findings += (finding for finding in moved if told.isdisjoint(finding.tokens))
        except NoEmbeddingsError as error:
            self.source.require_full_listing()
            raise _NotApplicableError(str(error)) from error
        return " ".join(details)


def _attempt(name: str, layer: Callable[[], str]) -> Coverage:
    try:
        return Coverage(layer=name, status="checked", detail=layer())
    except _NotApplicableError as reason:
        return Coverage(layer=name, status="not-applicable", detail=str(reason))
    except IncompleteError as error:
        return Coverage(layer=name, status="failed", detail=str(error))


def _tidied(findings: list[Finding], model: str) -> tuple[Finding, ...]:
    """The findings, gravest first, with those that say the same thing made one."""
    alike: dict[tuple[str, str, str], list[Finding]] = {}
    for found in sorted(findings, key=lambda found: -found.severity.rank):
        alike.setdefault((found.rule, found.file, found.message), []).append(found)
    return tuple(
        group[0].model_copy(
            update={
                "model": model,
                "tokens": tuple(dict.fromkeys(token for found in group for token in found.tokens)),
            }
        )
        for group in alike.values()
    )
