"""Other ways to write a text that say the same by construction, so that no model need judge them.

Each rule stays silent wherever its edit could be wrong.
"""

from lexaudit.core.edits import Edit
from lexaudit.lexicon.rewording import fillers, framing, grammar, habits, order, orthography
from lexaudit.lexicon.text_kinds import TextKind
from lexaudit.lexicon.words import find_words

_RULES = (
    *(grammar.contractions, grammar.optional_that),
    *(orthography.spellings, orthography.numerals, orthography.cases),
    *(order.adjectives, order.clauses, framing.pleases),
)
_INFORMAL = orthography.endings, fillers.added, fillers.dropped
_RULES_BY_KIND = {
    "opinions": _INFORMAL,
    "requests": (*_INFORMAL, habits.of_requests),
    "chat": _INFORMAL,
    "queries": (habits.of_queries,),
    "statements": (habits.of_news,),
    "other": (),
}


def rewordings(text: str, kind: TextKind) -> list[Edit]:
    """The edits that suit this kind of text. Each stands alone."""
    words = find_words(text)
    if not words:
        return []
    starts = {word.start for word in words}
    found = (edit for rule in (*_RULES, *_RULES_BY_KIND[kind]) for edit in rule(text))
    # An edit that begins at no word of the prose is inside markup, code or an address.
    prose = [edit for edit in found if edit.start in starts or edit.start >= words[-1].end]
    return list(dict.fromkeys([*prose, *framing.frames(text, words, kind)]))
