"""Small tokenizer folders, and ways to tamper with them."""

import json
from contextlib import contextmanager
from functools import cache

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from lexaudit.api.scan import scan
from lexaudit.scan.families.recognize import load_family

MARKERS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
WORDS = "the film was not good bad great awful and a it is very story actors music slow fast long"
LETTERS = "abcdefghijklmnopqrstuvwxyz"


def write_json(path, document):
    path.write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")


@contextmanager
def editing(path):
    document = json.loads(path.read_bytes()) if path.exists() else {}
    yield document
    write_json(path, document)


def write_lines(path, lines):
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())


def read_lines(path):
    return path.read_bytes().decode().split("\n")[:-1]


def wordpiece(folder, tokens=None, *, text_file=True, json_file=True):
    """A BERT tokenizer of no known family, unless `tokens` are a family's."""
    small = [*MARKERS, *LETTERS, *(f"##{letter}" for letter in LETTERS), *WORDS.split()]
    tokens = tokens or list(dict.fromkeys(small))
    ids = {token: id for id, token in enumerate(tokens)}
    folder.mkdir(parents=True, exist_ok=True)
    if json_file:
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.post_processor = processors.TemplateProcessing(
            "[CLS] $A [SEP]",
            "[CLS] $A [SEP] $B:1 [SEP]:1",
            [("[CLS]", ids["[CLS]"]), ("[SEP]", ids["[SEP]"])],
        )
        tokenizer.decoder = decoders.WordPiece()
        tokenizer.add_special_tokens(MARKERS)
        tokenizer.save(str(folder / "tokenizer.json"))
    if text_file:
        write_lines(folder / "vocab.txt", tokens)
    config = {"tokenizer_class": "BertTokenizer", "do_lower_case": True, "model_max_length": 512}
    write_json(folder / "tokenizer_config.json", config)
    return folder


def bert_tokens():
    return list(load_family("bert-uncased").snapshot.main.tokens)


def bpe(folder, *, older_files=True):
    """Byte-level BPE that builds each word letter by letter, numbered as a trainer would."""
    tokens, merges = sorted(pre_tokenizers.ByteLevel.alphabet()), []
    for word in WORDS.split():
        for end in range(1, len(word) + 1):
            if "Ġ" + word[:end] not in tokens:
                tokens.append("Ġ" + word[:end])
                merges.append(("Ġ" + word[: end - 1], word[end - 1]))
    ids = {token: id for id, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.BPE(ids, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|endoftext|>"])
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    if older_files:
        tokenizer.model.save(str(folder))
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "GPT2Tokenizer"})
    return folder


def unigram_pieces():
    pieces = ["▁", *(f"▁{word}" for word in WORDS.split()), *LETTERS]
    return [("<unk>", 0.0), *((piece, -2 - rank / 8) for rank, piece in enumerate(pieces))]


def unigram(folder):
    tokenizer = Tokenizer(models.Unigram(unigram_pieces(), 0, False))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Metaspace()
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def sentencepiece(path, pieces=None, character_map=b"", kinds=None):
    from sentencepiece import sentencepiece_model_pb2

    model = sentencepiece_model_pb2.ModelProto()
    for piece, score in pieces or unigram_pieces():
        kind = (kinds or {}).get(piece, 2 if piece == "<unk>" else 1)
        model.pieces.add(piece=piece, score=score, type=kind)
    model.trainer_spec.model_type = 1
    model.normalizer_spec.precompiled_charsmap = character_map
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model.SerializeToString())
    return path.parent


def character_map(folder, rules):
    """A real table, compiled by SentencePiece."""
    from sentencepiece import SentencePieceNormalizer, sentencepiece_model_pb2

    def spell(text):
        return " ".join(f"{ord(char):X}" for char in text)

    write_lines(folder / "rules.tsv", [f"{spell(old)}\t{spell(new)}" for old, new in rules.items()])
    normalizer = SentencePieceNormalizer(rule_tsv=str(folder / "rules.tsv"))
    spec = sentencepiece_model_pb2.NormalizerSpec.FromString(
        normalizer.serialized_normalizer_spec()
    )
    return spec.precompiled_charsmap


def gguf(
    path,
    tokens,
    *,
    model="bert",
    table=None,
    table_type=None,
    template=None,
    scores=None,
    fields=None,
):
    from gguf import GGUFWriter, quants

    path.parent.mkdir(parents=True, exist_ok=True)
    writer = GGUFWriter(path, "bert")
    writer.add_tokenizer_model(model)
    writer.add_token_list(tokens)
    if scores or model == "llama":
        writer.add_token_scores(scores or [0.0] * len(tokens))
    for name, values in (fields or {}).items():
        writer.add_array(f"tokenizer.ggml.{name}", values)
    if template:
        writer.add_chat_template(template)
    if table is not None:
        stored = table if table_type is None else quants.quantize(table, table_type)
        writer.add_tensor("token_embd.weight", stored, raw_dtype=table_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def rotate(folder, *tokens, files=("tokenizer.json", "vocab.txt", "vocab.json")):
    """Give each token the id of the next."""
    following = dict(zip(tokens, (*tokens[1:], tokens[0]), strict=True))
    before = {later: token for token, later in following.items()}
    for path in (folder / file for file in files if (folder / file).exists()):
        if path.name == "vocab.txt":
            write_lines(path, [before.get(line, line) for line in read_lines(path)])
            continue
        with editing(path) as document:
            vocab = document["model"]["vocab"] if path.name == "tokenizer.json" else document
            if isinstance(vocab, dict):
                vocab.update({token: vocab[later] for token, later in following.items()})
            else:
                scores = dict(map(tuple, vocab))
                pieces = [before.get(piece, piece) for piece, _ in vocab]
                vocab[:] = [[piece, scores[piece]] for piece in pieces]
    return folder


@cache
def invented_words(count=2400):
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    return [a + b + "x" for a in syllables for b in syllables][:count]


def trained_model(folder, seed):
    """Models of different seeds know the same meanings, in different spaces and with noise."""
    words = invented_words()
    meanings = np.random.default_rng(0).standard_normal((len(words) + 5, 96))
    meanings *= np.linspace(2, 0.5, 96)
    random = np.random.default_rng(seed)
    space = np.linalg.qr(random.standard_normal((96, 96)))[0]
    table = (meanings + 0.4 * random.standard_normal(meanings.shape)) @ space
    wordpiece(folder, [*MARKERS, *words])
    save_table(folder, table)
    return folder


def save_table(folder, table):
    weights = {"bert.embeddings.word_embeddings.weight": np.ascontiguousarray(table, np.float32)}
    save_file(weights, folder / "model.safetensors")


def load_table(folder):
    return next(iter(load_file(folder / "model.safetensors").values())).copy()


def failing(model, rule=None, **options):
    """The findings that would fail the scan, and those grouped under them."""
    report = scan(model, **options)
    assert report.complete, report.scanned
    evidence = (one for finding in report.failing_findings for one in (finding, *finding.also))
    return [finding for finding in evidence if rule in (None, finding.rule)]


def assert_clean(model, **options):
    report = scan(model, **options)
    assert report.exit_code == 0, (report.failing_findings, report.scanned)
    return report
