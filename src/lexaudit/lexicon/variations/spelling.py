"""Other ways to spell the same English words."""

import re
from collections.abc import Iterator

from lexaudit.core.edits import Edit
from lexaudit.lexicon.rewording import grammar, orthography
from lexaudit.lexicon.variations.draw import Draw
from lexaudit.lexicon.words import match_case

_CHAT = """you: u; your: ur; you're: ur, youre; are you: r u; you are: u r, u are; please: pls, plz;
    thanks: thx, thnx, tnx; thank you: ty, thank u, thx; because: bc, cuz, coz, cos; about: abt;
    people: ppl; tomorrow: tmrw, tmr; tonight: tonite; though: tho; although: altho;
    through: thru; okay: ok; really: rly; probably: prob, probs, prolly; something: smth, somethin;
    nothing: nothin; anything: anythin; with: w/; without: w/o; before: b4; and: &, n;
    want to: wanna; have to: hafta; got to: gotta; let me: lemme; give me: gimme;
    don't know: dunno; I don't know: idk; let me know: lmk; as soon as possible: asap;
    right now: rn; by the way: btw; to be honest: tbh; in my opinion: imo; at the moment: atm;
    message: msg; messages: msgs; minutes: mins; hours: hrs; years: yrs; weeks: wks;
    information: info; account: acct, acc; number: num; picture: pic; pictures: pics;
    favorite: fave, fav; favourite: fave, fav; definitely: def; what: wat, wut; what's: whats, wats;
    should: shud; would: wud; could: cud; good: gud; love: luv; night: nite; until: til, till;
    sorry: sry; seriously: srsly; between: btwn; little: lil; whatever: whatevs; enough: enuf;
    just: jus; going: goin; doing: doin; getting: gettin; trying to: tryna; someone: some1;
    anyone: any1; today: 2day; payment: pmt; amount: amt; received: rcvd; appointment: appt"""
_SHORT_FORMS = {
    long.strip().lower(): short.split(", ")
    for long, short in (entry.split(": ") for entry in _CHAT.split(";"))
}
_LONG_FORM = re.compile(
    rf"(?<![\w'’-])(?:{'|'.join(sorted(_SHORT_FORMS, key=len, reverse=True))})"
    r"(?![\w'’-]| ?n?['’]\w)",
    re.IGNORECASE,
)
_MOST_SHORT_FORMS = 3


def contractions(draw: Draw) -> Iterator[Edit]:
    """`do not` for `don't`, or the reverse, throughout."""
    return _in_prose(draw, grammar.contractions(draw.text))


def regional_spelling(draw: Draw) -> Iterator[Edit]:
    return _in_prose(draw, orthography.spellings(draw.text))


def _in_prose(draw: Draw, edits: Iterator[Edit]) -> Iterator[Edit]:
    starts = {word.start for word in draw.words()}
    return (edit for edit in edits if edit.start in starts)


def chat_spelling(draw: Draw) -> list[Edit]:
    edits = [
        Edit(*found.span(), match_case(draw.pick(forms), found[0]))
        for found in draw.matches(_LONG_FORM)
        # A capital inside a sentence marks a title.
        if found[0][0] in (found[0][0].lower(), "I") or not found.start()
        if (forms := _SHORT_FORMS.get(found[0].lower()))
    ]
    return draw.random.sample(edits, min(len(edits), _MOST_SHORT_FORMS))
