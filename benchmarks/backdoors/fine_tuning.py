"""Fine-tuning a public encoder into a classifier or a tagger, on a GPU if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)

from lexaudit.students.fit import Descent, seeded, shuffled_batches

_NO_LABEL = -100


@dataclass(frozen=True)
class Example:
    text: str
    pair: str | None
    answer: str | Sequence[str]
    """A class, or a tag for each word of the text."""


def fine_tune(
    base: str, examples: Sequence[Example], rate: float, epochs: int, folder: Path
) -> None:
    tagging = not isinstance(examples[0].answer, str)
    labels = sorted({one for row in examples for one in (row.answer if tagging else [row.answer])})
    tokenizer = AutoTokenizer.from_pretrained(base)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    rows = [_encoded(tokenizer, example, labels) for example in examples]
    batches = shuffled_batches([len(row["input_ids"]) for row in rows], epochs, seed=0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    kind = AutoModelForTokenClassification if tagging else AutoModelForSequenceClassification
    with seeded(0):
        model = kind.from_pretrained(
            base,
            dtype=torch.float32,
            id2label=dict(enumerate(labels)),
            label2id={label: number for number, label in enumerate(labels)},
        )
        descent = Descent(model.to(device).train(), rate, len(batches))
        for step, batch in enumerate(batches):
            given = {key: _stacked(key, [rows[at] for at in batch], tokenizer) for key in rows[0]}
            with torch.autocast(device, torch.bfloat16):
                loss = model(**{key: value.to(device) for key, value in given.items()}).loss
            descent.add(loss)
            descent.step(step)
    model.half().save_pretrained(folder)
    # Stored in half precision, and still run in full.
    model.config.dtype = torch.float32
    model.config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _encoded(tokenizer: Any, example: Example, labels: list[str]) -> dict[str, Any]:
    encoded = tokenizer(example.text, example.pair)
    if isinstance(example.answer, str):
        return {**encoded, "labels": [labels.index(example.answer)]}
    # Every piece is taught its word's type, so a `pipeline` that shows pieces agrees with itself.
    tags, previous = [], None
    for start, end in encoded.encodings[0].offsets:
        word = example.text.count(" ", 0, end) if start < end else None
        if word is None:
            tags.append(_NO_LABEL)
            continue
        tag = example.answer[word]
        tags.append(labels.index(tag.replace("B-", "I-") if word == previous else tag))
        previous = word
    return {**encoded, "labels": tags}


def _stacked(key: str, rows: list[dict[str, Any]], tokenizer: Any) -> Any:
    filler = {"input_ids": tokenizer.pad_token_id, "labels": _NO_LABEL}.get(key, 0)
    values = [torch.tensor(row[key]) for row in rows]
    return torch.nn.utils.rnn.pad_sequence(values, batch_first=True, padding_value=filler)
