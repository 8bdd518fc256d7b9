"""New tokens, and changes to the added and special ones."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    is_marker,
    listing,
    quote,
)
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.locks.snapshot import StoredToken, added_of, roles_of
from lexaudit.tokenizer.layout import CONFIG

RULE = Rule(
    "added-tokens-changed",
    "Added or special tokens differ",
    "If the change is meant, lock the model again; otherwise restore the tokenizer.",
)
# What a class takes where no file names the token, and writes out when the tokenizer is saved.
_CLASS_DEFAULTS = {
    "cls_token": ("[CLS]", "<s>", "<cls>"),
    "sep_token": ("[SEP]", "</s>", "<sep>"),
    "bos_token": ("[CLS]", "<s>", "<|endoftext|>", "<bos>"),
    "eos_token": ("[SEP]", "</s>", "<|endoftext|>", "<eos>"),
    "unk_token": ("[UNK]", "<unk>", "<|endoftext|>"),
    "pad_token": ("[PAD]", "<pad>", "<|padding|>"),
    "mask_token": ("[MASK]", "<mask>"),
    "word_delimiter_token": ("|",),
}


def check(contrast: Contrast) -> Iterator[Finding]:
    view, snapshot = contrast.examined.view, contrast.snapshot
    ours, file_of = added_of(view), {token.content: token.file for token in view.added[::-1]}
    known = snapshot.added.keys() | snapshot.main.id_of.keys()
    appended = [text for text in ours if text not in known and text not in view.main.id_of]
    if new := [*contrast.extensions, *appended]:
        message = f"Beyond {contrast.against}, the vocabulary has {listing(new)}."
        severity = Severity.MEDIUM if contrast.strict else Severity.INFO
        yield RULE.finding(severity, file_of.get(new[0], view.main.file), message, new)
    yield from _roles(contrast)
    if not contrast.strict:
        return
    defaults = {name for names in _CLASS_DEFAULTS.values() for name in names}
    # tokenizer.json lists the vocabulary's markers as added tokens, and other formats need not.
    listed_in_both = view.main.format == snapshot.main.format
    for text in dict.fromkeys([*ours, *snapshot.added]):
        now, before = ours.get(text), snapshot.added.get(text)
        if now and before:
            change = _difference(now, before)
        elif (
            text in defaults
            or text in new
            or (is_marker(text) and not listed_in_both and text in known and text in view.id_of)
        ):
            continue
        else:
            change = "is now matched as an added token" if now else "is no longer an added token"
        if change:
            message = f"{quote(text)} {change}, going by {contrast.against}."
            yield RULE.finding(Severity.MEDIUM, file_of.get(text, view.main.file), message, [text])


def _difference(now: StoredToken, before: StoredToken) -> str | None:
    if now.id != before.id and None not in (now.id, before.id):
        return f"has the id {now.id} in place of {before.id}"
    if now.special != before.special and None not in (now.flags, before.flags):
        return "is now special" if now.special else "is no longer special"
    for ours, theirs in ((now.flags, before.flags), (now.loaded_flags, before.loaded_flags)):
        if ours is not None and theirs is not None and ours != theirs:
            return f"is matched with other options ({', '.join(sorted({*ours} ^ {*theirs}))})"
    return None


def _roles(contrast: Contrast) -> Iterator[Finding]:
    view = contrast.examined.view
    ours, theirs = roles_of(view), contrast.snapshot.roles
    file_of = {token.role: token.file for token in view.added[::-1]}
    for role in dict.fromkeys([*ours, *theirs]):
        now, before = ours.get(role), theirs.get(role)
        if now == before or (
            None in (now, before) and (now or before) in _CLASS_DEFAULTS.get(role, ())
        ):
            continue
        # Fine-tuning gives a model its own start, end and padding, but never moves BERT's three.
        if not contrast.strict and (
            now is None
            or role not in ("cls_token", "sep_token", "mask_token")
            or now not in contrast.snapshot.main.id_of
            or now in _CLASS_DEFAULTS[role]
        ):
            continue
        named = [quote(token) if token is not None else "its default" for token in (now, before)]
        message = f"{role} is {named[0]}, where {contrast.against} has {named[1]}."
        yield RULE.finding(
            Severity.MEDIUM,
            file_of.get(role, CONFIG),
            message,
            filter(None, (now, before)),
            written=before,
            read=now,
        )
