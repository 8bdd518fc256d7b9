"""Whether a tokenizer's files load in their own libraries.

Our readers are lenient, so that they can name what is wrong with a file. Nothing that they make of
a file which its library refuses says how the model will read text.
"""

import codecs
from hashlib import sha256

from lexaudit.core.source import Source
from lexaudit.scan.sandbox.run import run_sandboxed
from lexaudit.tokenizer.formats.settings import require_config_types, require_model_types
from lexaudit.tokenizer.layout import CONFIG, MERGES_OF, TOKEN_MAP
from lexaudit.tokenizer.limits import MalformedError, blaming, read_bytes, unreadable
from lexaudit.tokenizer.view import TokenizerView, Vocabulary

_SECONDS = 30
_LIBRARIES = {
    "tokenizer.json": "tokenizers",
    "vocab.json": "tokenizers",
    "sentencepiece": "sentencepiece",
}
# Digests of what has loaded, since the models of one registry share few tokenizers.
_loaded: set[bytes] = set()


def require_loadable(source: Source, view: TokenizerView) -> None:
    """Raise IncompleteError, naming the file, unless all of the tokenizer would load."""
    for file in view.files:
        if file.endswith(".json") and read_bytes(source, file).startswith(codecs.BOM_UTF8):
            raise unreadable(source, file, "it starts with a byte-order mark, which loaders refuse")
    with blaming(source, TOKEN_MAP if view.mapped else CONFIG):
        require_config_types(view.config, view.model_config)
    with blaming(source, view.model_config_file):
        require_model_types(view.model_config)
    jobs = {}
    for vocabulary in view.vocabularies:
        with blaming(source, vocabulary.file):
            _require_parts(source, view, vocabulary)
        if files := _files_to_load(vocabulary):
            digests = b"".join(sha256(read_bytes(source, file)).digest() for file in files)
            if digests not in _loaded:
                jobs[digests] = vocabulary, [str(source.path(file)) for file in files]
    if not jobs:
        return
    with blaming(source, next(iter(jobs.values()))[0].file):
        request = [(vocabulary.format, paths) for vocabulary, paths in jobs.values()]
        function = "lexaudit.scan.sandbox.load:refusals"
        refusals = run_sandboxed(function, [request], "loading it", _SECONDS)
    for (digests, (vocabulary, _)), refusal in zip(jobs.items(), refusals, strict=True):
        if refusal:
            files = _files_to_load(vocabulary)
            cause = f"the {_LIBRARIES[vocabulary.format]} library refuses it ({refusal})"
            raise unreadable(source, " with ".join(files), cause)
        _loaded.add(digests)


def _files_to_load(vocabulary: Vocabulary) -> list[str]:
    if vocabulary.format == "vocab.json":
        # Other pairs of these files, such as XLM's, are read by Python classes that take anything.
        is_library_bpe = vocabulary.merges_file and vocabulary.spelling.style == "bytelevel"
        return [vocabulary.file, str(vocabulary.merges_file)] if is_library_bpe else []
    return [vocabulary.file] if vocabulary.format in _LIBRARIES else []


def _require_parts(source: Source, view: TokenizerView, vocabulary: Vocabulary) -> None:
    if vocabulary is not view.main or source.chosen_file:
        return
    lacks_merges = vocabulary.merges is None and vocabulary.spelling.style == "bytelevel"
    if vocabulary.file in MERGES_OF and lacks_merges:
        raise MalformedError(f"it needs {MERGES_OF[vocabulary.file]}, which is missing")
