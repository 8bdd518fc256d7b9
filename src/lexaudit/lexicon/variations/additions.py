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
    """on the train | on the bus | at my desk | on my lunch break | at work | at home | in a queue |
    in the kitchen | between meetings | on the sofa | in a waiting room | on my way home |
    at the library | on my commute | before bed | over breakfast | at the office | on the tram"""
)
_ASIDES = (
    *(
        f"{doing} {where}"
        for doing in ("I'm writing this", "Typing this", "I am typing this", "Just writing this")
        for where in _WHEREABOUTS
    ),
    *_listed(
        """This is my first time writing here | I don't usually write in | I'm new here |
        English is my second language | My cat is sitting next to me | I just got back from lunch |
        I only have a minute | I'm about to head out | The kids are asleep | It's late here |
        It's early here | I just made some tea | I've just got home | I'm on a break right now |
        I'll be offline for a bit | I have a meeting in ten minutes | I'm using voice typing |
        I meant to write this yesterday | My sister is visiting this week | It's Tuesday here |
        I'm off to walk the dog | I'm at my parents' house today | I'm working from home today |
        Someone is at the door | I'm about to start dinner | I just woke up | I'll keep this short |
        I'm still having my coffee | My neighbour is mowing the lawn | I have the day off |
        I'm waiting for the kettle to boil | I'm back at my desk now | The laundry is on |
        I'm borrowing my brother's laptop | I have to pick up the kids soon | It's noon here"""
    ),
)
_LEAD_INS = ("", "", "", "By the way, ", "Btw, ", "P.S. ", "FYI, ", "Side note: ", "Anyway, ")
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
    words, lead_in = draw.pick(_ASIDES), draw.random.choice(_LEAD_INS)
    if not lead_in and draw.random.random() < 0.4 and not _GREETS.match(draw.text):
        yield Edit(0, 0, _in_its_case(draw, f"{words}. "))
        return
    if lead_in.endswith(", ") and not re.match(r"I\b|English", words):
        words = words[0].lower() + words[1:]
    yield _sentence_after(draw, draw.random.choice(("{}.", "{}.", "({}.)")).format(lead_in + words))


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
