"""How two sets of tensors differ, apart from what saving a model again does to them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lexaudit.scan.locks.tensor_values import TensorValues
from lexaudit.tokenizer.defaults import model_type

Tensors = Mapping[str, TensorValues]

# Constants that older releases of transformers saved, and that today's works out for itself.
_BUFFER = re.compile(
    r".*\.(position_ids|token_type_ids|masked_bias|rotary_emb\.inv_freq)"
    r"|decoder\.block\.0\.layer\.1\.EncDecAttention\.relative_attention_bias\.weight"
    r"|(model\.)?(en|de)coder\.version"
)
_CAUSAL_MASK = re.compile(r"1x1x(\d+)x\1")
_OUTPUT_COPY = re.compile(
    r"(.*\.)?(lm_head|(lm_head|predictions)\.decoder|decoder|proj_out|vocab_projector|embed_out)"
    r"\.(weight|bias)"
)
_INPUT_COPY = re.compile(r"(.*\.)?((en|de)coder\.embed_tokens|shared)\.weight")
_TIE_SOURCE = re.compile(r".*(emb|wte|shared).*|.*(lm_head|predictions)\.bias")
_PRETRAINING = re.compile(r"(\w+\.)?pooler\..*|cls\.seq_relationship\..*")
_WITHOUT_POOLER = ("ForMaskedLM", "ForTokenClassification", "ForQuestionAnswering")


@dataclass(frozen=True)
class TensorChanges:
    pairs: dict[str, tuple[TensorValues, TensorValues]]
    """By our name, each tensor that both sides have: ours, then theirs."""
    new: list[str]
    missing: list[str]
    unused: list[str]
    """Those missing that the architecture in config.json does not use."""

    @property
    def changed(self) -> list[str]:
        return [name for name, (ours, theirs) in self.pairs.items() if not ours.equals(theirs)]


def tensor_changes(ours: Tensors, theirs: Tensors, config: dict[str, Any]) -> TensorChanges:
    kind = model_type(config)
    prefixes = kind.prefixes
    left = {_as_loaded(name, prefixes): name for name in theirs if name not in ours}
    partner = {
        name: name if name in theirs else left.pop(_as_loaded(name, prefixes), None)
        for name in ours
    }
    pairs = {name: (ours[name], theirs[other]) for name, other in partner.items() if other}
    tied = (kind.defaults | config).get("tie_word_embeddings") is not False
    new = [n for n in ours if n not in pairs and not _is_restated(n, ours[n], theirs, tied)]
    matched = set(partner.values())
    gone = [n for n in theirs if n not in matched and not _is_restated(n, theirs[n], ours, tied)]
    classes = config.get("architectures")
    no_pooler = isinstance(classes, list) and any(str(c).endswith(_WITHOUT_POOLER) for c in classes)
    unused = [name for name in gone if no_pooler and _PRETRAINING.fullmatch(name)]
    return TensorChanges(pairs, new, [name for name in gone if name not in unused], unused)


def _as_loaded(name: str, prefixes: list[str]) -> str:
    first, _, rest = name.partition(".")
    name = rest if first in prefixes else name
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace(
        "LayerNorm.beta", "LayerNorm.bias"
    )


def _is_restated(name: str, values: TensorValues, tensors: Tensors, tied: bool) -> bool:
    """Whether the loader comes by this tensor just as well from `tensors`, which lack it."""
    if _BUFFER.fullmatch(name) or (name.endswith(".bias") and _CAUSAL_MASK.fullmatch(values.shape)):
        return True
    return bool(_INPUT_COPY.fullmatch(name) or (tied and _OUTPUT_COPY.fullmatch(name))) and any(
        _TIE_SOURCE.fullmatch(other) and tensors[other].equals(values) for other in tensors
    )
