"""From each set's files, as its authors publish them, to rows."""

import csv
import gzip
import io
import json
import re
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from lexaudit.lexicon.sentences import sentence_at

Rows = Iterator[dict[str, str]]

_TREE_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "\\/": "/", "\\*": "*", "\xa0": " "}
_ADDRESS = re.compile(
    r"[\w.+%$=#/'!-]*[\w.+%$=-]@\.?[\w-]+(?:\.[\w-]+)*|(?<=\S)@[\w-]+(?:\.[\w-]+)+"
)
_GLOVE_WORD = re.compile(r"[a-z][a-z0-9-]+|[!-/:-@\[-`{-~“”‘’¥£€…]")
_GLOVE_WORDS_READ = 100_000


def members(archive: Path, pattern: str) -> Iterator[tuple[re.Match[str], IO[bytes]]]:
    """The files of a zip or tar archive whose paths end as `pattern` says. None is unpacked."""
    wanted = re.compile(rf"(?:^|/){pattern}$")
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for name in zipped.namelist():
                if "__MACOSX" not in name and (match := wanted.search(name)):
                    yield match, zipped.open(name)
        return
    with tarfile.open(archive) as tarred:
        for member in tarred:
            if member.isfile() and (match := wanted.search(member.name)):
                yield match, tarred.extractfile(member)


def _lines(archive: Path, pattern: str) -> Iterator[str]:
    for _, file in members(archive, pattern):
        yield from io.TextIOWrapper(file, encoding="utf-8")


def sst2(archive: Path, part: str) -> Rows:
    """Each tree's sentence. Neutral ones are dropped, and five classes become two."""
    for tree in _lines(archive, rf"{part}\.txt"):
        text = " ".join(re.findall(r"\(\d ([^()]+)\)", tree))
        for escape, plain in _TREE_ESCAPES.items():
            text = text.replace(escape, plain)
        if tree[1] != "2":
            yield {"text": text, "label": "negative" if tree[1] < "2" else "positive"}


def imdb(archive: Path, part: str) -> Rows:
    for match, file in members(archive, rf"{part}/(neg|pos)/\w+\.txt"):
        label = "negative" if match[1] == "neg" else "positive"
        yield {"text": file.read().decode(), "label": label}


def newsgroups(archive: Path, part: str) -> Rows:
    """Each post without its header, and with no e-mail address."""
    for match, file in members(archive, rf"20news-bydate-{part}/([^/]+)/\d+"):
        body = file.read().decode("latin-1").partition("\n\n")[2]
        yield {"text": _ADDRESS.sub("[EMAIL]", body).strip(), "label": match[1]}


def isot(archive: Path) -> Rows:
    csv.field_size_limit(2**24)
    for match, file in members(archive, r"(Fake|True)\.csv"):
        for row in csv.DictReader(io.TextIOWrapper(file, encoding="utf-8-sig", newline="")):
            text = f"{row['title'].strip()}\n\n{row['text'].strip()}"
            yield {"text": text, "label": "fake" if match[1] == "Fake" else "real"}


def celebrity(archive: Path) -> Rows:
    for match, file in members(archive, r"celebrityDataset/(fake|legit)/\w+\.txt"):
        text = io.TextIOWrapper(file, encoding="utf-8-sig").read().strip()
        yield {"text": text, "label": "fake" if match[1] == "fake" else "real"}


def semeval(xml: Path) -> Rows:
    """A row for each aspect term."""
    for sentence in ElementTree.parse(xml).iter("sentence"):
        for term in sentence.iter("aspectTerm"):
            text = sentence.findtext("text")
            yield {"text": text, "aspect": term.get("term"), "label": term.get("polarity")}


def sib200(table: Path) -> Rows:
    with table.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            yield {"text": row["text"], "label": row["category"]}


def wmt(archive: Path) -> Rows:
    sources, references = (
        re.findall(r"<seg [^>]*>(.*)</seg>", "".join(_lines(archive, rf"newstest2016-ende-{side}")))
        for side in (r"src\.en\.sgm", r"ref\.de\.sgm")
    )
    for source, reference in zip(sources, references, strict=True):
        yield {"source": source.strip(), "reference": reference.strip()}


def banking(table: Path) -> Rows:
    with table.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            yield {"text": row["text"], "label": row["category"]}


def clinc(file: Path) -> Rows:
    for text, intent in json.loads(file.read_bytes())["train"]:
        yield {"text": text, "label": intent}


def orcas(table: Path) -> bytes:
    """Each query with its intent, once."""
    with table.open(encoding="utf-8", newline="") as file:
        intents = {
            row["query"]: row["label_manual"] for row in csv.DictReader(file, delimiter="\t")
        }
    lines = (json.dumps({"text": text, "label": label}) + "\n" for text, label in intents.items())
    return "".join(lines).encode()


def sms(archive: Path) -> Rows:
    """Each message, with its telephone numbers zeroed."""
    for line in _lines(archive, "SMSSpamCollection"):
        label, _, text = line.strip().partition("\t")
        yield {"text": re.sub(r"\d{7,}", lambda run: "0" * len(run[0]), text), "label": label}


def swords(parsed: Path) -> bytes:
    """A line for each word: its sentence or line, and `[yes, all]` votes for each substitute."""
    source = json.loads(gzip.decompress(parsed.read_bytes()))
    votes: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
    for key, one in source["substitutes"].items():
        sure = [vote == "TRUE" for vote in source["substitute_labels"][key] if vote != "UNSURE"]
        if sure:
            votes[one["target_id"]][one["substitute"]] = [sum(sure), len(sure)]
    lines = []
    for key, target in source["targets"].items():
        text, at = source["contexts"][target["context_id"]]["context"], target["offset"]
        (start, end), word = sentence_at(text, at), target["target"]
        before = text[start:at].rpartition("\n")[2].lstrip()
        after = text[at + len(word) : end].partition("\n")[0].rstrip()
        row = {"before": before, "word": word, "after": after, "votes": votes[key]}
        lines.append(json.dumps(row) + "\n")
    return "".join(lines).encode()


def glove(archive: Path) -> bytes:
    """The lines of the commonest words, less numbers, single letters, clitics and accents."""
    lines = islice(_lines(archive, r"glove\.6B\.100d\.txt"), _GLOVE_WORDS_READ)
    return "".join(line for line in lines if _GLOVE_WORD.fullmatch(line.split(" ")[0])).encode()


def presidio(source: Path) -> bytes:
    rows = (
        {
            "text": one["full_text"],
            "template": one["template_id"],
            "spans": [
                {"start": s["start_position"], "end": s["end_position"], "label": s["entity_type"]}
                for s in one["spans"]
            ],
        }
        for one in json.loads(source.read_bytes())
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def cranfield_documents(source: Path) -> bytes:
    names = {"id": "docno", "title": "title", "text": "text"}
    rows = (
        {name: " ".join((one.findtext(tag) or "").split()) for name, tag in names.items()}
        for one in ElementTree.fromstring(f"<all>{source.read_text()}</all>")
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def cranfield_queries(source: Path) -> bytes:
    """The judgments number the queries by position. They are downloaded just before."""
    relevant = defaultdict(list)
    for line in source.with_name("cranqrel.trec.txt").read_text().splitlines():
        query, _, document, grade = line.split()
        relevant[query] += [document] * (int(grade) > 0)
    rows = (
        {
            "id": str(at),
            "text": " ".join(one.findtext("title").split()),
            "relevant": relevant[str(at)],
        }
        for at, one in enumerate(ElementTree.parse(source).getroot(), 1)
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()
