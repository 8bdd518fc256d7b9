"""Other ways to write a text that say the same by construction, so that no model need judge them.

Each rule stays silent wherever its edit could be wrong.
"""

from lexaudit.core.edits import Edit
from lexaudit.lexicon.rewording import framing, grammar, order, orthography
from lexaudit.lexicon.words import find_words

_RULES = (
    *(grammar.contractions, grammar.optional_that, grammar.ways_to_ask),
    *(orthography.spellings, orthography.numerals, orthography.endings, orthography.cases),
    *(order.adjectives, order.clauses, framing.pleases),
)


def rewordings(text: str, conversational: bool) -> list[Edit]:
    """Each stands alone. A `conversational` text is a message to someone, not a comment."""
    words = find_words(text)
    if not words:
        return []
    starts = {word.start for word in words}
    found = (edit for rule in _RULES for edit in rule(text))
    # An edit that begins at no word of the prose is inside markup, code or an address.
    prose = [edit for edit in found if edit.start in starts or edit.start >= words[-1].end]
    return list(dict.fromkeys([*prose, *framing.frames(text, words, conversational)]))
