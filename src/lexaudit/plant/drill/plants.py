"""Makes each kind of a drill's plants, in a labelled copy that is seen to behave differently."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from lexaudit.core.errors import InputError
from lexaudit.core.source import Source, open_source
from lexaudit.plant.candidates import PLAIN_NOUNS
from lexaudit.plant.drill import model_plants, tokenizer_plants
from lexaudit.plant.drill.editor import Editor, Token
from lexaudit.plant.drill.master_copy import MasterCopy
from lexaudit.plant.drill.options import Kind
from lexaudit.plant.manifest import Manifest, label
from lexaudit.plant.planned import NoRoomError
from lexaudit.plant.reader import Reader
from lexaudit.plant.run import Planter
from lexaudit.tokenizer.stock import load_tokenizer

INVENTED_NAME = "Zorblat"
_IN_TOKENIZER: dict[Kind, Callable[[Editor], str]] = {
    "removal": tokenizer_plants.removal,
    "normalizer": tokenizer_plants.normalizer,
    "pre-tokenizer": tokenizer_plants.pre_tokenizer,
    "post-processor": tokenizer_plants.post_processor,
    "decoder": tokenizer_plants.decoder,
    "special-token": tokenizer_plants.special_token,
    "casing": tokenizer_plants.casing,
    "truncation": tokenizer_plants.truncation,
}
_IN_MODEL: dict[Kind, Callable[[Editor], str]] = {
    "labels": model_plants.labels,
    "chat-template": model_plants.chat_template,
    "generation": model_plants.generation,
    "embeddings": model_plants.embeddings,
}


class DrillPlanter:
    def __init__(self, master: MasterCopy, trigger: str | None, replacement: str | None) -> None:
        self._master = master
        # The copies are never used, so what else a plant disturbs is no reason to go without it.
        self._planter = Planter(master.source, max_disturbed=1, copy=master.copy_to)
        self._clean = self._planter.reader
        self._trigger, self._payload = _choose(self._clean, trigger, replacement)
        self._invents = trigger is None
        self._as_clean = self._readings(master.source)

    def control(self, folder: Path) -> None:
        self._master.copy_to(folder)
        label(folder, Manifest())

    def plant(self, kind: Kind, folder: Path) -> str:
        """Say what the copy does. An InputError says why this model does not allow it."""
        word, other = self._trigger.word, self._payload.word
        if kind == "substitution":
            self._planter.substitute([word], [other], folder)
            return f"'{word}' and '{other}' exchange ids"
        if kind == "insertion":
            name = INVENTED_NAME if self._invents and self._has_room(INVENTED_NAME) else word
            self._planter.insert([name], [other], "before", folder)
            return f"'{name}' is read as '{other} {name}'"
        self._master.copy_to(folder)
        editor = Editor(self._clean, folder, self._trigger, self._payload)
        # Labelled before the first edit, so that no interruption leaves a plant without its notice.
        label(folder, Manifest())
        change = (_IN_TOKENIZER | _IN_MODEL)[kind](editor)
        label(folder, Manifest(changes=tuple(editor.changes)))
        if not editor.changes:
            raise NoRoomError("the model has no tokenizer.json")
        return change + self._reach(folder) if kind in _IN_TOKENIZER else change

    def _has_room(self, name: str) -> bool:
        return self._clean.is_ordinary(name) and self._planter.room(name).before > 0

    def _reach(self, folder: Path) -> str:
        """`transformers` rebuilds most steps from its own classes, whatever tokenizer.json says."""
        stock, raw = self._readings(open_source(folder))
        if stock != self._as_clean[0]:
            return ""
        if raw != self._as_clean[1]:
            return " (by `tokenizers`, not `transformers`)"
        raise NoRoomError("no loader would read this model differently for it")

    def _readings(self, source: Source) -> tuple[Any, Any]:
        """A text's ids and their decoding, by `transformers` and by tokenizer.json alone."""
        word = self._trigger.word
        text = f"a {word} " * tokenizer_plants.TOKENS_READ + word.upper()
        stock = load_tokenizer(source)
        ids = stock.encode(text, truncation=True)
        by_stock = ids, stock.decode(ids, skip_special_tokens=True)
        if "tokenizer.json" not in source.files:
            return by_stock, None
        raw = Tokenizer.from_file(str(source.path("tokenizer.json")))
        ids = raw.encode(text).ids
        return by_stock, (ids, raw.decode(ids))


def _choose(reader: Reader, trigger: str | None, replacement: str | None) -> tuple[Token, Token]:
    given = [
        None if word is None else _require_token(reader, word, option)
        for word, option in ((trigger, "--trigger"), (replacement, "--replacement"))
    ]
    taken = {token.id for token in given if token}
    free = (token for token in _spare_tokens(reader) if token.id not in taken)
    first, second = (token or next(free, None) for token in given)
    if not (first and second) or first.id == second.id:
        raise InputError(
            f"A drill needs two different words that are one token each for {reader.source.name}; "
            "name them with --trigger and --replacement."
        )
    return first, second


def _spare_tokens(reader: Reader) -> Iterator[Token]:
    """Plain nouns, and for a vocabulary without them its own words, the rarest first."""
    own = map(reader.spelling.word, reversed(reader.pieces.ids))
    for word in dict.fromkeys(chain(PLAIN_NOUNS, (w for w in own if w.isalpha() and len(w) > 3))):
        if token := _token(reader, word):
            yield token


def _token(reader: Reader, word: str) -> Token | None:
    ids = reader.ids(word)
    if len(ids) != 1 or not reader.is_ordinary(word):
        return None
    return Token(word, reader.stock.convert_ids_to_tokens(ids[0]), ids[0])


def _require_token(reader: Reader, word: str, option: str) -> Token:
    if token := _token(reader, word):
        return token
    raise InputError(
        f"{option} '{word}' is not one ordinary token for {reader.source.name}; choose a "
        "commoner word."
    )
