"""Documents, queries and judgments of relevance: plain tables, and BEIR's and TREC's files."""

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.data.formats import read_table
from lexaudit.data.options import Data, DataOptions, TableOptions
from lexaudit.data.read import TEXT_NAMES, require_usable
from lexaudit.data.rows import Row
from lexaudit.data.sample import draw
from lexaudit.data.spans import TABLE_SUFFIX
from lexaudit.data.table import Table, cell_text, column_key, parse_literal, table_of_records
from lexaudit.data.text_files import read_text, split_lines

QUERY_NAMES = ("query", "question", *TEXT_NAMES)
RELEVANT_NAMES = ("relevant", "relevant_ids", "relevant_docs", "positive", "positives")
_CANDIDATE_NAMES = ("candidates", "documents", "passages")
_ID_NAMES = ("id", "doc_id", "docno", "query_id", "qid", "pid")
_DOCUMENT_NAMES = (*TEXT_NAMES, "contents", "passage")
_HEADERS = (
    ("queryid", "qid"),
    ("corpusid", "docid", "docno"),
    ("score", "relevance", "grade", "rel"),
)
_MOST_UNLISTED_CANDIDATES = 100
_ELEMENT = r"(?is)<{0}>(.*?)</{0}>"


def read_corpus(data: Data, encoding: str = "utf-8") -> dict[str, str]:
    """Each document's text, after its title, by its id. With no ids, they are numbered from 0."""
    if isinstance(data, Mapping) and all(isinstance(one, str | Mapping) for one in data.values()):
        data = [
            {"id": key} | ({"text": one} if isinstance(one, str) else dict(one))
            for key, one in data.items()
        ]
    table = _open(
        data,
        TableOptions(encoding=encoding),
        "corpus.jsonl",
        [*_ID_NAMES, *_DOCUMENT_NAMES, "title"],
    )
    ids, titles, texts = map(table.find, (_ID_NAMES, ["title"], _DOCUMENT_NAMES))
    if texts is None:
        raise InputError(f"{table.name} has no column of documents; call it 'text'.")
    documents: dict[str, str] = {}
    for number, line in enumerate(table.lines):
        key, title, text = (cell_text(line.cells.get(one or "")) for one in (ids, titles, texts))
        key = (key or "").strip() if ids else str(number)
        if line.problem or text is None or not key or key in documents:
            fault = f"its id '{key[:40]}' is used twice" if key in documents else line.problem
            raise InputError(
                f"Document {number + 1} of {table.name} cannot be used, as "
                f"{fault or 'it lacks an id or a text'}; mend it."
            )
        whole = text if text.startswith(title or "") else f"{title} {text}"
        documents[key] = whole.strip().encode(errors="replace").decode()
    if not documents:
        raise InputError(f"{table.name} has a header but no documents; check --corpus.")
    return documents


def read_queries(
    data: Data | Table, options: DataOptions, documents: Mapping[str, str], reranks: bool
) -> list[Row]:
    """A row's label is a JSON object of grades by document, and its pair any candidates."""
    named = [options.text_column, options.label_column, options.pair_column]
    known = [*filter(None, named), *_ID_NAMES, *QUERY_NAMES, *RELEVANT_NAMES, *_CANDIDATE_NAMES]
    table = _open(data, options, "queries.jsonl", known)
    texts = table.require([named[0]] if named[0] else QUERY_NAMES, "--text-column")
    relevant = (
        table.require([named[1]], "--label-column") if named[1] else table.find(RELEVANT_NAMES)
    )
    listed = (
        table.require([named[2]], "--pair-column") if named[2] else table.find(_CANDIDATE_NAMES)
    )
    judged, run = _read_judgments(data, options), _read_run(options)
    ids = table.find(_ID_NAMES)
    if (judged or run) and not ids:
        raise InputError(
            f"{table.name} needs a column 'id', by which other files name its queries."
        )
    if reranks and not (run or listed or 0 < len(documents) <= _MOST_UNLISTED_CANDIDATES):
        raise InputError(
            "A reranker needs each query's candidates; list them in a column 'candidates', or "
            "give a TREC run with --candidates FILE and the documents with --corpus FILE."
        )
    keyed = (((cell_text(one.cells.get(ids or "")) or "").strip(), one) for one in table.lines)
    rows = []
    # BEIR keeps the queries of all splits in one file.
    for index, (key, line) in draw(
        (one for one in keyed if not judged or one[0] in judged), options
    ):
        text = (cell_text(line.cells.get(texts)) or "").encode(errors="replace").decode()
        problem = line.problem or (None if text.strip() else "its text is empty")
        pool = documents.keys()
        if reranks and (run or listed):
            pool = (run.get(key, {}) if run else _grades(line.cells.get(listed or ""), pool)).keys()
            if not pool or (documents and not pool <= documents.keys()):
                problem = problem or "it has no candidates, or some that are not in the corpus"
        grades = judged.get(key) or _grades(line.cells.get(relevant or ""), pool)
        grades = {document: grade for document, grade in grades.items() if grade > 0}
        if (judged or relevant) and (not grades or (pool and pool.isdisjoint(grades))):
            problem = problem or "none of the documents to search is judged relevant to it"
        label = json.dumps(grades) if judged or relevant else None
        rows.append(Row(index, text, label, json.dumps([*pool]) if reranks else None, problem))
    if run and not documents:
        raise InputError("--candidates names documents by id; give them with --corpus FILE.")
    if judged and not rows:
        raise InputError(f"No query of {table.name} has an id that the judgments name; check both.")
    return require_usable(table, rows)


def _open(data: Data | Table, options: TableOptions, in_folder: str, known: list[str]) -> Table:
    """Also TREC's documents and topics, and MS MARCO's lines of an id, a tab and a text."""
    path = Path(data).expanduser() if isinstance(data, str | os.PathLike) else None
    if path is None or not os.path.exists(path):  # noqa: PTH110 (a long name raises)
        return read_table(data, options, known)
    if path.is_dir():
        return read_table(path / in_folder if (path / in_folder).exists() else path, options, known)
    if TABLE_SUFFIX.search(path.name):
        return read_table(path, options, known)
    text = read_text(path, options.encoding)
    if re.search(r"(?i)<(docno|top)>", text[:2000]):
        return table_of_records(str(path), _trec_records(text))
    first = next(split_lines(text), "").split("\t")
    if len(first) == 2 and re.fullmatch(r"\S*\d\S*", first[0]) and options.header:
        cells = (line.partition("\t") for line in split_lines(text))
        return table_of_records(str(path), ({"id": key, "text": rest} for key, _, rest in cells))
    return read_table(path, options, known)


def _trec_records(text: str) -> Iterator[dict[str, str]]:
    def field(name: str, body: str) -> str:
        """Topics leave their tags unclosed, and start each with a word such as `Number:`."""
        found = re.search(rf"(?is)<{name}>\s*(?:(?:Number|Topic):)?([^<]*)", body)
        return " ".join(found[1].split()) if found else ""

    for body in re.findall(_ELEMENT.format("top"), text):
        yield {"id": field("num", body), "text": field("title", body)}
    for body in re.findall(_ELEMENT.format("doc"), text):
        parts = re.findall(_ELEMENT.format("text"), body) or [
            re.sub(_ELEMENT.format("docno"), "", body)
        ]
        words = re.sub(r"</?\w[^<>]*>", " ", " ".join(parts)).split()
        yield {"id": field("docno", body), "title": field("title", body), "text": " ".join(words)}


def _read_judgments(data: Any, options: DataOptions) -> dict[str, dict[str, float]]:
    """From --qrels, or from the folder `qrels` beside BEIR's queries."""
    path = Path(options.qrels).expanduser() if options.qrels else None
    if not path and isinstance(data, str | os.PathLike):
        given = Path(data).expanduser()
        folder = (given.parent if given.name == "queries.jsonl" else given) / "qrels"
        path = folder / f"{options.split or 'test'}.tsv" if os.path.isdir(folder) else None
    wanted = "a query's id, a document's id and a grade"
    return _read_scored(path, options, {3: (1, 2), 4: (2, 3)}, wanted) if path else {}


def _read_run(options: DataOptions) -> dict[str, dict[str, float]]:
    if not options.candidates:
        return {}
    path = Path(options.candidates).expanduser()
    return _read_scored(path, options, {6: (2, 4)}, "query, Q0, document, rank, score and name")


def _read_scored(
    path: Path, options: DataOptions, places: Mapping[int, tuple[int, int]], wanted: str
) -> dict[str, dict[str, float]]:
    """With no header, `places` says where the document and its number stand, by a line's width."""
    found: defaultdict[str, dict[str, float]] = defaultdict(dict)
    named = None
    for line in split_lines(read_text(path, options.encoding)):
        parts = re.split(r"\t" if "\t" in line.strip() else r"\s*[,;]\s*|\s+", line.strip(" \t,;"))
        cells = [cell.strip(' "') for cell in parts]
        if not re.search(r"\d", line):
            keys = list(map(column_key, cells))
            header = [at for names in _HEADERS for at, key in enumerate(keys) if key in names]
            named = header if len(header) == len(_HEADERS) else named
            if not found or len(header) == len(_HEADERS) or not any(cells):
                continue
        try:
            query, document, value = (cells[at] for at in named or (0, *places[len(cells)]))
            if not math.isfinite(grade := float(value)):
                raise ValueError
            found[query][document] = grade
        except (LookupError, ValueError):
            # A title may stand above the first line.
            if found or named or (len(cells) in places and line[0] != "#"):
                raise InputError(f"'{line[:60]}' in {path} is not {wanted}; mend it.") from None
    if not found:
        raise InputError(f"{path} has no line with {wanted}; check the file.")
    return dict(found)


def _grades(cell: Any, known: Collection[str]) -> dict[str, float]:
    """From an object of grades, a list, or ids set off by commas or spaces."""
    if isinstance(cell := parse_literal(cell), Mapping):
        try:
            # A table gives every row the keys of all, with None for those that it lacks.
            return {str(key): float(one) for key, one in cell.items() if one is not None}
        except (TypeError, ValueError):
            raise InputError(f"A grade in {str(cell)[:60]} is not a number; mend it.") from None
    if (text := cell_text(cell)) is not None:
        cell = [text] if text.strip() in known else re.split(r"[\s,;|]+", text)
        has_phrase = any(" " in part.strip() for part in re.split(r"[,;|]", text))
        if has_phrase and not known and not all(re.search(r"\d", one) for one in cell if one):
            raise InputError(
                f"'{text[:60]}' may be one document or several; write it as a list, as in "
                '["first", "second"].'
            )
    return {name.strip(): 1.0 for one in cell if (name := cell_text(one)) and name.strip()}
