"""Files of text: their bytes, their lines, and a folder per class."""

import gzip
import re
import zlib
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from lexaudit.core.errors import InputError, first_line
from lexaudit.data.table import Line, Table

MAX_BYTES = 512 * 2**20
_FENCED = re.compile(r"\s*(?:[^\r\n]*:\s*\n)?(```+|~~~+)[\w ]*\r?\n")


def read_bytes(path: Path) -> bytes:
    """A file's content, unzipped if its name ends in .gz."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read ({first_line(error)}); check the file.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} holds more than {MAX_BYTES >> 20} MB; give a sample of it.")
    return content


def read_text(path: Path, encoding: str, or_utf8: bool = False) -> str:
    """With `or_utf8`, the file may be UTF-8 although the data that it goes with is not."""
    content = read_bytes(path)
    if or_utf8 and (text := _as_utf8(content)) is not None:
        return text
    remedy = "name its encoding with --encoding (such as cp1252 or utf-16), or save it as UTF-8"
    try:
        text = content.decode(encoding)
    except LookupError:
        raise InputError(f"There is no encoding called '{encoding}'; try utf-8.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} of {path} is not {encoding} text; {remedy}.") from None
    # U+0A00 is no character, but a line break of UTF-16 with its bytes swapped.
    if "\u0a00" in text and "\n" not in text:
        raise InputError(
            f"{path} has the other byte order; give --encoding utf-16-be or utf-16-le."
        )
    if "\0" in text[:8]:
        raise InputError(f"{path} is not {encoding} text; {remedy}.")
    text = text.removeprefix("\ufeff")
    # One-byte encodings accept any bytes, so a wrong one would garble the text in silence.
    if not text.isascii() and _as_utf8(content) not in (None, text):
        raise InputError(
            f"{path} is UTF-8 text, not {encoding}; leave --encoding out, and save any other file "
            "as UTF-8 too."
        )
    return text


def read_unfenced(path: Path, encoding: str) -> str:
    """A table's text, without the Markdown fence that comes with one pasted from a chat or page."""
    text = read_text(path, encoding)
    if opening := _FENCED.match(text):
        inside, fence, after = text[opening.end() :].rpartition(f"\n{opening[1]}")
        if fence and not after.strip():
            return inside + "\n"
    return text


def _as_utf8(content: bytes) -> str | None:
    """None if it is not. UTF-16 may decode as UTF-8, but holds zero bytes, which no text does."""
    try:
        return None if b"\0" in content else content.decode("utf-8-sig")
    except UnicodeError:
        return None


def split_lines(text: str) -> Iterator[str]:
    """Unlike `str.splitlines`, this leaves U+0085 and U+2028 inside their line."""
    return (match[0] for match in re.finditer(r"[^\r\n]+", text) if match[0].strip())


def read_class_folders(folder: Path, encoding: str) -> Table:
    """A subfolder a class and a file a text. The classes take turns."""
    classes = [
        [file for file in _visible(child) if file.is_file()]
        for child in _visible(folder)
        if child.is_dir()
    ]
    if not any(classes):
        raise InputError(
            f"{folder} has no subfolders with text files; give a data file, or a folder with a "
            "subfolder for each class."
        )
    files = (file for turn in zip_longest(*classes) for file in turn if file)
    lines = (
        Line({"text": _whole_text(file, encoding), "label": file.parent.name}) for file in files
    )
    return Table(str(folder), ("text", "label"), lines)


def _whole_text(file: Path, encoding: str) -> str:
    return read_text(file, encoding).replace("\r\n", "\n").removesuffix("\n")


def _visible(folder: Path) -> list[Path]:
    litter = ("thumbs.db", "desktop.ini", "__macosx")
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder} cannot be read ({error.strerror}); check it.") from None
    return [path for path in children if path.name[0] != "." and path.name.lower() not in litter]
