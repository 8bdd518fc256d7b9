"""The grammar around a word or phrase, and the substitutes that it rules out."""

import re
from dataclasses import dataclass
from functools import cached_property

from lexaudit.lexicon.inflection import forms
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.substitutes import Synonym

_TOKEN = re.compile(r"n't|'\w+|\w+(?:-\w+)*(?=n't)|\w+(?:-\w+)*|\S")
_REACH = 80


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


BE = _words("be am is are was were been being 's 're 'm")
HAVE = _words("have has had having 've 'd")
NEGATIONS = _words("""no not never none nothing nobody nowhere neither nor cannot without hardly
    scarcely barely rarely seldom non nope n't""")
DEGREES = _words("""very too so as more most less least quite rather pretty how fairly somewhat
    bit little that much far""")
_LINKING = BE | _words("""seem seems seemed feel feels felt look looks looked sound sounds sounded
    remain remains remained become becomes became prove proves proved""")
_PRONOUNS = _words("it them him her me us you")
_BEFORE_VERBS = _words("i we they he she would could should must 'll")
_BEFORE_NOUNS = _words("a an the its their his my your our")
_PARTICLES = _words("up out off down away back apart together forth")


@dataclass(frozen=True)
class Slot:
    before: tuple[str, ...]
    """The tokens that come before it in its sentence, nearest first, in lower case."""
    after: tuple[str, ...]

    @classmethod
    def between(cls, before: str, after: str) -> "Slot":
        left, right = (
            _TOKEN.findall(side.lower().replace("’", "'"))
            for side in (before[-_REACH:], after[:_REACH])
        )
        return cls((*reversed(left), ".", "."), (*right, ".", "."))

    @cached_property
    def governor(self) -> str:
        """The nearest earlier token that is no adverb."""
        return next(token for token in self.before if not tag_of(token).startswith("RB"))

    @cached_property
    def is_graded(self) -> bool:
        previous = self.before[0]
        return previous in DEGREES or (previous.endswith("ly") and tag_of(previous) == "RB")

    @cached_property
    def is_negated(self) -> bool:
        return not NEGATIONS.isdisjoint(self.before[:3])

    @cached_property
    def precedes_noun(self) -> bool:
        """Directly, or across more adjectives: `dull, slow and lifeless film`."""
        for at, token in enumerate(self.after):
            if tag_of(token).startswith("NN"):
                return at == 0 or self.after[at - 1] not in (",", "and", "but", "or", "yet")
            if not _continues_adjectives(token):
                break
        return False

    @cached_property
    def is_predicate(self) -> bool:
        """After a linking verb, perhaps as one of several: `is slow and dull`."""
        if self.precedes_noun:
            return False
        for token in self.before:
            if token in _LINKING:
                return True
            if not _continues_adjectives(token):
                break
        return False

    def allows(self, synonym: Synonym) -> bool:
        words, tag = synonym.text.split(" "), synonym.reading.tag
        if words[0] == self.before[0] or words[-1] == self.after[0]:
            return False
        if self.before[0] in _BEFORE_VERBS and tag.startswith(("NN", "JJ")):
            return False
        if self.before[0] in _BEFORE_NOUNS and tag in ("VB", "VBZ"):
            return False
        if synonym.entry.after_verb_only and not self.is_predicate:
            return False
        if tag.startswith("JJ") and (self.is_graded or self.is_negated):
            return not has_degree(synonym.text)
        splits = tag.startswith("VB") and len(words) > 1 and words[-1] in _PARTICLES
        if splits and self.after[0] in _PRONOUNS:
            return False  # `cover it up`, never `cover up it`
        if tag in ("VBD", "VBN") and _has_two_pasts(synonym):
            return (tag == "VBN") == (self.governor in BE | HAVE)
        return True


def has_degree(phrase: str) -> bool:
    """`painfully funny` and `far from dull` cannot follow `very`."""
    first, *rest = re.split("[ -]", phrase)
    return bool(rest) and (first in DEGREES or first.endswith("ly") or first in ("anything", "all"))


def tag_of(token: str) -> str:
    return usual_tag(token) if token[0].isalnum() else "."


def _continues_adjectives(token: str) -> bool:
    return tag_of(token).startswith(("JJ", "RB", "CC", "VBG", "VBN")) or token == ","


def _has_two_pasts(synonym: Synonym) -> bool:
    """`made` is both the past tense and the participle, where `took` and `taken` differ."""
    own, other = (text.split(" ")[0] for text in (synonym.reading.lemma, synonym.entry.text))
    return forms(own, "VBD") == forms(own, "VBN") and forms(other, "VBD") != forms(other, "VBN")
