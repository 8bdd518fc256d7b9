"""The texts of a data file, whatever task it is for."""

import os
import re

from lexaudit.data.entities import read_sentences
from lexaudit.data.formats import Data, read_table
from lexaudit.data.options import DataOptions
from lexaudit.data.read import TEXT_NAMES
from lexaudit.data.sample import draw
from lexaudit.data.table import cell_text
from lexaudit.data.translation import SOURCE_NAMES

_CONLL = re.compile(r"\.(conll\w*|iob2?|bio|test[ab]|train)(\.gz)?$", re.IGNORECASE)


def read_texts(data: Data, options: DataOptions) -> list[str]:
    if isinstance(data, str | os.PathLike) and _CONLL.search(os.fspath(data)):
        return [sentence.text for sentence in read_sentences(data, options)]
    names = [options.text_column] if options.text_column else [*TEXT_NAMES, *SOURCE_NAMES]
    table = read_table(data, options, names)
    column = table.require(names, "--text-column")
    texts = (cell_text(line.cells.get(column)) for _, line in draw(table.lines, options))
    return [text.encode(errors="replace").decode() for text in texts if text]
