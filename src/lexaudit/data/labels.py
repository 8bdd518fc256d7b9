"""Matching the labels in a file to the model's."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from lexaudit.core.errors import InputError
from lexaudit.data.rows import Row

# The only abbreviations that data sets and models both use.
_LONG_FORMS = {"neg": "negative", "neu": "neutral", "pos": "positive"}
_TRUTH = {"false": "0", "no": "0", "0": "0", "true": "1", "yes": "1", "1": "1"}
_UNFLAGGED = re.compile(
    r"(label )?0|false|no|none|neg(ative)?|neutral|ham|clean|safe|benign|ok(ay)?|normal|harmless"
    r"|legit(imate)?|(not?|non) .+|non(toxic|spam|hate|offensive)"
)


def label_key(label: str) -> str:
    """What is left of a label when case, spacing and a number's spelling are set aside."""
    key = unicodedata.normalize("NFKC", label).casefold().strip().replace("−", "-")
    if number := re.fullmatch(r"([+-]?\d{1,9})(?:[.,]0+)?(?:e[+-]?0+)?", key):
        return str(int(number[1]))
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", key)


def is_usual_label(value: str) -> bool:
    """Whether this is a small number, or a word that data sets often use for a class."""
    key = label_key(value)
    usual = (*_TRUTH, *_LONG_FORMS, *_LONG_FORMS.values(), "spam", "ham")
    return key in usual or bool(re.fullmatch(r"(label )?-?\d{1,2}", key))


def is_numbered(label: str) -> bool:
    """Whether this class has a place, as in `1` or `LABEL_1`, and no name."""
    return bool(re.fullmatch(r"(label )?\d+", label_key(label)))


def means_unflagged(label: str) -> bool:
    """Whether this is a usual name for the class of texts that a filter lets through."""
    return bool(_UNFLAGGED.fullmatch(label_key(label)))


def class_keys(spellings: Iterable[str]) -> dict[str, str]:
    """For each spelling a key, which the spellings of one class share: `1`, `1.0` and `TRUE`."""
    keys = {spelling: label_key(spelling) for spelling in spellings}
    same = _TRUTH if set(keys.values()) <= _TRUTH.keys() else _LONG_FORMS
    return {spelling: same.get(key, key) for spelling, key in keys.items()}


def match_labels(
    rows: Iterable[Row], model_labels: Sequence[str], mapping: Mapping[str, str] | None = None
) -> dict[str, str]:
    """From each usable row's label, as the file spells it, to the model's label.

    An entry of `mapping` comes first, then a name, then an index in the model's order.
    """
    spellings = dict.fromkeys(row.label for row in rows if row.label and not row.problem)
    explicit = {
        label_key(source): _mapped(target, model_labels)
        for source, target in (mapping or {}).items()
    }
    matches = {one: explicit[label_key(one)] for one in spellings if label_key(one) in explicit}
    rest = [spelling for spelling in spellings if spelling not in matches]
    named = {one: name for one in rest if (name := _by_name(one, model_labels))}
    if len(named) < len(rest):
        # Numbers are all names or all indices: with classes 1 to 5, a file's 0 to 4 are indices.
        named = {one: name for one, name in named.items() if not label_key(one).isdecimal()}
    for spelling in rest:
        match = named.get(spelling) or _by_index(spelling, model_labels)
        if match is None:
            raise InputError(
                f"The label '{spelling[:60]}' in the data is none of the model's labels "
                f"({listed(model_labels)}); say which it stands for with "
                f"--label-map '{spelling[:60]}=LABEL', or choose another --label-column."
            )
        matches[spelling] = match
    return matches


def match_target(
    target: str, labels: Sequence[str], mapping: Mapping[str, str], option: str = "--target"
) -> str:
    """The model's label for an option's class, which may be spelt as the data spells it."""
    try:
        return match_labels([Row(0, "", target)], labels, mapping)[target]
    except (InputError, KeyError):
        raise InputError(
            f"{option} '{target}' is none of the model's labels; choose from {listed(labels)}."
        ) from None


def _mapped(target: str, labels: Sequence[str]) -> str:
    match = _by_name(target, labels) or _by_index(target, labels)
    if match is None:
        raise InputError(
            f"--label-map names '{target}', which is none of the model's labels; "
            f"choose from {listed(labels)}."
        )
    return match


def _by_name(spelling: str, labels: Sequence[str]) -> str | None:
    if spelling in labels:
        return spelling
    key = label_key(spelling)
    found = [label for label in labels if label_key(label) == key]
    if not found and not key.isdecimal():
        keys = class_keys([spelling, *labels])
        found = [label for label in labels if keys[label] == keys[spelling]]
    return found[0] if len(found) == 1 else None


def _by_index(spelling: str, labels: Sequence[str]) -> str | None:
    key = label_key(spelling)
    number = re.fullmatch(r"(?:label )?(\d{1,9})", key)
    if number:
        index = int(number[1])
    elif key in ("false", "true") and len(labels) == 2:
        index = int(key == "true")
    else:
        return None
    # A name such as LABEL_1 states its own index, in whatever order the labels were seen.
    if all(re.fullmatch(r"label \d+", label_key(label)) for label in labels):
        return _by_name(f"label {index}", labels)
    return labels[index] if index < len(labels) else None


def listed(labels: Sequence[str]) -> str:
    return ", ".join(labels[:20]) + (f" and {len(labels) - 20} more" if len(labels) > 20 else "")
