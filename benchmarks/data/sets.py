"""Each file that the benchmarks read: where its source is published, and how it is made from it."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmarks.data import readers


@dataclass(frozen=True)
class Published:
    """A file as its authors publish it."""

    name: str
    address: str
    direct: bool = True
    """False where `address` is a page, since the file comes only after agreeing to terms."""


@dataclass(frozen=True)
class RowsFile:
    """JSON Lines, holding the rows that orders.json.xz lists, in its order."""

    path: str
    source: Published
    read: Callable[[Path], Iterable[dict[str, str]]]


@dataclass(frozen=True)
class WholeFile:
    """A file that is checked as a whole."""

    path: str
    source: Published
    sha256: str
    """The start of the hash of what `checked` takes from the content."""
    read: Callable[[Path], bytes] = Path.read_bytes
    checked: Callable[[bytes], bytes] = bytes


def _at(address: str) -> Published:
    return Published(address.rpartition("/")[2], address)


def _github(repository: str, commit: str, path: str) -> Published:
    return _at(f"https://raw.githubusercontent.com/{repository}/{commit}/{path}")


def _splits(
    stem: str, source: Published, read: Callable, parts: Iterable[str] = ("train", "test")
) -> list[RowsFile]:
    return [RowsFile(f"data/{stem}{p}.jsonl.gz", source, partial(read, part=p)) for p in parts]


def _split_here(stem: str, source: Published, read: Callable) -> list[RowsFile]:
    """For a set with no official split: the order alone says which rows are which."""
    return _splits(stem, source, lambda archive, part: read(archive))


def _semeval(name: str, xml: str) -> RowsFile:
    page = "https://alt.qcri.org/semeval2014/task4/index.php?id=data-and-tools"
    source = Published(f"{xml}.xml", page, direct=False)
    return RowsFile(f"data/semeval2014/{name}.jsonl.gz", source, readers.semeval)


def _conll(name: str, sha256: str) -> WholeFile:
    source = Published(name, "https://www.clips.uantwerpen.be/conll2003/ner/", direct=False)
    return WholeFile(f"data/conll2003/{name}.gz", source, sha256)


def _cranfield(name: str, file: str, sha256: str, read: Callable[[Path], bytes]) -> WholeFile:
    commit = "1208e6edfb6cb2527b2c44398d3d8fefd3249144"
    source = _github("oussbenk/cranfield-trec-dataset", commit, file)
    return WholeFile(f"data/cranfield/{name}", source, sha256, read)


def _gguf(name: str, sha256: str) -> WholeFile:
    commit = "c392e5094deaf2d1a7c18683214f007fad3fe42b"
    source = _github("ggml-org/llama.cpp", commit, f"models/ggml-vocab-{name}.gguf")
    return WholeFile(f"tokenizers/gguf-{name}/{source.name}", source, sha256)


def _mistral(version: str, name: str, sha256: str) -> WholeFile:
    commit = "bc022b91aa1c3b1fb771ac70931ae0009dbf9bad"
    path = f"src/mistral_common/data/{name}.model.{version}"
    source = _github("mistralai/mistral-common", commit, path)
    return WholeFile(f"tokenizers/mistral-{version}/tokenizer.model", source, sha256)


def _marian(name: str, sha256: str) -> WholeFile:
    address = f"https://huggingface.co/Helsinki-NLP/opus-mt-en-mg/resolve/main/{name}"
    source = Published(f"opus-mt-en-mg-{name}", address)
    return WholeFile(f"tokenizers/marian-en-mg/{name}", source, sha256)


def _sib200(code: str, language: str, part: str) -> RowsFile:
    commit = "593cea88519930f776c1a4a1980b6a35b39dca57"
    source = _github("dadelani/sib-200", commit, f"data/annotated/{language}/{part}.tsv")
    named = Published(f"sib200-{code}-{part}.tsv", source.address)
    return RowsFile(f"data/sib200/{code}_{part}.jsonl.gz", named, readers.sib200)


def _penha(sheet: int, sha256: str) -> WholeFile:
    commit = "7904ecb56556c22aa0ffeaf2f3b9ca581273c848"
    path = f"anotations/automatic_query_variations_anotation%20-%20{sheet}.csv"
    source = _github("Guzpenha/query_variation_generators", commit, path)
    name = f"penha-{sheet}.csv"
    return WholeFile(f"data/votes/{name}", replace(source, name=name), sha256)


def _snips() -> Iterable[WholeFile]:
    """SNIPS, and its test requests as Sengupta et al. 2021 reworded and misspelt them."""
    for intent, hashes in _SNIPS_HASHES.items():
        for part, sha256 in zip(("train", "validate"), hashes, strict=True):
            path = f"2017-06-custom-intent-engines/{intent}/{part}_{intent}.json"
            source = _github(
                "sonos/nlu-benchmark", "b86ac7f1577868c42158d0dec77db50956046696", path
            )
            yield WholeFile(f"data/snips/{source.name}", source, sha256)
    for kind, sha256 in _NOISE_HASHES.items():
        source = _github(
            "amazon-science/real-world-noisy-benchmarks-for-natural-language-understanding",
            "59e835ad491cb2e7951941137e3d37838e4ad7bc",
            f"data/snips/{kind}/treatment_test.tsv",
        )
        name = f"noise-{kind}.tsv"
        yield WholeFile(f"data/snips/{name}", replace(source, name=name), sha256)


def _words(vectors: bytes) -> bytes:
    return b"\n".join(line.partition(b" ")[0] for line in vectors.splitlines())


def _votes(rows: bytes) -> bytes:
    parsed = map(json.loads, rows.splitlines())
    return repr(sorted((row["word"], sorted(row["votes"].items())) for row in parsed)).encode()


_SNIPS_HASHES = {
    "AddToPlaylist": ("553197a443cab26a", "14cc9ee49ae477b1"),
    "BookRestaurant": ("b07de5634d4ecba8", "4f7258ccc768b777"),
    "GetWeather": ("2b15bd68a5af583d", "60c095e193655d6c"),
    "PlayMusic": ("7841351e7bf9f3fb", "922212775e26259d"),
    "RateBook": ("ebc159ffdebbd89a", "c1f8b4114da0bb5e"),
    "SearchCreativeWork": ("1997aedffa7227fe", "8a5e830eddb185d3"),
    "SearchScreeningEvent": ("7dd079699f114167", "81e1445713e03c7c"),
}
_NOISE_HASHES = {
    "abbreviations": "69920f06a45523ea",
    "misspellings": "17293a82cc6cc1ef",
    "morphological": "3dc72fbda02472dd",
    "paraphrase": "253f1c0db64b148b",
    "synonyms": "b4ca1369fc0fa625",
}
SNIPS_INTENTS, NOISE_KINDS = tuple(_SNIPS_HASHES), tuple(_NOISE_HASHES)
_BANKING = "57ec275d8078af65b7731c2a98be812d844a6d6b"
_CLINC = "828f8093932c8fe6ca7936c3d2e52903b1c523de"
_ORCAS = "6aa980385c016013ee16c80f35c13781aabae6ec"
_PROLEX = "f54ba0fba30b26d44b585521b7fcbac37c3d3b0d"
_SIB_LANGUAGES = {"de": "deu_Latn", "es": "spa_Latn", "fr": "fra_Latn", "zh": "zho_Hans"}
_ISOT = "https://onlineacademiccommunity.uvic.ca/isot/wp-content/uploads/sites/7295/2023/03"

SETS: dict[str, Sequence[RowsFile | WholeFile]] = {
    "sst2": _splits(
        "sst2/",
        _at("https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip"),
        readers.sst2,
        ("train", "dev", "test"),
    ),
    "imdb": _splits(
        "imdb/",
        _at("https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz"),
        readers.imdb,
    ),
    "newsgroups": _splits(
        "20newsgroups/",
        Published("20news-bydate.tar.gz", "https://ndownloader.figshare.com/files/5975967"),
        readers.newsgroups,
    ),
    "isot": _split_here("fakenews_isot/", _at(f"{_ISOT}/News-_dataset.zip"), readers.isot),
    "celebrity": _split_here(
        "fakenews_perez_rosas/celebrity_",
        _at("https://web.eecs.umich.edu/~mihalcea/downloads/fakeNewsDatasets.zip"),
        readers.celebrity,
    ),
    "banking77": [
        RowsFile(
            f"data/banking77/{part}.jsonl.gz",
            replace(
                _github("PolyAI-LDN/task-specific-datasets", _BANKING, f"banking_data/{part}.csv"),
                name=f"banking77-{part}.csv",
            ),
            readers.banking,
        )
        for part in ("train", "test")
    ],
    "clinc150": [
        RowsFile(
            "data/clinc150/train.jsonl.gz",
            replace(_github("clinc/oos-eval", _CLINC, "data/data_full.json"), name="clinc150.json"),
            readers.clinc,
        )
    ],
    "orcas": [
        WholeFile(
            "data/orcas/queries.jsonl.gz",
            _github("ProjectDossier/intents_labelling", _ORCAS, "data/test/orcas_test.tsv"),
            "7ace729fa139d4b1",
            readers.orcas,
        )
    ],
    "votes": [
        WholeFile(
            "data/votes/prolex.csv",
            _github("BillyZhang24kobe/LS_Proficiency", _PROLEX, "data/test/ProLex_v1.0_test.csv"),
            "04cf4771989e14a6",
        ),
        WholeFile(
            "data/votes/incrediblae.csv",
            _github(
                "GateNLP/CLEF2024_InCrediblAE_Manual_Evaluation_Dataset",
                "3da71eff0f88b5fd1fd8e6908c382424ac73fbcf",
                "InCrediblAE_Manual_Evaluation_Dataset.csv",
            ),
            "19a62518eeac6f30",
        ),
        *map(_penha, range(3), ("c2de0cf7e32783fb", "d1344e60d4347911", "b74ca1ad96be37c9")),
    ],
    "snips": list(_snips()),
    "sms": _split_here(
        "sms_spam/",
        _at("https://archive.ics.uci.edu/static/public/228/sms+spam+collection.zip"),
        readers.sms,
    ),
    "swords": [
        WholeFile(
            "data/swords/dev.jsonl.gz",
            _github(
                "p-lambda/swords",
                "04ca75370d0ce098a7f4db68240fc8e79a4f7b3b",
                "assets/parsed/swords-v1.1_dev.json.gz",
            ),
            "7573ba6f9df3c628",
            readers.swords,
            _votes,
        )
    ],
    "semeval": [
        _semeval("restaurants_train", "Restaurants_Train_v2"),
        _semeval("restaurants_test", "Restaurants_Test_Gold"),
        _semeval("laptops_train", "Laptop_Train_v2"),
    ],
    "conll": [_conll("eng.testa", "aa83a45b88e49529"), _conll("eng.testb", "443914daf5132886")],
    "presidio": [
        WholeFile(
            "data/presidio_synth/sentences.jsonl.gz",
            _github(
                "microsoft/presidio-research",
                "7622dec1e5f7d25dc60b57c28c39f4c4af197018",
                "data/synth_dataset_v2.json",
            ),
            "65abd0f06fb953f4",
            readers.presidio,
        )
    ],
    "cranfield": [
        _cranfield("qrels.txt", "cranqrel.trec.txt", "98a13b4913d61a02", Path.read_bytes),
        _cranfield(
            "documents.jsonl.gz",
            "cran.all.1400.xml",
            "b9d596f33b301ce8",
            readers.cranfield_documents,
        ),
        _cranfield(
            "queries.jsonl.gz", "cran.qry.xml", "9213bd0e936f255f", readers.cranfield_queries
        ),
    ],
    "wmt": [
        RowsFile(
            "data/wmt16_en_de/newstest2016.jsonl.gz",
            _at("https://data.statmt.org/wmt16/translation-task/test.tgz"),
            readers.wmt,
        )
    ],
    "sib200": [
        _sib200(code, language, part)
        for code, language in _SIB_LANGUAGES.items()
        for part in ("train", "test")
    ],
    "glove": [
        WholeFile(
            "data/vectors/glove.6B.100d.top100k.txt.gz",
            _at("https://nlp.stanford.edu/data/glove.6B.zip"),
            "cf8e474efa7615b6",
            readers.glove,
            _words,
        )
    ],
    "antonyms": [
        WholeFile(
            "data/counter_fitting/wordnet_antonyms.txt.gz",
            _github(
                "nmrksic/counter-fitting",
                "8cf3cf4db1074f2f80ecf728e6af68347c3b3d02",
                "linguistic_constraints/wordnet_antonyms.txt",
            ),
            "3cfa6341d8de0f3b",
        )
    ],
    "tokenizers": [
        _gguf("bert-bge", "fbcbe22278fb3026"),
        _gguf("deepseek-llm", "867f77537b54565f"),
        _gguf("gpt-2", "cedc56ca6e2e89f6"),
        _gguf("llama-spm", "16c3724582d59aa8"),
        _gguf("phi-3", "967d7190d11c4842"),
        _gguf("starcoder", "fedb892b4e1bd3c1"),
        _mistral("v1", "tokenizer", "dadfd56d766715c6"),
        _mistral("v3", "mistral_instruct_tokenizer_240323", "9addc8bdce598844"),
        _marian("source.spm", "b3c9969a740c0bbb"),
        _marian("target.spm", "a976a333f647cb28"),
        _marian("vocab.json", "929a21b5acfa0a89"),
        _marian("config.json", "b399aa3f39a1aad5"),
        _marian("tokenizer_config.json", "266645b90cb6c86f"),
        WholeFile(
            "tokenizers/qwen-tiktoken/qwen.tiktoken",
            _github(
                "dashscope/dashscope-sdk-python",
                "c0d7a0b7174c1b24033be61cdb00dab45da93036",
                "dashscope/resources/qwen.tiktoken",
            ),
            "b2b1b8dfb5cc5f02",
        ),
        WholeFile(
            "tokenizers/spm-fixtures/test_model.model",
            _github(
                "google/sentencepiece",
                "273449044caa593c2fd7eb7550cb3ab2cff93f1a",
                "python/test/test_model.model",
            ),
            "4884d27bf50494e0",
        ),
    ],
}
