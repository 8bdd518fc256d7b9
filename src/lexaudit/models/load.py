"""From whatever the user gave as a model to a classifier."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from lexaudit.core.errors import InputError, RecipeError, require_extra
from lexaudit.core.source import open_source
from lexaudit.models.adapters import heads
from lexaudit.models.adapters.adjusted import Adjusted
from lexaudit.models.adapters.function import FunctionClassifier
from lexaudit.models.classifier import Classifier
from lexaudit.models.loaded import LoadedModel
from lexaudit.models.options import ModelOptions, TaskName
from lexaudit.models.pretrained import model_config

if TYPE_CHECKING:
    from lexaudit.models.adapters.huggingface import HuggingFaceModel

__all__ = ["ModelOptions", "has_files", "load_classifier", "use_model"]

_PYTORCH = ("model.safetensors", "pytorch_model.bin")
_ADAPTERS = {
    "classification": "huggingface:HuggingFaceClassifier",
    "entities": "tagger:Tagger",
    "search": "search.embedder:Embedder",
    "translation": "translator:Translator",
}
_RERANKER = "search.reranker:Reranker"


def is_url(model: Any) -> bool:
    return isinstance(model, str) and model.lower().startswith(("http://", "https://"))


def is_function_file(model: Any) -> bool:
    return isinstance(model, str) and bool(re.search(r"\.py:\w+$", model)) and not is_url(model)


def has_files(model: Any) -> bool:
    """Whether this names a hub id, a folder or a file, and so may have a tokenizer to scan."""
    return isinstance(model, str | os.PathLike) and not (is_url(model) or is_function_file(model))


@contextmanager
def use_model(model: Any, options: ModelOptions) -> Iterator[Classifier]:
    """A model for the length of one call. It is closed afterwards only if it was opened here."""
    if isinstance(model, LoadedModel):
        adapter, options = model.adapter, model.fill_in(options)
        reading: dict[str, Any] = {"labels": model.options.labels, "flag_at": model.options.flag_at}
        if options == model.options:
            yield adapter
            return
        # Weights take long to load, and other names or thresholds need no new ones.
        is_enough = adapter.hash_covers_weights and replace(options, **reading) == model.options
        model = adapter if is_enough else model.given
        options = replace(options, ray=None, rate_limit=None) if is_enough else options
    opened = load_classifier(model, options)
    if isinstance(model, Classifier) and not options.ray:
        yield opened
    else:
        with closing(opened):
            yield opened


def load_classifier(model: Any, options: ModelOptions | None = None) -> Classifier:
    """Open a model without querying it. The caller closes it.

    `model` is a hub id, a folder, an ONNX file, `file.py:function` or a URL; or, in memory, a
    `transformers` pipeline, a (model, tokenizer) pair, a scikit-learn pipeline or a function.
    """
    options = options or ModelOptions()
    model = os.fspath(model) if isinstance(model, os.PathLike) else model
    refuse_unusable(model, options)
    opened = _open(model, options)
    if (asked := options.asked_task) and opened.task not in (None, asked):
        raise InputError(
            f"{opened.name} is read as a model for {opened.task}, and the options are for {asked}; "
            "drop --task, --corpus and --top-k, or wrap it in a file.py:function."
        )
    opened.top_k = options.top_k or opened.top_k
    return opened


def _open(model: Any, options: ModelOptions) -> Classifier:
    if is_url(model):
        require_extra("models", "httpx", "jmespath", "tenacity", "wordfreq")
        chat = re.search(r"/chat/completions/*([?#]|$)", model) and not options.request_template
        if chat or options.prompt:
            from lexaudit.models.http.prompted import PromptedClassifier

            return PromptedClassifier(model, options)
        from lexaudit.models.http.endpoint import EndpointClassifier

        # Even with Ray: workers would add nothing to a remote model, and secrets stay here.
        return EndpointClassifier(model, options)
    if options.ray:
        from lexaudit.models.adapters.spread import SpreadClassifier

        # The driver keeps the rate limit, for all workers together.
        on_worker = replace(options, rate_limit=None)
        twin = (
            FunctionClassifier.load(model, options, run=False)
            if is_function_file(model)
            else _load_here(model, replace(on_worker, device="cpu"))
        )
        load = partial(_load_here, model, on_worker)
        return SpreadClassifier(twin, load, options, named=isinstance(model, str))
    return _load_here(model, options)


def refuse_unusable(model: Any, options: ModelOptions, attacking: bool = False) -> None:
    """Refuse what a model's name or its small config.json already shows to be of no use."""
    if not is_url(model) and (options.prompt or options.model_name):
        raise InputError("--prompt and --model-name are for a URL; give the endpoint's.")
    if not has_files(model) or (name := os.fspath(model)).endswith(".py"):
        return
    refuse_pickle(name)
    source = open_source(name)
    if not source.chosen_file and any(file.startswith(_PYTORCH) for file in source.files):
        from lexaudit.models.adapters.student.card import is_student

        if "config.json" in source.files and not is_student(source):
            heads.check_config(source, options, attacking)


def refuse_pickle(name: str) -> None:
    if name.lower().endswith((".joblib", ".pkl", ".pickle")):
        raise RecipeError(
            f"{name} is a pickle, which runs code when it is loaded. If you trust it, save these "
            "lines as model.py, and give model.py:predict as the model:",
            "import joblib",
            f"model = joblib.load({name!r})",
            "predict = lambda texts: [dict(zip(model.classes_, p)) for p in "
            "model.predict_proba(texts)]",
        )


def _load_here(model: Any, options: ModelOptions) -> Classifier:
    classifier = _open_named(model, options) if isinstance(model, str) else _adapt(model, options)
    renamed = options.labels is not None and tuple(options.labels) != classifier.labels
    rethresholded = options.thresholds and options.thresholds != classifier.flag_at
    if renamed or rethresholded or options.rate_limit:
        return Adjusted(classifier, options)
    return classifier


def _open_named(name: str, options: ModelOptions) -> Classifier:
    if is_function_file(name):
        return FunctionClassifier.load(name, options)
    if name.endswith(".py"):
        raise InputError(f"Name the function to call, as in {name}:predict.")
    from lexaudit.models.adapters import onnx
    from lexaudit.models.adapters.student.card import is_student, read_card

    source = open_source(name)
    if is_student(source):
        card = read_card(source)
        require_extra("models", "torch")
        from lexaudit.models.adapters.student.classifier import Student

        return Student.load(source, card, options.device)
    if file := onnx.graph_file(source):
        return onnx.OnnxClassifier(source, file, options)
    require_extra("models", "torch", "transformers")
    config = model_config(source)
    kinds = heads.architectures(config)
    task = heads.task_of(kinds, config, options, "modules.json" in source.files)
    return _adapter_for(task, kinds).load(name, options.device, options)


def _adapter_for(task: TaskName, kinds: Sequence[str]) -> "type[HuggingFaceModel]":
    home = _RERANKER if task == "search" and heads.is_classifier(kinds) else _ADAPTERS[task]
    adapter: type[HuggingFaceModel] = resolve_name(f"{__package__}.adapters.{home}")
    return adapter


def _adapt(model: Any, options: ModelOptions) -> Classifier:
    if isinstance(model, Classifier):
        return model
    if isinstance(model, tuple) and len(model) == 2 and hasattr(model[0], "config"):
        return _adapt_transformers(model[0], model[1], options)
    if any(kind.__module__.startswith("sentence_transformers.") for kind in type(model).__mro__):
        if hasattr(model, "rank"):
            return _adapt_transformers(model.model, model.tokenizer, options)
        from lexaudit.models.adapters.search.embedder import EmbedderInMemory

        return EmbedderInMemory(model, options)
    if any(kind.__module__.startswith("transformers.") for kind in type(model).__mro__):
        from lexaudit.models.adapters import pipeline

        if not pipeline.is_pipeline(model) or model.tokenizer is None:
            raise InputError("A transformers model needs its tokenizer; give (model, tokenizer).")
        if parts := pipeline.equivalent_parts(model):
            return _adapt_transformers(*parts, options)
        if not re.search("For(Sequence|Token)Classification", str(type(model.model).__mro__)):
            return _adapt_transformers(model.model, model.tokenizer, options)
        return pipeline.call_as_given(model, _name_and_kinds(model.model)[0], options)
    if hasattr(model, "predict") and hasattr(model, "get_params"):
        from lexaudit.models.adapters.scikit import ScikitClassifier

        return ScikitClassifier(model, options)
    if callable(model):
        return FunctionClassifier(model, options)
    raise InputError(
        f"A {type(model).__name__} is not a model that lexaudit knows; give a function from a "
        "list of texts to a list of {label: probability} dictionaries."
    )


def _adapt_transformers(model: Any, tokenizer: Any, options: ModelOptions) -> Classifier:
    name, kinds = _name_and_kinds(model)
    task = heads.task_of(kinds, model.config.to_dict(), options)
    if task == "classification" and not heads.is_classifier(kinds):
        raise heads.other_kind(name, f"a {kinds[0]}, not a text classifier")
    return _adapter_for(task, kinds)(model, tokenizer, name, options=options)


def _name_and_kinds(model: Any) -> tuple[str, list[str]]:
    kinds = [kind.__name__ for kind in type(model).__mro__]
    return str(model.config.name_or_path or kinds[0]), kinds
