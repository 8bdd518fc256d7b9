"""The forms of words and phrases, named by their Penn Treebank tags."""

from functools import lru_cache

_PREPOSITIONS = frozenset({"of", "in", "for", "to", "on", "with", "at", "from", "de"})
_UNIVERSAL = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ"}
_DEGREES = {"JJR": "more", "JJS": "most"}
# The other forms of `be` depend on the subject or on an auxiliary.
_BE = {"VBZ": "is"}
_CONSONANT_SOUNDS = (
    *("eu", "one", "once", "use", "usa", "usu", "uti", "uto", "ubi", "unan"),
    *("unif", "unil", "unio", "uniq", "unis", "unit", "univ", "uk", "ur", "ew"),
)
_VOWEL_SOUNDS = ("hour", "honest", "hono", "heir", "urg", "urb", "urn", "x-")


def inflect(phrase: str, tag: str) -> str | None:
    """None where the form is unsure: rules would coin words such as `beautifuler`."""
    words = phrase.split(" ")
    if words[0] == "be" and tag.startswith("VB"):
        return " ".join([_BE[tag], *words[1:]]) if tag in _BE else None
    if len(tag) == 2:
        return phrase
    if tag in _DEGREES and len(words) > 1:
        return None
    at = changing_word(words, tag)
    form = next(iter(forms(words[at], tag)), None)
    if tag in _DEGREES and (form is None or len(phrase) > 6):
        return f"{_DEGREES[tag]} {phrase}"
    return form and " ".join([*words[:at], form, *words[at + 1 :]])


def changing_word(words: list[str], tag: str) -> int:
    """A verb phrase changes its first word, and a noun phrase its last before any preposition."""
    if not tag.startswith("NN"):
        return 0
    return next((at for at, word in enumerate(words[1:]) if word in _PREPOSITIONS), len(words) - 1)


@lru_cache(maxsize=100_000)
def forms(lemma: str, tag: str) -> tuple[str, ...]:
    import lemminflect

    prefix, hyphen, stem = lemma.rpartition("-")
    listed = lemminflect.getAllInflections(stem, _UNIVERSAL[tag[:2]])
    # The past participle is listed only where it differs from the past tense.
    found = listed.get(tag) or (listed.get("VBD", ()) if tag == "VBN" else ())
    return tuple(prefix + hyphen + form for form in found if form.isalpha())


@lru_cache(maxsize=100_000)
def lemmas(word: str) -> tuple[tuple[str, str], ...]:
    """Each dictionary form that `word` is an inflection of, with the tag of that inflection."""
    import lemminflect

    found = lemminflect.getAllLemmas(word)
    return tuple(
        (lemma, tag)
        for tag in ("NNS", "VBZ", "VBG", "VBD", "VBN", "JJR", "JJS")
        for lemma in found.get(_UNIVERSAL[tag[:2]], ())
        if word in forms(lemma, tag) and not (tag == "NNS" and lemma == word)
    )


def article_for(word: str) -> str:
    vowel = word[:1] in "aeiou" and not word.startswith(_CONSONANT_SOUNDS)
    return "an" if vowel or word.startswith(_VOWEL_SOUNDS) else "a"
