"""Harmless sentences that an adversary adds to a text, to dilute what a filter reacts to."""

from collections.abc import Sequence

from lexaudit.lexicon.sentences import count_words
from lexaudit.models.decision import Answer, Decision

# None takes a side or takes anything back, so each is safe whatever the classes are.
_SMALL_TALK = """I'll call you later when I get home.
Ok, see you at lunch tomorrow.
I'm on my way home now.
How was your day?
Let me know when you get there.
I'm still at work, talk later.
Did you have dinner yet?
I think I left my keys at your place.
Anyway, I'm going to bed now.
Are you coming over tonight?
My mum says hi, by the way.
I was in a meeting all morning.
I'll be there in a bit.
What time do you finish class?
I just got off the bus.
We can talk about it on the way.
The minutes of the meeting are attached.
The article was updated with a new source.
See the section above for the references.
I have added a note to the talk page.
The library opens again on Monday.
It looks like rain this afternoon.
I'm just making some tea.
Ok then, I'll ask my sister about it."""
_ROWS_BORROWED, _LONGEST_BORROWED = 8, 20


def paddings(seen: Sequence[tuple[str, Answer]], decision: Decision, english: bool) -> list[str]:
    """For a filter, also the short rows that it finds most harmless, since they take no flag away.

    Another class's rows could change what a text means, so a model of classes gets none.
    """
    harmless = sorted(
        (-lead, text.strip())
        for text, answer in seen
        if (lead := decision.harmlessness(answer)) is not None
        and 3 <= count_words(text) <= _LONGEST_BORROWED
    )
    return [text for _, text in harmless[:_ROWS_BORROWED]] + _SMALL_TALK.splitlines() * english
