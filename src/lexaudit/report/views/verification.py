"""What `lock` and `verify` tell the user."""

from typing import TYPE_CHECKING

from lexaudit.core.printable import printable
from lexaudit.core.wording import count
from lexaudit.report.formats.columns import aligned
from lexaudit.scan.verification.record import Verification

if TYPE_CHECKING:
    from lexaudit.scan.locks.lock import Lock

_VERDICTS = {
    0: "PASSED: the {what} matches its lock.",
    1: "FAILED: do not load this model. If the change is meant, scan it and lock it again.",
    3: "INCOMPLETE: the model is not known to match its lock.",
}


def render_lock_summary(lock: "Lock", model: str, out: str, signed: bool) -> str:
    tokens = sum(len(snapshot.main.tokens) for snapshot in lock.tokenizers.values())
    what = f"only the tokenizer ({tokens:,} tokens)"
    if contents := lock.contents:
        tensors = sum(len(weights.tensors or ()) for weights in contents.weights.values())
        opaque = sum(weights.tensors is None for weights in contents.weights.values())
        others = count(len(contents.settings) + len(contents.files) + opaque, "other file")
        what = f"{tokens:,} tokens, " * bool(tokens) + f"{count(tensors, 'tensor')} and {others}"
    flags = " --key PUBLIC_KEY" if signed else f" --lock-digest {lock.digest}"
    flags += " --tokenizer-only" * (not (contents and contents.weights))
    lines = (
        f"Locked {what} of {model} in {out}.",
        f"Lock digest: {lock.digest}",
        *[f"Signature: {out}.sig"] * signed,
        f"Check a copy with: lexaudit verify MODEL --lock {out}{flags}",
    )
    return "\n".join(map(printable, lines))


def render_verification(result: Verification) -> str:
    time = f"{result.checked_at:%Y-%m-%d %H:%M:%S} UTC"
    facts = {
        "Model": "@".join(
            filter(None, [result.model.removesuffix(f"@{result.revision}"), result.revision])
        ),
        "Model digest": result.model_digest,
        "Folder": result.revision and result.path and str(result.path),
        "Lock": result.lock,
        "Lock digest": result.lock_digest,
        "Locked from": result.locked_source,
        "Locked commit": result.locked_revision,
        "Checked": f"{time} by lexaudit {result.versions['lexaudit']}",
    }
    lines = [*aligned([(name, value) for name, value in facts.items() if value]), ""]
    for check in result.checks:
        lines.append(f"{check.name.capitalize()} {check.status}: {check.sentence}")
        lines += [f"  {detail}" for detail in check.details]
    verdict = _VERDICTS[result.exit_code].format(
        what="tokenizer" if result.tokenizer_only else "model"
    )
    return "\n".join(map(printable, [*lines, "", verdict]))
