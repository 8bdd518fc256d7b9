"""A sequence-to-sequence model, asked for translations."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from lexaudit.comparison.options import TranslationOptions
from lexaudit.comparison.sides.side import Checkpoint, Network, Side, load_network
from lexaudit.comparison.sides.tagger import padded
from lexaudit.core.errors import InputError
from lexaudit.models.errors import models_own_code


class Translator(Side):
    def __init__(
        self, checkpoint: Checkpoint, options: TranslationOptions, device: str | None = None
    ) -> None:
        self._checkpoint, self._options, self._device = checkpoint, options, device
        self.name, self.identity = checkpoint.name, checkpoint.identity
        self._generation: dict[str, int] = {"num_beams": options.beams}
        tokenizer = checkpoint.tokenizer
        if hasattr(tokenizer, "src_lang"):
            tokenizer.src_lang = self._language(
                options.source_language or tokenizer.src_lang, "source"
            )
            target = self._language(options.target_language or tokenizer.tgt_lang, "target")
            self._generation["forced_bos_token_id"] = self._codes()[target]

    def encode(self, item: str) -> Any:
        text, limit = (self._options.prefix or "") + item, self._checkpoint.token_limit
        ids = self._checkpoint.tokenizer.encode(text, truncation=True, max_length=limit)
        # A translation that runs on is stopped at a length that depends on its own text alone.
        return [ids, min(2 * len(ids) + 16, limit - 1), self._generation]

    def builder(self) -> Callable[[], Network]:
        return partial(_load, self._checkpoint.model, self._device)

    def decode(self, item: str, output: Any) -> str:
        return str(self._checkpoint.tokenizer.decode(output, skip_special_tokens=True)).strip()

    def _codes(self) -> dict[str, int]:
        tokenizer = self._checkpoint.tokenizer
        return dict(getattr(tokenizer, "lang_code_to_id", None) or tokenizer.get_added_vocab())

    def _language(self, given: str | None, side: str) -> str:
        """The model's code for a language: `de` will do for mBART's `de_DE`."""
        codes = self._codes()
        found = [code for code in codes if given in (code, code.partition("_")[0])]
        if len(found) != 1:
            raise InputError(
                f"{self.name} translates between many languages; give --{side}-language as one of "
                f"its codes, such as {', '.join([code for code in codes if '_' in code][:3])}."
            )
        return found[0]


def declared_prefix(
    checkpoint: Checkpoint, options: TranslationOptions, references: Sequence[str]
) -> str:
    """The prefix that a T5 model declares for the languages, which the references may tell."""
    from wordfreq import available_languages, get_frequency_dict

    tasks = getattr(checkpoint.config, "task_specific_params", None) or {}
    declared = {
        (match[1], match[2]): str(settings.get("prefix", ""))
        for task, settings in tasks.items()
        if (match := re.fullmatch(r"translation_(\w+)_to_(\w+)", task))
    }
    asked = options.source_language, options.target_language
    pairs = [
        pair
        for pair in declared
        if all(want in (None, has) for want, has in zip(asked, pair, strict=True))
    ]
    known = available_languages("small")
    if len(pairs) > 1 and references and all(target in known for _, target in pairs):
        words = re.findall(r"\w+", " ".join(references[:200]).lower())

        def fit(pair: tuple[str, str]) -> int:
            return sum(map(get_frequency_dict(pair[1], "small").__contains__, words))

        pairs = [pair for pair in [max(pairs, key=fit)] if 2 * fit(pair) > len(words)]
    if declared and len(pairs) != 1:
        offered = ", ".join(" to ".join(pair) for pair in declared)
        raise InputError(
            f"{checkpoint.name} translates {offered}; give --target-language or --prefix."
        )
    return declared[pairs[0]] if declared else ""


def _load(model: Any, device: str | None) -> Network:
    return partial(_translate, load_network(model, "AutoModelForSeq2SeqLM", device))


def _translate(model: Any, jobs: Sequence[Any]) -> list[Any]:
    import torch

    with torch.inference_mode(), models_own_code():
        outputs = model.generate(
            **padded([{"input_ids": ids} for ids, _, _ in jobs], model),
            max_new_tokens=max(most for _, most, _ in jobs),
            do_sample=False,
            num_return_sequences=1,
            return_dict_in_generate=False,
            **jobs[0][2],
        )
    return [
        output[1 : most + 1] for output, (_, most, _) in zip(outputs.tolist(), jobs, strict=True)
    ]
