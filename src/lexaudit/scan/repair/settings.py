"""Restore what lies round the vocabulary: steps, added tokens, settings, templates and labels."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lexaudit.core.findings import Severity
from lexaudit.core.source import Source
from lexaudit.scan.findings.words import is_marker, listing
from lexaudit.scan.lineage import chat_template_changed, labels_changed, steps_changed
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.lineage.settings_changed import stated_differences
from lexaudit.scan.locks.snapshot import STAGES, added_of, roles_of
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.rewrites import rewrites
from lexaudit.scan.reading.settings import settings_of
from lexaudit.scan.reading.steps import flatten
from lexaudit.scan.structure import capturing_token, injecting_post_processor, redirect
from lexaudit.scan.templates.inspection import templates_in
from lexaudit.tokenizer.formats.settings import SPECIAL_LISTS
from lexaudit.tokenizer.layout import CONFIG, TOKEN_MAP
from lexaudit.tokenizer.write.formats import json_like

_MEMBERS = {"normalizer": "normalizers", "pre_tokenizer": "pretokenizers", "decoder": "decoders"}
_NAMING = (CONFIG, TOKEN_MAP)
_MODEL_OPTIONS = ("dropout", "max_input_chars_per_word", "unk_id", "unk_token")


def restore_settings(
    source: Source, examined: Examined, contrast: Contrast | None
) -> Iterator[str]:
    for file in {duplicate.file for duplicate in examined.view.duplicate_keys}:
        with _editing(source, file, always=True):
            yield (
                f"{file}, with only the last value of each key, which is the one that was checked."
            )
    if hidden := examined.view.mapped:
        with _editing(source, TOKEN_MAP) as document:
            for key in hidden:
                del document[key]
        yield f"{TOKEN_MAP}, without {listing(hidden)}."
    if any(
        found.severity.reaches(Severity.MEDIUM)
        for found in redirect.check(examined)
        if found.file == CONFIG
    ):
        with _editing(source, CONFIG) as config:
            for key in redirect.KEYS:
                config.pop(key, None)
            if name := config.get("tokenizer_class"):
                config["tokenizer_class"] = str(name).removesuffix("Legacy")
        yield f"{CONFIG}, without its redirects."
    yield from _steps(source, examined, contrast)
    yield from _added_tokens(source, examined, contrast)
    if contrast:
        yield from _template(source, contrast)
    if contrast and contrast.strict:
        yield from _locked_settings(source, contrast)


def restore_labels(source: Source, contrast: Contrast) -> Iterator[str]:
    if any(labels_changed.check(contrast)):
        labels = contrast.snapshot.labels
        file = contrast.examined.view.model_config_file
        with _editing(source, file) as config:
            config.update(id2label=labels, label2id={name: int(id) for id, name in labels.items()})
        yield f"the class names in {file}, from the reference."


@contextmanager
def _editing(source: Source, file: str, always: bool = False) -> Iterator[dict[str, Any]]:
    """A JSON file's object, written back if it changed. A missing file stays missing."""
    old = source.path(file).read_bytes() if file in source.files else b"{}"
    document = json.loads(old)
    yield document
    if file in source.files and (always or document != json.loads(old)):
        source.path(file).write_bytes(json_like(document, old))


def _steps(source: Source, examined: Examined, contrast: Contrast | None) -> Iterator[str]:
    main = examined.view.main
    if main.format != "tokenizer.json":
        return
    known: dict[str, Any] = (contrast and contrast.snapshot.steps) or {}
    with _editing(source, main.file) as document:
        for stage, members in _MEMBERS.items():
            steps = flatten(document.get(stage))
            verdicts = [rewrites(examined, stage, step) for step in steps]
            kept = [
                step
                for step, found in zip(steps, verdicts, strict=True)
                if not found or found.severity is Severity.LOW
            ]
            if kept != steps:
                document[stage] = (
                    {"type": "Sequence", members: kept} if len(kept) > 1 else next(iter(kept), None)
                )
                yield f"the {stage} in {main.file}, without the steps that single out words."
        changed = contrast and any(
            found.severity.reaches(Severity.MEDIUM) for found in steps_changed.check(contrast)
        )
        if known and (changed or any(injecting_post_processor.check(examined))):
            maps = [
                step
                for step in flatten(document.get("normalizer"))
                if "precompiled_charsmap" in step
            ]
            document.update({stage: known[stage] for stage in STAGES})
            if maps:
                document["normalizer"] = {
                    "type": "Sequence",
                    "normalizers": [*flatten(known["normalizer"]), *maps],
                }
            yield f"the steps in {main.file}, from {contrast and contrast.against}."


def _added_tokens(source: Source, examined: Examined, contrast: Contrast | None) -> Iterator[str]:
    captures = [
        found
        for found in capturing_token.check(examined)
        if found.severity.reaches(Severity.MEDIUM) and found.confidence == "high"
    ]
    unwanted = {found.tokens[0] for found in captures} & examined.added
    if contrast and contrast.strict:
        snapshot = contrast.snapshot
        unwanted |= {
            text
            for text in added_of(examined.view)
            if not (is_marker(text) and text in snapshot.main.id_of)
        }
        unwanted -= snapshot.added.keys()
    if not unwanted:
        return

    def is_wanted(entry: Any) -> bool:
        return (entry.get("content") if isinstance(entry, dict) else entry) not in unwanted

    for file in {token.file for token in examined.view.added if token.file.endswith(".json")}:
        with _editing(source, file) as document:
            for key, value in list(document.items()):
                if key in ("added_tokens", "added_tokens_decoder", *SPECIAL_LISTS) and isinstance(
                    value, dict
                ):
                    document[key] = {
                        name: entry for name, entry in value.items() if is_wanted(entry)
                    }
                elif key in ("added_tokens", *SPECIAL_LISTS) and isinstance(value, list):
                    document[key] = list(filter(is_wanted, value))
                elif (
                    key in unwanted
                    if file == "added_tokens.json"
                    else key.endswith("_token")
                    and isinstance(value, str | dict)
                    and not is_wanted(value)
                ):
                    del document[key]
    yield f"the added tokens, without {listing(sorted(unwanted))}."


def _template(source: Source, contrast: Contrast) -> Iterator[str]:
    if not any(
        found.severity.reaches(Severity.MEDIUM) for found in chat_template_changed.check(contrast)
    ):
        return
    templates, files = contrast.snapshot.chat_templates, contrast.examined.view.chat_templates
    # A descendant may retouch its family's template, so only one with a trigger is put back.
    triggered = any(
        trigger.cue != "switch"
        for template in templates_in(contrast.examined.view)
        for trigger in template.inspection.triggers
    )
    if (
        CONFIG not in source.files
        or not (contrast.strict or (templates and triggered))
        or any(".gguf" in file for file in files)
    ):
        return
    for file in {file.partition(":")[0] for file in files} - {CONFIG}:
        source.path(file).unlink()
    with _editing(source, CONFIG) as config:
        named = [{"name": name, "template": text} for name, text in templates.items()]
        config["chat_template"] = (
            templates.get("default") if set(templates) <= {"default"} else named
        )
    yield f"the chat template, from {contrast.against}."


def _locked_settings(source: Source, contrast: Contrast) -> Iterator[str]:
    view, snapshot, names = contrast.examined.view, contrast.snapshot, []
    for key, value in settings_of(view).items():
        (file, _, name), wanted = key.partition(": "), snapshot.settings.get(key, value)
        # The class is recorded by kind, not by name.
        if wanted == value or name == "tokenizer_class" or file not in source.files:
            continue
        with _editing(source, file) as document:
            if file != "tokenizer.json":
                document[name] = wanted
            elif name in _MODEL_OPTIONS:
                document["model"][name] = wanted
            elif name == "truncation":
                usual = {"direction": "Right", "strategy": "LongestFirst", "stride": 0}
                document[name] = wanted and usual | {"max_length": wanted}
            else:
                continue
        names.append(name)
    for (file, name), (_, wanted, _) in stated_differences(contrast):
        if file == CONFIG and file in source.files and name not in names:
            with _editing(source, file) as document:
                document[name] = wanted
                if name not in snapshot.stated[CONFIG]:
                    del document[name]
            names.append(name)
    roles = roles_of(view)
    for role, token in snapshot.roles.items():
        if roles.get(role, token) != token and not view.main.file.endswith(".gguf"):
            for file in _NAMING:
                with _editing(source, file) as document:
                    document[role] = token
            names.append(role)
    if names:
        yield f"{listing(names)}, from the reference."
