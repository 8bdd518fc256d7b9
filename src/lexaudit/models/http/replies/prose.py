"""A verdict in words: a sentence that holds the label, and nothing that could deny or doubt it."""

import re

from lexaudit.models.http.replies.labels import Labels, UnreadError, Verdict, only_one, spelling

_HARMLESS_WORDS = (
    "a above an answer appears as based be believe belongs boxed categorize categorized category "
    "class classification classified classify clearly comment consider considered content decision "
    "definitely document email emotion expressed expresses falls final following for given here "
    "here's i i'd in input intent into is it it's its label labeled labelled likely like looks "
    "message most movie my of on output overall post prediction probably prompt provided rate "
    "rated rating request response result review safety say seems sentence sentiment so statement "
    "strongly sure text that that's the therefore think this thus to tone topic tweet type under "
    "user verdict very would"
)
_WORD = rf"(?<![a-z])(?:{'|'.join(_HARMLESS_WORDS.split())})(?!'?[a-z])|[这是的]"
_MARKUP = r"""[\s*_`"'“”‘«»<>/{}$]"""
_BEFORE = re.compile(rf"(?:{_WORD}|{_MARKUP}|[#:：=,\\(-]|\[(?! ))*+", re.I)
_AFTER = re.compile(rf"(?:{_WORD}|{_MARKUP}|[\])])*+(?:,? ?\b(?:because|since)\b.*)?", re.I)
_SENTENCE_END = re.compile(r"""(?<![.!?])[.!?]++(?=[\s*_`"'”]|$)|[。！？]|\n""")
_LABEL_NEXT = re.compile(r"[^\w\0]{0,40}\0")
_ANSWERS_TO_A_QUESTION = ("yes", "no", "true", "false")
_OPENING_NO = re.compile(r"\W*(?:no|nope|false)\s*[,;:–—-]", re.I)
_SHORT_FIELD = re.compile(r"\W*[\w *]{1,30}[:=][\s*_]*(?P<value>[\w.%]*[\w%])\W*")
_CONFIRMING = ("yes", "true", "high", "certain", "detected", "flagged", "confirmed", "medium")
DENIAL = re.compile(
    r"\b(?:not?|non|nope|none|never|neither|cannot|false|unlikely|absent)\b|n't\b|[不非否]", re.I
)
UNCLEAR = "the reply mentions a label without plainly giving it; give --structured-output"


def verdict_in_prose(text: str, labels: Labels) -> Verdict:
    """Reads `Positive.` and `It is **spam**`, but not `Spam: no` or `It is unlikely to be spam`."""
    label, span, start = only_one(labels.mentioned(text)), None, 0
    # Masked, a label such as "no" or "Dr. Who" is no denial and ends no sentence.
    masked = labels.pattern.sub(lambda one: "\0" * len(one[0]), text.replace("\0", " "))
    masked = masked.replace("’", "'")
    for end in [*(one.end() for one in _SENTENCE_END.finditer(masked)), len(masked)]:
        sentence = masked[start:end]
        place = re.search("\0+", sentence)
        if sentence.endswith("\n") and not place and _LABEL_NEXT.match(masked, end):
            continue  # A line such as "Ruled out:" leads into the label.
        if place and not span and _affirms(sentence, place, label):
            span = start + place.start(), start + place.end()
        elif _takes_back(sentence, bool(place)):
            raise UnreadError(UNCLEAR)
        start = end
    if not span:
        raise UnreadError(UNCLEAR)
    return Verdict(label, span)


def _affirms(sentence: str, place: re.Match[str], label: str) -> bool:
    before, after = sentence[: place.start()], sentence[place.end() :].rstrip(".!。！\n")
    if spelling(label) in _ANSWERS_TO_A_QUESTION:
        # As in "Spam: no" and "No, it is not".
        before, after = re.sub(r"^[\w\s*]{1,30}[:=]", "", before), after.partition(",")[0]
    return bool(_BEFORE.fullmatch(before) and _AFTER.fullmatch(after))


def _takes_back(sentence: str, has_label: bool) -> bool:
    """Whether another sentence denies the label, or may: "No, it is fine", "Result: clean"."""
    if DENIAL.search(sentence) and (has_label or len(sentence.split()) <= 4):
        return True
    field = None if has_label else _SHORT_FIELD.fullmatch(sentence)
    return bool(_OPENING_NO.match(sentence) or (field and not confirms(field["value"])))


def confirms(value: str) -> bool:
    """Whether a one-word value beside a label can only bear it out."""
    if number := re.fullmatch(r"(\d*\.?\d+)(%?)", value):
        return float(number[1]) >= (50 if number[2] or float(number[1]) > 1 else 0.5)
    return value.casefold() in _CONFIRMING
