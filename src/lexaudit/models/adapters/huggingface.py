"""A Hugging Face model, and a sequence classifier run as a `pipeline` would run it."""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from lexaudit.core.source import Source, open_source
from lexaudit.models.adapters.heads import is_multi_label
from lexaudit.models.batching import like_lengths, tokens_a_pass
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.errors import ModelError, models_own_code
from lexaudit.models.options import USUAL_THRESHOLDS, ModelOptions
from lexaudit.models.pretrained import (
    files_hash,
    load_pretrained,
    padding_id,
    token_limit,
    tokenizer_files,
    weight_files,
)


class HuggingFaceModel(Classifier):
    """A `transformers` model and its tokenizer, whatever its head."""

    auto_class: ClassVar[str]

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        name: str,
        source: Source | None = None,
        options: ModelOptions | None = None,
    ) -> None:
        self.model, self.tokenizer, self.name, self.source = model, tokenizer, name, source
        self.revision = source.revision if source else None
        # An object in memory may carry hooks or code that no hash can see.
        self.hash_covers_weights = source is not None
        self.tells_window = tokenizer.is_fast or tokenizer.truncation_side == "right"
        self._limit = token_limit(model, tokenizer)
        self._files_hash: str | None = None
        self._set_up(options or ModelOptions())

    @classmethod
    def load(
        cls, name: str, device: str | None = None, options: ModelOptions | None = None
    ) -> Self:
        source = open_source(name)
        # A bare encoder often leaves out the pooler, which a search never uses.
        trained = cls.auto_class != "AutoModel"
        model, tokenizer = load_pretrained(source, cls.auto_class, device=device, trained=trained)
        return cls(model, tokenizer, name, source, options)

    @abstractmethod
    def _set_up(self, options: ModelOptions) -> None:
        """Read what is particular to the head, or refuse it."""

    def _forward(
        self, encoded: Sequence[Any], read: Callable[[Any, Any], Any] = lambda out, _: out.logits
    ) -> list[Any]:
        """For each encoded text, what `read` takes from its batch's output and input."""
        import torch

        batches = like_lengths(
            [len(item["input_ids"]) for item in encoded],
            len(encoded) if can_pad(self.model, self.tokenizer) else 1,
            tokens_a_pass(self.model.device.type),
        )
        rows: dict[int, Any] = {}
        was_training = self.model.training
        if was_training:
            self.model.eval()
        try:
            for batch in batches:
                tensors = collate(self.model, self.tokenizer, [encoded[at] for at in batch])
                with torch.inference_mode(), models_own_code():
                    values = read(self.model(**tensors), tensors)
                if not values.isfinite().all():
                    raise ModelError("the model's scores are not finite numbers")
                rows.update(zip(batch, values.cpu(), strict=True))
        finally:
            if was_training:
                self.model.train()
        return [rows[position] for position in range(len(encoded))]

    def fingerprint(self) -> str:
        if self.source:
            files = {*weight_files(self.source), *tokenizer_files(self.source, self.tokenizer)}
            self._files_hash = self._files_hash or files_hash(self.source, sorted(files))
            return self._files_hash
        digest = hashlib.sha256(repr((self.labels, self._limit)).encode())
        digest.update(self.model.config.to_json_string().encode())
        digest.update(repr(_describe(self.tokenizer)).encode())
        return hash_weights(self.model, digest)

    def network_hash(self) -> str | None:
        if not self.source:
            return f"memory:{id(self.model)}"
        settings = [f for f in ("config.json", "generation_config.json") if f in self.source.files]
        return files_hash(self.source, weight_files(self.source) + settings)

    def tokens(self, item: Input) -> Any:
        return dict(self._encode(item))

    def size(self, item: Input) -> int:
        return len(self._encode(item)["input_ids"])

    def window(self, item: Input, field: int = 0) -> tuple[int, int]:
        text = item if isinstance(item, str) else item[field]
        if self.size(item) < self._limit:
            return 0, len(text)
        if not self.tokenizer.is_fast:
            return self._window_without_offsets(item, field)
        encoded = self._encode(item, return_offsets_mapping=True)
        read = [
            span
            for span, part in zip(encoded["offset_mapping"], encoded.sequence_ids(), strict=True)
            if part == field
        ]
        return (read[0][0], read[-1][1]) if read else (0, 0)

    def _window_without_offsets(self, item: Input, field: int) -> tuple[int, int]:
        """The shortest start of the text that gives the ids of the whole."""
        from bisect import bisect_left

        parts = [item] if isinstance(item, str) else list(item)
        whole = self._encode(item)["input_ids"]

        def suffices(end: int) -> bool:
            cut = [part[:end] if place == field else part for place, part in enumerate(parts)]
            ids = self._encode(cut[0] if isinstance(item, str) else (cut[0], cut[1]))["input_ids"]
            return bool(ids == whole)

        return 0, bisect_left(range(len(parts[field])), True, key=suffices)

    def _encode(self, item: Input, **options: bool) -> Any:
        parts = (item,) if isinstance(item, str) else item
        return self.tokenizer(*parts, truncation=True, max_length=self._limit, **options)


class HuggingFaceClassifier(HuggingFaceModel):
    auto_class = "AutoModelForSequenceClassification"
    labels: tuple[str, ...]

    def _set_up(self, options: ModelOptions) -> None:
        self.labels = labels_of(self.model)
        problem = self.model.config.problem_type
        self.multi_label = is_multi_label(self.name, self.labels, problem, options)
        self.flag_at = USUAL_THRESHOLDS if self.multi_label else {}

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        logits = (row.double() for row in self._forward(list(map(self._encode, inputs))))
        rows = (row.sigmoid() if self.multi_label else row.softmax(dim=-1) for row in logits)
        return [Scores(dict(zip(self.labels, row.tolist(), strict=True))) for row in rows]


def hash_weights(network: Any, digest: Any) -> str:
    """Finish a hash with the tensors of a network in memory."""
    import torch

    for tensor in network.state_dict().values():
        if isinstance(tensor, torch.Tensor):
            digest.update(tensor.cpu().contiguous().flatten().view(torch.uint8).numpy())
    return str(digest.hexdigest())


def labels_of(model: Any) -> tuple[str, ...]:
    return tuple(str(model.config.id2label[index]) for index in range(model.config.num_labels))


def _describe(tokenizer: Any) -> tuple[Any, ...]:
    """All that decides a text's ids, less what the last call left behind."""
    if not tokenizer.is_fast:
        return tokenizer.truncation_side, sorted(tokenizer.get_vocab().items())
    steps = json.loads(tokenizer.backend_tokenizer.to_str())
    return tokenizer.truncation_side, steps | {"truncation": None, "padding": None}


def can_pad(model: Any, tokenizer: Any) -> bool:
    """Whether texts can share a batch, which takes a padding token that the model knows."""
    pad = tokenizer.pad_token_id
    return bool(pad is not None and pad == padding_id(model.config))


def collate(model: Any, tokenizer: Any, encoded: list[Any]) -> Any:
    """Encoded texts as one batch on the model's device."""
    return tokenizer.pad(
        encoded,
        padding=can_pad(model, tokenizer),
        # Left padding would move the positions of an encoder or of GPT-2.
        padding_side="left" if model.config.model_type == "xlnet" else "right",
        return_tensors="pt",
    ).to(model.device)
