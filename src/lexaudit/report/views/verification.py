"""What `lock` and `verify` tell the user."""

from typing import TYPE_CHECKING

from lexaudit.core.wording import count
from lexaudit.report.views.outline import (
    ListItem,
    Outline,
    Quote,
    Section,
    Statement,
    command_line,
    done,
    verdict_of,
)
from lexaudit.scan.verification.record import Verification

if TYPE_CHECKING:
    from lexaudit.scan.locks.lock import Lock

_VERDICTS = {
    "Passed": "The {what} matches its lock.",
    "Failed": "Do not load this model. If the change is meant, scan it and lock it again.",
    "Incomplete": "The model is not known to match its lock.",
}


def lock_outline(lock: "Lock", signed: bool = False) -> Outline:
    tokens = sum(len(snapshot.main.tokens) for snapshot in lock.tokenizers.values())
    what = f"only the tokenizer ({tokens:,} tokens)"
    if contents := lock.contents:
        tensors = sum(len(weights.tensors or ()) for weights in contents.weights.values())
        opaque = sum(weights.tensors is None for weights in contents.weights.values())
        others = count(len(contents.settings) + len(contents.files) + opaque, "other file")
        what = f"{tokens:,} tokens, " * bool(tokens) + f"{count(tensors, 'tensor')} and {others}"
    flags = ["--key", "PUBLIC_KEY"] if signed else ["--lock-digest", lock.digest]
    flags += ["--tokenizer-only"] * (not (contents and contents.weights))
    facts = [
        ("Lock", Quote(lock.location or "")),
        ("Lock digest", lock.digest),
        ("Signature", Quote(f"{lock.location}.sig" * signed)),
        ("Check a copy with", command_line("verify", "MODEL", "--lock", lock.location, *flags)),
    ]
    return Outline("lock", done(f"Locked {what}."), [Section(facts=facts)])


def verification_outline(result: Verification) -> Outline:
    time = f"{result.checked_at:%Y-%m-%d %H:%M:%S} UTC"
    model = result.model.removesuffix(f"@{result.revision}")
    facts = {
        "Model": "@".join(filter(None, [model, result.revision])),
        "Model digest": result.model_digest,
        "Folder": result.revision and result.path,
        "Lock": result.lock,
        "Lock digest": result.lock_digest,
        "Locked from": result.locked_source,
        "Locked commit": result.locked_revision,
        "Checked": f"{time} by lexaudit {result.versions['lexaudit']}",
    }
    checks = [
        ListItem(
            f"{one.name.capitalize()} {one.status}: {one.sentence}",
            [("", Quote(line)) for line in one.details],
        )
        for one in result.checks
    ]
    said = verdict_of(result.checks)
    detail = _VERDICTS[said.title].format(what="tokenizer" if result.tokenizer_only else "model")
    sections = [
        Section(facts=[(name, Quote(value or "")) for name, value in facts.items()]),
        Section(items=checks),
    ]
    return Outline("verify", Statement(said.tone, said.title, detail), sections)
