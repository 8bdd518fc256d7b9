"""A tokenizer's settings as they take effect, whichever file or default they come from.

Saving a tokenizer again writes defaults out and moves settings between files, so comparisons use
these values and not the files' own.
"""

from dataclasses import replace
from typing import Any

from lexaudit.scan.reading.steps import digest, flatten, templates
from lexaudit.tokenizer.formats.settings import names_tokens
from lexaudit.tokenizer.layout import CONFIG, SENTENCE_CONFIGS
from lexaudit.tokenizer.view import TokenizerView, Vocabulary

_DEFAULTS = {
    "truncation_side": "right",
    "split_special_tokens": False,
    "do_basic_tokenize": True,
    "never_split": None,
    "sp_model_kwargs": None,
    "auto_map": None,
}
# A class's own default holds where these are not stated, so they are compared only if they are.
_IF_STATED = (
    "keep_accents",
    "remove_space",
    "split_by_punct",
    "legacy",
    "src_lang",
    "tgt_lang",
    "source_lang",
    "target_lang",
    "language",
    "task",
    "errors",
)
_COMPANIONS = {
    "generation_config.json": (
        "bos_token_id",
        "eos_token_id",
        "decoder_start_token_id",
        "forced_bos_token_id",
        "forced_eos_token_id",
        "bad_words_ids",
        "force_words_ids",
        "sequence_bias",
        "suppress_tokens",
    ),
    "sentence_bert_config.json": ("max_seq_length", "do_lower_case"),
}
# Compared by other rules, or notes that saving leaves and no loader acts on.
_NOT_SETTINGS = {
    "added_tokens_decoder", "chat_template", "vocab", "merges", "tokenizer_class", "max_len",
    "name_or_path", "is_local", "local_files_only", "backend", "files_loaded", "verbose",
    "special_tokens_map_file", "_from_auto", "_commit_hash", "max_length", "stride",
    "truncation_strategy", "pad_to_multiple_of", "pad_token_type_id",
}  # fmt: skip
_SAME_CLASS = {
    "bert": (
        "distilbert",
        "mobilebert",
        "electra",
        "convbert",
        "squeezebert",
        "layoutlm",
        "lxmert",
    ),
    "roberta": ("bart", "longformer", "led", "mvp"),
    "gpt2": ("gptj", "gptneo", "opt", "gptbigcode"),
    "t5": ("mt5", "longt5"),
    "wav2vec2": ("wav2vec2ctc", "hubert", "wavlm"),
    "generic": ("pretrained", "tokenizersbackend"),
}
_PADS_LEFT = ("llama", "codellama", "gemma", "xlnet", "cohere", "bloom")
# What these classes add to the ids of a SentencePiece file.
_OFFSETS = {
    "xlmroberta": 1,
    "mbart": 1,
    "mbart50": 1,
    "nllb": 1,
    "xglm": 1,
    "plbart": 1,
    "camembert": 4,
    "pegasus": 103,
}


def as_loaded(view: TokenizerView) -> Vocabulary:
    """The main vocabulary with the ids that the model is given."""
    offset = _OFFSETS.get(str(class_of(view)), 0) if view.main.format == "sentencepiece" else 0
    return replace(view.main, ids=[id + offset for id in view.main.ids]) if offset else view.main


def lowercases(vocabulary: Vocabulary) -> bool | None:
    """What tokenizer.json's own normalizer does. Other formats do not say."""
    if vocabulary.format != "tokenizer.json":
        return None
    steps = flatten(vocabulary.pipeline.get("normalizer"))
    if any(step.get("type") == "Lowercase" or step.get("lowercase") is True for step in steps):
        return True
    # A character map may fold case too.
    return None if character_map(vocabulary) else False


def effective_lowercasing(view: TokenizerView) -> tuple[bool | None, str]:
    """Whether transformers lower-cases text, if that can be told, and the file that decides."""
    stated, name = view.config.get("do_lower_case"), class_of(view)
    if view.main.algorithm == "wordpiece" and name in ("bert", "mpnet"):
        return stated is not False, CONFIG
    if isinstance(stated, bool) and (
        name in ("albert", "xlnet", "debertav2")
        or (view.main.algorithm == "wordpiece" and name != "generic")
    ):
        return stated, CONFIG
    return lowercases(view.main), view.main.file


def character_map(vocabulary: Vocabulary, stage: str = "normalizer") -> str | None:
    tables = [
        str(step["precompiled_charsmap"])
        for step in flatten(vocabulary.pipeline.get(stage))
        if step.get("precompiled_charsmap")
    ]
    return digest("".join(tables)) if tables else None


def class_of(view: TokenizerView) -> str | None:
    """The kind of class that AutoTokenizer builds, with those that behave alike under one name."""
    name = (
        view.config.get("tokenizer_class")
        or view.model_config.get("tokenizer_class")
        or view.model_config.get("model_type")
    )
    if not isinstance(name, str):
        return None
    name = (
        name.removesuffix("Fast")
        .removesuffix("Tokenizer")
        .lower()
        .replace("-", "")
        .replace("_", "")
    )
    return next((kind for kind, names in _SAME_CLASS.items() if name in names), name)


def labels_of(view: TokenizerView) -> dict[str, str]:
    labels = view.model_config.get("id2label")
    return {id: str(name) for id, name in labels.items()} if isinstance(labels, dict) else {}


def settings_of(view: TokenizerView) -> dict[str, Any]:
    """The settings by `file: name`, less those that this model's files cannot tell."""
    found = {f"{CONFIG}: {name}": value for name, value in _configured(view).items()}
    for vocabulary in view.vocabularies[::-1]:
        found |= {
            f"{vocabulary.format}: {name}": value for name, value in _built_in(vocabulary).items()
        }
    if view.main.format in ("tokenizer.json", "sentencepiece"):
        found["normalizer: character map"] = character_map(view.main)
    for file, document in view.companions.items():
        kind = SENTENCE_CONFIGS[0] if file in SENTENCE_CONFIGS else file
        found |= {f"{kind}: {name}": document.get(name) for name in _COMPANIONS.get(kind, ())}
    return found


def stated_settings(view: TokenizerView) -> dict[str, dict[str, Any]]:
    """By file or format, every setting as it is stated, whether or not its effect is known."""
    found: dict[str, dict[str, Any]] = {
        vocabulary.format: _options(vocabulary) for vocabulary in view.vocabularies[::-1]
    }
    configured = {
        key: value
        for key, value in view.config.items()
        if key not in _NOT_SETTINGS and not names_tokens(key, value)
    }
    return found | {CONFIG: configured} if view.config or view.model_config else found


def _options(vocabulary: Vocabulary) -> dict[str, Any]:
    options = vocabulary.pipeline.get("model", {})
    if vocabulary.format != "tokenizer.json":
        return {**options, "token types": digest(repr(sorted(vocabulary.kinds.items())))}
    found = {name: options.get(name) or None for name in ("unk_token", "fuse_unk")}
    truncation = vocabulary.pipeline.get("truncation") or {}
    padding = vocabulary.pipeline.get("padding") or {}
    return found | {
        "truncation strategy": truncation.get("strategy", "LongestFirst"),
        "truncation stride": truncation.get("stride", 0),
        "padding direction": padding.get("direction", "Right"),
        "padding strategy": padding.get("strategy", "BatchLongest"),
    }


def _configured(view: TokenizerView) -> dict[str, Any]:
    config, main = view.config, view.main
    if not (config or view.model_config):
        return {}
    found = {
        name: config.get(name, default) or (default and False)
        for name, default in _DEFAULTS.items()
    }
    found |= {name: config[name] for name in _IF_STATED if config.get(name) is not None}
    name = class_of(view)
    length = config.get("model_max_length", 512 if name == "marian" else None)
    found["model_max_length"] = (
        length if isinstance(length, int | float) and length < 1e12 else None
    )
    if name:
        found["tokenizer_class"] = name
    if "padding_side" in config or name not in _PADS_LEFT:
        found["padding_side"] = config.get("padding_side", "right")
    if (lowers := effective_lowercasing(view)[0]) is not None:
        found["do_lower_case"] = lowers
    if main.algorithm == "wordpiece":
        accents = config.get("strip_accents")
        found["strip_accents"] = bool(lowers) if accents is None else accents
        found["tokenize_chinese_chars"] = config.get("tokenize_chinese_chars", True)
    elif config.get("add_prefix_space") is not None or name != "generic":
        stated = config.get("add_prefix_space")
        found["add_prefix_space"] = main.spelling.style == "metaspace" if stated is None else stated
    single = (
        templates(main.pipeline.get("post_processor"))[0] if main.format == "tokenizer.json" else []
    )
    for key, slots in (("add_bos_token", single[:1]), ("add_eos_token", single[-1:])):
        if key in config or slots:
            found[key] = config[key] if key in config else slots[0][0] != "A"
    return found


def _built_in(vocabulary: Vocabulary) -> dict[str, Any]:
    options = vocabulary.pipeline.get("model", {})
    if vocabulary.format != "tokenizer.json":
        maps = {"output character map": character_map(vocabulary, "decoder")}
        return {**options, **maps} if options else {}
    names = (
        "dropout",
        "byte_fallback",
        "ignore_merges",
        "end_of_word_suffix",
        "continuing_subword_prefix",
        "max_input_chars_per_word",
        "unk_id",
    )
    found = {name: options.get(name) or None for name in names}
    if vocabulary.algorithm == "wordpiece":
        found["unk_token"] = options.get("unk_token")
    truncation = vocabulary.pipeline.get("truncation") or {}
    found["truncation"] = truncation.get("max_length")
    found["truncation direction"] = truncation.get("direction", "Right")
    return found
