"""An ONNX text classifier, which takes either token ids or the texts themselves."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError
from tokenizers import Encoding, Tokenizer

from lexaudit.core.errors import InputError, LexauditError, first_line, require_extra
from lexaudit.core.source import Source, open_source
from lexaudit.models.adapters.heads import is_multi_label
from lexaudit.models.adapters.onnx_weights import external_files
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.columns import by_row
from lexaudit.models.errors import models_own_code
from lexaudit.models.options import USUAL_THRESHOLDS, ModelOptions
from lexaudit.models.outputs.answers import AnswerReader
from lexaudit.models.pretrained import files_hash
from lexaudit.tokenizer.limits import read_bytes
from lexaudit.tokenizer.stock import load_tokenizer

_FIELDS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
_USUAL_LIMIT = 512


class _Settings(BaseModel):
    """What matters here of config.json or tokenizer_config.json."""

    id2label: dict[int, str | int] = {}
    problem_type: str | None = None
    max_position_embeddings: int | None = None
    n_positions: int | None = None
    pad_token_id: int | None = None
    model_max_length: float | None = None
    truncation_side: Literal["left", "right"] = "right"


def graph_file(source: Source) -> str | None:
    """The ONNX file to run, if the model has one and no PyTorch weights of its own."""
    graphs = [file for file in source.files if file.lower().endswith(".onnx")]
    weights = ("model.safetensors", "pytorch_model.bin")
    if not graphs or any(file.startswith(weights) for file in source.files):
        return None
    usual = [file for file in ("model.onnx", "onnx/model.onnx") if file in graphs]
    if not usual and len(graphs) > 1:
        raise InputError(f"{source.name} has several ONNX files; give the path of one.")
    return (usual or graphs)[0]


class OnnxClassifier(Classifier):
    hash_covers_weights = True

    def __init__(self, source: Source, file: str, options: ModelOptions) -> None:
        self.name, self.revision = source.name, source.revision
        if source.chosen_file:
            source, file = with_neighbours(source, file)
        require_extra("onnx", "onnx", "onnxruntime")
        self._files = sorted({file, *external_files(source, file)})
        # A listing leaves out hidden folders, and for one chosen file all folders.
        present = [one for one in self._files if (source.folder / one).exists()]
        self._source = source = replace(source, files=tuple(sorted({*source.files, *present})))
        source.fetch(self._files)
        self._session = _open_session(source, file, options.device)
        self._inputs = self._session.get_inputs()
        self._on_cpu = self._session.get_providers()[0] == "CPUExecutionProvider"
        config = _read_settings(source, "config.json")
        own = tuple(str(name) for _, name in sorted(config.id2label.items()))
        self.labels = own or (tuple(options.labels) if options.labels else None)
        if (own or config.problem_type) and is_multi_label(
            self.name, own, config.problem_type, options
        ):
            self.multi_label, self.flag_at = True, USUAL_THRESHOLDS
            options = replace(options, multi_label=True)
        elif own and options.multi_label is None:
            options = replace(options, multi_label=False)
        self._outputs = self._choose_outputs()
        logits = options.logits or "logit" in self._outputs[0].lower()
        self._reader = AnswerReader(self.name, self.labels, logits, options=options)
        self._tokenizer = None
        if [one.type for one in self._inputs] != ["tensor(string)"]:
            words = open_source(options.tokenizer) if options.tokenizer else source
            self._tokenizer = self._open_tokenizer(words, config)
            self.tells_window = True

    def _choose_outputs(self) -> list[str]:
        """The output with the scores, or all columns of a table that has a value a text in each."""
        outputs = self._session.get_outputs()
        scores = [one for one in outputs if "float" in one.type or "double" in one.type]
        scores.sort(key=lambda one: not any(word in one.name for word in ("logit", "prob")))
        output = (scores or outputs)[0]
        width = output.shape[1] if len(output.shape) == 2 else None
        if len(output.shape) > 2:
            raise InputError(
                f"{self.name} does not choose one class for a text; give a classifier."
            )
        columns = [one.name for one in outputs if one.shape and one.shape[1:] in ([], [1])]
        if output.name in columns and len(columns) > 1:
            return sorted(columns, key=lambda name: name != output.name)
        if (
            self.labels
            and isinstance(width, int)
            and len(self.labels) not in (width, max(width, 2))
        ):
            raise InputError(
                f"{self.name} gives {width} scores but has {len(self.labels)} labels; "
                "give a classifier, with one label a score."
            )
        return [output.name]

    def _open_tokenizer(self, source: Source, config: _Settings) -> Tokenizer:
        if unknown := [one.name for one in self._inputs if one.name not in _FIELDS]:
            raise InputError(
                f"{self.name} takes the input '{unknown[0]}', which lexaudit cannot fill; wrap the "
                "model in a file.py:function."
            )
        tokenizer = _load_tokenizer(source)
        settings = _read_settings(source, "tokenizer_config.json")
        shape = self._inputs[0].shape
        fixed = shape[1] if len(shape) == 2 and isinstance(shape[1], int) else None
        positions = config.max_position_embeddings or config.n_positions
        # RoBERTa and its kin spend two positions on padding, hence their 514.
        positions = positions and positions - 2 * (positions % 8 == 2)
        stated = (fixed, positions, settings.model_max_length)
        limits = [int(limit) for limit in stated if limit and 0 < limit < 10**6]
        saved = tokenizer.truncation or {}
        self._limit: int = min(limits, default=saved.get("max_length", _USUAL_LIMIT))
        tokenizer.enable_truncation(self._limit, direction=settings.truncation_side)
        tokenizer.no_padding()
        if fixed:
            tokenizer.enable_padding(length=fixed, pad_id=config.pad_token_id or 0)
        return tokenizer

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        if self._tokenizer is None:
            return self._predict_texts(inputs)
        with models_own_code():
            encodings = self._tokenizer.encode_batch(list(inputs))
        # A quantized graph scales by its whole batch, so on a CPU each text runs alone, at little
        # cost. A GPU takes texts of equal length together.
        alone = self._on_cpu or self._inputs[0].shape[:1] == [1]
        groups: defaultdict[int, list[int]] = defaultdict(list)
        for position, encoding in enumerate(encodings):
            groups[position if alone else len(encoding)].append(position)
        answers: dict[int, Scores] = {}
        for group in groups.values():
            feed = {
                one.name: np.array(
                    [getattr(encodings[position], _FIELDS[one.name]) for position in group],
                    dtype=np.int32 if "int32" in one.type else np.int64,
                )
                for one in self._inputs
            }
            answers.update(zip(group, self._run(feed, len(group)), strict=True))
        return [answers[position] for position in range(len(inputs))]

    def _predict_texts(self, inputs: Sequence[Input]) -> list[Scores]:
        (only,) = self._inputs
        texts = np.array(inputs, dtype=object)
        shaped = texts.reshape(len(inputs), -1) if len(only.shape) == 2 else texts
        batches = np.split(shaped, len(inputs)) if only.shape[:1] == [1] else [shaped]
        return [answer for batch in batches for answer in self._run({only.name: batch}, len(batch))]

    def _run(self, feed: dict[str, Any], count: int) -> list[Scores]:
        with models_own_code():
            returned = self._session.run(self._outputs, feed)
        if len(returned) == 1:
            return self._reader.read(returned[0], count)
        columns = zip(self._outputs, returned, strict=True)
        return self._reader.read(
            by_row({name: one.ravel().tolist() for name, one in columns}), count
        )

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(self.labels).encode())
        digest.update(files_hash(self._source, self._files).encode())
        if self._tokenizer:
            digest.update(self._tokenizer.to_str().encode())
        return digest.hexdigest()

    def window(self, item: Input, field: int = 0) -> tuple[int, int]:
        if self._tokenizer is None:
            return super().window(item, field)
        encoding: Encoding = self._tokenizer.encode_batch([item])[0]
        if len(encoding) < self._limit or 0 in encoding.attention_mask:
            return super().window(item, field)
        parts = zip(encoding.offsets, encoding.sequence_ids, strict=True)
        read = [span for span, part in parts if part == field]
        return (read[0][0], read[-1][1]) if read else (0, 0)


def with_neighbours(source: Source, file: str) -> tuple[Source, str]:
    """The whole export around a graph: its folder, or the one above a folder called onnx."""
    folder = source.folder.resolve()
    if folder.name == "onnx" and not (folder / "config.json").exists():
        folder, file = folder.parent, str(PurePosixPath("onnx", file))
    near = [*folder.glob("*"), *folder.glob("onnx/*")]
    files = sorted(path.relative_to(folder).as_posix() for path in near)
    return Source(source.name, folder, tuple(files)), file


def _open_session(source: Source, file: str, device: str | None) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    kind, _, number = (device or "").partition(":")
    has_gpu = "CUDAExecutionProvider" in onnxruntime.get_available_providers()
    if kind not in ("", "cpu") and not (kind == "cuda" and has_gpu):
        raise InputError(f"This onnxruntime cannot use '{device}'; leave --device out.")
    providers: list[Any] = ["CPUExecutionProvider"]
    if has_gpu and kind != "cpu":
        providers.insert(0, ("CUDAExecutionProvider", {"device_id": number or "0"}))
    settings = onnxruntime.SessionOptions()
    settings.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(str(source.path(file)), settings, providers=providers)
    except Exception as error:
        raise InputError(
            f"{source.name} cannot be loaded as ONNX ({first_line(error)}); export it again."
        ) from error


def _load_tokenizer(source: Source) -> Tokenizer:
    file = source.chosen_file or "tokenizer.json"
    if file not in source.files and not any(
        "vocab" in one or ".model" in one for one in source.files
    ):
        raise InputError(f"{source.name} has no tokenizer; name one with --tokenizer.")
    try:
        if file in source.files:
            return Tokenizer.from_file(str(source.path(file)))
        return Tokenizer.from_str(load_tokenizer(source).backend_tokenizer.to_str())
    except LexauditError:
        raise
    except Exception as error:
        raise InputError(
            f"The tokenizer of {source.name} cannot be loaded ({first_line(error)}); "
            "name a tokenizer.json with --tokenizer."
        ) from error


def _read_settings(source: Source, file: str) -> _Settings:
    try:
        content = read_bytes(source, file) if file in source.files else b"{}"
        return _Settings.model_validate_json(content)
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise InputError(
            f"{file} of {source.name} is damaged ({cause}); export the model again."
        ) from None
