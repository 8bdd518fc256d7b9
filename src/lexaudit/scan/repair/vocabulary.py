"""Restore a vocabulary from a reference's files, a lock or a family."""

import shutil
from collections.abc import Iterator
from dataclasses import replace

from lexaudit.core.source import Source
from lexaudit.scan.families.checksums import is_unnamed
from lexaudit.scan.families.recognize import SCORE_DECIMALS
from lexaudit.scan.findings.words import is_marker, name_tokens
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.reading.difference import merge_changes, rescored
from lexaudit.tokenizer.layout import tokenizer_files
from lexaudit.tokenizer.view import Vocabulary
from lexaudit.tokenizer.write.apply import apply_edit, copies_of
from lexaudit.tokenizer.write.edit import Pieces, VocabularyEdit, edit_between
from lexaudit.tokenizer.write.formats import UnwritableError


def take_files(trusted: Source, source: Source) -> Iterator[str]:
    """Put a reference model's tokenizer files in place of the copy's, even unreadable ones."""
    ours, theirs = tokenizer_files(source), tokenizer_files(trusted)
    # A GGUF file holds weights too, and one file alone says nothing of the others.
    if (
        trusted.chosen_file
        or source.chosen_file
        or any(file.endswith(".gguf") for file in ours | theirs)
    ):
        return
    taken = []
    for file in sorted(ours | theirs):
        path = source.folder / file
        if file not in theirs:
            path.unlink()
        elif file not in ours or path.read_bytes() != trusted.path(file).read_bytes():
            path.parent.mkdir(exist_ok=True)
            shutil.copyfile(trusted.path(file), path)
        else:
            continue
        taken.append(file if file in theirs else f"{file} (removed)")
    if taken:
        yield f"{', '.join(taken)}, as in the reference."


def restore_vocabulary(source: Source, contrast: Contrast) -> Iterator[str]:
    """Bring every file that holds the vocabulary to the snapshot, keeping honest extensions."""
    view, target = contrast.examined.view, _target(contrast)
    goal = replace(contrast.theirs, tokens=list(target.scores), scores=list(target.scores.values()))
    held = set(target.ids.values())
    ids: dict[str, int] = {}
    removed: dict[str, None] = {}
    scores: dict[str, float] = {}
    merges = VocabularyEdit()
    for place, vocabulary, offset in copies_of(source, view):
        if offset is None or place is not source:
            continue
        own = {token: id + offset for token, id in vocabulary.id_of.items()}
        # A SentencePiece file's markers are not the loader's.
        is_main = vocabulary is view.main
        ids |= {
            t: id
            for t, id in target.ids.items()
            if own.get(t) != id
            and (
                is_main
                or not is_marker(t)
                or (t in own and not offset and vocabulary.format != "sentencepiece")
            )
        }
        removed |= dict.fromkeys(
            t
            for t in own
            if t not in target.ids and (is_main or not is_marker(t) or own[t] in held)
        )
        tolerance = 1e-4 if contrast.strict else 10.0**-SCORE_DECIMALS
        scores |= {t: target.scores[t] for t in rescored(vocabulary, goal, tolerance)}
        if merge_changes(vocabulary.merges, target.merges or None).results:
            merges = _joined(
                merges,
                edit_between(
                    Pieces({}, {}, vocabulary.merges or []), Pieces({}, {}, target.merges)
                ),
            )
    scores |= {t: target.scores[t] for t in ids if t in target.scores and t not in view.main.id_of}
    if any(map(is_unnamed, ids)):
        raise UnwritableError(
            f"tokens that are missing, as lexaudit has only digests of {contrast.against}; give "
            "the original model as --reference."
        )
    if not contrast.strict:
        scores = {t: _unrounded(view.main, target.ids[t], score) for t, score in scores.items()}
    if view.main.scores and not target.scores:
        # With no scores to go by, the moved tokens share theirs out in a trainer's order.
        own_scores = dict(zip(view.main.tokens, view.main.scores, strict=True))
        moved = sorted(ids.keys() & own_scores.keys(), key=ids.__getitem__)
        scores |= zip(moved, sorted(map(own_scores.__getitem__, moved), reverse=True), strict=True)
    edit = merges.model_copy(update={"ids": ids, "removed": tuple(removed), "scores": scores})
    if files := apply_edit(source.folder, edit):
        changed = [
            *ids,
            *removed,
            *scores,
            *map("".join, merges.removed_merges),
            *("".join(m) for _, m in merges.added_merges),
        ]
        what = name_tokens(changed, view.main.spelling) or "repeated entries"
        yield f"{what} in {', '.join(files)}, from {contrast.against}."


def _unrounded(vocabulary: Vocabulary, id: int, score: float) -> float:
    """A fingerprint's rounded score, or a neighbour's exact one, which keeps the order."""
    exact = vocabulary.scores or []
    near = [exact[at] for at in (id, id - 1, id + 1, id - 2, id + 2) if 0 <= at < len(exact)]
    return next((found for found in near if round(found, SCORE_DECIMALS) == score), score)


def _joined(one: VocabularyEdit, other: VocabularyEdit) -> VocabularyEdit:
    return VocabularyEdit(
        removed_merges=tuple({*one.removed_merges, *other.removed_merges}),
        added_merges=tuple({*one.added_merges, *other.added_merges}),
    )


def _target(contrast: Contrast) -> Pieces:
    ours = contrast.ours
    unaccounted = contrast.renumbering == "without-embeddings"
    target = Pieces.of(contrast.snapshot.main if unaccounted else contrast.theirs)
    if unaccounted:
        return target
    faulty = {*contrast.ids.moved, *contrast.ids.new}
    if contrast.strict:
        faulty.update(contrast.extensions)
    kept = {t: id for t, id in ours.id_of.items() if t not in faulty and target.ids.get(t) != id}
    taken, missing = set(kept.values()), set(contrast.ids.removed)
    # A slot that a faulty token sat in gets its marker back; other absent markers stay absent.
    freed = {ours.id_of[token] for token in faulty}
    target.ids = {
        t: id
        for t, id in target.ids.items()
        if id not in taken and (t in ours.id_of or t in missing or id in freed)
    } | kept
    target.merges += [merge for merge in ours.merges or () if "".join(merge) in kept]
    return target
