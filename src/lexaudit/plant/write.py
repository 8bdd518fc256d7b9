"""Write a planted copy, and keep it only if the stock loader reads it as planned."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from lexaudit.core.errors import InputError
from lexaudit.core.output import require_new_folder, staged_folder
from lexaudit.core.source import Source, open_source
from lexaudit.plant.manifest import Form, Manifest, Plant, Request, label
from lexaudit.plant.ordinary_text import disturbance
from lexaudit.plant.planned import NoRoomError, Planned
from lexaudit.plant.reader import Reader
from lexaudit.plant.word_list import WordList
from lexaudit.tokenizer.write.apply import apply_edit
from lexaudit.tokenizer.write.edit import Pieces, VocabularyEdit, edit_between


@dataclass(frozen=True)
class Destination:
    """Where a copy goes, and on what terms."""

    folder: Path
    fill: Callable[[Path], object]
    """Puts the model's files into an empty folder."""
    earlier: Manifest
    max_disturbed: float


def require_place_for_copy(source: Source, out: Path) -> None:
    from huggingface_hub.constants import HF_HUB_CACHE

    require_new_folder(out)
    for kept, what in (
        (source.folder, "the model's own folder"),
        (Path(HF_HUB_CACHE), "the Hugging Face cache"),
    ):
        if out.resolve().is_relative_to(kept.resolve()):
            raise InputError(
                f"{out} lies inside {what}, which plant never changes; choose another --out."
            )


def write_copy(
    planned: Planned,
    request: Request,
    words: WordList,
    meant: Collection[str],
    out: Destination,
    undo: VocabularyEdit | None = None,
) -> Plant:
    """Write the planned draft or, if `undo` is given, that edit."""
    draft, clean = planned.draft, planned.draft.reader
    after = clean.pieces.edited(_shifted(undo, clean.offset)) if undo else draft.finished()
    edit = _shifted(edit_between(clean.pieces, after), -clean.offset)
    shares = len(set(after.ids.values())) < len(after.ids)
    with staged_folder(out.folder) as stage:
        out.fill(stage)
        removed = _replace_vocab_txt(clean, stage) if shares else []
        changed = apply_edit(stage, edit)
        planted = Reader(open_source(stage))
        _check(planted, planned, after)
        read_anew = (unit for unit, ids in words.ids.items() if planted.unit_ids(unit) != ids)
        disturbed = {
            word for word in map(words.word.__getitem__, read_anew) if word.lower() not in meant
        }
        commonest = sorted(disturbed, key=lambda word: (-words.commonness(word), word))
        in_text = disturbance(clean, planted, request.triggers, words.texts)
        if (share := in_text.share.value or 0) > out.max_disturbed:
            through = f", through words such as {', '.join(commonest[:5])}" if commonest else ""
            raise NoRoomError(
                f"This plant would also change {share:.0%} of ordinary sentences{through}, so no "
                "copy was kept; choose longer triggers, fewer words or rarer replacements, or "
                f"raise --max-disturbed from {out.max_disturbed:g}."
            )
        plant = Plant(
            source=clean.source.name,
            revision=clean.source.revision,
            request=request,
            undoes_previous=undo is not None,
            forms=tuple(_forms(planned)),
            forms_missed=tuple(_shown(clean, unit) for unit in planned.missed),
            disturbed=tuple(commonest),
            disturbance=in_text,
            shares_ids=shares,
            files_changed=tuple(changed),
            files_removed=tuple(removed),
            edit=edit,
            undo=_shifted(edit_between(after, clean.pieces), -clean.offset),
        )
        label(stage, Manifest(plants=(*out.earlier.plants, plant), changes=out.earlier.changes))
    return plant


def _shifted(edit: VocabularyEdit, offset: int) -> VocabularyEdit:
    return edit.model_copy(update={"ids": {piece: id + offset for piece, id in edit.ids.items()}})


def _replace_vocab_txt(clean: Reader, stage: Path) -> list[str]:
    """vocab.txt cannot give two pieces one id, so tokenizer.json takes its place."""
    removed = []
    for place, vocabulary, _ in clean.copies:
        if vocabulary.format == "vocab.txt" and (stage / place.prefix / vocabulary.file).exists():
            removed.append(place.prefix + vocabulary.file)
            (stage / removed[-1]).unlink()
            if "tokenizer.json" not in place.files:
                clean.stock.backend_tokenizer.save(str(stage / place.prefix / "tokenizer.json"))
    return removed


def _check(planted: Reader, planned: Planned, after: Pieces) -> None:
    clean, promised = planned.draft.reader, planned.draft.promised
    wrong = [text for text, ids in planned.wanted.items() if planted.stock_ids(text) != ids]
    wrong += [unit for unit, ids in promised.items() if planted.unit_ids(unit) != ids]
    wrong += [token for token, id in clean.added.items() if planted.added.get(token) != id]
    wrong += [piece for piece, id in planted.pieces.ids.items() if after.ids.get(piece) != id]
    if wrong:
        raise _unplanned("The stock loader", wrong[0])
    for place, vocabulary, offset in planted.copies:
        if vocabulary.format == "sentencepiece" and offset is not None:
            from sentencepiece import SentencePieceProcessor

            processor = SentencePieceProcessor(model_file=str(place.path(vocabulary.file)))
            for unit, ids in promised.items():
                text = clean.spelling.text(unit)
                own = tuple(id + offset + planted.offset for id in processor.encode(text[1:]))
                if text[:1] == " " and own != ids:
                    raise _unplanned(vocabulary.file, unit)


def _unplanned(loader: str, text: str) -> InputError:
    return InputError(
        f"{loader} would not read '{text}' as planned, so no copy was kept; run `lexaudit scan` on "
        "the model, as its files may disagree, or choose other words."
    )


def _shown(reader: Reader, unit: str) -> str:
    joined = reader.spelling.style in ("bytelevel", "metaspace") and reader.bare(unit) == unit
    return reader.spelling.word(unit) + (" (after no space)" if joined else "")


def _forms(planned: Planned) -> list[Form]:
    draft, clean = planned.draft, planned.draft.reader
    piece_of = {id: piece for piece, id in clean.pieces.ids.items()}
    return [
        Form(
            text=_shown(clean, unit),
            pieces=tuple(draft.cut(unit)),
            before=clean.unit_ids(unit),
            after=ids,
            read_as=tuple(piece_of[id] for id in ids),
        )
        for unit, ids in draft.promised.items()
        if ids != clean.unit_ids(unit)
    ]
