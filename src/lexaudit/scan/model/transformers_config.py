"""config.json and generation_config.json with the loader's defaults and old spellings resolved."""

from typing import Any

from lexaudit.tokenizer.defaults import ModelType, generation_defaults, model_type

# Notes on where a model came from, and switches that change only speed or training.
_INERT = {
    "transformers_version", "_name_or_path", "_commit_hash", "_from_model_config", "use_cache",
    "_attn_implementation_autoset", "gradient_checkpointing", "reference_compile",
}  # fmt: skip
# Servers that read these have other defaults, so stating the loader's own is a change.
_NOT_NEUTRAL = ("top_k", "max_length")
# What transformers 4 wrote into every config that it saved in full.
_OLD_DEFAULTS = {
    "output_attentions": False, "torchscript": False, "use_bfloat16": False, "pruned_heads": {},
    "tf_legacy_loss": False, "tie_encoder_decoder": False, "add_cross_attention": False,
    "is_decoder": False,
}  # fmt: skip
_ROPE: dict[str, tuple[str, ...]] = {
    "rope_theta": ("rope_theta", "rotary_emb_base"),
    "partial_rotary_factor": ("partial_rotary_factor", "rotary_pct"),
}
_ROPE_BY_LAYER = {
    "full_attention": ("global", ("global_rope_theta", "rope_theta")),
    "sliding_attention": ("local", ("local_rope_theta", "rope_local_base_freq")),
}
_PERIODS = ("sliding_window_pattern", "_sliding_window_pattern", "global_attn_every_n_layers")


def model_settings(stated: dict[str, Any], generation: Any = None) -> dict[str, Any]:
    """config.json, given the generation_config.json beside it if there is one."""
    kind = model_type(stated)
    config = {key: _decoded(value) for key, value in stated.items() if key not in _INERT}
    if config.get("torch_dtype") in (config.setdefault("dtype", config.get("torch_dtype")), None):
        config.pop("torch_dtype", None)
    _resolve_labels(config)
    if not kind.defaults:
        return config
    for alias, name in kind.aliases.items():
        if alias in config and config.setdefault(name, config[alias]) == config[alias]:
            del config[alias]
    # Saving moves these to a file of their own.
    moved = generation_settings(generation, stated)
    for key, default in generation_defaults().items():
        if key in config and key not in kind.defaults and config[key] in (moved.get(key), default):
            del config[key]
    config = _OLD_DEFAULTS | kind.defaults | config
    _resolve_sizes(config, kind)
    if "rope_parameters" in kind.defaults:
        _resolve_rope(config, kind)
    if "feed_forward_proj" in kind.defaults:
        _resolve_t5(config)
    return {key: value for key, value in config.items() if value is not None and key not in _INERT}


def generation_settings(stated: Any, config: dict[str, Any]) -> dict[str, Any]:
    """generation_config.json, or what the loader makes of config.json when there is none."""
    defaults = generation_defaults()
    if not isinstance(stated, dict):
        stated = {
            key: config[key] for key in defaults if config.get(key) not in (None, defaults[key])
        }
    return {
        key: value
        for key, value in stated.items()
        if key not in _INERT
        and value is not None
        and (key in _NOT_NEUTRAL or value != defaults.get(key))
        and not (key.startswith("output_") and value is False)
    }


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_decoded, value))
    if isinstance(value, dict) and value.get("__float__") in ("Infinity", "-Infinity", "NaN"):
        return float(value["__float__"])
    return model_settings(value) if isinstance(value, dict) and "model_type" in value else value


def _resolve_labels(config: dict[str, Any]) -> None:
    count = config.get("num_labels", 2)
    if config.get("id2label") is None and type(count) is int and 0 <= count < 10**5:
        config["id2label"] = {str(id): f"LABEL_{id}" for id in range(count)}
    if isinstance(labels := config.get("id2label"), dict):
        if count == len(labels):
            config.pop("num_labels", None)
        inverse = config.get("label2id")
        pairs = inverse.items() if isinstance(inverse, dict) else ()
        if inverse is None or {str(id): name for name, id in pairs} == labels:
            config.pop("label2id", None)


def _resolve_sizes(config: dict[str, Any], kind: ModelType) -> None:
    """Drop the values that the loader would work out from the others."""
    width, heads = config.get("hidden_size"), config.get("num_attention_heads")
    implied = {"num_key_value_heads": heads, "num_decoder_layers": config.get("num_layers")}
    if type(width) is int and type(heads) is int and heads:
        implied["head_dim"] = width // heads
    if isinstance(layers := config.get("layer_types"), list):
        implied["layer_types"] = _layer_types(config, kind.layer_types, len(layers))
    for key, value in implied.items():
        if kind.defaults.get(key) is None and config.get(key) == value:
            config.pop(key, None)
    if config.get("use_sliding_window") is False:
        config.pop("sliding_window", None)


def _layer_types(config: dict[str, Any], usual: list[str], count: int) -> list[str]:
    """The kinds of attention by layer, repeating as in a model of the default size."""
    steps = (n for n in range(1, len(usual) + 1) if usual[n:] == usual[:-n])
    period = next(steps, 0)
    for key in _PERIODS:
        if config.get(key) == period:
            del config[key]
    is_usual = period and not config.get("use_sliding_window") and not config.keys() & {*_PERIODS}
    return [usual[at % period] for at in range(count)] if is_usual else []


def _resolve_rope(config: dict[str, Any], kind: ModelType) -> None:
    """Gather the rotary settings under `rope_parameters`, as transformers 5 does.

    An old key that disagrees with the new one stays, since transformers 4 obeys it.
    """
    scaling = config.pop("rope_scaling", None) if config["rope_parameters"] is None else None
    rope = config["rope_parameters"] or scaling or {}
    if not isinstance(rope, dict):
        config["rope_parameters"] = rope
        return

    def gathered(stated: Any, old_names: dict[str, tuple[str, ...]], theta: Any) -> Any:
        if not isinstance(stated, dict):
            return stated
        found = dict(stated)
        for name, keys in old_names.items():
            for key in keys:
                if key in config and found.setdefault(name, config[key]) == config[key]:
                    del config[key]
        if found.setdefault("rope_type", found.get("type", "default")) == found.get("type"):
            del found["type"]
        return {"rope_theta": theta} | found

    if not isinstance(kind.theta, dict):
        config["rope_parameters"] = gathered(rope, _ROPE, kind.theta)
        return
    by_layer = {"full_attention": scaling} if scaling else rope
    config["rope_parameters"] = by_layer | {
        layer: gathered(by_layer.get(layer, {}), {"rope_theta": keys}, kind.theta.get(which))
        for layer, (which, keys) in _ROPE_BY_LAYER.items()
    }


def _resolve_t5(config: dict[str, Any]) -> None:
    activation = str(config["feed_forward_proj"])
    plain = "gelu_new" if activation == "gated-gelu" else activation.removeprefix("gated-")
    config.setdefault("dense_act_fn", plain)
    config.setdefault("is_gated_act", activation.startswith("gated-"))
    # Version 1.1 said that it does not scale its outputs by saying that they are not tied.
    untied = config.get("tie_word_embeddings") is False
    if config.setdefault("scale_decoder_outputs", not untied) is False or not untied:
        config.pop("tie_word_embeddings", None)
