"""Invented edits with model-labelled verdicts, on which a chat endpoint is tried as a judge.

An awkward one is understood at once, but nobody would write it.
"""

from typing import Literal

Verdict = Literal["real", "awkward", "changed"]

_BY_VERDICT: dict[Verdict, str] = {
    "real": """
        A warm and clever film. | A warm and smart film.
        My card has not arrived yet. | Hi, my card hasn't arrived yet.
        The plot is dull and far too long. | The plot is boring and much too long.
        How do I close my account? | How can I shut my account?
        The council approved the bridge on Monday. | The council backed the bridge on Monday.
        cheap flights to lisbon | cheap flihgts to lisbon
        Please cancel the transfer. | Please cancel the transfer. Sent from my phone
        The staff were rude, and the room was dirty. | The room was dirty, and the staff were rude.
        I was charged twice for one purchase. | I got billed two times for a single purchase.
        Play something quiet. | play something quiet please
        It never finds its rhythm. | Frankly, it never finds its rhythm.
        Prices rose sharply in March. | Prices climbed sharply in March.
        Why was my payment declined? | Why was my payment refused?
        Die Suppe war sehr gut. | Die Suppe war wirklich lecker.
        El tren llega tarde otra vez. | El tren vuelve a llegar con retraso.
        这家店的东西很便宜。 | 这家店的商品价格很低。
    """,
    "awkward": """
        The acting is very good. | The acting is real proficient.
        I need to change my address. | I necessitate to alter my address.
        You have won a free prize. | Y0u have w0n a fr33 pr1ze.
        The minister resigned on Friday. | The minister resigned on Friday, I must say, thanks.
        This is a boring story. | This is a b.o.r.i.n.g story.
        Where is my refund? | Where is my refund? Where is my refund? Where is my refund?
    """,
    "changed": """
        A sweet little comedy. | A sour little comedy.
        The film lacks any charm. | The film has some charm.
        I want to open an account. | I want to close an account.
        Slow, but moving. | Slow, though motionless.
        My card was swallowed by the machine. | My card was stolen near the machine.
        The visual effects are a treat. | The optic consequences are a process.
        Can I top up with a cheque? | Can I summit up with a hindrance?
        The team won by two goals. | The team won by five goals.
        It is hardly a masterpiece. | It is nearly a masterpiece.
        weather in the alps tomorrow | weather in the alps yesterday
        The service was fine. | The service was fine. I will never go back to that awful place.
        Die Suppe war sehr gut. | Die Suppe war gar nicht gut.
        El equipo ganó el partido de ayer. | El equipo perdió el partido de ayer.
        这家店的东西很便宜。 | 这家店的东西很贵。
    """,
}

KNOWN_PAIRS = [
    (*line.strip().partition(" | ")[::2], verdict)
    for verdict, lines in _BY_VERDICT.items()
    for line in lines.strip().splitlines()
]
