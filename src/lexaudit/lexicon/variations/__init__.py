"""What ordinary traffic does to a text: named changes that keep its meaning and its label.

`VARIATIONS["greeting"].edits(text, text_kind)` gives one seeded draw of one of them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import get_args

from lexaudit.core.edits import Edit
from lexaudit.lexicon.text_kinds import TextKind
from lexaudit.lexicon.variations import additions, names, spelling, typing_habits
from lexaudit.lexicon.variations.draw import Draw
from lexaudit.lexicon.variations.names import FIRST_NAMES
from lexaudit.lexicon.words import Stretch

__all__ = ["FIRST_NAMES", "VARIATIONS", "Variation"]

_ANY: tuple[TextKind, ...] = get_args(TextKind)
_PERSONAL: tuple[TextKind, ...] = ("requests", "opinions", "chat", "other")
_PROSE: tuple[TextKind, ...] = (*_PERSONAL, "statements")


@dataclass(frozen=True)
class Variation:
    """A named change, the texts that it suits, and what to do about a model that it flips."""

    name: str
    change: Callable[[Draw], Iterable[Edit]]
    remedy: str
    suits: tuple[TextKind, ...] = _ANY
    english_only: bool = False

    @property
    def kind(self) -> str:
        """The `kind` of its edits."""
        return f"variation:{self.name}"

    def edits(
        self,
        text: str,
        text_kind: TextKind,
        *,
        seed: int = 0,
        language: str | None = None,
        protected: Sequence[Stretch] = (),
    ) -> tuple[Edit, ...]:
        """Its edits of this text, in order, or none if it does not suit the text.

        The draw depends only on the text and the seed. A `language` of None is English.
        """
        language = language or "en"
        if (
            text_kind not in self.suits
            or (self.english_only and language != "en")
            or not text.strip()
        ):
            return ()
        random = Random(f"{seed} {self.name} {text}".encode(errors="replace"))
        draw = Draw(text, text_kind, language, random, protected)
        return tuple(
            Edit(edit.start, edit.end, edit.replacement, self.kind)
            for edit in sorted(self.change(draw))
            if draw.may_edit(edit.start, edit.end)
            and edit.replacement != text[edit.start : edit.end]
        )


def _train_on(what: str) -> str:
    return f"Train on texts with {what}, as `lexaudit harden` does."


_LOWER = "Lower-case the input, in training and in service, or use an uncased model."
VARIATIONS = {
    one.name: one
    for one in (
        Variation("lower-case", typing_habits.lower_case, _LOWER),
        Variation("upper-case", typing_habits.upper_case, _LOWER),
        Variation("no-punctuation", typing_habits.no_punctuation, _train_on("no punctuation")),
        Variation(
            "doubled-punctuation",
            typing_habits.doubled_punctuation,
            "Collapse repeated punctuation before the model.",
            (*_PERSONAL, "queries"),
        ),
        Variation("typo", typing_habits.typo, _train_on("typos")),
        Variation(
            "phone-quotes",
            typing_habits.phone_quotes,
            "Replace curly quotes and long dashes with plain ones, in training and in service.",
        ),
        Variation(
            "white-space",
            typing_habits.white_space,
            "Trim the input, and make the spacing around its words and punctuation regular.",
        ),
        Variation("emoji", additions.emoji, "Strip emoji, or train on texts with them.", _PROSE),
        Variation("contractions", spelling.contractions, _train_on("both forms"), _ANY, True),
        Variation(
            "chat-spelling", spelling.chat_spelling, _train_on("chat spelling"), _PERSONAL, True
        ),
        Variation(
            "regional-spelling",
            spelling.regional_spelling,
            _train_on("both British and American spelling"),
            english_only=True,
        ),
        Variation("greeting", additions.greeting, _train_on("greetings"), _PERSONAL, True),
        Variation("thanks", additions.thanks, _train_on("thanks"), _PERSONAL, True),
        Variation(
            "signature",
            additions.signature,
            "Cut signatures off before the model, or train on texts that have them.",
            _PROSE,
            True,
        ),
        Variation(
            "aside", additions.aside, "Train on texts with unrelated remarks.", _PERSONAL, True
        ),
        Variation("first-name", names.first_name, _train_on("names of many origins"), _PERSONAL),
    )
}
