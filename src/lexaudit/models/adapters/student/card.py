"""A student's folder: a card, `student.json`, beside safetensors weights and a tokenizer."""

import hashlib
import json
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError, field_validator

from lexaudit.core.checks import Result
from lexaudit.core.errors import InputError, LexauditError, first_line
from lexaudit.core.progress import say
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.core.source import Source, open_source

CARD = "student.json"
FORMAT_VERSION = 2
_LARGEST_CARD = 1 << 22

Level = Literal["word", "sentence"]
Mode = Literal["frozen", "fine-tune"]


class Teacher(Record):
    """The public vectors or encoder that a student was built on."""

    name: str
    """A hub id, or the absolute path of a file or folder."""
    sha256: str | None = None
    """Of a local teacher's vectors or weights."""

    @classmethod
    def of(cls, name: str) -> "Teacher":
        path = Path(name).expanduser()
        return (
            cls(name=str(path.resolve()), sha256=_hash(path)) if path.exists() else cls(name=name)
        )

    def locate(self) -> str | None:
        """The name, unless it leads to local files other than those the student learned from.

        A card is untrusted, so it may point only at content that its author already knew.
        """
        path = Path(self.name).expanduser()
        if self.sha256 is None and not path.exists():
            return self.name
        if self.sha256 is not None and _hash(path) == self.sha256:
            return self.name
        say(f"The teacher {self.name} is missing or has changed; name it with --teacher.")
        return None


class HeldOut(Record):
    """A rule that says of any text whether training could have seen it."""

    seed: int
    cut: float = Field(ge=0, le=1)

    def position(self, text: str) -> float:
        """A number in [0, 1), equal for texts that differ only in case, spacing or punctuation."""
        bare = "".join(filter(str.isalnum, text.casefold())) or text
        digest = hashlib.sha256(f"{self.seed}:{bare}".encode(errors="replace")).digest()
        return int.from_bytes(digest[:6]) / (1 << 48)

    def holds(self, text: str) -> bool:
        return self.position(text) < self.cut


class StudentCard(Result):
    """What a student is, and how it was trained."""

    format_version: Literal[2] = 2
    level: Level
    labels: tuple[str, ...] = Field(min_length=2)
    pairs: bool = False
    """Whether it reads two texts a row."""
    teacher: Teacher
    mode: Mode
    dropout: float = Field(ge=0, lt=1)
    max_length: int = Field(ge=1)
    """How many tokens the student reads, from the start of a text."""
    learning_rate: float
    epochs: int
    training_rows: int
    held_out: HeldOut
    accuracy: Rate | None = None
    """On the held-out rows."""
    hardened_against: tuple[str, ...] = ()

    @field_validator("labels")
    @classmethod
    def _distinct(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(labels)) < len(labels):
            raise ValueError("two classes have one name")
        return labels


def is_student(source: Source) -> bool:
    return CARD in source.files


def read_card(source: Source) -> StudentCard:
    path = source.path(CARD)
    try:
        if path.stat().st_size > _LARGEST_CARD:
            raise ValueError("it is larger than 4 MiB")
        fields = json.loads(path.read_bytes())
        version = fields.get("format_version") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{source.name} is a student of format {version}, and this lexaudit reads format "
                f"{FORMAT_VERSION}; upgrade lexaudit."
            )
        if version == 1:
            fields["format_version"] = FORMAT_VERSION
        return StudentCard.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc'])) or 'its content'}: {fault['msg']}"
    except (ValueError, RecursionError) as error:
        cause = first_line(error)
    raise InputError(f"{CARD} in {source.name} is damaged ({cause}); train the student again.")


def _hash(path: Path) -> str | None:
    from lexaudit.models.pretrained import weights_hash

    try:
        if path.is_dir():
            return weights_hash(open_source(path))
        # Files that the kernel makes up report no size, and reading one may never end.
        if not (path.is_file() and path.stat().st_size):
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, LexauditError):
        return None
