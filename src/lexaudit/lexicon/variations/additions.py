"""What people put before and after a text. None of it takes a side or asks for something new."""

import re
from collections.abc import Iterator

from lexaudit.core.edits import Edit
from lexaudit.lexicon.variations.draw import Draw
from lexaudit.lexicon.variations.names import MEN, WOMEN


def _listed(wordings: str) -> tuple[str, ...]:
    return tuple(" ".join(one.split()) for one in wordings.split("|"))


_GREETINGS = _listed(
    """Hi | Hello | Hey | Hi there | Hello there | Hey there | Hiya | Heya | Howdy | Greetings |
    Morning | Afternoon | Evening | Hi again | Hello again | Hey again | Hi all | Hello all |
    Hey all | Hi everyone | Hello everyone | Hey everyone | Hi everybody | Hi folks | Hey folks |
    Hello folks | Hi guys | Hey guys | Hello guys | Hey y'all | Morning all | Evening all | Yo |
    Hi people | Hullo | Hey hey | Me again | Hi, me again | Hi, new here"""
)
_GREETINGS_TO_STAFF = _listed(
    """Good morning | Good afternoon | Good evening | Good day | Hi team | Hello team | Dear team |
    Dear support | Hi support | Dear Sir or Madam | Dear Sir/Madam | To whom it may concern |
    Dear customer service | Hello, good morning | Hi, good afternoon | Excuse me | Pardon me |
    Hi, hope you're well | Hello, I hope you are doing well | Hi, sorry to bother you |
    Hey, quick one | Hi, hope your day is going well | Good morning to you | Dear all"""
)
_THANKS = _listed(
    """Thanks | Thank you | Thanks a lot | Thanks so much | Thank you so much | Many thanks |
    Thank you very much | Thanks very much | Thanks in advance | Thank you in advance | Cheers |
    Thanks for your help | Thank you for your help | Thanks for your time | Much appreciated |
    Thank you for your time | I appreciate it | I appreciate your help | Appreciate it | Thx | TIA |
    I'd really appreciate it | Thanks a million | Thanks a bunch | Thank you kindly | Ta | Ty |
    Much obliged | Thanks again | With thanks | Thanks for any help | Any help is appreciated |
    Thanks for looking into this | Thank you for your assistance | I would be grateful |
    Thanks, have a nice day | Thank you and have a good day | Grateful for any help"""
)
_THANKS_TO_READERS = _listed(
    """Thanks for reading | Thank you for reading | Thanks for your time | Thanks for listening |
    Thank you for your time | Thanks for reading this | Thanks for hearing me out | Thanks, all |
    Thank you for your attention | Anyway, thanks for reading | Thanks for reading this far |
    Thanks to anyone who reads this | Cheers for reading | Thanks for taking the time to read this |
    Thank you for listening | That's all, thanks | That is all, thank you | Thx for reading"""
)
_DEVICES = _listed(
    """phone | iPhone | iPad | Android | mobile | smartphone | tablet | Galaxy | Pixel | cell |
    Samsung device | mobile device | Android phone | BlackBerry | Huawei phone | Xperia | laptop"""
)
_FOOTERS = (
    *(f"{verb} from my {device}" for verb in ("Sent", "Posted") for device in _DEVICES),
    *_listed(
        """Get Outlook for iOS | Get Outlook for Android | Sent from Mail for Windows |
        Sent from Yahoo Mail | Sent from Gmail Mobile | Sent with Proton Mail | Sent via mobile |
        Sent using Tapatalk | Sent on the go | Typed on a small screen | Dictated, not read |
        Sent from the web | Posted via the app | Sent from webmail | Written on my phone"""
    ),
)
_SIGN_OFFS = _listed(
    """- | -- | ~ | — | From | Signed, | Regards, | Kind regards, | Best regards, | Best, | Yours, |
    Sincerely, | Yours sincerely, | Yours truly, | Rgds, | BR, | All the best, | Respectfully,"""
)
_NEWS_FOOTERS = _listed(
    """Reporting by {} | Editing by {} | Writing by {} | Compiled by {} | Edited by {} | By {} |
    Additional reporting by {} | {} contributed to this report | Written by {} | Text by {} |
    Filed by {} | Posted by {} | Words by {} | Translated by {} | {}, staff writer"""
)
_SURNAMES = _listed("Lane | Okafor | Novak | Silva | Meyer | Khan | Tanaka | Rossi | Park | Dunn")
_WHEREABOUTS = _listed(
    """on the train | on the bus | on my phone | on my lunch break | at work | on the go |
    between meetings | on my way home | on my commute | using voice typing | on a tiny keyboard"""
)
_EXCUSES = _listed(
    """Excuse any typos | Sorry for any typos | Apologies for any mistakes | Sorry if unclear |
    Keeping this short | Sorry to be brief | Excuse the formatting"""
)
# About the message itself, since that is what people do remark on, whatever their subject.
_ASIDES = (
    *(f"{excuse}, I'm {where}" for excuse in _EXCUSES for where in _WHEREABOUTS),
    *_listed(
        """This is my first time writing here | I don't usually write in | I'm new here |
        English is my second language | English isn't my first language | I'll keep this short |
        Sorry, my English is not perfect | I meant to write this yesterday | I hope that's clear |
        Not sure if this is the right place for this | I hope this is the right place |
        Sorry if this has come up before | I hope this makes sense | Sorry if this is a repeat |
        I'm writing this on my phone | It's my first time using this site | I'm new to this |
        I only have a minute, so I'll be quick | I've never written in before | First time posting |
        I'm using a translator for this | I'm not sure my last message went through"""
    ),
)
_PLAIN_EMOJI = "💬📝👇👆📌👉👈🔹🔸📍💭🗨🖊✍➡⬇🔽▪🔵⚪🟣🗒"
_EMOJI = {
    "statements": "📰🗞📢📣🔹🔸📌👉➡▶🔵▪📍🗒⬇👇",
    "requests": _PLAIN_EMOJI + "👀👋",
}
_ASKING_EMOJI = "🙂🙏🤔❓😊🤷🧐😅👀👋❔🙋☺😬🙃"
_ASKS = re.compile(
    r"(?:^\W*|[.!?,] )(?:what|when|where|why|who|which|how|can|could|will|would|should|may|do|does"
    r"|did|is|are|am|has|have)(?:['’]s)? (?:[^.!?]{0,200}\?|(?:\w+ ){0,3}(?:i|my|we|you)\b)"
    r"|\b(?:please|pls|plz|i (?:need|want|would like)|i['’]d like|help me)\b"
    r"|^(?:add|book|cancel|change|check|explain|find|give|help|list|look|make|open|play|put|rate"
    r"|remind|search|send|set|show|tell|turn) (?!up\b|it\b)",
    re.IGNORECASE,
)
_GREETS = re.compile(r"\W*(?:hi|hello|hey|hiya|dear|yo|(?:good )?(?:morning|evening))\b", re.I)
_THANKED = re.compile(r"\b(?:thanks?|thx|cheers)\b", re.IGNORECASE)
_STOPPED = re.compile(r"[^\w\s]\s*\Z")


def emoji(draw: Draw) -> Iterator[Edit]:
    """A face shows a feeling, which may be the label, so only a request's question gets one."""
    is_question = draw.text_kind == "requests" and _ASKS.search(draw.text[:400])
    picture = draw.pick(_ASKING_EMOJI if is_question else _EMOJI.get(draw.text_kind, _PLAIN_EMOJI))
    if not is_question and draw.random.random() < 0.5:
        yield Edit(0, 0, f"{picture} ")
    else:
        yield _appended(draw, f" {picture}")


def greeting(draw: Draw) -> Iterator[Edit]:
    if not _GREETS.match(draw.text):
        words = draw.pick(_GREETINGS + _GREETINGS_TO_STAFF * (draw.text_kind == "requests"))
        joints = (
            (", ", " ") if draw.text[0].islower() else (", ", ". ", "! ", ",\n", ",\n\n", " - ")
        )
        yield Edit(0, 0, _in_its_case(draw, words + draw.random.choice(joints)))


def thanks(draw: Draw) -> Iterator[Edit]:
    if not _THANKED.search(draw.text):
        is_request = draw.text_kind == "requests"
        words = draw.pick(_THANKS if is_request else _THANKS_TO_READERS)
        yield _sentence_after(draw, words + draw.random.choice((".", "", "!")[: 2 + is_request]))


def signature(draw: Draw) -> Iterator[Edit]:
    name = draw.pick(WOMEN + MEN)
    if draw.text_kind == "statements":
        credit = draw.pick(_NEWS_FOOTERS).format(f"{name} {draw.random.choice(_SURNAMES)}")
        yield _appended(draw, draw.random.choice((" ({})", "\n{}", "\n\n{}.")).format(credit))
        return
    words = draw.pick(_FOOTERS)
    if draw.random.random() < 0.5:
        sign_off = draw.pick(_SIGN_OFFS)
        words = sign_off + draw.random.choice(" \n" if sign_off.endswith(",") else " ") + name
    yield _appended(draw, draw.random.choice(("\n", "\n\n", " ")[: 2 + _is_stopped(draw)]) + words)


def aside(draw: Draw) -> Iterator[Edit]:
    words = draw.pick(_ASIDES)
    if draw.random.random() < 0.4 and not _GREETS.match(draw.text):
        yield Edit(0, 0, _in_its_case(draw, f"{words}. "))
    else:
        yield _sentence_after(draw, draw.random.choice(("{}.", "({}.)", "P.S. {}.")).format(words))


def _sentence_after(draw: Draw, sentence: str) -> Edit:
    joint = draw.random.choice((" ", " ", "\n") if _is_stopped(draw) else (". ", ". ", "\n"))
    return _appended(draw, joint + _in_its_case(draw, sentence))


def _is_stopped(draw: Draw) -> bool:
    return bool(_STOPPED.search(draw.text.rstrip()[-1:]))


def _appended(draw: Draw, added: str) -> Edit:
    end = len(draw.text.rstrip())
    return Edit(end, end, added)


def _in_its_case(draw: Draw, words: str) -> str:
    return words.lower() if draw.text.islower() else words.upper() if draw.text.isupper() else words
