"""A sequence-to-sequence model, asked for translations."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.models.adapters.huggingface import HuggingFaceModel
from lexaudit.models.classifier import Input, Scores
from lexaudit.models.errors import models_own_code
from lexaudit.models.options import ModelOptions, TranslationOptions


class Translator(HuggingFaceModel):
    """Its inputs come from `request`, so that one loaded model serves any pair of languages."""

    auto_class = "AutoModelForSeq2SeqLM"
    task = "translation"

    def _set_up(self, options: ModelOptions) -> None:
        pass

    @staticmethod
    def request(text: str, options: TranslationOptions) -> Input:
        return text, json.dumps(asdict(options))

    def tokens(self, item: Input) -> Any:
        options, tokenizer = TranslationOptions(**json.loads(item[1])), self.tokenizer
        generation = {"num_beams": options.beams}
        if hasattr(tokenizer, "src_lang"):
            source = self._language(options.source_language or tokenizer.src_lang, "source")
            target = self._language(options.target_language or tokenizer.tgt_lang, "target")
            tokenizer.src_lang, generation["forced_bos_token_id"] = source, self._codes()[target]
        ids = self._encode((options.prefix or "") + item[0])["input_ids"]
        # A translation that runs on is stopped at a length that depends on its own text alone.
        return [ids, min(2 * len(ids) + 16, self._limit - 1), generation]

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        import torch

        jobs = list(map(self.tokens, inputs))
        encoded = [{"input_ids": ids, "attention_mask": [1] * len(ids)} for ids, _, _ in jobs]
        batch = self.tokenizer.pad(encoded, padding_side="right", return_tensors="pt")
        with torch.inference_mode(), models_own_code():
            outputs = self.model.generate(
                **batch.to(self.model.device),
                max_new_tokens=max(most for _, most, _ in jobs),
                do_sample=False,
                num_return_sequences=1,
                return_dict_in_generate=False,
                **jobs[0][2],
            )
        return [
            Scores({}, token_outputs=tuple(output[1 : most + 1]))
            for output, (_, most, _) in zip(outputs.tolist(), jobs, strict=True)
        ]

    def translation(self, output: Scores) -> str:
        ids = list(output.token_outputs)
        return str(self.tokenizer.decode(ids, skip_special_tokens=True)).strip()

    def size(self, item: Input) -> int:
        return len(item[0])

    def _codes(self) -> dict[str, int]:
        own = getattr(self.tokenizer, "lang_code_to_id", None)
        return dict(own or self.tokenizer.get_added_vocab())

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
    translator: Translator, options: TranslationOptions, references: Sequence[str]
) -> str:
    """The prefix that a T5 model declares for the languages, which the references may tell."""
    from wordfreq import available_languages, get_frequency_dict

    tasks = getattr(translator.model.config, "task_specific_params", None) or {}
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
            f"{translator.name} translates {offered}; give --target-language or --prefix."
        )
    return declared[pairs[0]] if declared else ""
