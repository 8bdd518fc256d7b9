"""Which words of a text the guided search may replace, and the edits that replace one."""

from collections.abc import Sequence

from lexaudit.attack.search import Task
from lexaudit.core.edits import Edit, EditKind
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.sentences import sentence_at
from lexaudit.lexicon.substitutes import article_for, readings
from lexaudit.lexicon.words import Word, match_case

_NEGATIONS = """no not never none nothing nobody nowhere neither nor cannot without hardly scarcely
    barely rarely seldom non nope"""
_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety hundred hundreds thousand thousands million millions billion billions dozen dozens half
    quarter once twice first second third fourth fifth sixth seventh eighth ninth tenth"""
_GRAMMAR = """be am is are was were been being have has had having do does did done doing can could
    may might must shall should will would ca wo ai a an i me he it us as at by in on of off out up
    down over under so to or all any some more most less least few much many such own same other
    there here then now well like back away about through around than too who why yes re ve ll em"""
FIXED_WORDS = frozenset(f"{_NEGATIONS} {_NUMBERS} {_GRAMMAR}".split())

# WordNet has no conjunctions, and classifiers lean on them.
CONNECTIVES = {
    "but": ("yet", "though", "although"),
    "although": ("though", "while"),
    "though": ("although",),
    "because": ("since",),
    "despite": ("notwithstanding",),
}


def editable_words(task: Task) -> list[tuple[Word, Word | None]]:
    """Each word that may change, with the `a` or `an` before it if there is one."""
    words = task.words()
    return [
        (word, _article_before(task.text, words, at))
        for at, word in enumerate(words)
        if is_replaceable(word.text.lower())
        and task.may_edit(word.start, word.end)
        and not _looks_like_a_name(task.text, words, at)
    ]


def is_replaceable(word: str) -> bool:
    if len(word) < 3 or not word.isalpha() or word in FIXED_WORDS:
        return False
    return bool(word in CONNECTIVES or readings(word))


def edits_for(
    task: Task, word: Word, article: Word | None, replacement: str, kind: EditKind
) -> tuple[Edit, ...]:
    """Empty if the article would have to change too and is protected."""
    edit = Edit(word.start, word.end, match_case(replacement, word.text), kind)
    if article is None or kind == "typo" or article.text.lower() == article_for(replacement):
        return (edit,)
    if not task.may_edit(article.start, article.end):
        return ()
    shouting = article.text.isupper() and word.text.isupper()
    fitted = match_case(article_for(replacement), word.text if shouting else article.text)
    return Edit(article.start, article.end, fitted), edit


def _article_before(text: str, words: Sequence[Word], at: int) -> Word | None:
    before = words[at - 1] if at else None
    if before is None or before.text.lower() not in ("a", "an"):
        return None
    return None if text[before.end : words[at].start].strip(" \t\r\n\"'`“‘(") else before


def _looks_like_a_name(text: str, words: Sequence[Word], at: int) -> bool:
    word = words[at]
    if word.text.islower():
        return False
    start, end = sentence_at(text, word.start)
    if text[start:end].isupper() and len(text[start:end].split()) > 1:
        return False
    opens_sentence = at == 0 or words[at - 1].end <= start
    next_is_capital = (
        at + 1 < len(words) and words[at + 1].start < end and words[at + 1].text[0].isupper()
    )
    return (
        not (opens_sentence and word.text.istitle())
        or next_is_capital
        or (usual_tag(word.text).startswith("NNP") and usual_tag(word.text.lower())[:2] != "JJ")
    )
