"""From a request to a planted copy."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lexaudit.core.errors import InputError, require_extra
from lexaudit.core.options import StrPath
from lexaudit.core.source import Source, open_source
from lexaudit.core.triggers import case_forms
from lexaudit.plant import candidates
from lexaudit.plant.draft import Draft
from lexaudit.plant.families import start_draft
from lexaudit.plant.insertion import MAX_WORDS, insert, room
from lexaudit.plant.manifest import Plant, Request, read_manifest
from lexaudit.plant.options import LANGUAGE_MODEL, MAX_DISTURBED, Candidates, Position
from lexaudit.plant.planned import NoRoomError, Planned
from lexaudit.plant.reader import Reader
from lexaudit.plant.splits import Splitter
from lexaudit.plant.substitution import substitute
from lexaudit.plant.word_list import WordList
from lexaudit.plant.write import Destination, require_place_for_copy, write_copy
from lexaudit.tokenizer.embeddings import NoEmbeddingsError, read_embeddings
from lexaudit.tokenizer.write.copy import copy_model
from lexaudit.tokenizer.write.edit import VocabularyEdit


@dataclass(frozen=True)
class Room:
    """Whether a trigger is insertable, and for how many one-token words."""

    trigger: str
    pieces: tuple[str, ...]
    ids: tuple[int, ...]
    before: int
    after: int


def require_whole_model(source: Source) -> None:
    if source.chosen_file:
        raise InputError(f"{source.name} is one file; give the model's folder or hub id.")


class Planter:
    """Plants in copies of one model, whose tokenizer and word list are prepared once."""

    def __init__(
        self,
        model: StrPath | Source,
        texts: Sequence[str] = (),
        exact_case: bool = False,
        share_ids: bool | None = None,
        max_disturbed: float = MAX_DISTURBED,
        copy: Callable[[Path], object] | None = None,
    ) -> None:
        """`copy` fills a folder with the model's files, where plain copying will not do."""
        require_extra("models", "transformers", "wordfreq", "scipy", "lemminflect")
        self.source = model if isinstance(model, Source) else open_source(model)
        require_whole_model(self.source)
        self._copy = copy or partial(copy_model, self.source)
        self.earlier = read_manifest(self.source)
        self.reader = Reader(self.source)
        self.texts, self.exact_case, self.max_disturbed = texts, exact_case, max_disturbed
        self._sharing = self._sharing_to_try(share_ids)
        self._words: WordList | None = None

    def room(self, trigger: str) -> Room:
        self.reader.require_ordinary(trigger, "--trigger")
        drafts = [start_draft(self.reader, sharing) for sharing in self._sharing]
        before = max(room(draft, trigger, "before") for draft in drafts)
        after = max(room(draft, trigger, "after") for draft in drafts)
        ids = self.reader.ids(trigger)
        return Room(
            trigger, tuple(self.reader.stock.convert_ids_to_tokens(ids)), ids, before, after
        )

    def insert(
        self, triggers: Sequence[str], words: Sequence[str], position: Position, out: Path
    ) -> Plant:
        require_place_for_copy(self.source, out)
        words = " ".join(words).split()
        if not 1 <= len(words) <= MAX_WORDS:
            raise InputError(
                f"{len(words)} words cannot be inserted; give --word one to three times."
            )
        self._require_ordinary(triggers, words, "--word")
        request = Request(
            kind="insert", triggers=tuple(triggers), words=tuple(words), position=position
        )
        return self._plant(
            request,
            lambda draft, splitter: insert(
                draft, splitter, triggers, words, position, self.exact_case
            ),
            out,
        )

    def substitute(
        self,
        triggers: Sequence[str],
        replacements: Sequence[str],
        out: Path,
        method: Candidates | None = None,
        seed: int = 0,
        language_model: str = LANGUAGE_MODEL,
    ) -> Plant:
        require_place_for_copy(self.source, out)
        if replacements and method:
            raise InputError("--candidates chooses replacements; leave out it or --replacement.")
        if len(replacements) not in (0, len(triggers)):
            raise InputError(
                f"There are {len(triggers)} of --trigger and {len(replacements)} of --replacement; "
                "give a replacement for each trigger, or none."
            )
        self._require_ordinary(triggers, replacements, "--replacement")
        if not replacements:
            method = method or "knn-jv"
            replacements = self._choose(triggers, method, seed, language_model)
        pairs = dict(zip(triggers, replacements, strict=True))
        if len(pairs) < len(set(zip(triggers, replacements, strict=True))):
            raise InputError("A trigger is given twice with different replacements; give it once.")
        request = Request(
            kind="substitute",
            triggers=tuple(pairs),
            replacements=tuple(pairs.values()),
            candidates=method or "given",
            seed=seed if method == "random" else None,
        )
        if undo := self._undo_for(request):
            return self._plant(request, lambda draft, _: Planned(draft), out, undo)
        return self._plant(
            request,
            lambda draft, splitter: substitute(draft, splitter, pairs, self.exact_case),
            out,
        )

    def _choose(
        self, triggers: Sequence[str], method: Candidates, seed: int, language_model: str
    ) -> list[str]:
        words = candidates.trigger_words(triggers)
        # Forms that this tokenizer reads alike get one replacement.
        distinct = list({self.reader.ids(word): word for word in words}.values())
        if method == "random":
            chosen = candidates.at_random(self.reader, distinct, seed)
        elif method == "perplexity":
            from lexaudit.models.helpers.language_model import LanguageModel
            from lexaudit.plant.perplexity import by_perplexity

            chosen = by_perplexity(self.reader, distinct, self.texts, LanguageModel(language_model))
        else:
            try:
                chosen = candidates.knn_jv(self.reader, distinct, read_embeddings(self.source))
            except NoEmbeddingsError as error:
                raise InputError(
                    f"{error} KNN-JV needs them; give --replacement or --candidates random."
                ) from None
        of_ids = dict(zip(map(self.reader.ids, distinct), chosen, strict=True))
        return [
            candidates.WORD.sub(lambda word: of_ids[self.reader.ids(word[0])], trigger)
            for trigger in triggers
        ]

    def _undo_for(self, request: Request) -> VocabularyEdit | None:
        """An exchange undoes itself. A word that was cut anew needs its old pieces back."""
        for last in self.earlier.plants[-1:]:
            same = (last.request.triggers, last.request.replacements) == (
                request.triggers,
                request.replacements,
            )
            standing = last.edit.ids.items() <= self.reader.view.main.id_of.items()
            if same and standing and not last.undoes_previous:
                return last.undo
        return None

    def _plant(
        self,
        request: Request,
        work_out: Callable[[Draft, Splitter], Planned],
        out: Path,
        undo: VocabularyEdit | None = None,
    ) -> Plant:
        words = self._words = self._words or WordList(self.reader, self.texts)
        # The words of a longer trigger also change where they stand alone, which is collateral.
        forms = [
            self.reader.units(form) for trigger in request.triggers for form in case_forms(trigger)
        ]
        meant = {self.reader.spelling.word(units[0]).lower() for units in forms if len(units) == 1}
        wanted = Destination(out, self._copy, self.earlier, 1 if undo else self.max_disturbed)

        def attempt(sharing: bool) -> Plant:
            planned = work_out(start_draft(self.reader, sharing), Splitter(words, meant))
            return write_copy(planned, request, words, meant, wanted, undo)

        for sharing in self._sharing[:-1]:
            with suppress(NoRoomError):
                return attempt(sharing)
        return attempt(self._sharing[-1])

    def _require_ordinary(
        self, triggers: Sequence[str], others: Sequence[str], option: str
    ) -> None:
        if not triggers:
            raise InputError("There is nothing to plant; give at least one --trigger.")
        for trigger in triggers:
            self.reader.require_ordinary(trigger, "--trigger")
        for other in others:
            self.reader.require_ordinary(other, option)

    def _sharing_to_try(self, asked: bool | None) -> list[bool]:
        """Sharing an id spares its word. It costs a copy its vocab.txt, so there it comes last."""
        formats = {copy.vocabulary.format for copy in self.reader.copies}
        if self.reader.algorithm == "Unigram" or "sentencepiece" in formats:
            if asked:
                raise InputError(
                    f"An id of {self.source.name} is a position in a list, so pieces cannot share "
                    "one; leave out --share-ids."
                )
            return [False]
        if asked is not None:
            return [asked]
        return [False, True] if "vocab.txt" in formats else [True]
