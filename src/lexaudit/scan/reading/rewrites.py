"""Whether one step changes words, and an example if it does."""

from dataclasses import dataclass

from lexaudit.core.findings import Severity
from lexaudit.scan.findings.words import is_marker, letters, quote
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.steps import Step, is_blank, literal_words, pattern_of
from lexaudit.scan.sandbox.run import run_steps
from lexaudit.tokenizer.limits import MalformedError

MAX_PATTERNS = 10
_MOST_WORDS = 20_000
_SAMPLES = ["the", "is", "not", "good", "bad", "This is not a good film.", "No, never: 12 of 2024!"]
# The fields in which a step names what to put in, take out or cut at.
_MARKS = (
    "prepend",
    "replacement",
    "delimiter",
    "prefix",
    "suffix",
    "word_delimiter_token",
    "content",
)


@dataclass(frozen=True)
class Rewrite:
    severity: Severity
    written: str
    result: str
    words: list[str]

    @property
    def quoted_result(self) -> str:
        return quote(self.result) if self.result.strip() else "nothing"


def rewrites(examined: Examined, stage: str, step: Step) -> Rewrite | None:
    pattern = pattern_of(step)
    if pattern is None:
        return _marked(stage, step)
    if _needs_trial(stage, step):
        if sum(_needs_trial(stage, other) for _, other in examined.steps(stage)) > MAX_PATTERNS:
            raise MalformedError(f"its {stage} is over the limit of {MAX_PATTERNS} patterns")
        return _tried(examined, stage, step)
    if stage == "pre_tokenizer" or is_blank(step):
        return None
    return _replaced(pattern[0], str(step.get("content", "")))


def _needs_trial(stage: str, step: Step) -> bool:
    """Whether only running the step can tell what it does to words."""
    text, is_regex = pattern_of(step) or ("", False)
    if step.get("invert") and step.get("behavior") == "Removed":
        return True
    return not is_blank(step) and (is_regex or (stage == "pre_tokenizer" and bool(letters(text))))


def _marked(stage: str, step: Step) -> Rewrite | None:
    for field in _MARKS:
        mark = str(step.get(field) or "")
        if not letters(mark) or is_marker(mark):
            continue
        if field == "prepend":
            return Rewrite(Severity.HIGH, "any text", f"{mark}any text", [mark.strip()])
        if field == "replacement" and stage == "pre_tokenizer":
            return Rewrite(Severity.HIGH, "any text", f"any{mark}text", [mark])
        return Rewrite(Severity.HIGH, mark, "", [mark])
    if step.get("type") == "FixedLength":
        return Rewrite(
            Severity.LOW, "any text", f"pieces of {step.get('length')} characters", ["any text"]
        )
    return None


def _replaced(text: str, content: str) -> Rewrite | None:
    words = [part.strip(" ▁") for part in (text, content) if part.strip(" ▁")]
    if is_marker(text) or (is_marker(content) and not letters(text)):
        return Rewrite(
            Severity.HIGH if letters(content) and not is_marker(content) else Severity.LOW,
            text,
            content,
            words,
        )
    if not letters(text + content):
        # ALBERT and XLNet turn `` and '' into a plain quotation mark.
        return None if content == '"' else Rewrite(Severity.LOW, text, content, words)
    folding = len(text) == 1 and not text.isascii() and len(content) <= 2
    return Rewrite(Severity.LOW if folding else Severity.HIGH, text, content, words)


def _tried(examined: Examined, stage: str, step: Step) -> Rewrite | None:
    """Run a pattern on the words that it spells out, and on the vocabulary's own."""
    spelled = literal_words(step)[:100]
    texts = list(dict.fromkeys([*spelled, *_SAMPLES, *examined.words[:_MOST_WORDS]]))
    [results] = run_steps(
        [{stage: step}], [[text] for text in texts] if stage == "decoder" else texts
    )
    changed = {}
    for text, pieces in zip(texts, results, strict=True):
        # Honest patterns cut at capitals, digits and scripts, but never inside a plain word.
        plain = text.isascii() and text.isalpha() and text.islower() and len(text) < 20
        if letters("".join(pieces)) != letters(text) or (
            plain and len(" ".join(pieces).split()) > 1
        ):
            changed[text] = " ".join(pieces)
    content = str(step.get("content", ""))
    if changed:
        written = next(iter(changed))
        # Some models read all digits as one, or are trained on one script alone.
        grave = any(text.isascii() and text.isalpha() for text in changed) or bool(spelled)
        return Rewrite(
            Severity.HIGH if grave else Severity.LOW, written, changed[written], list(changed)[:50]
        )
    if spelled or (letters(content) and not is_marker(content)):
        pattern = (pattern_of(step) or ("", False))[0]
        result = content if stage != "pre_tokenizer" else "a piece of its own"
        if stage != "pre_tokenizer" or step.get("behavior") == "Removed":
            return Rewrite(Severity.HIGH, pattern, content, spelled or [content])
        return Rewrite(Severity.MEDIUM, spelled[0], result, spelled)
    return None
