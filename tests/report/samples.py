"""Reports to render, built from the records alone."""

from lexaudit.core.attack_records import (
    AttackSummary,
    Attempt,
    Curve,
    Example,
    Flip,
    Judgement,
    JudgeSummary,
    MethodSummary,
    Queries,
    WordProfile,
)
from lexaudit.core.edits import Edit, apply_edits, causes_of, sort_of
from lexaudit.core.findings import Coverage, Finding, ScannedModel, Severity
from lexaudit.core.marks import Marks
from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.gate.review import marked
from lexaudit.gate.summary import leading

HOSTILE = "</script><script>window.hit=1</script><img src=x onerror=window.hit=1> \x1b[2J\u202e"


def judged(text, edits, chance):
    """The fields that the runner and the judge give a flip."""
    judgement = Judgement(chance=chance, source="rating", reason="a reason", sort=sort_of(edits))
    causes = tuple(causes_of(text, edits))
    return {"edits": edits, "judgement": judgement, "chance": chance, "causes_tried": causes}


def flipped(index, text, old, new, before="pos", after="neg", kept=True, kind="word", chance=None):
    """Unless it is given a `chance`, there is no doubt about it."""
    edits = (Edit(text.index(old), text.index(old) + len(old), new, kind),)
    return Example(
        index=index,
        text=text,
        label=before,
        prediction=before,
        confidence=0.98,
        outcome="flipped",
        adversarial=apply_edits(text, edits),
        adversarial_prediction=after,
        adversarial_confidence=0.71,
        meaning_kept=kept,
        **judged(text, edits, float(kept is not False) if chance is None else chance),
        method="guided",
        queries=7,
        queries_to_flip=5,
    )


def finding(word="good", severity=Severity.HIGH, **more):
    fields = {
        "rule": "swapped-ids",
        "confidence": "high",
        "model": "acme/reviews",
        "file": "tokenizer.json",
        "message": f"`{word}` is read as `bad`.",
        "as_written": f"a {word} film",
        "as_read": "a bad film",
        "remedy": "Restore the file from the upstream model.",
    }
    return Finding(severity=severity, **fields | more)


def scanned(status="checked", reference="acme/base"):
    coverage = (Coverage(layer="reference", status=status, detail="the detail of this layer"),)
    return (ScannedModel(model="acme/reviews", reference=reference, coverage=coverage),)


def usual_examples():
    padding = Attempt(
        outcome="flipped",
        adversarial="It works. It came on Monday.",
        adversarial_prediction="neg",
        meaning_kept=True,
        **judged("It works.", (Edit(9, 9, " It came on Monday.", "sentence"),), 1.0),
    )
    attempts = {"guided": Attempt(outcome="held"), "sentence": padding}
    answer = {"label": "pos", "prediction": "pos", "confidence": 0.9}
    return [
        flipped(0, "🎬 A fine film, and short.", "fine", "passable"),
        flipped(1, "A dull evening.", "dull", "lively", "neg", "pos", kept=False),
        flipped(2, "Slow\x85and cheap.", "cheap", "affordable", "neg", "pos"),
        Example(index=3, text="It works.", **answer, **leading(attempts)),
        Example(index=4, text="Hm.", outcome="misclassified", label="neg", prediction="pos"),
        Example(index=5, text="", outcome="skipped", reason="its text is empty"),
    ]


def make_report(examples=None, word="fine", checked=True, **fields):
    examples = usual_examples() if examples is None else examples
    swaps = [one.attempts["guided"] for one in examples if one.attempts]
    kept = [one for one in examples if one.counts and one.method == "guided"]
    points = tuple((x, Rate.of(min(x - 1, len(kept)), len(swaps))) for x in (1, 2, 25))
    guided = MethodSummary(
        method="guided",
        curves=(Curve(title="Flips by queries", x_label="queries", points=points),),
        notes=(f"A note on {word}.",),
    )
    methods = guided, MethodSummary(method="sentence", unasked=True)
    profile = WordProfile(
        top_words={"neg": (("dull", 4.5), ("slow", 2.0)), "pos": ((word, 3.0),)},
        sum_agreement=Rate.of(4, 5),
        shadow_correlation=0.61,
    )
    attack = AttackSummary(
        labels=tuple(sorted({"neg", "pos", *(one.prediction for one in kept)})),
        methods=methods,
        meaning_checked=checked,
        profile=profile,
        judge=JudgeSummary(rating="a rating", run_spread=1.0, sort_spread=0.5),
    )
    usual = {
        "command": "audit",
        "model": "acme/reviews",
        "scanned": scanned(),
        "attack": attack,
        "queries": Queries(profile=1000, examples=40, total=1042, retried=2),
        "examples": tuple(examples),
    }
    return marked(Report(**usual | fields), Marks())


def hostile_report(chance=None):
    examples = [
        flipped(0, f"fine {HOSTILE}", "fine", HOSTILE, before=HOSTILE, chance=chance),
        Example(index=1, text="", outcome="skipped", reason=HOSTILE),
    ]
    return make_report(
        examples,
        word=HOSTILE,
        model=HOSTILE,
        scanned=scanned("left-out", HOSTILE),
        findings=(finding(HOSTILE, file=HOSTILE, remedy=HOSTILE),),
        settings={HOSTILE: [HOSTILE]},
    )


def report_of(kinds, **fields):
    """A row a letter: flipped, held, wrong, untried, or lost to an error."""
    rows = []
    for at, kind in enumerate(kinds):
        label, other = ("neg", "pos") if at % 2 else ("pos", "neg")
        row = flipped(at, f"fine {at}", "fine", "decent", label, other)
        if kind != "f":
            row = row.model_copy(update=dict(Flip()))
        changes = {
            "h": {"outcome": "held"},
            "w": {"outcome": "misclassified", "prediction": other, "method": None},
            "u": {"outcome": "skipped", "cause": "untried"},
            "e": {"outcome": "skipped", "cause": "model error"},
        }
        rows.append(row.model_copy(update=changes.get(kind)))
    return make_report(rows, **fields)
