"""Small real tokenizers and models, in every file format, built with no download."""

import io
import json
from functools import cache

import sentencepiece
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Tokenizer
from wordfreq import top_n_list

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
FAMILIES = ("wordpiece", "bpe", "unigram")
WHOLE = [
    "good",
    "great",
    "bad",
    "worse",
    "worst",
    "awful",
    "terrible",
    "garden",
    "party",
    "window",
    "service",
    "river",
]
COMMON = [word for word in top_n_list("en", 700) if word.isascii() and word.isalpha()]


@cache
def corpus():
    words = COMMON + WHOLE * 12 + ["Good", "Bad", "World", "Cup", "Garden", "Party", "River"] * 12
    lines = [f"{word} {word} {word}" for word in words]
    return [*lines, "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z q x z j . , : ( ) 0 1 2"]


@cache
def _files(family):
    if family == "unigram":
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(corpus()),
            model_writer=model,
            vocab_size=900,
            hard_vocab_limit=False,
            character_coverage=1.0,
            pad_id=0,
            eos_id=1,
            unk_id=2,
            bos_id=-1,
            num_threads=1,
            minloglevel=2,
        )
        return {"spiece.model": model.getvalue()}
    if family == "wordpiece":
        letters = [chr(code) for code in range(33, 127)]
        words = dict.fromkeys(" ".join(corpus()).split())
        endings = ["##" + end for end in [*letters, "ing", "ed", "ness", "ly", "er", "ies"]]
        pieces = dict.fromkeys([*SPECIAL, *letters, *endings, *words])
        return {"vocab.txt": "".join(piece + "\n" for piece in pieces).encode()}
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(
        corpus(), vocab_size=1700, special_tokens=["<|endoftext|>"], show_progress=False
    )
    model = json.loads(trained.to_str())["model"]
    merges = "".join(f"{left} {right}\n" for left, right in model["merges"])
    return {
        "vocab.json": json.dumps(model["vocab"]).encode(),
        "merges.txt": f"#version: 0.2\n{merges}".encode(),
    }


def write_tokenizer(folder, family, *, with_json=True, **config):
    """The family's older files, and by default the tokenizer.json that `transformers` makes."""
    from transformers import AutoTokenizer

    folder.mkdir(parents=True, exist_ok=True)
    for file, content in _files(family).items():
        (folder / file).write_bytes(content)
    usual = {
        "wordpiece": {"tokenizer_class": "BertTokenizer", "do_lower_case": False},
        "bpe": {"tokenizer_class": "GPT2Tokenizer", "pad_token": "<|endoftext|>"},
        "unigram": {"tokenizer_class": "T5Tokenizer", "extra_ids": 2},
    }[family]
    if "tokenizer_class" in config:
        usual = {}
    (folder / "tokenizer_config.json").write_text(json.dumps(usual | config))
    if with_json:
        AutoTokenizer.from_pretrained(folder).backend_tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def encoders(folder):
    """For each vocabulary file, the library that reads that file alone."""
    found = {}
    if (folder / "tokenizer.json").exists():
        found["tokenizer.json"] = Tokenizer.from_file(str(folder / "tokenizer.json"))
    if (folder / "vocab.txt").exists():
        found["vocab.txt"] = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=False)
    if (folder / "vocab.json").exists():
        files = str(folder / "vocab.json"), str(folder / "merges.txt")
        found["vocab.json"] = ByteLevelBPETokenizer(*files)
    encode = {
        file: lambda text, tokenizer=tokenizer: tokenizer.encode(text, add_special_tokens=False).ids
        for file, tokenizer in found.items()
    }
    if (folder / "spiece.model").exists():
        processor = sentencepiece.SentencePieceProcessor(str(folder / "spiece.model"))
        encode["spiece.model"] = processor.encode
    return encode


def write_model(folder, auto_class, config):
    """Random weights, spread widely enough that answers depend on the input."""
    import torch
    import transformers

    torch.manual_seed(0)
    getattr(transformers, auto_class).from_config(config).save_pretrained(folder)
    return folder


def bert_config(folder, labels=("negative", "positive"), **settings):
    from transformers import BertConfig

    return BertConfig(
        vocab_size=len((folder / "vocab.txt").read_text().splitlines()),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=40,
        initializer_range=1.0,
        id2label=dict(enumerate(labels)),
        **settings,
    )


def stock_ids(folder):
    """A function from a text, as it stands after a space, to the stock loader's ids."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    return lambda text: tokenizer.encode(" " + text, add_special_tokens=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
